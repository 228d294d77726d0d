// Turns a card that faces +z towards the camera, about its upright axis.

void vertex(inout Vertex v) {
    vec3 to_camera = (u_camera_position - model_matrix()[3].xyz) * mat3(model_matrix());
    vec2 right = normalize(vec2(to_camera.z, -to_camera.x) + 1e-6);
    v.position.xz = right * v.position.x;
}
