// A 1D shadow sampler gives 1 where the level is at most the image's grey. As the level moves, the bands follow.

uniform sampler1DShadow depths;

void surface(inout Surface s) {
    float level = 0.5 + 0.15 * sin(6.2831853 * u_time / 6.0);
    float gilded = texture(depths, vec3(s.uv.y, 0.0, level));
    s.color = mix(vec3(0.5, 0.03, 0.05), vec3(0.95, 0.62, 0.14), gilded);
}
