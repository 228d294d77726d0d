// What every vertex stage does, a user's whole stage included.

// The passes of exact transparency compare depths across programs.
invariant gl_Position;

uniform vec2 sw_uv_scroll;

vec2 sw_moving_uv(vec2 uv) {
    vec3 point = vec3(uv, 1.0);
    return vec2(dot(sw_material.uv_rows[0].xyz, point), dot(sw_material.uv_rows[1].xyz, point)) + sw_uv_scroll;
}

vec3 sw_world_from_clip(vec4 clip) {
    // The unprojected w is 1, up to the rounding of a far plane's depth.
    return (sw_frame.inverse_view * vec4((sw_frame.inverse_projection * clip).xyz, 1.0)).xyz;
}

#ifdef SW_ANIMATED
uniform isampler2D sw_timeline;  // a row of (the millisecond at which a step ends, its layer)
uniform int sw_cycle_ms;
flat out float sw_layer;

float sw_animation_layer() {
    int low = 0, high = textureSize(sw_timeline, 0).x - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sw_cycle_ms < texelFetch(sw_timeline, ivec2(middle, 0), 0).x) high = middle;
        else low = middle + 1;
    }
    return float(texelFetch(sw_timeline, ivec2(low, 0), 0).y);
}
#endif

#ifdef SW_LOD_FADE
in float sw_in_fade;
flat out float sw_fade;
#endif

#ifdef SHADOWED
centroid out vec3 sw_shadow_point;
#endif

void sw_pass_on(vec3 world_position) {
#ifdef SHADOWED
    sw_shadow_point = (sw_frame.shadow_from_world * vec4(world_position, 1.0)).xyz;
#endif
#ifdef SW_ANIMATED
    sw_layer = sw_animation_layer();
#endif
#ifdef SW_LOD_FADE
    sw_fade = sw_in_fade;
#endif
}
