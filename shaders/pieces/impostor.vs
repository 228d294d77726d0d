// Turns a card to whoever is looking, the sun included, and picks the three baked views nearest to that direction.
// engine/baking/lod/impostor.py describes the views and round space. The card is an octagon, and a corner's UV is
// the direction in which one of its two edges faces.

uniform vec3 centre;
uniform vec3 radii;
uniform vec4 spheres[16];
uniform float footing;
uniform float views;  // along a side of the atlas

// For each view: where the line of sight crosses the view's middle plane, and how far that moves with depth.
out vec4 sight_0;
out vec4 sight_1;
out vec4 sight_2;
flat out vec4 cells_01;
flat out vec4 cell_2_and_shares;  // the third view's cell; the first's share of the pixels, and the first two's
flat out vec3 depth_axis;  // in the world: the step towards the viewer for a depth of 1
flat out float card_depth;
flat out vec3 normal_x;
flat out vec3 normal_y;
flat out vec3 normal_z;

vec2 signs(vec2 values) {
    return step(0.0, values) * 2.0 - 1.0;
}

// Between the lower half of the octahedron and the corners of its square.
vec2 folded(vec2 point) {
    return (1.0 - abs(point.yx)) * signs(point);
}

// Right, up and towards.
mat3 axes_towards(vec3 direction) {
    bool is_vertical = abs(direction.x) + abs(direction.z) < 1e-4;
    vec3 right = is_vertical ? vec3(1.0, 0.0, 0.0) : normalize(vec3(direction.z, 0.0, -direction.x));
    return mat3(right, cross(direction, right), direction);
}

vec4 sight_in(vec2 cell, vec3 point, vec3 to_eye) {
    vec2 on_square = cell * (2.0 / (views - 1.0)) - 1.0;
    float height = 1.0 - abs(on_square.x) - abs(on_square.y);
    vec2 ground = height < 0.0 ? folded(on_square) : on_square;
    mat3 axes = axes_towards(normalize(vec3(ground.x, height, ground.y)));
    vec3 start = point * axes, along = to_eye * axes;
    vec2 slope = along.xy / max(along.z, 0.1);
    return vec4(start.xy - slope * start.z, slope);
}

// Where two edges meet that each just clear the object. `nearness` is 1 over the distance to the eye.
vec2 card_corner(vec2 facing, mat3 axes, float nearness) {
    const float eighth = 0.70710678;
    vec2 next = eighth * vec2(facing.x - facing.y, facing.x + facing.y), reach = vec2(-1.0);
    for (int index = 0; index < spheres.length(); index++) {
        vec3 middle = spheres[index].xyz * axes;
        vec2 far_side = vec2(dot(middle.xy, facing), dot(middle.xy, next)) + spheres[index].w;
        reach = max(reach, far_side / max(1.0 - middle.z * nearness, 0.5));
    }
    reach = min(reach, 1.0);
    return reach.x * facing + (reach.y / eighth - reach.x) * vec2(-facing.y, facing.x);
}

void vertex(inout Vertex v) {
    mat3 turn = transpose(mat3(sw_model_x.xyz, sw_model_y.xyz, sw_model_z.xyz));
    mat3 cofactors = mat3(cross(turn[1], turn[2]), cross(turn[2], turn[0]), cross(turn[0], turn[1]));
    float determinant = dot(turn[0], cofactors[0]);
    bool is_parallel = sw_frame.projection[2][3] == 0.0;
    vec3 to_eye = is_parallel ? sw_frame.inverse_view[2].xyz : sw_frame.inverse_view[3].xyz - sw_world_position(centre);
    vec3 eye = to_eye * cofactors / (determinant * radii), towards = normalize(eye);
    mat3 axes = axes_towards(towards);
    vec3 point = axes * vec3(card_corner(v.uv, axes, is_parallel ? 0.0 : 1.0 / length(eye)), 0.0);
    vec3 sight = is_parallel ? towards : normalize(eye - point);
    // Seen from above, the card stands in front of the object's foot, or the ground would cut it off.
    card_depth = footing * smoothstep(0.0, 0.02, towards.y);
    v.position = centre + radii * (point + sight * (card_depth / dot(sight, towards)));

    // The triangle of the grid that holds the direction. Its diagonal runs as the horizon does.
    vec2 on_square = towards.xz / (abs(towards.x) + abs(towards.y) + abs(towards.z));
    if (towards.y < 0.0) on_square = folded(on_square);
    float middle = (views - 1.0) / 2.0;
    vec2 outwards = signs(on_square), steps = min(abs(on_square) * middle, middle - 1e-3);
    vec2 corner = middle + outwards * floor(steps), within = fract(steps);
    bool is_outer = within.x + within.y > 1.0;
    vec2 shares = is_outer ? 1.0 - within.yx : within;
    vec2 cell_0 = corner + vec2(outwards.x, 0.0), cell_1 = corner + vec2(0.0, outwards.y);
    vec2 cell_2 = is_outer ? corner + outwards : corner;
    cells_01 = vec4(cell_0, cell_1);
    cell_2_and_shares = vec4(cell_2, shares.x, shares.x + shares.y);

    sight_0 = sight_in(cell_0, point, sight);
    sight_1 = sight_in(cell_1, point, sight);
    sight_2 = sight_in(cell_2, point, sight);
    depth_axis = turn * (radii * towards);
    normal_x = cofactors[0] / determinant;
    normal_y = cofactors[1] / determinant;
    normal_z = cofactors[2] / determinant;
}
