// The farthest depth in each block of pixels, for occlusion culling.
out float farthest;

uniform SampledImage depths;
const int cell_side = 8;

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * cell_side, last = image_size(depths) - 1;
    farthest = 0.0;
#if SAMPLES == 1 && defined(GL_ARB_texture_gather)
    vec2 texel = 1.0 / vec2(last + 1);
    for (int y = 1; y < cell_side; y += 2) {
        for (int x = 1; x < cell_side; x += 2) {
            vec4 four = textureGather(depths, vec2(corner + ivec2(x, y)) * texel);
            farthest = max(farthest, max(max(four.x, four.y), max(four.z, four.w)));
        }
    }
#else
    for (int y = 0; y < cell_side; y++) {
        for (int x = 0; x < cell_side; x++) {
            for (int index = 0; index < SAMPLES; index++) {
                farthest = max(farthest, texelFetch(depths, min(corner + ivec2(x, y), last), index).r);
            }
        }
    }
#endif
}
