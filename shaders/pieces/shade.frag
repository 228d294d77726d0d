// From a surface to its pixel: light, tone mapping, what shows through it, and fog.

void sw_write_shaded(Surface surface, vec3 shadow_face, float alpha) {
    float sun = sw_surface_is_moved ? sw_sun_visibility_at(surface.position, surface.normal) : sw_sun_visibility(shadow_face);
    SwShade shade = sw_light_from(surface, sun);
#ifdef SW_TRANSMISSION
    float transmission = clamp(surface.transmission, 0.0, 1.0);
    shade.diffuse *= 1.0 - transmission;
#endif
    vec3 color = shade.diffuse + surface.emissive;
#if defined(SW_ALPHA_BLEND) && defined(SW_SPECULAR) && !defined(SW_TRANSMISSION)
    // A reflection lies on top of glass, however clear the glass is. A hole in the texture still reflects nothing.
    float cover = clamp(alpha, 0.0, 1.0), reflects = min(cover * 20.0, 1.0);
    alpha = cover + (1.0 - cover) * min(sw_brightest(shade.specular + shade.mirrored) * reflects, 1.0);
    color *= cover / max(alpha, 1e-4);
    shade.specular *= reflects / max(alpha, 1e-4);
    shade.mirrored *= reflects / max(alpha, 1e-4);
#endif
#ifdef LIT
    color = sw_shown(color + shade.specular);
#endif
    color += shade.mirrored;
#ifdef SW_FOG
    color = sw_fogged(color, surface.position, sw_material.additive);
#endif
#ifdef SW_TRANSMISSION
    sw_transmit(surface, color, shade.entering * transmission * max(surface.transmission_color, 0.0), clamp(alpha, 0.0, 1.0));
#else
    sw_pixel = vec4(sw_encoded(color), alpha);
#endif
}
