void main() {
    Vertex sw_vertex = Vertex(in_position, in_normal, sw_moving_uv(in_uv), in_color);
#ifdef SW_VERTEX_HOOK
    vertex(sw_vertex);
#endif
    v_position = sw_world_position(sw_vertex.position);
    v_normal = sw_world_normal(sw_vertex.normal);
    v_uv = sw_vertex.uv;
    v_color = sw_vertex.color;
#ifdef SW_VERTEX_TANGENTS
    sw_tangent = vec4(sw_world_direction(in_tangent.xyz), in_tangent.w * sw_handedness());
#endif
    sw_pass_on(v_position);
    gl_Position = sw_frame.view_projection * vec4(v_position, 1.0);
}
