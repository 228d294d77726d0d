// All the light that a surface sends to the eye.

struct SwShade {
    vec3 diffuse;
    vec3 specular;
    vec3 entering;  // the share of light that is neither reflected nor stopped by metal
    float incident;  // the luminance that a white matte surface would have here
};

// The planar mirror's picture, with alpha 0 where there is none.
vec4 sw_planar_reflection(Surface surface, float roughness) {
#ifdef SW_PLANAR_MIRROR
    return sw_mirror_color(surface.position, sw_face_direction(), surface.mirror_offset, 0.12 * roughness * roughness);
#else
    return vec4(0.0);
#endif
}

#ifdef LIT
void sw_add_reflection(inout SwShade shade, Surface surface, float roughness, vec3 surroundings, vec3 share) {
    vec4 planar = sw_planar_reflection(surface, roughness);
    shade.specular += mix(surroundings, planar.rgb, planar.a) * share;
}

// What glass and air leave of it.
vec3 sw_sunlight(vec3 position) {
    vec3 light = sw_frame.sun_color;
#if defined(SW_TINTED_LIGHT) && defined(SHADOWED)
    light *= sw_sun_tint((sw_frame.shadow_from_world * vec4(position, 1.0)).xyz);
#endif
#ifdef SW_VOLUMES
    light *= exp(-sw_optical_depth(position, sw_frame.sun_direction, 1e30));
#endif
    return light;
}

SwShade sw_light_from(Surface surface, vec3 shadow_face) {
#if defined(SW_SPECULAR) && defined(SW_AMBIENT_OCCLUSION)
    // A thin chrome tube would sparkle in motion, so its curve counts as roughness (Kaplanyan). A settled one is averaged.
    float alpha = surface.roughness * surface.roughness;
    surface.roughness = sqrt(sqrt(alpha * alpha + min(sw_normal_variance, 0.1) * (1.0 - sw_frame.has_gather)));
#endif
    SwBrdfParams brdf = sw_brdf_params(surface);
    SwIndirect indirect = sw_indirect(surface, brdf.to_eye);
#ifdef SW_LIGHT_MAP
    indirect.diffuse = surface.baked_light;
#endif
    float occlusion = surface.occlusion, under_layers = brdf.under_coat * brdf.under_sheen;
#ifdef SW_BUMP_SHADOWS
    occlusion *= 0.5 + 0.5 * dot(surface.normal, surface.smooth_normal);  // the rest of a slope's view is other bumps
#endif
    SwLight sum = SwLight(indirect.diffuse * (occlusion * under_layers), vec3(0.0));
#if defined(SW_WIDE_SUN) || defined(SW_SIZED_LAMPS)
    sw_find_mask(surface.position, sw_face_direction());
#endif
    vec3 sunlight = sw_sunlight(surface.position) * sw_sun_visibility(surface, shadow_face, indirect.doubts.sun);
#ifdef SW_WIDE_SUN
    sw_add_ball(sum, brdf, sw_frame.sun_direction, sw_frame.sun_sine, sunlight);
#else
    sw_add_light(sum, brdf, sw_frame.sun_direction, sunlight);
#endif
#if defined(SW_PLANAR_MIRROR) && defined(SW_SIZED_LAMPS) && defined(SW_LAMP_SHADOWS) && !defined(SW_BLENDED)
    float clearness = sw_planar_reflection(surface, 0.0).a * (1.0 - smoothstep(0.1, 0.2, surface.roughness));
    sw_mirrored_sight = vec2(clearness, sw_mirrored_height);
#endif
#ifndef SW_NO_POINT_LIGHTS
    sw_add_lamps(sum, brdf, surface.position, indirect.doubts.lamps);
#endif
    SwShade shade = SwShade(sum.diffuse * surface.color, sum.specular, vec3(under_layers), sw_luminance(sum.diffuse));
#ifdef SW_SPECULAR
    vec3 reflected = sw_reflected_share(brdf.base, brdf.to_eye) * sw_material.sky_reflection;
    vec3 unreflected = (1.0 - surface.metallic) * (1.0 - reflected);
    shade.diffuse *= unreflected;
    shade.entering *= unreflected;
    sw_add_reflection(shade, surface, brdf.base.roughness, indirect.reflected, reflected * (occlusion * under_layers));
#endif
#ifdef SW_SHEEN
    shade.specular += indirect.diffuse * surface.sheen * (sw_sheen_albedo(surface, brdf.to_eye) * occlusion * brdf.under_coat);
#endif
#ifdef SW_CLEARCOAT
    surface.normal = brdf.coat.normal;
    surface.roughness = brdf.coat.roughness;
    surface.anisotropy = 0.0;
    vec3 above = sw_indirect(surface, brdf.to_eye).reflected;
    sw_add_reflection(shade, surface, brdf.coat.roughness, above, vec3((1.0 - brdf.under_coat) * occlusion));
#endif
    return shade;
}
#else
SwShade sw_light_from(Surface surface, vec3 shadow_face) {
    const float in_shadow = 0.3;
    vec3 light = surface.baked_light * mix(in_shadow, 1.0, sw_sun_visibility(surface, shadow_face, 0.0));
    SwShade shade = SwShade(surface.color * light, vec3(0.0), vec3(1.0), 0.0);
#ifdef SW_PLANAR_MIRROR
    SwLobe lobe = sw_base_lobe(surface);
    vec4 planar = sw_planar_reflection(surface, lobe.roughness);
    vec3 share = sw_reflected_share(lobe, normalize(sw_frame.camera_position - surface.position)) * planar.a;
    shade.entering = (1.0 - surface.metallic * planar.a) * (1.0 - share);
    shade.diffuse *= shade.entering;
    shade.specular = planar.rgb * share;
#endif
    return shade;
}
#endif
