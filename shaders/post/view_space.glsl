// From a depth texture back to points in the view's space.
uniform sampler2D depths;

float buffer_depth(ivec2 pixel) {
    return texelFetch(depths, clamp(pixel, ivec2(0), textureSize(depths, 0) - 1), 0).r;
}

float view_depth(ivec2 pixel) {
    return sw_depth_from_buffer(buffer_depth(pixel));
}

vec3 view_point(ivec2 pixel) {
    vec2 on_screen = (vec2(pixel) + 0.5) * sw_frame.pixel_size * 2.0 - 1.0;
    return sw_view_point(on_screen, view_depth(pixel));
}

// How far the surface bends over the next two pixels. The buffer's depth is linear across a flat one.
float bend(ivec2 pixel, ivec2 stride) {
    return abs(buffer_depth(pixel) - 2.0 * buffer_depth(pixel + stride) + buffer_depth(pixel + 2 * stride));
}

// Along the surface: away from an edge, where the depth jumps, or else from a corner, where it bends.
vec3 tangent(vec3 point, ivec2 pixel, ivec2 stride) {
    vec3 ahead = view_point(pixel + stride) - point, behind = point - view_point(pixel - stride);
    ivec2 last = textureSize(depths, 0) - 1;
    if (any(greaterThan(pixel + stride, last))) return behind;
    vec2 lengths = vec2(dot(ahead, ahead), dot(behind, behind));
    bool is_edge = any(greaterThan(lengths, 25.0 * lengths.yx));
    bool is_ahead = is_edge ? lengths.x < lengths.y : bend(pixel, stride) < bend(pixel, -stride);
    return is_ahead || any(lessThan(pixel, stride)) ? ahead : behind;
}

vec3 view_normal(vec3 point, ivec2 pixel) {
    return normalize(cross(tangent(point, pixel, ivec2(1, 0)), tangent(point, pixel, ivec2(0, 1))));
}
