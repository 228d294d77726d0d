// Soft shadows, for the sun and for lamps alike: rays to the light, marched through its shadow map.
//
// A shadow sampler only compares, so a ray takes a few long strides, and asks of each whether a blocker lies within it.
// That spares a second sampler for each map. A distance along a ray is given as its spread: how far the light's edge moves
// the shadow of a blocker there, in units of the receiver's `sides`.

const float sw_stride = 3.0;  // the ratio of a stride's far end to its near one

struct SwReceiver {
    vec3 point;  // in the sun's space, or from the lamp
    vec3 face;
    vec3 to_light;  // the whole way; for the sun, as far as blockers are looked for
    mat2x3 sides;  // from the light's centre to its edges
    float texel;  // the width of one here
#ifdef SW_LAMP_SHADOWS
    SwCube cube;
#endif
};

// How a pixel's taps are laid out. All are from 0 to 1.
struct SwPattern {
    float turn;
    float start;  // of the first tap, within its share of the light's area
    float phase;  // of the strides
};

vec2 sw_golden_direction(SwPattern pattern, int index) {
    float angle = 2.3999632 * float(index) + 6.2831853 * pattern.turn;
    return vec2(cos(angle), sin(angle));
}

#ifdef SHADOWED
// Blockers are looked for within some times the point's `depth` in the view.
SwReceiver sw_sun_receiver(SwCascade cascade, vec3 point, vec3 face, float depth) {
    float scale = length(sw_frame.shadow_from_world[0].xyz), texel = cascade.width * (2.0 / sw_cascade_texels);
    float reach = -1.0 / min(sw_frame.shadow_depth_scale, -1e-9);
    if (!sw_is_orthographic()) reach = min(reach, 12.0 * scale * depth);
    SwReceiver receiver;
    receiver.texel = face.z > 0.005 ? texel : 1e9;  // not 0, which rounding would flip on an edge-on wall
    receiver.point = point + face * (texel * (1.5 + sw_most_shadow_bias * sign(sw_frame.shadow_bias) * face.z));
    receiver.face = face;
    receiver.to_light = vec3(0.0, 0.0, reach);
    receiver.sides = mat2x3(reach * sw_frame.sun_spread);
    return receiver;
}
#endif

// Whether the light's centre sees two points that are `aside` from the receiver, and `raised` towards it, the lower first.
vec2 sw_clear_at(const bool is_sun, SwReceiver receiver, vec3 aside, vec2 raised) {
    // A tap that would lie under the receiver's own plane comes up to it.
    raised = max(raised, -1.2 * dot(receiver.face, aside) / max(dot(receiver.face, receiver.to_light), 1e-9));
    if (is_sun) {
#ifdef SHADOWED
        vec3 at = sw_in_sun_map(receiver.point + aside);
        vec2 depths = at.z + min(raised, 1.0) * (receiver.to_light.z * sw_frame.shadow_depth_scale);
        float low = sw_shadow_tap(at.xy, depths.x);
        return vec2(low, low < 1.0 ? sw_shadow_tap(at.xy, depths.y) : 1.0);
#endif
    }
#ifdef SW_LAMP_SHADOWS
    vec3 at = sw_in_cube(receiver.cube, receiver.point + aside);
    vec2 depths = at.z - (1.0 - at.z) * raised;
    float low = sw_lamp_tap(vec3(at.xy, depths.x));
    return vec2(low, low < 1.0 ? sw_lamp_tap(vec3(at.xy, depths.y)) : 1.0);
#else
    return vec2(1.0);
#endif
}

// The spread of what shades the receiver, by bisection.
float sw_own_blocker(const bool is_sun, SwReceiver receiver, float least, float most, int halvings) {
    float spread = sqrt(least * most), factor = sqrt(most / max(least, 1e-30));
    for (int index = 0; index < halvings; index++) {
        factor = sqrt(factor);
        spread *= sw_clear_at(is_sun, receiver, vec3(0.0), vec2(spread)).x < 0.5 ? factor : 1.0 / factor;
    }
    return spread;
}

struct SwMarch {
    float least, most;  // the spreads between which blockers are softened
    float own;  // that of the receiver's own blocker, or -1 in the light
    float depth;  // from 0 at the edge of that blocker's shadow to 1 well inside it
};

// The shares of some taps that are lit, and that are under something higher than the receiver's own blocker.
// From the light, they look for blockers at every distance. From the shade, they look past the edge of its blocker.
vec2 sw_searched(const bool is_sun, SwReceiver receiver, SwMarch march, SwPattern pattern, int taps, float rise) {
    vec2 sum = vec2(0.0);
    for (int index = 0; index < taps; index++) {
        float turn = (float(index) + abs(2.0 * pattern.start - 1.0)) / float(taps), spread = march.own * (1.2 - turn * turn);
        if (march.own < 0.0) spread = march.most * pow(2.0 * march.least / march.most, turn);
        vec3 aside = receiver.sides * sw_golden_direction(pattern, index) * spread;
        vec2 clear = sw_clear_at(is_sun, receiver, aside, vec2(rise * spread, 2.0 * march.own));
        sum += vec2(clear.x, 1.0 - clear.y);
    }
    return sum / float(max(taps, 1));
}

