// Throws a window's shape on the floor, which is y = 0 in the model. A corner whose V is 1 follows the sunlight down;
// one whose V is 0 stays in the window. The window faces -X, and with the sun elsewhere nothing shows.

uniform float reach = 6.0;  // the farthest that the light can land, in the model's units
uniform float fade = 0.0;  // how much of its opacity is lost on the way

void vertex(inout Vertex v) {
    vec3 to_sun = normalize(u_sun_direction * mat3(model_matrix()));
    // The same for every corner, or the beam would tear.
    bool shines = to_sun.x < -0.3 && to_sun.y * reach > 2.4;
    vec3 landed = v.position - to_sun * ((v.position.y - 0.012) / max(to_sun.y, 0.01));
    v.position = shines ? mix(v.position, landed, v.uv.y) : vec3(0.0);
    v.normal = vec3(0.0, 1.0, 0.0);
    v.color.a *= 1.0 - fade * v.uv.y;
}
