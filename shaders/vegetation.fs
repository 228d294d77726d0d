// Leaves: cut out by a picture, tinted, and lit from both sides.
#include "srgb.glsl"

uniform sampler2D foliage_texture;  // takes the place of the main texture; unset, it is the main texture
uniform bool foliage_texture_is_set;  // declaring it marks the sampler as optional
uniform vec3 color = vec3(1.0);  // a tint, sRGB
uniform float glow = 0.12;  // the share of sunlight that shines through

in vec3 crown_normal;

void surface(inout Surface s) {
    vec4 leaf = texture(foliage_texture, s.uv);
#ifdef TEXTURED
    // Take the main texture back out, which leaves the material's and the vertices' colour.
    vec4 replaced = texture(texture, s.uv);
    s.color = mix(vec3(1.0), s.color / max(replaced.rgb, 1e-4), step(1e-4, replaced.rgb));
    s.alpha = replaced.a > 1e-3 ? s.alpha / replaced.a : 1.0;
#endif
    s.color *= from_srgb(leaf.rgb * color);
    s.alpha *= leaf.a;
    if (leaf.a < 0.2) discard;  // also where the material's `alpha` is opaque

    // The back of a leaf keeps the front's normal, so a crown shades as one round shape.
    s.normal = crown_normal;
#ifdef LIT
    s.emissive += glow * s.color * u_sun_color;
#endif
}
