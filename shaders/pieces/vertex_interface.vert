// The built-in vertex stage's inputs and outputs, and what a `vertex` hook may change.
in vec3 in_position;
in vec3 in_normal;
in vec2 in_uv;
in vec4 in_color;
in vec4 in_tangent;

out vec3 v_position;
out vec3 v_normal;
out vec2 v_uv;
out vec4 v_color;
#ifdef SW_VERTEX_TANGENTS
out vec4 sw_tangent;
#endif

struct Vertex {
    vec3 position;  // object space
    vec3 normal;
    vec2 uv;
    vec4 color;  // sRGB and alpha
};
