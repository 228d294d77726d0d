// Terrain from four tiling textures. Red paints `layer1` over `layer0`, green `layer2` and blue `layer3`.
// The paint is `splat_map`, or else the vertex colour. Unpainted (white) ground shows `layer2` on its steep slopes.
#include "srgb.glsl"

#pragma srgb layer0 layer1 layer2 layer3
uniform sampler2D layer0, layer1, layer2, layer3;
uniform sampler2D splat_map;  // laid over the mesh's UVs
uniform bool layer0_is_set, layer1_is_set, layer2_is_set, layer3_is_set, splat_map_is_set;
uniform vec4 tile_size = vec4(4.0);  // of each layer, in world units
uniform float sharpness = 0.5;  // at 0 layers fade into each other; at 1 their bright parts come through first

// For layers that have no texture.
uniform vec3 color0 = vec3(0.42, 0.60, 0.25);
uniform vec3 color1 = vec3(0.62, 0.47, 0.31);
uniform vec3 color2 = vec3(0.54, 0.53, 0.52);
uniform vec3 color3 = vec3(0.92, 0.84, 0.63);

void surface(inout Surface s) {
    vec2 p = vec2(s.position.x, -s.position.z);
    mat4x3 layers = mat4x3(
        layer0_is_set ? texture(layer0, p / tile_size.x).rgb : from_srgb(color0),
        layer1_is_set ? texture(layer1, p / tile_size.y).rgb : from_srgb(color1),
        layer2_is_set ? texture(layer2, p / tile_size.z).rgb : from_srgb(color2),
        layer3_is_set ? texture(layer3, p / tile_size.w).rgb : from_srgb(color3));

    vec3 paint = splat_map_is_set ? texture(splat_map, s.uv).rgb : s.vertex_color.rgb;
    if (all(greaterThan(paint, vec3(0.99)))) paint = vec3(0.0, 1.0 - smoothstep(0.7, 0.85, s.normal.y), 0.0);
    vec4 weights = vec4(max(1.0 - paint.r - paint.g - paint.b, 0.0), paint);

    vec4 heights = weights * (0.5 + sqrt(vec3(1.0 / 3.0) * layers));
    float highest = max(max(heights.x, heights.y), max(heights.z, heights.w));
    weights = mix(weights, max(heights / highest - 0.9 * sharpness, 0.0), min(4.0 * sharpness, 1.0));
    s.color = s.material_color * (layers * weights) / dot(weights, vec4(1.0));
}
