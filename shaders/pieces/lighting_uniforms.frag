// The lights that the frame's block has no room for.

#ifdef LIT
// One column for each tile of the screen, listing the lamps that reach into it. A lamp is two texels:
// (position, 1 / range squared) and (colour, 1 when another follows). An empty tile lists one black lamp.
uniform sampler2DRect sw_light_tiles;
const ivec2 sw_light_grid = ivec2(32, 18);

int sw_light_tile() {
    ivec2 tile = min(ivec2(gl_FragCoord.xy * sw_frame.light_tile_scale), sw_light_grid - 1);
    return tile.y * sw_light_grid.x + tile.x;
}
#endif

#ifdef SHADOWED
uniform sampler2DShadow sw_shadow_map;  // the cascades side by side, finest first
#endif
