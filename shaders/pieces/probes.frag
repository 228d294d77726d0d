// Bounce light on a surface, from the probes round it.

#if defined(LIT) && defined(SW_FULL_LIGHT)
struct SwProbes {
    vec3 irradiance;  // from the level and the sky
    bool is_baked;
    ivec2 heaviest;  // the texel of the probe that counts most
    ivec2 reflectors;  // the two reflection probes that serve here
    vec2 trust;  // the weight of each
    float openness;  // the share of the sky that shows
    SwDoubts doubts;
};

struct SwProbeVisit {
    int row, in_sight;
    vec3 along, between;  // the weights of the directions that a probe keeps
    vec4 sum;  // light, and weight
    float offered;  // the weight with that of the probes out of sight
    float most, openness;
    ivec2 heaviest, reflectors;
    vec2 trust;
    SwDoubts doubts;
};

const float sw_enough_in_sight = 0.25;  // of the weight of the probes before a surface
const int sw_probe_attempts = 6;

void sw_add_probe(inout SwProbeVisit visit, int column, int corner, float weight) {
    visit.offered += weight;
    weight *= (visit.in_sight & corner) != 0 ? 1.0 : 1e-8;  // what is behind a wall counts only where nothing else is left
    ivec2 at = ivec2(column, visit.row);
    uvec4 texel = texelFetch(sw_probes, at, 0);
    float scale = uintBitsToFloat(texel.w);
    // Planes only come near a curved or stepped wall, but the front of a face is always inside its shell.
    weight *= scale < 0.0 && gl_FrontFacing ? 1e-6 : 1.0;
    vec3 light = sw_probe_colors(texel.xyz, visit.along);
#ifdef SW_HIGH_QUALITY
    uvec4 more = texelFetch(sw_probes, at + ivec2(1064, 0), 0);
    light += sw_probe_colors(more.xyz, visit.between);
    ivec3 facts = ivec3(more.w) >> ivec3(0, 8, 16) & 255;
    float trust = weight * float(facts.y);
    // The lighter of the two reflection probes makes way for a third.
    bool is_first = facts.x == visit.reflectors.x;
    if (!is_first && trust > visit.trust.y) visit.reflectors.y = facts.x;
    visit.trust += is_first ? vec2(trust, 0.0) : vec2(0.0, trust);
    if (visit.trust.y > visit.trust.x) {
        visit.trust = visit.trust.yx;
        visit.reflectors = visit.reflectors.yx;
    }
    visit.openness += weight * float(facts.z);
#else
    visit.heaviest = weight > visit.most ? at : visit.heaviest;
    visit.most = max(weight, visit.most);
#endif
    visit.doubts.sun += weight * float(int(texel.x >> 30));
    visit.doubts.lamps += weight * vec4(ivec4(texel.yyzz) >> ivec4(30, 31, 30, 31) & 1);
    visit.sum += vec4(light * (weight * abs(scale)), weight);
}

// Adds the probes round `point`, which lies `lift` above the surface, and returns the width of their cell.
float sw_add_cell(inout SwProbeVisit visit, vec3 point, float lift, vec3 up, vec3 facing, vec3 to_eye, float share) {
    float brick_scale;
    visit.row = sw_find_brick(point, brick_scale);
    vec3 cell = floor(point), fraction = point - cell;
    uvec4 walls = texelFetch(sw_probes, ivec2(1000 + int(dot(cell, vec3(1.0, 4.0, 16.0))), visit.row), 0);
    visit.in_sight = sw_corners_in_sight(walls, fraction - 0.5 + 0.03 * up + 0.06 * to_eye, to_eye);

    // Reorder the axes so that x is the one nearest the normal.
    vec3 lean = abs(up), columns = vec3(8.0, 40.0, 200.0), bits = vec3(2.0, 4.0, 16.0);
    int first = int(dot(cell, columns) + dot(step(facing, vec3(0.0)), vec3(1.0, 2.0, 4.0)));
    bool is_y = lean.y >= max(lean.x, lean.z), is_z = lean.z > lean.x;
    fraction = is_y ? fraction.yzx : is_z ? fraction.zxy : fraction;
    up = is_y ? up.yzx : is_z ? up.zxy : up;
    vec3 strides = is_y ? columns.yzx : is_z ? columns.zxy : columns;
    ivec3 corners = ivec3(is_y ? bits.yzx : is_z ? bits.zxy : bits);

    // The layer in front of the surface comes first. On a floor or a wall the other is wholly behind it, and is left out.
    float base = lift * brick_scale - dot(fraction, up);
    float highest_behind = base + min(up.x, 0.0) + max(up.y, 0.0) + max(up.z, 0.0);
    int front = up.x > 0.0 ? 4 : 0, count = highest_behind > 0.0 ? 8 : 4, next = 0;
    do {
        bvec3 is_far = notEqual((next ^ front) & ivec3(4, 1, 2), ivec3(0));
        vec3 offset = vec3(is_far), weights = mix(1.0 - fraction, fraction, is_far) + 1e-4;
        int column = first + int(dot(offset, strides));
        int corner = (is_far.x ? corners.x : 1) * (is_far.y ? corners.y : 1) * (is_far.z ? corners.z : 1);
        float ahead = clamp((base + dot(offset, up)) * 4.0, 0.0, 1.0);
        sw_add_probe(visit, column, corner, weights.x * weights.y * weights.z * ahead * share);
    } while (++next < count);
    return 1.0 / max(brick_scale, 1e-9);
}

