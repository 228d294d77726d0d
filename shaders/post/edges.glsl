// Weak contrast is a texture's own detail, and stays sharp. A step in brightness has twice its height as contrast.
const float least_contrast = 0.08;

float brightness(sampler2D picture, vec2 at) {
    vec2 red_green = textureLod(picture, at, 0.0).rg;
    return 0.35 * red_green.r + 0.65 * red_green.g;
}
