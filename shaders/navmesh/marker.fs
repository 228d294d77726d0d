// A disc with a dark rim, which shows on any of the navmesh's colours.
in vec2 v_uv;
in vec4 v_color;
out vec4 pixel;

void main() {
    float radius = length(v_uv), blur = 0.5 * fwidth(v_uv.x);
    vec3 color = v_color.rgb * (1.0 - smoothstep(0.68 - blur, 0.68 + blur, radius));
    pixel = vec4(color, 1.0 - smoothstep(0.9 - blur, 0.9 + blur, radius));
}
