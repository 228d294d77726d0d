// Burns a surface away in patches, behind a glowing edge. Its shadow goes with it.
#include "noise.glsl"
#include "srgb.glsl"

uniform float amount = -1.0;  // from 0, whole, to 1, gone. Below 0 it comes and goes by itself
uniform float period = 6.0;  // seconds to go and come back
uniform float patch_size = 0.3;  // in world units
uniform float edge_width = 0.07;
uniform vec3 edge_color = vec3(1.0, 0.45, 0.1);  // sRGB
uniform float edge_glow = 5.0;

void surface(inout Surface s) {
    vec3 p = s.position / patch_size;
    float pattern = smoothstep(0.1, 0.9, 0.7 * value_noise(p) + 0.3 * value_noise(p * 2.7 + 5.0));
    float gone = amount < 0.0 ? 0.45 + 0.4 * sin(6.2831853 * u_time / period) : amount;

    // The front starts far enough below the pattern that nothing is scorched at 0.
    float width = max(edge_width, 1e-4), ahead = (pattern - mix(-2.0 * width, 1.001, gone)) / width;
    if (ahead < 0.0) discard;
    float heat = max(1.0 - ahead, 0.0);
    s.color *= smoothstep(0.6, 2.0, ahead);
    s.emissive += from_srgb(edge_color) * (edge_glow * heat * heat);
}
