// Carved from a block: a 3D texture needs no UVs, and has no seam.
#include "srgb.glsl"

uniform sampler3D veins;
uniform float block_size = 1.3;

void surface(inout Surface s) {
    s.color *= from_srgb(texture(veins, s.position / block_size).rgb);
}
