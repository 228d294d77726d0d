// What follows a user's whole vertex stage, besides the `v_` outputs that it lacks.

void sw_finish_vertex() {
#ifdef SW_VERTEX_TANGENTS
    sw_tangent = vec4(0.0);  // the mesh's own may no longer fit, so the fragment stage derives one
#endif
    sw_pass_on(v_position);
}
