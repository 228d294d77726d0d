// The lamps' shadow maps, and the baked walls that stand in for them where there are too many lamps.

#ifdef SW_LAMP_SHADOWS
// A lamp's six cube faces lie in a block of 3 by 2 tiles: x, y and z from left to right, and the negative ones on top.
uniform sampler2DShadow sw_lamp_shadows;
const vec2 sw_lamp_atlas_size = vec2(3072, 5120);  // at most: for a few lamps it is less high
const float sw_lamp_atlas_cell = 64.0;
const float sw_lamp_tile_margin = 3.0;  // texels by which a face overlaps its neighbours, for the filter
const int sw_lamp_wall_side = 8;

struct SwCube {
    vec3 cells;  // its block's corner and its tiles' side, in texels
    float near;
};

// The low bits of `code` give the lamp's block, in cells: 7 for x, 7 for y, and 3 for its tiles' side less 1. The rest
// give the near plane, in quarter octaves below the lamp's range. A code of 0 is no shadow, and a negative one is minus
// the first texel of the lamp's walls in the lamp table.
SwCube sw_cube_of(int code, float range) {
    int block = max(code, 0) & 0x1FFFF;
    vec3 cells = vec3(block & 127, block >> 7 & 127, (block >> 14) + 1) * sw_lamp_atlas_cell;
    return SwCube(cells, exp2(-0.25 * float(max(code, 0) >> 17)) * range);
}

// How wide a texel is at a point.
float sw_cube_texel(SwCube cube, vec3 from_lamp) {
    vec3 size = abs(from_lamp);
    return 2.0 * max(size.x, max(size.y, size.z)) / cube.cells.z;
}

// The texel and the depth of a point, which is given from the lamp.
vec3 sw_in_cube(SwCube cube, vec3 point) {
    vec3 size = abs(point);
    float column = size.x >= max(size.y, size.z) ? 0.0 : size.y >= size.z ? 1.0 : 2.0;
    point = column == 0.0 ? point.yzx : column == 1.0 ? point.zxy : point;
    float inverse = 1.0 / point.z;
    vec2 local = vec2(-point.x * inverse, point.y * abs(inverse));
    vec2 centre = cube.cells.xy + vec2(column + 0.5, point.z < 0.0 ? 1.5 : 0.5) * cube.cells.z;
    float depth = 1.0 - cube.near * abs(inverse) * 1.002;  // the faces have no far plane
    return vec3(centre + local * (0.5 * cube.cells.z - sw_lamp_tile_margin), depth);
}

float sw_lamp_tap(vec3 at) {
    return textureLod(sw_lamp_shadows, at * vec3(1.0 / sw_lamp_atlas_size.x, sw_frame.lamp_texel_height, 1.0), 0.0);
}

// The walls are an octahedral map of planes round the lamp. A point is lit if it is before the four nearest.
float sw_before_walls(int code, vec3 from_lamp) {
    float lit = 1.0;
#if defined(SW_LAMP_WALLS) && defined(LIT) && !defined(SW_NO_POINT_LIGHTS)
    vec2 place = sw_octahedral(from_lamp) * (float(sw_lamp_wall_side) - 1.001), share = fract(place);
    for (int index = 0; index < (code < 0 ? 4 : 0); index++) {
        ivec2 aside = ivec2(index & 1, index >> 1), wall = ivec2(place) + aside;
        int texel = wall.y * sw_lamp_wall_side + wall.x - code;
        float way = dot(texelFetch(sw_light_tiles, ivec2(texel & 1023, texel >> 10)).xyz, from_lamp);
        vec2 weights = mix(1.0 - share, share, vec2(aside));
        lit *= 1.0 - min(8.0 * weights.x * weights.y, 1.0) * smoothstep(1.01, 1.03, way);
    }
#endif
    return lit;
}

#ifdef SW_TINTED_LIGHT
uniform sampler2D sw_lamp_tints;
#endif

vec3 sw_lamp_tint(vec3 at) {
#ifdef SW_TINTED_LIGHT
    return sw_tint_at(sw_lamp_tints, at.xy, at.z);
#else
    return vec3(1.0);
#endif
}
#endif
