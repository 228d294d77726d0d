// The normals of the triangle, of its vertices and of the normal maps.

vec3 sw_or(vec3 direction, vec3 otherwise) {
    return dot(direction, direction) > 1e-36 ? direction : otherwise;
}

vec3 sw_unit(vec3 direction, vec3 otherwise) {
    float squared = dot(direction, direction);
    return squared > 1e-36 ? direction * inversesqrt(squared) : otherwise;
}

// Under anti-aliasing a pixel's centre may lie off its triangle, and so behind a wall. This point is on it, with the UVs.
#ifdef SW_CENTROID_POSITION
centroid in vec3 sw_centroid_position;
#else
#define sw_centroid_position v_position
#endif

vec3 sw_face;
float sw_footprint;  // how much of the surface a pixel spans
float sw_normal_variance = 0.0;  // of the vertices' normal, within a pixel

// Call it first in `main`: a derivative is undefined once a neighbouring pixel has been discarded.
void sw_find_face() {
    vec3 across = dFdx(v_position), up = dFdy(v_position);
    sw_face = sw_or(cross(across, up), vec3(0.0, 1.0, 0.0));
    sw_footprint = length(abs(across) + abs(up));
#if defined(SW_TEXTURE_SPACE)
    sw_face = sw_or(sw_texel_face, sw_face);
#elif defined(SW_HIGH_QUALITY)
    // A pixel's centre may also lie past the plane's horizon, which turns the derivatives round.
    if (!sw_is_orthographic() && dot(sw_face, sw_frame.inverse_view[3].xyz - v_position) < 0.0) sw_face = -sw_face;
    vec3 turn = fwidth(sw_unit(v_normal, vec3(0.0)));
    sw_normal_variance = 0.15 * dot(turn, turn);
#endif
#ifdef SW_LOOSE
    if (sw_loose_pixels > 0.0) {  // it has no face, so its normal stands in, turned to the camera
        vec3 to_eye = sw_frame.inverse_view[3].xyz - v_position;
        sw_face = sw_or(dot(v_normal, to_eye) < 0.0 ? -v_normal : v_normal, to_eye);
    }
#endif
}

// Along the triangle's own normal, on the side that the camera sees. Its length is never 0, and seldom 1.
vec3 sw_face_direction() {
    return sw_face;
}

// The vertices' normal, and in w the sign that turns it towards the camera.
vec4 sw_vertex_normal() {
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 normal = normalize(sw_or(v_normal, sw_face * side));
    // Exporters do write normals that contradict the winding. Those would shade a lit face black.
    float agreement = dot(normal, sw_face) * side;
    return vec4(normal, agreement * abs(agreement) < -0.49 * dot(sw_face, sw_face) ? -side : side);
}

#if defined(SW_NORMAL_MAP) || defined(SW_CLEARCOAT_NORMAL_MAP) || defined(SW_ANISOTROPY)
// `normal` bent by a normal map's direction `bend`, which was read at `uv`.
vec3 sw_mapped_normal(vec3 normal, vec3 bend, vec2 uv) {
    // The directions in which u and v grow, from how both change across the screen.
    vec3 px = dFdx(sw_centroid_position), py = dFdy(sw_centroid_position);
    vec2 ux = dFdx(uv), uy = dFdy(uv);
    float orientation = sign(ux.x * uy.y - uy.x * ux.y);
    vec3 along_u = (px * uy.y - py * ux.y) * orientation, along_v = (py * ux.x - px * uy.x) * orientation;
    float handedness = dot(cross(normal, along_u), along_v) < 0.0 ? -1.0 : 1.0;
#ifdef SW_VERTEX_TANGENTS
    if (sw_tangent.w != 0.0) {
        along_u = sw_tangent.xyz;
        handedness = sign(sw_tangent.w);
    }
#endif
    vec3 tangent = sw_unit(along_u - normal * dot(normal, along_u), vec3(0.0));
    return sw_unit(mat3(tangent, cross(normal, tangent) * handedness, normal) * bend, normal);
}
#endif

#ifdef SW_NORMAL_MAP
uniform SW_MAP_SAMPLER sw_normal_map;
uniform vec4 sw_normal_map_uv[2];

vec3 sw_normal_map_bend() {
    vec4 texel = SW_TEXEL(sw_normal_map, sw_normal_map_uv) * 2.0 - 1.0;
#ifdef SW_NORMAL_X_IN_ALPHA
    texel.x = texel.a;
#endif
#ifdef SW_NORMAL_WITHOUT_Z
    texel.z = sqrt(max(1.0 - dot(texel.xy, texel.xy), 0.0));
#endif
    return vec3(texel.xy * sw_material.normal_scale, texel.z);
}
#endif
