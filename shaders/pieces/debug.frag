// The debug views, and the pattern of a broken material.

#ifdef SW_DEBUG_VIEW
uniform vec4 sw_debug;  // a colour and a style
const float sw_debug_flat = 1.0;
const float sw_debug_normals = 2.0;
const float sw_debug_error = 3.0;

vec3 sw_debug_color(Surface surface) {
    float facing = abs(dot(surface.normal, normalize(sw_frame.camera_position - surface.position)));
    float shade = 0.45 + 0.35 * facing + 0.2 * surface.normal.y;
    ivec2 square = ivec2(gl_FragCoord.xy) / 12;
    if (sw_debug.w == sw_debug_flat) return sw_debug.rgb;
    if (sw_debug.w == sw_debug_normals) return surface.normal * 0.5 + 0.5;
    if (sw_debug.w == sw_debug_error) return sw_debug.rgb * float((square.x ^ square.y) & 1);
    return sw_debug.rgb * shade;
}
#endif
