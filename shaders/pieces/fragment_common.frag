// What every fragment stage does, a user's whole stage included.

#ifdef SW_ANIMATED
flat in float sw_layer;

float sw_animation_layer() {
    return sw_layer;
}
#endif

#ifdef SW_LOD_FADE
flat in float sw_fade;  // the share of pixels kept: from the low end of the pattern, or when negative the high end

// An 8x8 ordered dither, between 0 and 1.
float sw_dither() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int odd = pixel.x ^ pixel.y, row = pixel.y;
    int rank = (odd & 1) << 5 | (row & 1) << 4 | (odd & 2) << 2 | (row & 2) << 1 | (odd & 4) >> 1 | (row & 4) >> 2;
    return (float(rank) + 0.5) / 64.0;
}
#endif

#if defined(SW_LAYER_TEST) || defined(SW_PEEL_PASS)
// Each holds, for every pixel, the view depth just behind one transparent layer.
uniform sampler2D sw_nearer_layer;
uniform sampler2D sw_this_layer;
uniform vec2 sw_layer_is_open;  // 1 on the side that has no bound: in front of the first layer, behind the last

float sw_view_depth() {
    return 1.0 / gl_FragCoord.w;
}

bool sw_in_front_of(sampler2D layer) {
    return sw_view_depth() <= texelFetch(layer, ivec2(gl_FragCoord.xy), 0).r;
}
#endif

void sw_begin_fragment() {
#ifdef SW_LOD_FADE
    if (sw_fade < 0.0 ? sw_dither() < 1.0 + sw_fade : sw_dither() >= sw_fade) discard;
#endif
#if defined(SW_LAYER_TEST) || defined(SW_PEEL_PASS)
    if (sw_layer_is_open.x == 0.0 && sw_in_front_of(sw_nearer_layer)) discard;
#endif
#ifdef SW_LAYER_TEST
    if (sw_layer_is_open.y == 0.0 && !sw_in_front_of(sw_this_layer)) discard;
#endif
}

vec4 sw_finish_fragment(vec4 color) {
#if defined(SW_ALPHA_MASK) && defined(SW_HIGH_QUALITY)
    // Alpha becomes coverage: a ramp one pixel wide across the outline.
    float slope = max(abs(dFdx(color.a)), abs(dFdy(color.a)));
    float coverage = slope > 1e-5 ? (color.a - sw_material.alpha_cutoff) / slope + 0.5
                                  : step(sw_material.alpha_cutoff, color.a);
    if (coverage <= 0.0) discard;
    return vec4(color.rgb, min(coverage, 1.0));
#elif defined(SW_ALPHA_MASK)
    if (color.a < sw_material.alpha_cutoff) discard;
    return vec4(color.rgb, 1.0);
#elif defined(SW_ALPHA_BLEND) && defined(SW_SHADOW_PASS)
    // A shadow map knows no translucency, so what lets most light through casts nothing.
    if (color.a < sw_material.alpha_cutoff) discard;
    return color;
#elif defined(SW_ALPHA_BLEND)
    return color;
#else
    return vec4(color.rgb, 1.0);
#endif
}