// The line to the eye, which crosses no wall, and in w its length in cells. In a mirror's view the eye is behind the mirror,
// which is the near plane. So the line ends there, and from close by it turns away as the light does.
vec4 sw_line_of_sight(vec3 position, vec3 to_eye) {
    vec4 mirror = vec4(0.0, 0.0, 1.0, 1.0) * sw_frame.view_projection;
    float approach = max(-dot(mirror.xyz, to_eye), 1e-20);
    float cells = max(dot(mirror, vec4(position, 1.0)), 0.0) / approach * sw_frame.probe_origin.w;
    vec3 turned = to_eye + mirror.xyz * (2.0 * max(1.0 - cells, 0.0) * approach / dot(mirror.xyz, mirror.xyz));
    vec4 straight = vec4(to_eye, dot(sw_frame.camera_position - position, to_eye) * sw_frame.probe_origin.w);
    return sw_frame.is_main_view > 0.0 ? straight : vec4(turned, max(cells, 1.0));
}

// `smooth_normal` is the surface's own, and `normal` the one that a normal map has bent.
SwProbes sw_probes_at(vec3 position, vec3 smooth_normal, vec3 normal, vec3 to_eye) {
    vec4 sight = sw_line_of_sight(position, to_eye);
    vec3 up = sw_probe_direction(smooth_normal), facing = sw_probe_direction(normal), way = sw_probe_direction(sight.xyz);
    // The lift gives the next layer of probes some weight before a sloping surface passes this one.
    vec3 start = sw_probe_point(position), point = start + 0.05 * up;
#ifdef SW_HIGH_QUALITY
    // Where a floor runs on under a wall, a pixel that shows some of it may have its centre in the wall.
    point += way * min(sw_footprint * sw_frame.probe_origin.w, 0.5);
#endif
    vec3 parts = abs(facing), along = parts * parts, between = vec3(0.0);
#ifdef SW_HIGH_QUALITY
    between = parts * parts.yzx;
    along -= between + between.zxy;
    between *= 2.0;
#endif
    SwProbeVisit visit = SwProbeVisit(0, 0, along, between, vec4(0.0), 0.0, 0.0, 0.0, ivec2(0), ivec2(0), vec2(0.0), sw_no_doubts);

    // In a crevice or behind furniture, no probe may be in sight. The line of sight leads out to some, and crosses no wall.
    // Out there, every probe counts as in front of the surface.
    float gone = 0.0, share = 1.0, enough = 0.0;
    int attempt = 0;
    do {
        float width = sw_add_cell(visit, point + way * gone, dot(point - start, up) + 4.0 * gone, up, facing, way, share);
        gone = min(2.0 * gone + 0.4 * width, sight.w);
        enough = attempt == 0 ? sw_enough_in_sight * visit.offered + 1e-6 : enough;
        share = 3.0 * (enough - visit.sum.w);
    } while (++attempt < sw_probe_attempts && share > 0.0 && visit.row != 0);

    float scale = 1.0 / max(visit.sum.w, 1e-30);
    vec3 irradiance = max(visit.sum.rgb, 0.0) * scale * vec3(1.0, 1.0 / 1024.0, 1.0 / 1048576.0);
    return SwProbes(
        irradiance, visit.row != 0, visit.heaviest, visit.reflectors, visit.trust * (scale / 255.0),
        visit.openness * (scale / 255.0), SwDoubts(visit.doubts.sun * scale, visit.doubts.lamps * scale));
}
#endif
