// The lamps, and the list of those that reach each tile of the picture.

#if defined(LIT) && !defined(SW_NO_POINT_LIGHTS)
// One table of texels, 1024 wide. Row 0 has the range of each tile's entries, which follow from row 1 on, four to a texel.
// An entry is 8 times a lamp's number, plus its group. Then come rows of 128 lamps. A lamp's texels are 128 apart:
//   0  position, 1 / range squared        3  from its centre to its first side's end, radius
//   1  colour, shadow code                4  the same for its second side, falloff
//   2  spot axis times scale, offset      5  from its centre to where its shadow map was drawn, share of its size to filter
uniform sampler2DRect sw_light_tiles;
const ivec2 sw_light_grid = ivec2(32, 18);
const int sw_first_lamp_row = 289;
// So that what touches a point lamp does not burn out, its light stops rising at a share of its range, or at this brightness
// if that is nearer.
const float sw_lamp_size = 0.005, sw_lamp_peak = 200.0;

// The first and the end of the entries at a place in the picture, from 0 to 1.
ivec2 sw_lamp_entries(vec2 place) {
    ivec2 tile = min(ivec2(place * vec2(sw_light_grid)), sw_light_grid - 1);
    return ivec2(texelFetch(sw_light_tiles, ivec2(tile.y * sw_light_grid.x + tile.x, 0)).xy);
}

// The lamp's first texel, and its group.
ivec3 sw_lamp_at(int number, int group) {
    return ivec3(number & 127, sw_first_lamp_row + (number >> 7), group);
}

int sw_lamp_number(ivec3 lamp) {
    return lamp.x + (lamp.y - sw_first_lamp_row << 7);
}

ivec3 sw_lamp_of(int entry) {
    vec4 four = texelFetch(sw_light_tiles, ivec2(entry >> 2 & 1023, entry >> 12));
    vec2 two = (entry & 2) == 0 ? four.xy : four.zw;
    int code = int((entry & 1) == 0 ? two.x : two.y);
    return sw_lamp_at(code >> 3, code & 7);
}

vec4 sw_lamp_texel(ivec3 lamp, int index) {
    return texelFetch(sw_light_tiles, lamp.xy + ivec2(128 * index, 0));
}

// The most that a lamp's side counts for its soft shadows, over its distance. Rays that stray further from its centre run
// where its shadow map sees nothing, and so through walls.
const float sw_widest_lamp = 0.45;

// The sides of the disc to which a point casts its shadow rays. A ball's faces the point. A rectangle's stays in its own plane,
// since it would otherwise reach through a wall that it lies against.
mat2x3 sw_seen_sides(mat2x3 sides, float radius, vec3 direction, float distance) {
    vec3 across = normalize(cross(direction, vec3(0.53, 0.61, 0.59)));
    sides += mat2x3(across, cross(direction, across)) * radius;
    return sides * min(sw_widest_lamp * distance / max(max(length(sides[0]), length(sides[1])), 1e-20), 1.0);
}

// From 1 at the lamp to 0 at its range. `used` is the distance over the range, squared.
float sw_lamp_window(float used) {
    float window = max(1.0 - used * used, 0.0);
    return window * window;
}

// The lamp's light at a distance, over what it would be if it fell with the square and never ended.
float sw_lamp_law(ivec3 lamp, float squared, float used) {
#ifdef SW_LAMP_LAWS
    float law = sw_lamp_texel(lamp, 4).w;  // square, inverse, linear or none
    if (law > 1.5) return squared * clamp((1.0 - sqrt(used)) * (law > 2.5 ? 200.0 : 1.0), 0.0, 1.0);
    if (law > 0.5) return sqrt(squared) * sw_lamp_window(used);
#endif
    return sw_lamp_window(used);
}

float sw_spot_share(ivec3 lamp, vec3 to_lamp) {
#ifdef SW_SPOT_LIGHTS
    vec4 cone = sw_lamp_texel(lamp, 2);
    float inside = clamp(cone.w - dot(cone.xyz, to_lamp), 0.0, 1.0);
    return inside * inside;
#else
    return 1.0;
#endif
}
#endif
