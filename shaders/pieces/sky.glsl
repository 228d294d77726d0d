// The sky: as a backdrop, a light, a reflection and the colour of fog.

vec3 sw_sky(vec3 direction) {
    float low = 1.0 - abs(direction.y);
    float haze = low * low;
    haze *= haze;
    vec3 color = direction.y > 0.0 ? mix(sw_scene.sky_zenith, sw_scene.sky_horizon, haze)
                                   : mix(sw_scene.sky_ground, sw_scene.sky_horizon, haze * (0.45 + 0.55 * haze));
    float glow = max(dot(direction, sw_scene.sun_direction), 0.0);
    glow *= glow;
    glow *= glow;
    return color + sw_scene.sky_glow * (glow * glow * (0.35 + 0.65 * haze));
}

vec3 sw_ambient(vec3 normal) {
    return sw_scene.ambient_base * (1.0 + dot(normal.xz, sw_scene.ambient_lean)) + sw_scene.ambient_up * normal.y;
}

// `additive` is 1 for added light, which fades to nothing.
vec3 sw_fogged(vec3 color, vec3 position, float additive) {
    vec3 away = position - sw_scene.camera_position;
    float reach = length(away);
    float amount = clamp((reach - sw_scene.fog_range.x) * sw_scene.fog_range.y, 0.0, 1.0);
#ifdef SW_HIGH_QUALITY
    vec3 fog = mix(sw_scene.fog_color, sw_sky(away / reach), sw_frame.fog_follows_sky);
#else
    vec3 fog = sw_scene.fog_color;
#endif
    return mix(color, fog * (1.0 - additive), amount);
}
