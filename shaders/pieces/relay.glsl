// llvmpipe 22 loads a uniform lane by lane in a fragment shader, at ten times the cost of a flat input. So with SW_RELAY
// the vertex stage reads what the built-in shading needs and hands it on. The linker drops what a variant never uses.
#ifdef SW_RELAY
struct SwRelayed {
    vec3 camera_position, sun_direction, sun_color;
    vec3 ambient_base, ambient_up;
    vec3 sky_zenith, sky_horizon, sky_ground, sky_glow, cloud_color, fog_color;
    vec2 ambient_lean, fog_range, light_tile_scale;
    vec4 cascade_centres;
    float shadow_depth_scale, clouds;
    vec3 color, emissive;
    float opacity, additive, roughness, metallic, specular, sky_reflection;
};

SwRelayed sw_values_to_relay() {
    return SwRelayed(
        sw_frame.camera_position, sw_frame.sun_direction, sw_frame.sun_color,
        sw_frame.ambient_base, sw_frame.ambient_up,
        sw_frame.sky_zenith, sw_frame.sky_horizon, sw_frame.sky_ground, sw_frame.sky_glow, sw_frame.cloud_color,
        sw_frame.fog_color,
        sw_frame.ambient_lean, sw_frame.fog_range, sw_frame.light_tile_scale,
        sw_frame.cascade_centres,
        sw_frame.shadow_depth_scale, sw_frame.clouds,
        sw_material.color, sw_material.emissive,
        sw_material.opacity, sw_material.additive, sw_material.roughness, sw_material.metallic, sw_material.specular,
        sw_material.sky_reflection);
}
#endif
