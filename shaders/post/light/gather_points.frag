// What each pixel's surface wrote for the gather: its normal in twice 11 bits, the probes' light, its finish and its view
// depth. That is 0 where there is none.
out vec4 point;

uniform SampledImage colors;
uniform SampledImage depths;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    vec4 first = texelFetch(colors, at, 0);
    // The samples of one triangle lie round the pixel's centre.
    vec2 depth = vec2(0.0);
    for (int index = 0; index < SAMPLES; index++) {
        if (texelFetch(colors, at, index) == first) depth += vec2(texelFetch(depths, at, index).r, 1.0);
    }
    float own = sw_depth_from_buffer(texelFetch(depths, at, 0).r), mean = sw_depth_from_buffer(depth.x / depth.y);
    float normal = dot(round(first.rg * 2047.0), vec2(2048.0, 1.0));
    point = vec4(normal, first.a * first.a, first.b, first.a < 0.0 ? (abs(mean - own) < 0.02 * own ? mean : own) : 0.0);
}
