// A square point over each tile of the picture that has an edge in it. The others are clipped away.
uniform sampler2D colors;
flat out vec2 pixel_size;

const int tile_side = 8;

void main() {
    ivec2 size = textureSize(colors, 0);
    int columns = (size.x + tile_side - 1) / tile_side;
    vec2 corner = vec2(gl_VertexID % columns, gl_VertexID / columns) * float(tile_side);
    pixel_size = 1.0 / vec2(size);

    // Each lookup is the mean of four pixels, and together they cover the tile and a pixel round it.
    float least = 1.0, most = 0.0;
    for (int y = 0; y <= tile_side; y += 2) {
        for (int x = 0; x <= tile_side; x += 2) {
            float here = brightness(colors, (corner + vec2(x, y)) * pixel_size);
            least = min(least, here);
            most = max(most, here);
        }
    }
    vec2 centre = min(corner + 0.5 * float(tile_side), vec2(size) - 1.0);  // or the whole point might be clipped
    gl_Position = vec4(centre * pixel_size * 2.0 - 1.0, most - least > 0.5 * least_contrast ? 0.0 : 2.0, 1.0);
    gl_PointSize = float(tile_side);
}
