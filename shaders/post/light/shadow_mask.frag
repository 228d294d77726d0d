// The soft shadows of the view's widest lights. A texel casts a few rays, laid out by its place in a tile of 4x4, and the
// blur that follows gives it the mean of the whole tile. So it has sixteen times the rays, and no noise.
out vec4 mask;

uniform ivec4 traced_lamps;  // those whose shadows the gather has, from its sixth layer on

#ifdef SW_HIGH_QUALITY
const ivec2 taps = ivec2(8, 12);
#else
const ivec2 taps = ivec2(4, 7);
#endif

const float traced_softness = 2.0;  // enough for a surface to cast no rays of its own, and too little for the second blur
const float out_of_corner = 2.0;  // a shadow map's texels towards the eye, so that no tap reaches through a thin wall

struct Point {
    vec3 position, face, to_eye;
    float depth;
    SwPattern pattern;
};

// The share that is lit, and its softness. `width` is that of a texel of the mask, in the receiver's space.
vec2 shadow(const bool is_sun, SwReceiver receiver, Point point, float width, float hard, bool is_reached) {
    SwPenumbra penumbra = sw_penumbra(is_sun, receiver, point.pattern, is_reached ? taps : ivec2(0), hard, true);
    float radius = penumbra.spread * max(length(receiver.sides[0]), length(receiver.sides[1]));
    float softness = log2(max(radius / width * smoothstep(1.5, 3.0, radius / receiver.texel), 1.0));
    return vec2(penumbra.lit, penumbra.spread < 0.0 ? -1.0 : softness);
}

vec2 sun_shadow(Point point) {
#ifdef SW_WIDE_SUN
    vec3 place = (sw_frame.shadow_from_world * vec4(point.position, 1.0)).xyz;
    SwCascade coarser, cascade = sw_cascade_at(place.xy, coarser);
    SwReceiver receiver = sw_sun_receiver(cascade, place, sw_in_sun_space(point.face), point.depth);
    receiver.point += sw_in_sun_space(point.to_eye) * (out_of_corner * cascade.width * 2.0 / sw_cascade_texels);
    float width = sw_mask_texel_width(point.depth) * length(sw_frame.shadow_from_world[0].xyz);
    return shadow(true, receiver, point, width, sw_sun_tap(receiver.point), point.depth > 0.0);
#else
    return vec2(1.0, -1.0);
#endif
}

// As `shadow`, from the gather's points that lie on this surface. z is 0 where it has none.
vec3 traced_shadow(Point point, int number) {
    ivec4 is_it = ivec4(equal(traced_lamps, ivec4(number)));
    ivec2 size = max(ivec2(sw_frame.gather_size), 1), layer = ivec2(0, size.y * (5 + is_it.y + 2 * is_it.z + 3 * is_it.w));
    vec3 place = sw_among_gathered(point.position), sum = vec3(0.0);
    int count = is_it != ivec4(0) && point.depth > 0.0 ? 4 : 0;
    for (int index = 0; index < count; index++) {
        ivec2 at = clamp(ivec2(floor(place.xy)) + sw_texel_round(index), ivec2(0), size - 1);
        vec4 plane = texelFetch(sw_view_light, at, 0);
        vec2 nearness = max(1.0 - abs(vec2(at) - place.xy), 0.03);
        // In a corner, the face that the depths give may belong to neither side.
        float alike = dot(plane.xyz, point.face) > 0.7 ? 1.0 : 1e-3 * dot(plane.xyz, plane.xyz);
        float weight = nearness.x * nearness.y * alike * step(abs(dot(plane, vec4(point.position, 1.0))), place.z);
        sum += weight * texelFetch(sw_view_light, at + layer, 0).xyz;
        count = index == 3 && sum.z < 1e-3 ? 16 : count;
    }
    float shade = sum.x / max(sum.z, 1e-20), radius = place.z * sum.x / max(sum.y, 1e-20);
    // The points' blur adds to the mask's, and spreads on a slant. So the surface's own rays give way to them only slowly.
    float blur = length(vec2(sw_mask_texel_width(point.depth), 0.8 * place.z)) / max(dot(point.face, point.to_eye), 0.25);
    float softness = 0.8 + 0.3 * log2(max(radius / blur, 0.25)) + 0.25 * sw_frame.dice.x;  // dithered over a stored step
    float near_edge = smoothstep(0.0, 0.03, min(shade, 1.0 - shade));
    return vec3(1.0 - shade, mix(traced_softness, min(softness, traced_softness), near_edge), sum.z);
}

