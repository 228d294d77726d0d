// Black, at the farthest depth of the block of 4x4 pixels that each pixel stands for.
out vec4 pixel;

uniform SampledImage depths;

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * 4, last = image_size(depths) - 1;
    float farthest = 0.0;
    for (int index = 0; index < 4; index++) {
        farthest = max(farthest, texelFetch(depths, min(corner + 3 * ivec2(index & 1, index >> 1), last), 0).r);
    }
    pixel = vec4(0.0, 0.0, 0.0, 1.0);
    gl_FragDepth = min(farthest + exp2(-22.0), 1.0);  // a depth that is read and written again may lose a step
}
