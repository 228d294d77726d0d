uniform float count;

void surface(inout Surface s) {
    s.color = mix(vec3(0.8, 0.1, 0.1), vec3(0.9), step(0.5, fract(s.uv.x * count)));
}