vec2 lamp_shadow(Point point, int number) {
#ifdef SW_LAMP_SHADOWS
    vec3 traced = traced_shadow(point, number);
    ivec3 lamp = sw_lamp_at(number, 0);
    vec4 place = sw_lamp_texel(lamp, 0), first = sw_lamp_texel(lamp, 3), moved = sw_lamp_texel(lamp, 5);
    SwCube cube = sw_cube_of(int(sw_lamp_texel(lamp, 1).a), inversesqrt(max(place.w, 1e-30)));
    vec3 from_lamp = point.position - place.xyz - moved.xyz;
    mat2x3 whole = mat2x3(first.xyz, sw_lamp_texel(lamp, 4).xyz);
    mat2x3 sides = sw_seen_sides(whole, first.w, -normalize(from_lamp), length(from_lamp)) * moved.w;
    bool is_reached = traced.z == 0.0 && point.depth > 0.0 && dot(from_lamp, from_lamp) * place.w < 1.0
                   && dot(point.face, from_lamp) < dot(abs(point.face * sides), vec2(1.0));
    float texel = sw_cube_texel(cube, from_lamp);
    from_lamp += point.face * (2.2 * texel) + point.to_eye * (out_of_corner * texel);
    SwReceiver receiver = SwReceiver(from_lamp, point.face, -from_lamp, sides, texel, cube);
    vec2 mapped = shadow(false, receiver, point, sw_mask_texel_width(point.depth), sw_lamp_tap(sw_in_cube(cube, from_lamp)), is_reached);
    return traced.z > 0.0 ? traced.xy : mapped;
#else
    return vec2(1.0, -1.0);
#endif
}

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy), pixel = sw_mask_pixel(texel);
    vec3 in_view = view_point(pixel);
    ivec2 within = min(pixel, textureSize(depths, 0) - 1);
    bool is_sky = pixel != within || texelFetch(depths, within, 0).r == 1.0;
    vec3 position = (sw_frame.inverse_view * vec4(in_view, 1.0)).xyz;
    float place = float((texel.x & 3) * 4 + (texel.y & 3));
    Point point = Point(
        position, mat3(sw_frame.inverse_view) * view_normal(in_view, pixel),
        normalize(sw_frame.camera_position - position), is_sky ? 0.0 : -in_view.z,
        SwPattern(place * 0.4375 + sw_frame.dice.x, (place + 0.5) / 16.0, place * 0.1875 + sw_frame.dice.y));

    // The sun comes first, if it is there at all.
    int first_lamp = int(sw_frame.masked_lights[0].x == 1.0);
    int count = int(dot(sign(sw_frame.masked_lights[0].xyz) + sign(sw_frame.masked_lights[1].xyz), vec3(1.0)));
    vec2 found = first_lamp == 1 ? sun_shadow(point) : vec2(1.0, -1.0);
    SwMasked first = SwMasked(vec3(found.x, 1.0, 1.0), vec3(found.y, -1.0, -1.0)), second = SwMasked(vec3(1.0), vec3(-1.0));
    for (int index = first_lamp; index < count; index++) {
        found = lamp_shadow(point, int(sw_frame.masked_lights[index / 3][index % 3]) - 2);
        bvec3 slot = equal(ivec3(index), ivec3(0, 1, 2));
        first = SwMasked(mix(first.lit, found.xxx, slot), mix(first.softness, found.yyy, slot));
        slot = equal(ivec3(index), ivec3(3, 4, 5));
        second = SwMasked(mix(second.lit, found.xxx, slot), mix(second.softness, found.yyy, slot));
    }
    mask = sw_mask_texel(first, second, point.depth);
}
