// The light by which hot surfaces pass what the screen can show.
out vec4 pixel;

uniform SampledImage colors;
uniform float headroom;  // the colours were drawn this many times darker

void main() {
    vec3 sum = vec3(0.0);
    for (int index = 0; index < SAMPLES; index++) {
        vec3 light = sw_linear(texelFetch(colors, ivec2(gl_FragCoord.xy), index).rgb) * headroom;
        float peak = max(sw_brightest(light), 1e-6);
        sum += light * (max(peak - 0.9, 0.0) / peak);
    }
    pixel = vec4(sum / float(SAMPLES), 1.0);
}
