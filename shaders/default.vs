// The default vertex shader: a hook that changes nothing. Copy it to your level's shaders/NAME.vs to start your own.
//
// The engine fills `v` in, calls this for every vertex, in the shadow pass too, and then places the result.
//
//   vec3 v.position   object space
//   vec3 v.normal     object space
//   vec2 v.uv
//   vec4 v.color      sRGB and alpha
//
// u_time, u_camera_position and model_matrix() are at hand, as is any uniform that you declare here and set in
// material.xml. If you move vertices, give the material a `bounds_padding` of the farthest that they go.

void vertex(inout Vertex v) {
    // v.position.x += 0.05 * v.position.y * sin(2.0 * u_time);
}
