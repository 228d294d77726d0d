// Between sRGB and linear light, from 0 to 1. The curves are fitted to about a third of a byte's step, so every byte
// comes back as itself. They err upwards, so that a half is 128 even on a GPU that rounds up only from 127.6.
// `pow` would take a tenth of a software rasteriser's frame.

vec3 sw_linear(vec3 encoded) {
    vec3 x = clamp(encoded, 0.0, 1.0);
    vec3 curve = 0.0010462 + x * (0.0284053 + x * (0.5603672 + x * (0.5265171 - x * 0.1167926)));
    return mix(curve, x * (1.0 / 12.92), lessThanEqual(x, vec3(0.04045)));
}

vec3 sw_encoded(vec3 linear) {
    vec3 x = clamp(linear, 0.0, 1.0), root = sqrt(x);
    vec3 curve = 0.2981029 * sqrt(root) + 0.8337583 * root - 0.055 * x - 0.0763;
    return mix(curve, x * 12.92, lessThanEqual(x, vec3(0.0031308)));
}

float sw_brightest(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

// Colours pass unchanged up to the knee, so that what an artist painted is what shows. Above it the brightest channel
// eases towards 1 with the hue kept, and only very bright light turns white.
vec3 sw_tone_mapped(vec3 color) {
    const float knee = 0.7, room = 1.0 - knee;
    float peak = max(sw_brightest(color), knee);
    float eased = 1.0 - room * room / (peak - knee + room);
    float kept = 1.0 / (1.0 + 0.12 * (peak - eased));
    return mix(vec3(eased), color * (eased / peak), kept);
}

// The same knee, but the other channels rise in order of their strength, as they do on film. So orange passes through
// yellow on its way to white, and never through pink.
vec3 sw_hot_mapped(vec3 color) {
    const float knee = 0.7, room = 1.0 - knee;
    vec3 each = min(color, 1.0 - room * room / (max(color, knee) - knee + room));
    float peak = max(sw_brightest(color), 1e-6), eased = sw_brightest(each);
    float kept = 1.0 / (1.0 + 0.6 * (peak - eased));
    return mix(each, color * (eased / peak), kept);
}

// Lit colour as the screen shows it, still linear.
vec3 sw_shown(vec3 color) {
#ifdef SW_EXPOSURE
    color *= sw_frame.exposure;
#endif
#ifdef SW_FULL_LIGHT
    return sw_hot_mapped(color);
#else
    return sw_tone_mapped(color);
#endif
}

// Automatic exposure measures the light that arrives, so that dark paint in the sun is not brightened.
vec3 sw_metered_color(vec3 color) {
#ifdef SW_EXPOSURE
    return mix(color, vec3(0.5), sw_frame.metering);
#else
    return color;
#endif
}
