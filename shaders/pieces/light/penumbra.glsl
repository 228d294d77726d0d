// Percentage-closer soft shadows, for the sun and for lamps alike.
//
// A shadow sampler only compares, so a blocker's distance is found by bisection. That spares a second sampler for each
// map. Distances are shares of the way from the surface to the light.

// The taps that look for blockers, and those that filter. A narrow sun makes do with the fewer.
#ifdef SW_HIGH_QUALITY
const ivec2 sw_few_taps = ivec2(7, 28), sw_many_taps = ivec2(14, 28);
#else
const ivec2 sw_few_taps = ivec2(7, 12), sw_many_taps = sw_few_taps;
#endif

struct SwReceiver {
    vec3 point;  // in the sun's space, or from the lamp
    vec3 face;
    vec3 to_light;  // the whole way; for the sun, as far as blockers are looked for
    mat2x3 sides;  // from the light's centre to its edges, square to that way
    float texel;  // the width of one here
#ifdef SW_LAMP_SHADOWS
    SwCube cube;
#endif
};

// Vogel's spiral, which turns from one sample of a settling picture to the next.
vec2 sw_on_spiral(int index, int count) {
    float angle = 2.3999632 * float(index) + 6.2831853 * sw_frame.dice.x;
    return vec2(cos(angle), sin(angle)) * sqrt((float(index) + 0.5) / float(count));
}

// Whether the light's centre sees a point that is `aside` from the receiver, and `raised` of the way towards it.
float sw_clear_at(const bool is_sun, SwReceiver receiver, vec3 aside, float raised) {
    // A tap that would lie under the receiver's own plane comes up to it.
    float height = max(dot(receiver.face, receiver.to_light), 1e-9), sunk = max(-dot(receiver.face, aside), 0.0);
    if (is_sun) {
#ifdef SHADOWED
        return sw_sun_tap(receiver.point + aside + receiver.to_light * min(max(raised, 1.2 * sunk / height), 1.0));
#endif
    }
#ifdef SW_LAMP_SHADOWS
    float kept = min(1.0 - raised, height / (height + 1.2 * sunk));
    return sw_lamp_tap(sw_in_cube(receiver.cube, (receiver.point + aside) * kept));
#else
    return 1.0;
#endif
}

// How far aside the light's edge puts the shadow of a blocker, in units of `sides`.
float sw_penumbra_spread(const bool is_sun, float way) {
    return is_sun ? way : way / (1.0 - way);
}

const float sw_farthest_blocker = 0.8;

// The first is on the receiver itself. In w is the least distance of a blocker there that can shade it.
vec4 sw_blocker_tap(const bool is_sun, SwReceiver receiver, int index, int count) {
    float way = sw_farthest_blocker * float(index) / float(count - 1);
    return vec4(receiver.sides * (normalize(sw_on_spiral(index, count)) * sw_penumbra_spread(is_sun, way)), way);
}

// `hard` is what the map's own filter gave.
float sw_softened(const bool is_sun, ivec2 taps, SwReceiver receiver, float hard) {
    float size = max(length(receiver.sides[0]), length(receiver.sides[1]));
    bool may_be_soft = size * sw_penumbra_spread(is_sun, sw_farthest_blocker) > 1.5 * receiver.texel;
    // What is much nearer than the blockers, such as the other side of a corner, casts no wide shadow, so taps rise as they
    // go aside. One that cleared a wall would outline on the floor whatever shades the wall's outside. So they rise gently,
    // and the search from a point in shadow stays level.
    float rise = min(6.0 * size / length(receiver.to_light), 0.4), search_rise = hard > 0.0 ? min(rise, 0.05) : 0.0;
    int blocked = 0;
    for (int index = 0; index < (may_be_soft ? taps.x : 0); index++) {
        vec4 tap = sw_blocker_tap(is_sun, receiver, index, taps.x);
        blocked |= int(sw_clear_at(is_sun, receiver, tap.xyz, search_rise * tap.w) < 0.99) << index;
    }
    bool is_in_penumbra = blocked != 0 && blocked != (1 << taps.x) - 1;
    vec2 found = vec2(0.0);
    for (int index = 0; is_in_penumbra && (blocked >> index) != 0; index++) {
        while ((blocked >> index & 1) == 0) index++;
        vec4 tap = sw_blocker_tap(is_sun, receiver, index, taps.x);
        float root = 0.0;
        for (float span = 0.5; span > 0.02; span *= 0.5) {
            root += sw_clear_at(is_sun, receiver, tap.xyz, (root + span) * (root + span)) < 0.99 ? span : 0.0;
        }
        float way = (root + 0.016) * (root + 0.016), relevance = min(way / (tap.w + 0.02), 1.0);
        found += vec2(way, 1.0) * (relevance * relevance);
    }
    float way = min(found.x / max(found.y, 1e-12), sw_farthest_blocker), spread = sw_penumbra_spread(is_sun, way);
    float share = smoothstep(1.5, 3.0, size * spread / receiver.texel), lit = 0.0;
    for (int index = 0; index < (share > 0.0 ? taps.y : 0); index++) {
        vec2 turn = sw_on_spiral(index, taps.y);
        lit += sw_clear_at(is_sun, receiver, receiver.sides * (turn * spread), rise * way * length(turn));
    }
    return mix(hard, lit / float(taps.y), share);
}
