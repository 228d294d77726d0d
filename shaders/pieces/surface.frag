// A surface as the material's attributes and maps describe it.

#ifdef TEXTURED
#ifdef SW_ANIMATED
uniform sampler2DArray sw_main_texture;
#else
uniform sampler2D sw_main_texture;
#endif
#endif
uniform sampler2D sw_normal_map;
uniform sampler2D sw_metallic_roughness_map;
uniform sampler2D sw_occlusion_map;
uniform sampler2D sw_emissive_map;

vec2 sw_map_uv(int map) {
    vec3 point = vec3(v_uv, 1.0);
    return vec2(dot(sw_material.map_uv_rows[2 * map].xyz, point), dot(sw_material.map_uv_rows[2 * map + 1].xyz, point));
}

vec3 sw_or(vec3 direction, vec3 otherwise) {
    return dot(direction, direction) > 1e-36 ? direction : otherwise;
}

vec3 sw_unit(vec3 direction, vec3 otherwise) {
    float squared = dot(direction, direction);
    return squared > 1e-36 ? direction * inversesqrt(squared) : otherwise;
}

// Along the triangle's own normal, on the side that the camera sees. Its length is never 0, and seldom 1.
vec3 sw_face_direction() {
    return sw_or(cross(dFdx(v_position), dFdy(v_position)), vec3(0.0, 1.0, 0.0));
}

// Bends `normal`, which points out of the triangle's front, by the normal map.
vec3 sw_mapped_normal(vec3 normal) {
    vec2 uv = sw_map_uv(0);
    vec3 bend = texture(sw_normal_map, uv).xyz * 2.0 - 1.0;
    bend.xy *= sw_material.normal_scale;

    // The directions in which u and v grow, from how both change across the screen.
    vec3 px = dFdx(v_position), py = dFdy(v_position);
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

vec3 sw_shading_normal(vec3 face) {
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 normal = normalize(sw_or(v_normal, face * side));
    // Exporters do write normals that contradict the winding. Those would shade a lit face black.
    float agreement = dot(normal, face) * side;
    if (agreement * abs(agreement) < -0.49 * dot(face, face)) side = -side;
#ifdef SW_NORMAL_MAP
    normal = sw_mapped_normal(normal);
#endif
    return normal * side;
}

vec4 sw_base_color() {
    vec4 color = vec4(sw_material.color, sw_material.opacity);
#ifdef TEXTURED
#ifdef SW_ANIMATED
    vec4 texel = texture(sw_main_texture, vec3(v_uv, sw_animation_layer()));
#else
    vec4 texel = texture(sw_main_texture, v_uv);
#endif
    color *= vec4(sw_linear(texel.rgb), texel.a);
#endif
#ifdef SW_VERTEX_COLORS
    color *= vec4(sw_linear(v_color.rgb), v_color.a);
#endif
    return color;
}

Surface sw_material_surface(vec3 face) {
    vec4 base = sw_base_color();
    Surface surface = Surface(
        base.rgb, base.a, sw_shading_normal(face), v_position, v_uv,
        sw_material.emissive, sw_material.roughness, sw_material.metallic);
#ifdef SW_METALLIC_ROUGHNESS_MAP
    vec4 texel = texture(sw_metallic_roughness_map, sw_map_uv(1));
    surface.roughness *= texel.g;
    surface.metallic *= texel.b;
#endif
#ifdef SW_EMISSIVE_MAP
    surface.emissive *= sw_linear(texture(sw_emissive_map, sw_map_uv(3)).rgb);
#endif
    return surface;
}

float sw_occlusion() {
#ifdef SW_OCCLUSION_MAP
    return mix(1.0, texture(sw_occlusion_map, sw_map_uv(2)).r, sw_material.occlusion_strength);
#else
    return 1.0;
#endif
}
