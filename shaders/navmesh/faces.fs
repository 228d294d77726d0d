// A navmesh's faces in their material's colour, with dark edges. The UVs are two of the barycentric coordinates.
in vec3 v_normal;
in vec2 v_uv;
in vec4 v_color;
out vec4 pixel;

uniform float fill = 1.0;  // the opacity between the edges

void main() {
    vec3 weights = vec3(v_uv, 1.0 - v_uv.x - v_uv.y);
    vec3 across = dFdx(weights), down = dFdy(weights);
    vec3 heights = inversesqrt(across * across + down * down + 1e-12);  // of the triangle, in pixels
    vec3 to_edges = weights * heights;
    float edge = 1.0 - smoothstep(0.2, 1.1, min(to_edges.x, min(to_edges.y, to_edges.z)));
    // Far triangles would be all edge.
    edge *= smoothstep(1.0, 9.0, min(heights.x, min(heights.y, heights.z)));

    // Level ground keeps its colour exactly; slopes are shaded so that the relief reads.
    vec3 up = v_normal.y < 0.0 ? -v_normal : v_normal;
    float shade = clamp(0.7 + 0.3 * up.y + 0.35 * dot(up.xz, vec2(0.8, 0.6)), 0.6, 1.15);
    pixel = mix(vec4(v_color.rgb * shade, fill), vec4(v_color.rgb * 0.25, max(fill, 0.85)), edge);
}
