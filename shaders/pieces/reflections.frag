// The level as smooth surfaces mirror it, from the reflection probes of engine/baking/light/tracing/reflections.py.

#if defined(LIT) && defined(SW_FULL_LIGHT)
uniform sampler2D sw_reflections;

// `blur` is 0 for a probe's sharp picture, and up to 4 for the column of smaller ones beside it.
vec4 sw_reflection_picture(int probe, vec2 place, float blur) {
    float intervals = 128.0 * exp2(-blur);
    vec2 corner = blur > 0.0 ? vec2(129.0, 127.0 - 2.0 * intervals + blur) : vec2(0.0);
    vec2 texel = corner + vec2(0.5, 0.5 + 129.0 * float(probe)) + place * intervals;
    return textureLod(sw_reflections, texel / vec2(textureSize(sw_reflections, 0)), 0.0);
}

// `point` and `direction` are the grid's.
vec4 sw_probe_reflection(int probe, vec3 point, vec3 direction, float roughness) {
    vec3 from_centre = point - uintBitsToFloat(texelFetch(sw_probes, ivec2(3 * probe, 0), 0).xyz);
    vec3 low = uintBitsToFloat(texelFetch(sw_probes, ivec2(3 * probe + 1, 0), 0).xyz);
    vec3 high = uintBitsToFloat(texelFetch(sw_probes, ivec2(3 * probe + 2, 0), 0).xyz);
    // Look where the ray meets the room's box, as seen from the probe.
    // A point outside the box is in some alcove, whose walls are taken to be the further off the deeper it is.
    vec3 gaps = mix(from_centre - low, high - from_centre, step(0.0, direction));
    gaps = max(gaps, -3.0 * gaps) / max(abs(direction), 1e-6);
    float gap = min(gaps.x, min(gaps.y, gaps.z)) + 0.01;
    vec3 hit = from_centre + direction * gap, seen = mix(normalize(hit), direction, roughness * roughness);
    // The lobe's footprint on that wall looks smaller from further off.
    roughness *= mix(sqrt(clamp(gap / length(hit), 0.4, 1.5)), 1.0, roughness);

    vec2 place = sw_octahedral(seen);
    float blur = roughness * (6.4 - 2.4 * roughness), sharper = min(floor(blur), 3.0);
#ifdef SW_HIGH_QUALITY
    return mix(sw_reflection_picture(probe, place, sharper), sw_reflection_picture(probe, place, sharper + 1.0),
               blur - sharper);
#else
    return sw_reflection_picture(probe, place, floor(blur + 0.5));
#endif
}

// The level's radiance along `reflected`, and in alpha the share of the sky that is to be added to it.
vec4 sw_level_reflection(SwProbes probes, vec3 position, vec3 reflected, float roughness) {
#ifndef SW_HIGH_QUALITY
    ivec3 facts = ivec3(texelFetch(sw_probes, probes.heaviest + ivec2(1064, 0), 0).w) >> ivec3(0, 8, 16) & 255;
    probes.reflectors.x = facts.x;
    probes.trust.x = float(facts.y) / 255.0;
    probes.openness = float(facts.z) / 255.0;
#endif
    // Far from any reflection probe: the sky where it is open, and elsewhere the light round about.
    float sky = smoothstep(0.05, 0.6, probes.openness) * smoothstep(-0.1 - roughness, 0.02 + roughness, reflected.y + 0.02);
    vec4 color = vec4(probes.irradiance * (1.0 - sky), sky) * max(1.0 - probes.trust.x - probes.trust.y, 0.0);
    vec3 point = sw_probe_point(position), direction = sw_probe_direction(reflected);
    color += probes.trust.x * sw_probe_reflection(probes.reflectors.x, point, direction, roughness);
#ifdef SW_HIGH_QUALITY
    color += probes.trust.y * sw_probe_reflection(probes.reflectors.y, point, direction, roughness);
#endif
    return probes.is_baked ? color : vec4(0.0, 0.0, 0.0, 1.0);
}
#endif
