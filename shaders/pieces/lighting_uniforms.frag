// The lights that the frame's block has no room for.

#ifdef LIT
// One column for each tile of the screen, listing the lamps that reach into it. An empty tile lists one black lamp.
// A lamp's texels are (position, 1 / range squared), (colour, shadow code) and (spot axis times scale, offset).
// The shadow code is positive when another lamp follows. lamps.frag says what it holds.
uniform sampler2DRect sw_light_tiles;
const ivec2 sw_light_grid = ivec2(32, 18);
const int sw_texels_a_lamp = 3;

int sw_light_tile() {
    ivec2 tile = min(ivec2(gl_FragCoord.xy * sw_frame.pixel_size * vec2(sw_light_grid)), sw_light_grid - 1);
    return tile.y * sw_light_grid.x + tile.x;
}
#endif

#ifdef SW_CONTACT_SHADE
uniform sampler2D sw_ambient_occlusion;
#endif

float sw_contact_shade() {
#ifdef SW_CONTACT_SHADE
    return textureLod(sw_ambient_occlusion, gl_FragCoord.xy * sw_frame.pixel_size, 0.0).r;
#else
    return 1.0;
#endif
}

#ifdef SHADOWED
uniform sampler2DShadow sw_shadow_map;  // the cascades side by side, finest first
#endif
