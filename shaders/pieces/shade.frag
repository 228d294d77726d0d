// From a surface to its pixel: light, what shows through it, and fog.

// The picture's alpha for a lit surface that this much light reaches.
float sw_metered(float incident) {
    return -max(sw_storable(vec3(incident * sw_frame.exposure)).x, 1e-4);
}

void sw_write_shaded(Surface surface, vec3 shadow_face, float alpha) {
    SwShade shade = sw_light_from(surface, shadow_face);
    float cover = clamp(alpha, 0.0, 1.0);
#ifdef SW_TRANSMISSION
    float transmission = clamp(surface.transmission, 0.0, 1.0);
    shade.diffuse *= 1.0 - transmission;
#endif
#ifdef SW_TRANSLUCENCY
    shade.diffuse += sw_light_through(surface, shadow_face);
#endif
    vec3 color = shade.diffuse + surface.emissive;
#if defined(SW_ALPHA_BLEND) && defined(SW_SPECULAR) && !defined(SW_TRANSMISSION)
    // A reflection lies on top of glass, however clear the glass is. A hole in the texture still reflects nothing.
    float reflects = min(cover * 20.0, 1.0), own = cover;
#if defined(SW_DECAL) || defined(SW_PARTICLES)
    reflects = min(cover / max(sw_material.opacity, 1e-4), 1.0);  // a soft outline fades the gloss too
#endif
    cover += (1.0 - cover) * min(sw_brightest(shade.specular) * sw_frame.exposure * reflects, 1.0);
    color = (color * own + shade.specular * reflects) / max(cover, 1e-4);
#else
    color += shade.specular;
#endif
#ifdef SW_DISPLAY
    color = min(color, 1.0);
#endif
#ifdef SW_FOG
    color = sw_fogged(color, surface.position, sw_material.additive);
#endif

#if defined(SW_TRANSMISSION)
    sw_transmit(surface, color, shade.entering * transmission * max(surface.transmission_color, 0.0), cover);
#elif defined(SW_DISPLAY) && defined(SW_BLENDED)
    sw_write_encoded(sw_encoded(color), cover);
#elif defined(SW_DISPLAY)
    sw_write_opaque(color, 1.0, alpha);
#elif defined(SW_BLENDED)
    // Added light hides nothing. Its alpha only makes a display colour behind it count as light, where it is bright.
    color = sw_storable(color * (cover * sw_to_picture()));
    sw_pixel = vec4(color, mix(cover, min(sw_brightest(color), 1.0), sw_material.additive));
#else
    sw_write_opaque(color, sw_metered(shade.incident + 2.0 * sw_luminance(surface.emissive)), alpha);
#endif
}
