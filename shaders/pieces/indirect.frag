// Light that comes from everywhere but the sun and the lamps.

#ifdef LIT
struct SwIndirect {
    vec3 diffuse;  // what a white matte surface would show
    vec3 reflected;  // what a perfect mirror of the surface's roughness would show
    SwDoubts doubts;
};

#ifdef SW_AMBIENT_OCCLUSION
uniform sampler2D sw_ambient_occlusion;
#endif

// The share of diffuse light that nearby surfaces let through, and in alpha that of reflections.
vec4 sw_occlusion(Surface surface, vec3 to_eye) {
#ifdef SW_AMBIENT_OCCLUSION
    float open = max(textureLod(sw_ambient_occlusion, gl_FragCoord.xy * sw_frame.pixel_size, 0.0).r, 0.1);
    // What occludes also bounces, and is taken to be somewhat darker than this surface. The reflections' share is Lagarde's.
    vec3 bounced = open / (1.0 - 0.7 * min(surface.color, 1.0) * (1.0 - open));
    float lobe = exp2(-16.0 * surface.roughness * surface.roughness - 1.0);
    return vec4(bounced, clamp(pow(abs(dot(surface.normal, to_eye)) + open, lobe) - 1.0 + open, 0.0, 1.0));
#else
    return vec4(1.0);
#endif
}

SwIndirect sw_indirect(Surface surface, vec3 to_eye) {
#ifdef SW_ANISOTROPY
    vec3 mirror_normal = sw_stretched_normal(surface, to_eye);
#else
    vec3 mirror_normal = surface.normal;
#endif
    vec3 diffuse = sw_ambient(surface.normal), reflected = reflect(-to_eye, mirror_normal);
    vec4 level = vec4(0.0, 0.0, 0.0, 1.0);  // its radiance along the reflection, and the share of the sky to add to it
    float roughness = clamp(surface.roughness, 0.0, 1.0);
    SwDoubts doubts = sw_no_doubts;
    vec4 open = sw_occlusion(surface, to_eye);
#ifdef SW_FULL_LIGHT
    vec4 vertex_normal = sw_vertex_normal();
    vec3 smooth_normal = vertex_normal.xyz * vertex_normal.w;
    SwProbes probes = sw_probes_at(surface.position, smooth_normal, surface.normal, to_eye);
    doubts = probes.doubts;
#endif
#if defined(SW_FULL_LIGHT) && defined(SW_TEXEL_BOUNCE)
    diffuse = mix(diffuse, sw_texel_bounce(surface.normal - smooth_normal), sw_frame.has_gather);
#elif defined(SW_FULL_LIGHT)
    diffuse = probes.is_baked ? probes.irradiance : diffuse;
#if defined(SW_SPECULAR) && !defined(SW_REFLECTS_SKY) && (defined(SW_HIGH_QUALITY) || defined(SW_POLISHED))
    level = sw_level_reflection(probes, surface.position, reflected, roughness);
#elif !defined(SW_REFLECTS_SKY)
    level = vec4(diffuse, 0.0);  // a faint, wide reflection is close to the light round about
#endif
    diffuse *= open.rgb;
    level *= open.a;
#endif

    float is_gathered = 0.0;  // how much of the reflection rays have found
#if defined(SW_FULL_LIGHT) && defined(SW_AMBIENT_OCCLUSION) && !defined(SW_TEXEL_BOUNCE)
    sw_probes_luminance = sw_luminance(probes.irradiance);
    SwGathered gathered = sw_gathered_at(surface.position, smooth_normal, surface.normal);
#ifndef SW_REFLECTS_SKY
    // The gathered reflection is that of the bare surface. Where a bump or a map strays from it, it only occludes.
    float same = (1.0 - smoothstep(0.1, 0.3, abs(gathered.roughness - roughness)))
               * (1.0 - smoothstep(0.15, 0.5, distance(mirror_normal, smooth_normal)));
    vec4 occluded = level * min(sw_luminance(gathered.irradiance) / max(sw_luminance(diffuse), 1e-9), 1.0);
    occluded = mix(occluded, vec4(gathered.irradiance, 0.0), smoothstep(0.5, 0.7, roughness));
    level = mix(level, mix(occluded, sw_resolved_reflection(gathered, occluded, surface.metallic), same), gathered.trust);
    is_gathered = same * gathered.trust;
#endif
    diffuse = mix(diffuse, gathered.irradiance, gathered.trust);
#endif

    SwIndirect light = SwIndirect(diffuse, vec3(0.0), doubts);
#ifdef SW_FILL
    vec3 fill = sw_fill(surface.normal);
    light.diffuse += fill * open.rgb;
    level.rgb += fill * open.a;
#endif
#ifdef SW_SCREEN_REFLECTIONS
    float sky, blurrier = 1.0 - is_gathered * smoothstep(0.05, 0.15, roughness);  // rays are truer, and the picture sharper
    vec4 seen = sw_screen_reflection(surface.position, surface.normal, reflected, roughness, sky);
    level = mix(mix(level, vec4(0.0, 0.0, 0.0, 1.0), sky * blurrier), vec4(seen.rgb, 0.0), seen.a * blurrier);
#endif
#ifdef SW_SPECULAR
    light.reflected = level.rgb + level.a * sw_sky_reflection(reflected, roughness);
#endif
    return light;
}
#endif
