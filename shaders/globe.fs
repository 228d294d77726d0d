// A 2D shadow sampler compares a level with a map of heights: here for the sea, the beaches and the hills.

uniform sampler2DShadow heights;

void surface(inout Surface s) {
    float sea = 0.52 + 0.08 * sin(6.2831853 * u_time / 8.0);
    s.color = mix(vec3(0.02, 0.2, 0.55), vec3(0.85, 0.72, 0.38), texture(heights, vec3(s.uv, sea)));
    s.color = mix(s.color, vec3(0.14, 0.42, 0.07), texture(heights, vec3(s.uv, sea + 0.04)));
}
