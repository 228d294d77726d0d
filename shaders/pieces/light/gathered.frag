// The light that rays have gathered for a view at rest. engine/baking/light/gathering/layers.py describes the layers,
// which lie one above the other. The first one's w completes the plane of each point.

#if defined(LIT) && defined(SW_AMBIENT_OCCLUSION)
struct SwGathered {
    vec3 irradiance;
    float roughness;  // for which the reflection holds; negative where there is none
    vec4 reflection;  // with the sky's share in alpha
    float trust;
    float fineness;  // 1 where the shape is too fine for the points
};

float sw_probes_luminance = 0.0;  // here, for the gather to compare its own light with

// Blends the four nearest points that lie on this surface, or failing those the twelve round them.
SwGathered sw_gathered_at(vec3 position, vec3 smooth_normal, vec3 normal) {
    ivec2 size = max(ivec2(sw_frame.gather_size), 1);
    vec3 among = sw_among_gathered(position);
    vec2 place = among.xy;
    float width = among.z, total = 0.0;
    vec4 light = vec4(0.0), reflection = vec4(0.0), ratio = vec4(0.0);
    vec3 lean = vec3(0.0);
    int count = int(4.0 * sw_frame.has_gather * sw_frame.is_main_view);
    for (int index = 0; index < count; index++) {
        ivec2 at = clamp(ivec2(floor(place)) + sw_texel_round(index), ivec2(0), size - 1);
        vec4 plane = texelFetch(sw_view_light, at, 0);
        vec2 nearness = max(1.0 - abs(vec2(at) - place), 0.03);
        float alike = max(dot(plane.xyz, smooth_normal), 0.0), off = dot(plane, vec4(position, 1.0)) / width;
        alike *= alike;
        // In a groove too fine for a point of its own, the faces round it are a better guess than the probes.
        alike = alike * alike * alike + 1e-3 * dot(plane.xyz, plane.xyz);
        float on_plane = exp2(-off * off), stand_in = 1e-4 / (1.0 + off * off);
        float weight = nearness.x * nearness.y * alike * (on_plane + stand_in);
        vec4 own = texelFetch(sw_view_light, at + ivec2(0, size.y), 0), pooled = texelFetch(sw_view_light, at + ivec2(0, 4 * size.y), 0);
        float fineness = max(pooled.a, 1.0 - min(1.5 * alike, 1.0) * on_plane / (on_plane + stand_in));
        // What turns another way just under the plane of a broad surface is in a groove, where the gather keeps no points.
        float in_groove = smoothstep(0.02, 0.3, -off) * (1.0 - smoothstep(4.0, 8.0, -off)) * max(1.0 - 4.0 * pooled.a, 0.0);
        light += weight * vec4(own.rgb * (1.0 - fineness), own.a);
        ratio += weight * fineness * vec4(pooled.rgb * (1.0 - 0.6 * in_groove), 1.0);
#ifdef SW_SPECULAR
        reflection += weight * texelFetch(sw_view_light, at + ivec2(0, 2 * size.y), 0);
#endif
#if defined(SW_NORMAL_MAP) || defined(SW_SURFACE_HOOK)
        lean += weight * texelFetch(sw_view_light, at + ivec2(0, 3 * size.y), 0).xyz;
#endif
        total += weight;
        count = index == 3 && total < 0.02 ? 16 : count;
    }
    float scale = 1.0 / max(total, 1e-20), bumps = clamp(1.0 + dot(lean * scale, normal - smooth_normal), 0.25, 2.0);
    vec3 irradiance = light.rgb * bumps + ratio.rgb * sw_probes_luminance;
    return SwGathered(irradiance * scale, light.a * scale, reflection * scale, min(total * 1e11, 1.0), ratio.a * scale);
}

// Points that are wider than pixels would stripe a chrome tube. It takes the probes' reflection, if that is not far brighter.
vec4 sw_resolved_reflection(SwGathered gathered, vec4 from_probes, float metallic) {
    float pixels_a_point = 1.0 / (sw_frame.pixel_size.x * max(sw_frame.gather_size.x, 1.0));
    // A metal bar's sides may mirror a sky that its points miss. Elsewhere, that sky would be a pale line in a crevice.
    vec4 bound = 2.0 * gathered.reflection;
    float dimming = min(sw_luminance(bound.rgb) / max(sw_luminance(from_probes.rgb), 1e-9), 1.0);
    from_probes = mix(min(from_probes, bound), from_probes * vec4(vec3(dimming), 1.0), metallic);
    return mix(gathered.reflection, from_probes, gathered.fineness * smoothstep(1.0, 2.0, pixels_a_point));
}

// What the gather needs to know of a surface, in place of its colour. A faint, wide reflection needs no rays of its own.
void sw_write_gather_point(Surface surface, float alpha) {
    vec4 normal = sw_vertex_normal();
    float roughness = 0.25;
#ifdef SW_SPECULAR
    if (surface.roughness < 0.65 || surface.metallic > 0.2) {
        roughness = 0.5 + 0.5 * clamp(surface.roughness, 0.0, 1.0) + step(0.2, surface.metallic);
    }
#endif
    float light = clamp(sqrt(sw_probes_luminance), 1e-4, 1e4);  // the root always fits a half float
    sw_write_opaque(vec3(sw_octahedral(normal.xyz * normal.w), roughness) / sw_to_picture(), -light, alpha);
}
#endif
