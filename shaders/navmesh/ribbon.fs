// A band with dark borders.
in vec2 v_uv;
in vec4 v_color;
out vec4 pixel;

void main() {
    float across = abs(v_uv.y), blur = 0.5 * length(vec2(dFdx(v_uv.y), dFdy(v_uv.y)));
    vec3 color = v_color.rgb * (1.0 - smoothstep(0.55 - blur, 0.55 + blur, across));
    pixel = vec4(color, 1.0 - smoothstep(0.85 - blur, 0.85 + blur, across));
}
