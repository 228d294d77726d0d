// From the coordinates of a user's lookup in `texture` to those of the current frame in its array.

vec3 sw_frame_uv(vec2 uv) {
    return vec3(uv, sw_animation_layer());
}

ivec3 sw_frame_texel(ivec2 texel) {
    return ivec3(texel, int(sw_animation_layer() + 0.5));
}

// An array has no projective lookup.
vec3 sw_frame_projected(vec3 point) {
    return sw_frame_uv(point.xy / point.z);
}

vec3 sw_frame_projected(vec4 point) {
    return sw_frame_uv(point.xy / point.w);
}
