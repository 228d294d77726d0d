// Flaps, and flies in a circle round the place where it was put.

uniform float radius = 9.0;

void vertex(inout Vertex v) {
    float phase = dot(model_matrix()[3].xyz, vec3(0.7, 1.3, 0.4));  // each bird has its own
    float turns = 6.2831853 * u_time;
    v.position.y += abs(v.position.z) * 0.4 * sin(turns * 1.25 + phase) + 0.35 * v.position.z;
    v.position.z += radius;
    float angle = turns / 18.0 + phase;
    v.position.xz = mat2(cos(angle), -sin(angle), sin(angle), cos(angle)) * v.position.xz;
}
