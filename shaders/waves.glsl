// Ripples, as sums of wave trains. Every period divides an hour, so nothing jumps when u_time wraps.

// A rounded zigzag from -1 to 1, which a software rasteriser computes much faster than a sine.
vec4 waves(vec4 turns) {
    vec4 ramp = abs(fract(turns) * 2.0 - 1.0);
    return ramp * ramp * (6.0 - 4.0 * ramp) - 1.0;
}

// How far four wave trains, in four directions, have come at `p`.
vec4 trains(vec2 p) {
    return p.x * vec4(0.11, -0.19, 0.37, -0.23) + p.y * vec4(0.23, 0.31, 0.29, 0.67);
}
