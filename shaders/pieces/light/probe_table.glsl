// Finding the probes that engine/baking/light bakes. Its packing.py describes the table.

#if defined(LIT) && defined(SW_FULL_LIGHT)
uniform usampler2D sw_probes;

// From world directions to the grid's.
vec3 sw_probe_direction(vec3 world) {
    vec2 turn = sw_frame.probe_turn.xy;
    return vec3(turn.x * world.x + turn.y * world.z, world.y, turn.x * world.z - turn.y * world.x);
}

// In the finest cells, from the grid's corner.
vec3 sw_probe_point(vec3 world) {
    return sw_probe_direction(world - sw_frame.probe_origin.xyz) * sw_frame.probe_origin.w;
}

// The row of the finest brick at a point. `point` comes back in that brick's cells, from its corner, and
// `scale` is the finest cells' size over theirs.
int sw_find_brick(inout vec3 point, out float scale) {
    vec3 size = sw_frame.probe_extent.xyz;
    vec3 within = clamp(point * sw_frame.probe_turn.z, vec3(0.0), size * 0.999999), entry = floor(within);
    point = within * sw_frame.probe_extent.w;
    int at = int(entry.x + size.x * (entry.y + size.y * entry.z));
    uvec2 found;
    do {
        found = texelFetch(sw_probes, ivec2(at & 2047, 1 + (at >> 11)), 0).xy;
        within = (within - entry) * 8.0;
        entry = floor(within);
        // llvmpipe fetches again for a pixel that is done while its neighbours are not, so that one stays put.
        at = found.y == 0u ? int(found.x) + int(dot(entry, vec3(1.0, 8.0, 64.0))) : at;
    } while (found.y == 0u && found.x != 0u);
    scale = uintBitsToFloat(found.y);
    point = fract(point * (0.25 * scale)) * 4.0;
    return int(found.x);
}

// A bit for each corner of a cell that is on this side of its walls. `point` is from the cell's centre.
// Within a plane's rounding of it, the side is the eye's, however thin the wall and however glancing the view.
int sw_corners_in_sight(uvec4 cell, vec3 point, vec3 to_eye) {
    const ivec3 low = ivec3(27, 17, 7), high = low - 5;
    ivec3 xy = ivec3(cell.z), zd = ivec3(cell.w);
    mat3 normals = mat3(vec3(xy << low >> 27), vec3(xy << high >> 27), vec3(zd << low >> 27));
    vec3 heights = normals * point + sign(normals * to_eye) * (15.0 * 0.04);
    bvec3 in_front = greaterThan(heights, vec3(zd << high >> 27) * (15.0 * 0.045));
    int masks = int(in_front.z ? cell.y : cell.x);
    masks = in_front.y ? masks >> 16 : masks;
    return in_front.x ? masks >> 8 : masks;
}

// Three packed colours, weighed and added. Green and blue are left shifted up.
vec3 sw_probe_colors(uvec3 words, vec3 weights) {
    ivec3 colors = ivec3(words);
    return weights * mat3(vec3(colors & 1023), vec3(colors & 1047552), vec3(colors & 1072693248));
}

// The mean radiance that arrives at a point in mid-air.
vec3 sw_probes_in_air(vec3 position, vec3 unbaked) {
    vec3 point = sw_probe_point(position);
    float brick_scale;
    int row = sw_find_brick(point, brick_scale);
    vec3 cell = floor(point), fraction = point - cell;
    uvec4 walls = texelFetch(sw_probes, ivec2(1000 + int(dot(cell, vec3(1.0, 4.0, 16.0))), row), 0);
    int in_sight = sw_corners_in_sight(walls, fraction - 0.5, vec3(0.0));
    vec4 sum = vec4(0.0);
    for (int corner = 0; corner < 8; corner++) {
        vec3 offset = vec3(ivec3(corner) >> ivec3(0, 1, 2) & 1), weights = mix(1.0 - fraction, fraction, offset) + 1e-4;
        float weight = weights.x * weights.y * weights.z * ((in_sight >> corner & 1) != 0 ? 1.0 : 1e-7);
        for (int octant = 0; octant < 8; octant += 7) {
            uvec4 texel = texelFetch(sw_probes, ivec2(int(dot(cell + offset, vec3(8.0, 40.0, 200.0))) + octant, row), 0);
            sum += vec4(sw_probe_colors(texel.xyz, vec3(1.0)) * abs(uintBitsToFloat(texel.w)), 3.0) * weight;
        }
    }
    return row != 0 ? sum.rgb / sum.a * vec3(1.0, 1.0 / 1024.0, 1.0 / 1048576.0) : unbaked;
}
#endif