// The share of a ray that is stopped, and that times the spread of what stops it. It is marched from the light's end.
// `phase` moves the ends of its strides, so that over many rays a penumbra widens evenly.
vec2 sw_stopped(const bool is_sun, SwReceiver receiver, SwMarch march, vec3 aside, float phase) {
    vec2 stopped = vec2(0.0);
    // Strides overlap, or a ray could pass through a slanting wall between two of them.
    float beneath = 0.0, far = 1e9, near = march.most * pow(sw_stride, -phase);
    float overlap = max(1.0 - 3.0 * length(aside) / length(receiver.to_light), 0.5);
    do {
        float spread = near * sqrt(sw_stride);
        near = spread > march.least ? near : 0.0;
        // The receiver's own blocker hides what is under it. So deep in its shade, that stride counts all that it finds.
        float own = march.own >= near && march.own < far ? march.depth : 0.0;
        spread = mix(spread, march.own, own);
        vec2 ends = vec2(mix(near * overlap, 0.1 * near, own), far);
        vec2 clear = sw_clear_at(is_sun, receiver, aside * max(spread, march.least), ends);
        float seen = far == 1e9 ? 1.0 : mix(clear.y, 1.0, own);
        // Where the ray runs hidden, whatever last lay beneath it is taken to go on, as a wall does behind a window's frame.
        stopped += vec2(1.0, spread) * ((1.0 - stopped.x) * (seen - clear.x + (1.0 - seen) * beneath));
        beneath = clear.x - sw_clear_at(is_sun, receiver, aside * max(spread, march.least), vec2(0.0)).x;
        far = near;
        near /= sw_stride;
    } while (stopped.x < 0.99 && far > 0.0);
    return stopped;
}

struct SwPenumbra {
    float lit;
    float spread;  // the mean of what shades the receiver, or -1 where nothing was found
};

// `hard` is what the map's own filter gave, which does for near blockers. With no `taps`, that is the result.
// Work is skipped by emptying its loop, since llvmpipe runs a branch that no pixel takes.
SwPenumbra sw_penumbra(const bool is_sun, SwReceiver receiver, SwPattern pattern, ivec2 taps, float hard, bool is_thorough) {
    float size = max(max(length(receiver.sides[0]), length(receiver.sides[1])), 1e-20);
    SwMarch march = SwMarch(1.5 * receiver.texel / size, is_sun ? 1.0 : 4.0, -1.0, 0.0);
    bool is_shaded = hard <= 0.01, may_be_soft = march.least < march.most && taps.x > 0;
    float own = sw_own_blocker(is_sun, receiver, march.least, march.most, may_be_soft && is_shaded ? 6 : 0);
    march.own = is_shaded ? own : -1.0;
    // The search would miss a thin thing that shades a part of a wide light, and leave a patch.
    bool is_wide = is_thorough && size > 0.05 * length(receiver.to_light);
    // From the shade it stays level: a tap that cleared a wall would outline on the floor whatever shades the wall's outside.
    vec2 found = sw_searched(is_sun, receiver, march, pattern, may_be_soft ? taps.x : 0, is_shaded && !is_wide ? 0.0 : 0.3);
    march.depth = 1.0 - smoothstep(0.1, 0.4, found.x + found.y);
    bool is_soft = may_be_soft && (is_shaded ? found.x > 0.0 || (is_wide && found.y > 0.0) : min(hard, found.x) < 0.99 || is_wide);

    int rays = is_soft ? taps.y : 0;
    vec3 sum = vec3(0.0, 0.0, 1e-20);
    // From the rim inwards. If the first few are all clear, what the search found shades only other places.
    int give_up_at = hard < 0.99 || is_wide ? 0 : max(rays - taps.x, rays / 2);
    for (int index = rays - 1; index >= (sum.x > 0.0 ? 0 : give_up_at); index--) {
        // The rays at the rim count for less, since their steps would show at a penumbra's dark end.
        float area = (float(index) + pattern.start) / float(rays), phase = fract(0.7548777 * float(index) + pattern.phase);
        vec3 aside = receiver.sides * sw_golden_direction(pattern, index) * (1.15 * sqrt(area));
        float cosine = max(dot(receiver.face, receiver.to_light + aside), 0.0) / length(receiver.to_light);
        sum += vec3(sw_stopped(is_sun, receiver, march, aside, phase), 1.0) * ((1.0 - area * area) * (cosine + 1e-4));
    }
    float spread = sum.x > 1e-3 * sum.z ? sum.y / sum.x : may_be_soft ? march.own : -1.0;
    float share = is_soft ? smoothstep(1.0, 2.0, spread / march.least) : 0.0;
    return SwPenumbra(mix(hard, 1.0 - sum.x / sum.z, share), spread);
}
