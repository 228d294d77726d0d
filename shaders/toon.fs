// Toon shading: a 1D ramp gives the colour for how squarely a surface faces the sun. Use it with lit="false".
#include "srgb.glsl"

uniform sampler1D ramp;

void surface(inout Surface s) {
    s.color *= from_srgb(texture(ramp, 0.5 + 0.5 * dot(s.normal, u_sun_direction)).rgb);
}
