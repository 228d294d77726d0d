// A second blur, for the penumbrae that are wider than it is. It smooths what is left of their rays' steps.
out vec4 mask;

uniform sampler2D previous;
uniform float radius;  // in texels, on a surface that faces the eye
const int taps = 12;

vec3 wideness(SwMasked masked) {
    return smoothstep(0.3, 1.5, masked.softness - log2(radius));
}

void main() {
    vec2 place = gl_FragCoord.xy - vec2(0.0, sw_frame.mask_place.z);
    ivec2 pixel = sw_mask_pixel(ivec2(place)), last = textureSize(previous, 0) - 1;
    vec4 own = texelFetch(previous, ivec2(place), 0);
    vec3 point = view_point(pixel), normal = view_normal(point, pixel);
    // The taps lie in a disc on the surface, which a slant flattens.
    vec3 to_eye = sw_is_orthographic() ? vec3(0.0, 0.0, 1.0) : normalize(-point);
    vec2 slant = normalize(normal.xy + 1e-6);
    float flattening = 1.0 - abs(dot(normal, to_eye));

    SwMasked first = sw_masked(own, 0), second = sw_masked(own, 1);
    vec3 first_change = vec3(0.0), second_change = vec3(0.0);
    bool is_wide = own.w > 0.0 && wideness(first) + wideness(second) != vec3(0.0);
    for (int index = 0; index < (is_wide ? taps : 0); index++) {
        float angle = 2.3999632 * float(index >> 1) + 3.1415927 * float(index & 1);
        vec2 aside = vec2(cos(angle), sin(angle)) * (radius * sqrt((float(index | 1) + 0.4) / float(taps)));
        ivec2 at = clamp(ivec2(place + aside - slant * (flattening * dot(aside, slant))), ivec2(0), last);
        vec4 texel = texelFetch(previous, at, 0);
        vec3 to_tap = sw_mask_point(at, texel.w) - point;
        float weight = float(texel.w > 0.0 && abs(dot(to_tap, normal)) < 0.08 * length(to_tap)) / float(taps + 1);
        SwMasked tap = sw_masked(texel, 0);
        first_change += weight * wideness(tap) * (tap.lit - first.lit);
        tap = sw_masked(texel, 1);
        second_change += weight * wideness(tap) * (tap.lit - second.lit);
    }
    first.lit += first_change * wideness(first);
    second.lit += second_change * wideness(second);
    mask = sw_mask_texel(first, second, own.w);
}
