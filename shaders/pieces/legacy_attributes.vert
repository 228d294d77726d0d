// The attributes of GLSL 1.10 and 1.20. Each `gl_X` in a user's code becomes `sw_legacy_X()`.

vec4 sw_legacy_Vertex() { return vec4(in_position, 1.0); }
vec3 sw_legacy_Normal() { return in_normal; }
vec4 sw_legacy_Color() { return in_color * sw_material.legacy_color; }
vec4 sw_legacy_SecondaryColor() { return vec4(0.0, 0.0, 0.0, 1.0); }
float sw_legacy_FogCoord() { return 0.0; }

// A mesh has one set, which every unit gets. It already scrolls, since few shaders apply the texture matrix.
vec4 sw_legacy_MultiTexCoord() { return vec4(sw_moving_uv(in_uv), 0.0, 1.0); }

// What the built-in fragment stage must multiply the material's colour by to get `color`, which already holds it.
vec4 sw_legacy_tint(vec4 color) {
    vec3 ratio = sw_linear(color.rgb) / max(sw_material.color, 1e-6);
    return vec4(sw_encoded(ratio), color.a / max(sw_material.opacity, 1e-6));
}

// The very sum of the built-in stage, so that both give a vertex the same depth.
vec4 sw_legacy_ftransform() { return sw_frame.view_projection * vec4(sw_world_position(in_position), 1.0); }
