// Light that comes from everywhere but the sun and the lamps.

#ifdef LIT
struct SwIndirect {
    vec3 diffuse;  // what a white matte surface would show
    vec3 reflected;  // what a perfect mirror of the surface's roughness would show
};

SwIndirect sw_indirect(Surface surface, vec3 to_eye) {
    SwIndirect light = SwIndirect(sw_ambient(surface.normal), vec3(0.0));
#ifdef SW_SPECULAR
    light.reflected = sw_sky_reflection(reflect(-to_eye, surface.normal), clamp(surface.roughness, 0.0, 1.0));
#endif
#ifdef SW_FILL
    vec3 fill = sw_fill(surface.normal);
    light = SwIndirect(light.diffuse + fill, light.reflected + fill);
#endif
    return light;
}
#endif
