// Smooths edges by blending along them, in the manner of FXAA. It is for pictures that have one sample a pixel.
out vec4 pixel;

uniform sampler2D colors;
flat in vec2 pixel_size;

void main() {
    vec2 at = gl_FragCoord.xy * pixel_size, rising = 0.5 * pixel_size, falling = rising * vec2(1.0, -1.0);
    vec2 diagonals = vec2(
        brightness(colors, at + rising) - brightness(colors, at - rising),
        brightness(colors, at + falling) - brightness(colors, at - falling));
    vec2 along = vec2(diagonals.y - diagonals.x, diagonals.x + diagonals.y);
    float contrast = length(along), reach = clamp((contrast - least_contrast) * 10.0, 0.0, 1.0);
    vec2 offset = along * (0.8 * reach / max(contrast, 1e-6)) * pixel_size;
    pixel = vec4(0.5 * (textureLod(colors, at + offset, 0.0).rgb + textureLod(colors, at - offset, 0.0).rgb), 1.0);
}
