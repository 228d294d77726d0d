// Toon shading: light falls in flat bands, and curved shapes get an ink line.
// With a `ramp`, that picture gives the colour for how squarely a surface faces the sun; use it with lit="false".
#include "srgb.glsl"

uniform int bands = 2;  // of light, besides the shade
uniform float outline = 1.5;  // in pixels
uniform sampler1D ramp;
uniform bool ramp_is_set;

void surface(inout Surface s) {
    float to_sun = dot(s.normal, u_sun_direction);
    vec3 ramped = from_srgb(texture(ramp, 0.5 + 0.5 * to_sun).rgb);

    // Near an outline, `facing` squared falls in step with the distance from it. A flat face has none.
    float facing = dot(s.normal, normalize(u_camera_position - s.position));
    float pixels = facing * facing / (2.0 * abs(facing) * length(fwidth(s.normal)) + 1e-9);
    float ink = mix(0.06, 1.0, clamp(pixels - outline + 1.0, 0.0, 1.0));

    s.light_bands = ramp_is_set ? 0.0 : float(bands);
#ifndef LIT
    ink *= mix(0.3, 1.0, ceil(max(to_sun, 0.0) * float(bands)) / max(float(bands), 1.0));
#endif
    s.color *= ramp_is_set ? ramped : vec3(ink);
}
