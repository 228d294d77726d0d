// Ground. The vertices give the grass its colour; height makes sand, slope makes rock, and a map lays paths.
#include "srgb.glsl"

uniform sampler2D map;  // from above: red over a half is path, green over a half is paving, and blue is the light
uniform vec4 map_area;  // the x and z of its bottom left corner, then of its top right
uniform sampler2D detail;  // tiling patterns: grass in red, grit in green, cobbles in blue
uniform float beach_height = 1.15;
uniform vec3 sand = vec3(0.96, 0.87, 0.66);
uniform vec3 dirt = vec3(0.82, 0.67, 0.46);
uniform vec3 paving = vec3(0.80, 0.73, 0.65);
uniform vec3 rock = vec3(0.56, 0.54, 0.52);

float over(float edge, float value, float soft) {
    return clamp((value - edge) / soft + 0.5, 0.0, 1.0);
}

void surface(inout Surface s) {
    vec3 place = textureLod(map, (s.position.xz - map_area.xy) / (map_area.zw - map_area.xy), 0.0).rgb;
    vec3 pattern = texture(detail, s.position.xz * vec2(0.16, -0.16)).rgb - 0.5;
    float y = s.position.y, ragged = pattern.r;  // borders follow the blades of grass

    float beach = over(y, beach_height - 0.3 * ragged, 0.04), wet = over(y, 0.24, 0.1);
    vec3 bare = mix(dirt, sand, over(y, beach_height + 0.3, 0.6)) * (1.0 + 0.2 * pattern.g - 0.12 * wet);
    float paved = over(0.5, place.g + 0.2 * pattern.b, 0.02);
    bare = mix(bare, paving * (1.0 + 0.34 * pattern.b), paved);

    float cliff = over(s.normal.y, 0.63 + 0.06 * ragged, 0.02);
    bare = mix(bare, rock, cliff);
    vec3 facet = cross(dFdx(s.position), dFdy(s.position));
    if (cliff > 0.5) s.normal = facet;

    float uncovered = max(max(beach, over(0.5, place.r - 0.3 * ragged, 0.03)), max(paved, cliff));
    s.color = mix(s.color * (1.0 + 0.6 * pattern.r), from_srgb(bare), uncovered) * place.b;
}
