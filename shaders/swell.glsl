// The sea's height at a place, shared by the water and by what floats on it.

uniform float wave_height = 0.03;  // in world units; the material's `bounds_padding` should be at least this

float swell(vec2 place) {
    float turn = 6.2831853 * u_time;
    return wave_height * (0.6 * sin(dot(place, vec2(0.12, 0.42)) + turn / 5.0)
        + 0.4 * sin(dot(place, vec2(-0.37, 0.23)) + turn / 3.6));
}
