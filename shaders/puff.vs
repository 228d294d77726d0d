// Balls of smoke or spray that swell, drift and shrink away. A ball's UV holds its phase, 0 to 1, and its radius.

uniform vec3 drift = vec3(2.2, 4.2, -1.0);  // over its life
uniform float seconds = 9.0;

void vertex(inout Vertex v) {
    float age = fract(u_time / seconds + v.uv.x);
    float size = sqrt(age) * (1.0 - age * age * age) * 1.5;
    v.position += v.normal * v.uv.y * (size - 1.0) + drift * vec3(age * age, age, age * age);
}
