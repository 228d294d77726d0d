// The built-in fragment stage's inputs and output, and what a `surface` hook may change.
in vec3 v_position;
in vec3 v_normal;
in vec2 v_uv;
in vec4 v_color;
#ifdef SW_VERTEX_TANGENTS
in vec4 sw_tangent;
#endif

out vec4 sw_pixel;

struct Surface {
    vec3 color;  // linear
    float alpha;
    vec3 normal;  // world space
    vec3 position;
    vec2 uv;
    vec3 emissive;
    float roughness;
    float metallic;
};
