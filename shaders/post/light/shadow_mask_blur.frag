// A tent of 7 texels along one axis, which leaves out those of another surface. Texels that lie four apart have the same
// rays, and share one weight. So the pattern goes completely, right up to an edge.
out vec4 mask;

uniform sampler2D previous;
uniform ivec2 along;

vec4 texel_at(int aside) {
    ivec2 texel = ivec2(gl_FragCoord.xy) + along * aside, within = clamp(texel, ivec2(0), textureSize(previous, 0) - 1);
    return texelFetch(previous, within, 0) * vec4(1.0, 1.0, 1.0, texel == within);
}

void main() {
    vec4 own = texel_at(0);
    float ahead = texel_at(1).w - own.w, behind = own.w - texel_at(-1).w, slope = abs(ahead) < abs(behind) ? ahead : behind;
    SwMaskSum sum = sw_empty_mask;
    sw_add_to_mask(sum, own, 1.0);
    bool is_whole = true;
    for (int aside = 1; aside < 4; aside++) {
        vec4 after = texel_at(aside), before = texel_at(aside - 4);
        vec2 asides = vec2(aside, aside - 4), depths = vec2(after.w, before.w);
        vec2 allowed = 0.5 * sw_mask_texel_width(own.w) + 0.15 * abs(slope * asides);
        vec2 weights = (4.0 - abs(asides)) * step(abs(depths - own.w - slope * asides), allowed) * sign(depths);
        is_whole = is_whole && weights != vec2(0.0);
        weights /= max(weights.x + weights.y, 1.0);
        sw_add_to_mask(sum, after, weights.x);
        sw_add_to_mask(sum, before, weights.y);
    }
    mask = sw_mask_mean(sum, is_whole ? own.w : 0.0);
}
