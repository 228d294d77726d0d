// How much of the sun reaches a surface. Everything here is in the sun's space, as in light/sun_map.glsl.

// Whether light that a shadow map shows here may be a leak, as engine/baking/light/solving/doubts.py finds it.
struct SwDoubts {
    float sun;
    vec4 lamps;  // by group
};
const SwDoubts sw_no_doubts = SwDoubts(0.0, vec4(0.0));

#ifdef SHADOWED
vec3 sw_face_direction();

centroid in vec3 sw_shadow_point;  // a pixel's centre may lie off the triangle, and so under its neighbour

#ifdef SW_HIGH_QUALITY
const float sw_shadow_step_off = 1.45;  // texels: the diagonal of a tap's four

// A 5x5 tent, with each tap placed so that the sampler's own blend gives two texels their weights. `slope` keeps every
// tap on the receiver's own plane.
float sw_filtered_shadow(vec2 texel, float depth, vec2 slope) {
    vec2 f = fract(texel + 0.5);
    vec2 weights[3] = vec2[3](4.0 - 3.0 * f, vec2(7.0), 1.0 + 3.0 * f);
    vec2 offsets[3] = vec2[3]((3.0 - 2.0 * f) / weights[0] - 2.0, (3.0 + f) / 7.0, f / weights[2] + 2.0);
    float sum = 0.0;
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            vec2 offset = vec2(offsets[x].x, offsets[y].y) - f;
            sum += weights[x].x * weights[y].y * sw_shadow_tap(texel + offset, depth + dot(slope, offset));
        }
    }
    return sum / 144.0;
}
#else
const float sw_shadow_step_off = 1.95;  // the same, and the taps' distance from the point

float sw_filtered_shadow(vec2 texel, float depth, vec2 slope) {
#ifdef SW_ALPHA_MASK
    return sw_shadow_tap(texel, depth);  // leaves lie many layers deep, and their outlines hide a shadow's
#else
    const vec2 offset = vec2(0.35, 0.35);
    return 0.5 * (sw_shadow_tap(texel + offset, depth) + sw_shadow_tap(texel - offset, depth));
#endif
}
#endif

// What rises within a few texels is the other side of a crease. On the sunny side of a thin wall it casts nothing, and on
// the other it lets nothing through. The map cannot tell those apart, but a step towards the eye can.
// A steep or edge-on wall is hardly in the map at all. Where the bake has found a wall and no sun, `by_wall` is 1.
// `at` is a texel and a depth. Elsewhere, only an edge needs the second and third look.
float sw_creased_shadow(vec3 at, vec2 slope, float depth_per_texel, vec3 to_eye, float by_wall) {
    float crease_height = 7.0, step_to_eye = mix(6.0, 14.0, by_wall);  // texels
    float on_surface = 0.0, above_crease = 0.0, nearer_eye = 0.0;
    vec3 offset = vec3(0.0);
    int look = 0;
    do {
        float lit = sw_filtered_shadow(at.xy + offset.xy, at.z + offset.z, look < 2 ? slope : vec2(0.0));
        on_surface = look == 0 ? lit : on_surface;
        above_crease = look < 2 ? lit : above_crease;
        nearer_eye = lit;
        offset = look == 0 ? vec3(0.0, 0.0, crease_height * depth_per_texel - 2.0 * length(slope))
                           : step_to_eye * to_eye * vec3(1.0, 1.0, depth_per_texel);
#ifdef SW_ALPHA_MASK
        break;  // leaves are all edges, and no walls
#endif
    } while (++look < 3 && on_surface > 0.0 && on_surface < 0.999 + by_wall);
    float sunny = mix(on_surface, above_crease, smoothstep(0.1, 0.4, on_surface));
    float shaded = on_surface * max(1.0 - 30.0 * (above_crease - on_surface) - by_wall, 0.0);
    return mix(shaded, sunny, smoothstep(0.05, 0.4, nearer_eye));
}

float sw_cascade_visibility(SwCascade cascade, float z, vec3 face, vec3 to_eye, float by_wall) {
    // A surface that is drawn coarser than its caster may lie inside it, and would be speckled with shadow.
    // One that slants from the sun gets less bias, which keeps the shadows on it in their place.
    float error = sw_frame.shadow_bias / max(gl_FragCoord.w * cascade.width, 1e-30);
    float bias = min(error, sw_most_shadow_bias) * max(face.z, 0.0);
    // Stepping off the surface by just what the filter spans ends acne with the least gap at a contact.
    vec3 step_off = face * (0.15 + bias + sw_shadow_step_off * length(face.xy));
    float depth_per_texel = cascade.width * (2.0 / sw_cascade_texels) * sw_frame.shadow_depth_scale;
    vec2 texel = sw_cascade_texel(cascade) + step_off.xy;
    float depth = 0.5 - 4e-7 + z * sw_frame.shadow_depth_scale + step_off.z * depth_per_texel;
    vec2 slope = face.xy * (-depth_per_texel / max(face.z, 0.05) * step(depth, 0.9999));
    float visibility = sw_creased_shadow(vec3(texel, min(depth, 0.9999)), slope, depth_per_texel, to_eye, by_wall);
    return sw_reach(cascade.local) < sw_cascade_edge ? visibility : 1.0;
}

// The normal of the triangle itself, on the side that the camera sees.
vec3 sw_shadow_face() {
#ifdef SW_HIGH_QUALITY
    return sw_in_sun_space(normalize(sw_face_direction()));  // centroids give no true derivative
#else
    vec3 face = cross(dFdx(sw_shadow_point) * 1e4, dFdy(sw_shadow_point) * 1e4);
    return face * inversesqrt(max(dot(face, face), 1e-36));
#endif
}

// `doubt` is 1 where the bake has found no sun nearby, and more where a wall there could let some through.
float sw_sun_visibility(Surface surface, vec3 face, float doubt) {
    vec3 point = sw_shadow_point;
    if (sw_surface_is_moved) {
        point = (sw_frame.shadow_from_world * vec4(surface.position, 1.0)).xyz;
        face = sw_in_sun_space(surface.normal);
    }
    SwCascade coarser, cascade = sw_cascade_at(point.xy, coarser);
    vec3 to_eye = normalize((sw_frame.shadow_from_world * vec4(sw_frame.camera_position, 1.0)).xyz - point);
    float by_wall = smoothstep(1.0, 1.05, doubt), visibility = sw_cascade_visibility(cascade, point.z, face, to_eye, by_wall);
#ifdef SW_HIGH_QUALITY
    float border = smoothstep(0.85, sw_cascade_edge, sw_reach(cascade.local));
    if (border > 0.0) visibility = mix(visibility, sw_cascade_visibility(coarser, point.z, face, to_eye, by_wall), border);
#endif
#if defined(SW_HIGH_QUALITY) || defined(SW_WIDE_SUN)
    SwReceiver receiver = sw_sun_receiver(cascade, point, face, 1.0 / max(gl_FragCoord.w, 1e-20));
#endif
#if defined(SW_WIDE_SUN)
    visibility = sw_softened(true, 1, sw_many_taps, receiver, visibility, doubt, 1.0);
#elif defined(SW_HIGH_QUALITY)
    visibility = sw_softened(true, 1, sw_few_taps, receiver, visibility, doubt, 1.0);
#endif
    return visibility;
}
#else
vec3 sw_shadow_face() {
    return vec3(0.0);
}

float sw_sun_visibility(Surface surface, vec3 face, float doubt) {
    return 1.0;
}
#endif
