// Opaque water: ripples that mirror the sky, and with a `shore` map, shallows and foam. Colours are sRGB.
#include "srgb.glsl"

uniform vec3 deep = vec3(0.04, 0.36, 0.56);
uniform vec3 shallow = vec3(0.16, 0.76, 0.74);
uniform vec3 sand = vec3(0.74, 0.88, 0.72);  // the bottom, seen through the last inches
uniform float ripple_size = 1.0;  // in world units

// A map from above. Red is the depth, green the distance from whatever the waves break on, and blue the light.
uniform sampler2D shore;
uniform bool shore_is_set;  // declaring it marks the sampler as optional
uniform vec4 shore_area = vec4(0.0);  // the x and z of its bottom left corner, then of its top right; 0 for no map

// A rounded zigzag from -1 to 1, which a software rasteriser computes much faster than a sine.
vec4 waves(vec4 turns) {
    vec4 ramp = abs(fract(turns) * 2.0 - 1.0);
    return ramp * ramp * (6.0 - 4.0 * ramp) - 1.0;
}

// How far four wave trains, in four directions, have come at `p`.
vec4 trains(vec2 p) {
    return p.x * vec4(0.11, -0.19, 0.37, -0.23) + p.y * vec4(0.23, 0.31, 0.29, 0.67);
}

void surface(inout Surface s) {
    vec2 p = s.position.xz / ripple_size;
    float blur = length(fwidth(p));
    vec4 broad = waves(trains(p.yx * vec2(0.31, -0.27)) + u_time / vec4(12.0, -15.0, 9.0, 18.0));
    p += 0.55 * (broad.xy + broad.zw);  // bends the trains, so that no pattern repeats
    vec4 fine = waves(trains(p) + u_time / vec4(4.0, 3.6, -3.0, 2.5));
    fine *= clamp(1.2 - blur * vec4(0.7, 1.0, 1.3, 2.0), 0.0, 1.0);  // too small to see: leave it out
    broad *= clamp(1.1 - blur * 0.6, 0.0, 1.0);
    vec2 slope = vec2(dot(fine, vec4(0.4, -0.5, 0.7, -0.3)), dot(fine, vec4(0.9, 0.8, 0.6, 0.9))) + broad.xz;
    float crest = dot(fine, vec4(0.25));

    bool mapped = shore_area.x != shore_area.z;
    vec2 at = (s.position.xz - shore_area.xy) / (mapped ? shore_area.zw - shore_area.xy : vec2(1.0));
    vec3 map = mapped ? textureLod(shore, at, 0.0).rgb : vec3(0.8, 1.0, 1.0);
    float depth = map.r + 0.04 * crest;
    vec3 color = mix(mix(sand, shallow, smoothstep(0.0, 0.3, depth)), deep, smoothstep(0.22, 1.0, depth));
    color += (0.03 + 0.09 * (1.0 - map.r)) * (1.0 - smoothstep(0.0, 0.14, abs(crest - 0.1))) * step(blur, 0.6);

    // Lines of foam run in towards the shore, and gather at its edge.
    float away = map.g + 0.05 * crest + 0.02 * broad.y, soft = 0.014 + 0.05 * blur;
    float line = waves(vec4(away * 3.2 + u_time / 6.0)).x - away * 0.5 + 0.16 * (broad.w + fine.z);
    float lines = 0.8 * smoothstep(0.0, 8.0 * soft, line - 0.62) * (1.0 - smoothstep(0.6, 0.8, away));
    float foam = max(1.0 - smoothstep(-soft, soft, away - 0.15), lines);

    s.color = from_srgb(mix(color * map.b, vec3(0.96, 0.98, 0.97), foam));
    s.normal = s.normal + 0.036 * vec3(slope.x, 0.0, slope.y);
    s.roughness = mix(0.2, 0.9, foam);
}
