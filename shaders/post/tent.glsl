// A texture under a tent filter, from four filtered taps.
in vec2 screen_position;

vec3 tent(sampler2D image, float texels) {
    vec2 at = screen_position * 0.5 + 0.5, rising = texels / vec2(textureSize(image, 0));
    vec2 falling = rising * vec2(1.0, -1.0);
    return 0.25 * (textureLod(image, at + rising, 0.0).rgb + textureLod(image, at - rising, 0.0).rgb
                 + textureLod(image, at + falling, 0.0).rgb + textureLod(image, at - falling, 0.0).rgb);
}
