// The sun's cascaded shadow map. Points are in the sun's space, scaled so that the coarsest cascade runs from -1 to 1
// in x and y.

#ifdef SHADOWED
uniform sampler2DShadow sw_shadow_map;  // the cascades side by side, finest first

// How many cascades there are, their side in texels, and the least ratio of one's width to the next finer one's.
const vec3 sw_fast_cascades = vec3(3, 1024, 4.5);
const vec3 sw_high_cascades = vec3(4, 2048, 3.2);
#ifdef SW_HIGH_QUALITY
const vec3 sw_cascades = sw_high_cascades;
#else
const vec3 sw_cascades = sw_fast_cascades;
#endif
const int sw_cascade_count = int(sw_cascades.x);
const float sw_cascade_texels = sw_cascades.y;
const float sw_cascade_edge = 1.0 - 16.0 / sw_cascade_texels;  // leaves room for the filter
const float sw_most_shadow_bias = 4.0;  // texels, which the room at a cascade's edge must hold
const vec2 sw_cascade_texel_size = 1.0 / (sw_cascade_texels * vec2(sw_cascade_count, 1.0));

struct SwCascade {
    vec2 local;  // the point, from -1 to 1 across the cascade
    float width;  // as a share of the coarsest one's
    float index;
};

vec3 sw_in_sun_space(vec3 normal) {
    vec3 turned = mat3(sw_frame.shadow_from_world) * normal * 1e4;  // or its square would underflow
    return turned * inversesqrt(max(dot(turned, turned), 1e-36));
}

// 0 at a cascade's centre and 1 at its border.
float sw_reach(vec2 local) {
    return max(abs(local.x), abs(local.y));
}

vec2 sw_cascade_centre(int index) {
    return index == 0 ? sw_frame.cascade_centres.xy : index == 1 ? sw_frame.cascade_centres.zw : sw_frame.third_centre;
}

// The finest cascade that holds a point, and the one before it.
SwCascade sw_cascade_at(vec2 point, out SwCascade coarser) {
    SwCascade cascade = SwCascade(point, 1.0, float(sw_cascade_count - 1));
    coarser = cascade;
    float width = 1.0, finer = 1.0 / sw_frame.cascade_ratio;
    for (int index = sw_cascade_count - 2; index >= 0; index--) {
        width *= finer;
        vec2 local = (point - sw_cascade_centre(index)) * (1.0 / width);
        if (sw_reach(local) < sw_cascade_edge) {
            coarser = cascade;
            cascade = SwCascade(local, width, float(index));
        }
    }
    return cascade;
}

vec2 sw_cascade_texel(SwCascade cascade) {
    return (cascade.local * 0.5 + vec2(0.5 + cascade.index, 0.5)) * sw_cascade_texels;
}

// One comparison that the sampler blends from four texels.
float sw_shadow_tap(vec2 texel, float depth) {
    return textureLod(sw_shadow_map, vec3(texel * sw_cascade_texel_size, depth), 0.0);
}

// The texel and the depth of a point. The depth is negative outside every cascade.
vec3 sw_in_sun_map(vec3 point) {
    SwCascade coarser, cascade = sw_cascade_at(point.xy, coarser);
    float depth = min(0.5 + point.z * sw_frame.shadow_depth_scale, 0.9999);
    return vec3(sw_cascade_texel(cascade), sw_reach(cascade.local) < sw_cascade_edge ? depth : -1.0);
}

float sw_sun_tap(vec3 point) {
    vec3 at = sw_in_sun_map(point);
    return sw_shadow_tap(at.xy, at.z);
}

#ifdef SW_TINTED_LIGHT
uniform sampler2D sw_sun_tints;

vec3 sw_sun_tint(vec3 point) {
    vec3 at = sw_in_sun_map(point);
    return sw_tint_at(sw_sun_tints, at.xy, at.z);
}
#endif
#endif
