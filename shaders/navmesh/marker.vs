// Opens a point into a square of a fixed share of the picture, in front of everything.
#include "instance.glsl"

in vec3 in_position;
in vec2 in_uv;
in vec4 in_color;
out vec2 v_uv;
out vec4 v_color;

uniform mat4 u_view;
uniform mat4 u_projection;

const float RADIUS = 0.028;  // of half the picture's height

void main() {
    vec4 clip = u_projection * u_view * model_matrix() * vec4(in_position, 1.0);
    vec2 reach = RADIUS * vec2(u_projection[0][0] / u_projection[1][1], 1.0);
    gl_Position = vec4(clip.xy + in_uv * reach * clip.w, -0.9999 * clip.w, clip.w);
    v_uv = in_uv;
    v_color = in_color;
}
