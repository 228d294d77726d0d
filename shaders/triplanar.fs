// Projects the texture along the three world axes, so that a mesh needs no UVs and nothing stretches.
// With no texture it draws a grid, which shows the scale of a blockout.

#pragma srgb top
uniform sampler2D top;  // another texture for what faces up, such as moss or snow
uniform bool top_is_set;
uniform float tile_size = 2.0;  // in world units
uniform float sharpness = 6.0;  // higher narrows the blend between two projections

vec3 side(vec2 p) {
#ifdef TEXTURED
    return texture(texture, p).rgb;
#else
    vec2 to_line = abs(fract(p * 2.0 + 0.5) - 0.5) / (fwidth(p * 2.0) + 0.01);
    vec2 cell = floor(p * 2.0);
    return vec3(0.5 + 0.12 * mod(cell.x + cell.y, 2.0)) * mix(0.6, 1.0, min(min(to_line.x, to_line.y), 1.0));
#endif
}

void surface(inout Surface s) {
    vec3 p = s.position / tile_size, n = s.normal;
    vec3 weights = pow(abs(n) + 1e-4, vec3(sharpness));
    weights /= weights.x + weights.y + weights.z;

    // Each side is seen from outside, so that lettering is never mirrored.
    vec2 facing = step(0.0, n.xz) * 2.0 - 1.0;
    vec3 along_x = side(vec2(-p.z * facing.x, p.y));
    vec3 along_y = side(vec2(p.x, -p.z));
    vec3 along_z = side(vec2(p.x * facing.y, p.y));
    vec3 above = texture(top, vec2(p.x, -p.z)).rgb;
    if (top_is_set && n.y > 0.0) along_y = above;
    s.color = s.material_color * s.vertex_color.rgb * (mat3(along_x, along_y, along_z) * weights);
}
