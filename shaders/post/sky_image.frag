// An equirectangular image behind the level.
in vec3 sight;
out vec4 pixel;

uniform sampler2D image;

void main() {
    vec3 sky = textureLod(image, sw_sky_uv(normalize(sight)), 0.0).rgb * sw_frame.exposure;
    // An 8-bit image shows as it is. Only what is brighter than the screen is eased.
    pixel = vec4(sw_encoded(mix(sky, sw_hot_mapped(sky), smoothstep(1.0, 2.0, sw_brightest(sky)))), 1.0);
}
