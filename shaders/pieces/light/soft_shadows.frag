// A surface's soft shadows: from the shadow mask, and at high quality from rays of its own where that has none to give.

#if defined(SW_HIGH_QUALITY) || defined(SW_TEXTURE_SPACE)
#define SW_CASTS_RAYS
#endif
#if (defined(SW_WIDE_SUN) || defined(SW_SIZED_LAMPS)) && !defined(SW_TEXTURE_SPACE) && (!defined(SW_BLENDED) || defined(SW_DECAL))
#define SW_READS_MASK
#endif

// The taps that look for a penumbra, and the rays in it. A narrow one makes do with the fewer.
const ivec2 sw_few_taps = ivec2(8, 20), sw_many_taps = ivec2(16, 56);
const float sw_faintest = 0.02;  // the strength under which a light casts no rays
// Under this softness the mask's blur would spoil a penumbra, and a few rays of the surface's own show no steps in it.
#ifdef SW_CASTS_RAYS
const float sw_narrow = 0.75;
#else
const float sw_narrow = 0.0;
#endif

vec4 sw_own_mask = vec4(0.0);

// Blends the four nearest texels that lie on this surface, or failing those the twelve round them.
void sw_find_mask(vec3 position, vec3 face) {
#ifdef SW_READS_MASK
    vec3 point = (sw_frame.view * vec4(position, 1.0)).xyz, normal = mat3(sw_frame.view) * normalize(face);
    bool is_in_view = sw_frame.is_main_view > 0.0 && dot(face, sw_frame.camera_position - position) > 0.0;
    vec2 place = (gl_FragCoord.xy - 0.5) / max(sw_frame.mask_step, 1.0);
    SwMaskSum sum = sw_empty_mask;
    int count = is_in_view && sw_frame.mask_step > 0.0 ? 4 : 0;
    for (int index = 0; index < count; index++) {
        ivec2 at = clamp(ivec2(place) + sw_texel_round(index), ivec2(0), ivec2(sw_frame.mask_place.xy));
        vec4 texel = texelFetch(sw_view_light, at + ivec2(0, sw_frame.mask_place.z), 0);
        bool is_same = abs(dot(normal, sw_mask_point(at, texel.w) - point)) < 0.3 * sw_mask_texel_width(texel.w);
        vec2 nearness = max(1.0 - abs(vec2(at) - place), 0.01);
        sw_add_to_mask(sum, texel, is_same ? nearness.x * nearness.y * sign(texel.w) : 0.0);
        count = index == 3 && sum.weight == 0.0 ? 16 : count;
    }
    sw_own_mask = sw_mask_mean(sum, sign(sum.weight));
#endif
}

// The taps are the same everywhere in a moving picture. In one that settles they turn with each sample, and from pixel to
// pixel by Jimenez's interleaved gradient, so that their steps average out.
SwPattern sw_own_pattern() {
    float gradient = fract(52.982919 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    return SwPattern(sw_frame.dice.x + sign(sw_frame.dice.x) * gradient, 0.5, sw_frame.dice.y);
}

// `light` is its number in `masked_lights`. Where the bake has `doubt`, no light is added to `hard`.
// `strength` is this light over the rest of the light here: a faint one's steps do not show, so it gets fewer rays.
float sw_softened(const bool is_sun, int light, ivec2 taps, SwReceiver receiver, float hard, float doubt, float strength) {
    bool is_first_sample = sw_frame.dice.x == 0.0, has_rays = strength > sw_faintest && !(hard <= 0.01 && doubt >= 0.9);
    vec2 from_mask = vec2(0.0);  // the share that is lit, and how much it counts
    float most = 1.0;
#ifdef SW_READS_MASK
    int row = int(any(equal(sw_frame.masked_lights[1].xyz, vec3(light))));
    vec3 slot = vec3(equal(sw_frame.masked_lights[row].xyz, vec3(light))) * sw_own_mask.w;
    SwMasked masked = sw_masked(sw_own_mask, row);
    float softness = dot(slot, masked.softness), share = dot(slot, sw_frame.mask_shares[row].xyz);
    from_mask = vec2(dot(slot, masked.lit), share * smoothstep(sw_narrow, sw_narrow + 1.0, softness));
    has_rays = has_rays && (share < 1.0 || (softness >= 0.0 && from_mask.y < 1.0));
    // Few rays to a very wide light can pass a wall. They may sharpen the mask's edges, but not outshine it by much.
    float wideness = smoothstep(0.06, 0.15, length(receiver.sides[0] + receiver.sides[1]) / length(receiver.to_light));
    most = 1.3 * from_mask.x + 1.0 - share * wideness;
    taps = share < 1.0 ? taps : sw_few_taps;
#endif
    float soft = hard;
#ifdef SW_CASTS_RAYS
    float most_rays = float(is_first_sample ? taps.y : min(taps.y, 16));
    bool is_thorough = is_first_sample && taps.y > 32 && strength > 0.5;
    taps = has_rays ? ivec2(taps.x, clamp(most_rays * strength, 5.0, most_rays)) : ivec2(0);
    soft = sw_penumbra(is_sun, receiver, sw_own_pattern(), taps, hard, is_thorough).lit;
    soft = mix(hard, soft, smoothstep(sw_faintest, 2.0 * sw_faintest, strength));
#endif
    soft = mix(min(soft, most), from_mask.x, from_mask.y);
    return mix(soft, min(soft, hard), smoothstep(0.3, 0.9, doubt));
}
