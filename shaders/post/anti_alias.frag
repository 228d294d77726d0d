// Smooths edges by blending along them, in the manner of FXAA. It is for pictures that have one sample a pixel.
in vec2 screen_position;
out vec4 pixel;

uniform sampler2D colors;
flat in vec2 pixel_size;

float brightness(vec2 at) {
    vec2 red_green = textureLod(colors, at, 0.0).rg;
    return 0.35 * red_green.r + 0.65 * red_green.g;
}

void main() {
    vec2 at = screen_position * 0.5 + 0.5, rising = 0.5 * pixel_size, falling = rising * vec2(1.0, -1.0);
    vec2 diagonals = vec2(
        brightness(at + rising) - brightness(at - rising), brightness(at + falling) - brightness(at - falling));
    vec2 along = vec2(diagonals.y - diagonals.x, diagonals.x + diagonals.y);
    // Weak contrast is a texture's own detail, and stays sharp.
    float contrast = length(along), reach = clamp((contrast - 0.08) * 10.0, 0.0, 1.0);
    vec2 offset = along * (0.8 * reach / max(contrast, 1e-6)) * pixel_size;
    pixel = vec4(0.5 * (textureLod(colors, at + offset, 0.0).rgb + textureLod(colors, at - offset, 0.0).rgb), 1.0);
}
