// A linear picture with one sample a pixel, and its depth: for glass to look through, or for a mirror to show.
in vec2 screen_position;
out vec4 pixel;

uniform SampledImage colors;
uniform SampledImage depths;
uniform SampledImage overlay;

void main() {
    ivec2 at = ivec2((screen_position * 0.5 + 0.5) * vec2(image_size(colors)));
    // Karis's weights keep one hot sample from filling its pixel.
    vec4 sum = vec4(0.0);
    float weights = 0.0;
    for (int index = 0; index < SAMPLES; index++) {
        vec4 stored = texelFetch(colors, at, index);
#ifdef OVERLAY
        stored.rgb += sw_linear(texelFetch(overlay, at, index).rgb) / metered_exposure;
#endif
        float weight = SAMPLES > 1 ? 1.0 / max(sw_brightest(stored.rgb) * metered_exposure, 1.0) : 1.0;
        sum += vec4(stored.rgb, max(stored.a, 0.0)) * weight;
        weights += weight;
    }
    pixel = sum / weights;
    float depth = gl_FragDepth = texelFetch(depths, at, 0).r;
#ifdef MIRROR
    // Alpha is the height over the mirror, which is the near plane.
    vec4 point = sw_frame.inverse_projection * vec4(screen_position, 2.0 * depth - 1.0, 1.0);
    vec4 mirror = vec4(0.0, 0.0, 1.0, 1.0) * sw_frame.projection;
    pixel.a = depth < 1.0 ? min(2.0 * depth / (point.w * length(mirror.xyz)), 6e4) : 6e4;
#endif
}
