// The one fragment shader of the generated scenes. Every side of a comparison draws with this text.
uniform sampler2D texture;
in vec3 v_normal;
in vec2 v_uv;
out vec4 color;

void main() {
    float light = 0.4 + 0.6 * max(dot(normalize(v_normal), vec3(0.48, 0.64, 0.6)), 0.0);
    color = vec4(texture(texture, v_uv).rgb * light, 1.0);
}
