// Reads an impostor's surface from its baked views, to be lit and shadowed like any other.

uniform sampler2D texture;  // colour and coverage
uniform sampler2D shapes;  // normal and depth
uniform float views;
uniform float glow;  // as vegetation.fs has it

in vec4 sight_0;
in vec4 sight_1;
in vec4 sight_2;
flat in vec4 cells_01;
flat in vec4 cell_2_and_shares;
flat in vec3 depth_axis;
flat in float card_depth;
flat in vec3 normal_x;
flat in vec3 normal_y;
flat in vec3 normal_z;

struct Texel {
    vec4 paint;
    vec3 normal;
    float depth;
};

vec2 in_atlas(vec2 cell, vec2 place) {
    return (cell + 0.5 + clamp(0.5 * place, -0.499, 0.499)) / views;
}

// Never filtered: the mean of many leaves' normals faces the viewer, and would be lit unlike any of them.
vec4 shape_at(vec2 uv) {
    return texelFetch(shapes, ivec2(uv * vec2(textureSize(shapes, 0))), 0) * 2.0 - 1.0;
}

// What the line of sight meets in one view. The depth at a first guess tells where to look.
Texel seen_in(vec2 cell, vec4 sight) {
    vec2 uv = in_atlas(cell, sight.xy + sight.zw * shape_at(in_atlas(cell, sight.xy)).w);
    vec4 shape = shape_at(uv);
#ifdef SW_HIGH_QUALITY
    vec4 paint = textureLod(texture, uv, 0.0);
#else
    vec4 paint = texelFetch(texture, ivec2(uv * vec2(textureSize(shapes, 0))), 0);
#endif
    return Texel(paint, mat3(normal_x, normal_y, normal_z) * shape.xyz, shape.w);
}

#ifdef SW_HIGH_QUALITY
// All three views, which calms the leaves as multisampling does the mesh's.
Texel seen(float lot) {
    Texel texels[3] = Texel[3](
        seen_in(cells_01.xy, sight_0), seen_in(cells_01.zw, sight_1), seen_in(cell_2_and_shares.xy, sight_2));
    vec3 weights = vec3(cell_2_and_shares.zw, 1.0) - vec3(0.0, cell_2_and_shares.zw);
    weights *= vec3(texels[0].paint.a, texels[1].paint.a, texels[2].paint.a) + 1e-4;
    float coverage = weights.x + weights.y + weights.z, sunlit = 0.0;
    Texel mean = Texel(vec4(0.0), vec3(0.0), 0.0);
    for (int view = 0; view < 3; view++) {
        float weight = weights[view] / coverage;
        vec3 normal = normalize(texels[view].normal);
        mean.paint += weight * texels[view].paint;
        mean.normal += weight * normal;
        mean.depth += weight * texels[view].depth;
        sunlit += weight * max(dot(normal, sw_frame.sun_direction), 0.0);
    }
    // Lean the normal until it catches as much sun as the three did.
    vec3 aside = mean.normal - sw_frame.sun_direction * dot(mean.normal, sw_frame.sun_direction);
    aside *= sqrt(max(1.0 - sunlit * sunlit, 0.0) / max(dot(aside, aside), 1e-8));
    if (sunlit > 0.02) mean.normal = sw_frame.sun_direction * sunlit + aside;
    // A cutoff would drop sparse leaves, on which the views seldom agree. Drivers round coverage to four
    // samples in different ways, so it is rounded here, by lot.
    mean.paint.a = min(floor(4.0 * coverage + 0.99 * lot) / 4.0, 1.0);
    sw_alpha_is_coverage = true;
    return mean;
}
#else
// One view for each pixel, drawn by lot.
Texel seen(float lot) {
    bool is_first = lot < cell_2_and_shares.z, is_second = lot < cell_2_and_shares.w;
    vec2 cell = is_first ? cells_01.xy : is_second ? cells_01.zw : cell_2_and_shares.xy;
    return seen_in(cell, is_first ? sight_0 : is_second ? sight_1 : sight_2);
}
#endif

void surface(inout Surface s) {
    // Interleaved gradient noise (Jimenez).
    Texel texel = seen(fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715)))));
    vec3 offset = depth_axis * (texel.depth - card_depth);
    s.color = texel.paint.rgb;
    s.alpha = texel.paint.a;
    s.normal = texel.normal;
    s.position += offset;
    sw_surface_is_moved = true;
#ifdef LIT
    s.emissive += glow * s.color * sw_frame.sun_color;
#endif
#ifdef SW_SHADOW_PASS
    // Not for the picture, where it would turn the early depth test off for a whole forest.
    vec4 clip = sw_frame.view_projection * vec4(v_position + offset, 1.0);
    gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
#endif
}
