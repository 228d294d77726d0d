// The sky: as a backdrop, a light, a reflection and the colour of fog.

vec3 sw_sky(vec3 direction) {
    float low = 1.0 - abs(direction.y);
    float haze = low * low;
    haze *= haze;
    vec3 color = direction.y > 0.0 ? mix(sw_frame.sky_zenith, sw_frame.sky_horizon, haze)
                                   : mix(sw_frame.sky_ground, sw_frame.sky_horizon, haze * (0.45 + 0.55 * haze));
    float glow = max(dot(direction, sw_frame.sun_direction), 0.0);
    glow *= glow;
    glow *= glow;
    return color + sw_frame.sky_glow * (glow * glow * (0.35 + 0.65 * haze));
}

vec3 sw_ambient(vec3 normal) {
    return sw_frame.ambient_base * (1.0 + dot(normal.xz, sw_frame.ambient_lean)) + sw_frame.ambient_up * normal.y;
}

// `additive` is 1 for added light, which fades to nothing.
vec3 sw_fogged(vec3 color, vec3 position, float additive) {
    vec3 away = position - sw_frame.camera_position;
    float reach = length(away);
    float amount = clamp((reach - sw_frame.fog_range.x) * sw_frame.fog_range.y, 0.0, 1.0);
#ifdef SW_HIGH_QUALITY
    vec3 fog = mix(sw_frame.fog_color, sw_sky(away / reach), sw_frame.fog_follows_sky);
#else
    vec3 fog = sw_frame.fog_color;
#endif
    return mix(color, fog * (1.0 - additive), amount);
}
