// Each pixel's luminance, or -1 where nothing was drawn.
out float luminance;

uniform SampledImage colors;
uniform SampledImage depths;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    vec3 light = sw_linear(texelFetch(colors, at, 0).rgb);
    luminance = texelFetch(depths, at, 0).r < 1.0 ? dot(light, vec3(0.2126, 0.7152, 0.0722)) : -1.0;
}
