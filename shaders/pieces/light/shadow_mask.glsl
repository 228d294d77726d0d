// A texel of the shadow mask holds the soft shadows of six lights at one pixel, and in w its depth, which is 0 where it holds
// none. A light has 15 bits of x, y or z: 10 for the root of the share that is lit, and 5 for its softness.

struct SwMasked {
    vec3 lit;
    vec3 softness;  // log2 of the penumbra's radius in texels, up to 7.5. It is negative where there is no shadow
};

const int sw_mask_bias = 0x10000000;  // makes a plain float of any 30 bits

ivec3 sw_mask_bits(SwMasked masked) {
    return ivec3(sqrt(clamp(masked.lit, 0.0, 1.0)) * 1023.0 + 0.5) << 5 | ivec3(clamp(masked.softness * 4.0 + 1.5, 0.0, 31.0));
}

vec4 sw_mask_texel(SwMasked first, SwMasked second, float depth) {
    return vec4(intBitsToFloat((sw_mask_bits(first) | sw_mask_bits(second) << 15) + sw_mask_bias), depth);
}

// `row` is that of `masked_lights`.
SwMasked sw_masked(vec4 texel, int row) {
    ivec3 bits = floatBitsToInt(texel.xyz) - sw_mask_bias >> 15 * row;
    vec3 root = vec3(bits >> 5 & 1023) / 1023.0;
    return SwMasked(root * root, (vec3(bits & 31) - 1.0) / 4.0);
}

// How wide a texel is at a depth.
float sw_mask_texel_width(float depth) {
    return 2.0 * sw_frame.mask_step * sw_frame.pixel_size.y * (sw_is_orthographic() ? 1.0 : depth) / sw_frame.projection[1][1];
}

ivec2 sw_mask_pixel(ivec2 texel) {
    return texel * int(sw_frame.mask_step);
}

// In the view's space.
vec3 sw_mask_point(ivec2 texel, float depth) {
    return sw_view_point((vec2(sw_mask_pixel(texel)) + 0.5) * sw_frame.pixel_size * 2.0 - 1.0, depth);
}

// A weighted sum of texels. Softness counts only where there is a shadow.
struct SwMaskSum {
    mat2x3 lit, softness, shaded;
    float weight;
};
const SwMaskSum sw_empty_mask = SwMaskSum(mat2x3(0.0), mat2x3(0.0), mat2x3(0.0), 0.0);

void sw_add_to_mask(inout SwMaskSum sum, vec4 texel, float weight) {
    for (int row = 0; row < 2; row++) {
        SwMasked tap = sw_masked(texel, row);
        vec3 shaded = step(0.0, tap.softness) * weight;
        sum.lit[row] += tap.lit * weight;
        sum.softness[row] += tap.softness * shaded;
        sum.shaded[row] += shaded;
    }
    sum.weight += weight;
}

SwMasked sw_mean_of_row(SwMaskSum sum, int row) {
    vec3 softness = sum.softness[row] / max(sum.shaded[row], 1e-9) + sign(sum.shaded[row]) - 1.0;
    return SwMasked(sum.lit[row] / max(sum.weight, 1e-9), softness);
}

vec4 sw_mask_mean(SwMaskSum sum, float depth) {
    return sw_mask_texel(sw_mean_of_row(sum, 0), sw_mean_of_row(sum, 1), depth);
}
