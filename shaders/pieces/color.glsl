// Between sRGB and linear light.

vec3 sw_linear(vec3 encoded) {
    vec3 curve = pow((max(encoded, 0.0) + 0.055) / 1.055, vec3(2.4));
    return mix(curve, encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}

vec3 sw_encoded(vec3 linear) {
    vec3 curve = 1.055 * pow(max(linear, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, linear * 12.92, lessThanEqual(linear, vec3(0.0031308)));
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
