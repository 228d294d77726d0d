// Thin surfaces, such as leaves and lampshades, which glow with the light that falls on their other side.

vec3 sw_light_through(Surface surface, vec3 shadow_face) {
    surface.color = surface.translucency;
    surface.normal = -surface.normal;
    surface.smooth_normal = -surface.smooth_normal;
    surface.specular = surface.metallic = surface.clearcoat = 0.0;
    sw_face = -sw_face;
    vec3 light = sw_light_from(surface, -shadow_face).diffuse;
    sw_face = -sw_face;
    return light;
}
