// All the light that a surface sends to the eye.

#ifdef LIT
// The diffuse part comes back multiplied by the surface's colour.
SwLight sw_light_from(Surface surface, float sun_visibility, float occlusion) {
    surface.color = sw_metered_color(surface.color);
    SwBrdfParams brdf = sw_brdf_params(surface);
    SwIndirect indirect = sw_indirect(surface, brdf.to_eye);
    occlusion *= sw_contact_shade();
    SwLight sum = SwLight(indirect.diffuse * occlusion, vec3(0.0));
    sw_add_light(sum, brdf, sw_frame.sun_direction, sw_frame.sun_color * sun_visibility);
#ifndef SW_NO_POINT_LIGHTS
    sw_add_lamps(sum, brdf, surface.position);
#endif
    sum.diffuse *= surface.color;
#ifdef SW_SPECULAR
    float polish = 1.0 - clamp(surface.roughness, 0.0, 1.0);
    float grazing = sw_fresnel(dot(surface.normal, brdf.to_eye)) * polish * polish;
    vec3 reflected = mix(brdf.f0, brdf.f90, grazing) * sw_material.sky_reflection;
    sum.diffuse *= (1.0 - surface.metallic) * (1.0 - reflected);
    sum.specular += indirect.reflected * reflected * occlusion;
#endif
    return sum;
}
#endif
