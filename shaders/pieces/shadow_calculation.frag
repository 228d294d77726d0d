// How much of the sun reaches a point.

#ifdef SHADOWED
#ifdef SW_HIGH_QUALITY
const int sw_cascade_count = 4;
const float sw_cascade_texels = 2048.0;
#else
const int sw_cascade_count = 3;
const float sw_cascade_texels = 1024.0;
#endif
const float sw_cascade_edge = 1.0 - 16.0 / sw_cascade_texels;  // leaves room for the filter

// One comparison that the sampler blends from four texels. `slope` keeps it on the receiver's own plane.
float sw_shadow_tap(vec2 corner, vec2 offset, vec3 point, vec2 slope) {
    vec2 texel = corner + offset;
    vec2 uv = texel / (sw_cascade_texels * vec2(sw_cascade_count, 1.0));
    return textureLod(sw_shadow_map, vec3(uv, point.z + dot(slope, texel - point.xy)), 0.0);
}

// A tent filter, with each tap placed so that the sampler's own blend gives two texels their weights.
float sw_filtered_shadow(vec3 point, vec2 slope) {
    vec2 corner = floor(point.xy + 0.5) - 0.5;
    vec2 f = point.xy - corner;
#ifdef SW_HIGH_QUALITY
    vec2 weights[3] = vec2[3](4.0 - 3.0 * f, vec2(7.0), 1.0 + 3.0 * f);
    vec2 offsets[3] = vec2[3]((3.0 - 2.0 * f) / weights[0] - 2.0, (3.0 + f) / 7.0, f / weights[2] + 2.0);
    const int taps = 3;
    const float total = 144.0;
#else
    vec2 weights[2] = vec2[2](3.0 - 2.0 * f, 1.0 + 2.0 * f);
    vec2 offsets[2] = vec2[2]((2.0 - f) / weights[0] - 1.0, f / weights[1] + 1.0);
    const int taps = 2;
    const float total = 16.0;
#endif
    float sum = 0.0;
    for (int y = 0; y < taps; y++) {
        for (int x = 0; x < taps; x++) {
            sum += weights[x].x * weights[y].y * sw_shadow_tap(corner, vec2(offsets[x].x, offsets[y].y), point, slope);
        }
    }
    return sum / total;
}

// 0 at a cascade's centre and 1 at its border.
float sw_cascade_reach(vec4 cascade, vec3 point) {
    vec2 away = abs(point.xy - cascade.xy);
    return max(away.x, away.y) * cascade.z;
}

// `point` and `face` are in the sun's space.
float sw_cascade_visibility(vec4 cascade, float index, vec3 point, vec3 face) {
    // Stepping off the surface by what a tap's four texels can span ends acne with the least gap at a contact.
    point += face * (cascade.w * (0.15 + 1.45 * length(face.xy)));
    vec2 local = (point.xy - cascade.xy) * cascade.z;
    vec2 texel = (local * 0.5 + vec2(0.5 + index, 0.5)) * sw_cascade_texels;
    float depth = point.z * sw_frame.shadow_depth.x + sw_frame.shadow_depth.y - 4e-7;
    vec2 slope = face.xy * (-cascade.w * sw_frame.shadow_depth.x / max(face.z, 0.05));
    float visibility = sw_filtered_shadow(vec3(texel, min(depth, 0.9999)), slope * step(depth, 0.9999));
    return max(abs(local.x), abs(local.y)) < 1.0 - 6.0 / sw_cascade_texels ? visibility : 1.0;
}

float sw_sun_visibility(vec3 position, vec3 face_normal) {
    vec3 point = mat3(sw_frame.sun_from_world) * position;
    vec3 face = mat3(sw_frame.sun_from_world) * face_normal;
    vec4 cascade = sw_frame.cascades[sw_cascade_count - 1], coarser = cascade;
    float index = float(sw_cascade_count - 1), coarser_index = index;
    for (int i = sw_cascade_count - 2; i >= 0; i--) {
        if (sw_cascade_reach(sw_frame.cascades[i], point) < sw_cascade_edge) {
            coarser = cascade;
            coarser_index = index;
            cascade = sw_frame.cascades[i];
            index = float(i);
        }
    }
    float visibility = sw_cascade_visibility(cascade, index, point, face);
#ifdef SW_HIGH_QUALITY
    float border = smoothstep(0.85, sw_cascade_edge, sw_cascade_reach(cascade, point));
    if (border > 0.0) visibility = mix(visibility, sw_cascade_visibility(coarser, coarser_index, point, face), border);
#endif
    return visibility;
}
#else
float sw_sun_visibility(vec3 position, vec3 face_normal) {
    return 1.0;
}
#endif
