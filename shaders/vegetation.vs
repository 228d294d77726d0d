// Wind. Give the material a `bounds_padding` of twice `sway`.

uniform float sway = 0.06;  // how far the tips move, in world units
uniform float stiff_height = 3.0;  // in the model: y = 0 stands still, and from here up it moves fully
uniform vec2 wind = vec2(0.9, -0.4);  // the direction, as x and z

out vec3 crown_normal;

// Periods that divide an hour leave no jump where u_time wraps.
float gust(float period, float phase) {
    return sin(6.2831853 * u_time / period + phase);
}

void vertex(inout Vertex v) {
    mat4 model = model_matrix();
    vec3 world = (model * vec4(v.position, 1.0)).xyz;
    float lean = gust(4.0, -0.15 * dot(world.xz, wind));  // rolls through a wood as a wave
    float flutter = gust(1.2, dot(world, vec3(1.7, 2.3, 1.3)));
    vec3 push = vec3(wind.x, 0.0, wind.y) * lean + vec3(0.25, 0.3, 0.25) * flutter;
    push *= sway * smoothstep(0.0, stiff_height, v.position.y);

    // The wind blows in the world, whichever way each tree is turned.
    mat3 turn = mat3(model);
    v.position += push * turn / dot(turn[1], turn[1]);
    crown_normal = turn * v.normal;
}
