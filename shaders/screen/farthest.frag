// The farthest depth in each block of 8x8 pixels, for occlusion culling.
out float farthest;

uniform Canvas depths;

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * 8, last = canvas_size(depths) - 1;
    farthest = 0.0;
    for (int y = 0; y < 8; y++) {
        for (int x = 0; x < 8; x++) {
            for (int index = 0; index < SAMPLES; index++) {
                farthest = max(farthest, texelFetch(depths, min(corner + ivec2(x, y), last), index).r);
            }
        }
    }
}
