// Stands in for behind.glsl in the passes that have no picture behind them, such as the shadow pass.

float depth_behind() {
    return 1e6;
}

float depth_behind(vec2 offset) {
    return 1e6;
}

vec3 color_behind(vec2 offset) {
    return vec3(0.0);
}
