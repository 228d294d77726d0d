// A band with dark borders.
smooth in vec2 band;
in vec4 v_color;
out vec4 pixel;

void main() {
    float offset = band.x / band.y;
    float across = abs(offset), blur = 0.5 * length(vec2(dFdx(offset), dFdy(offset)));
    vec3 color = v_color.rgb * (1.0 - smoothstep(0.55 - blur, 0.55 + blur, across));
    pixel = vec4(color, 1.0 - smoothstep(0.85 - blur, 0.85 + blur, across));
}
