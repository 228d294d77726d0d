// A tent of 7x7 pixels, leaving out those of another surface. It gives each place in a tile of 4x4 the same weight.
out float open;

uniform sampler2D previous;  // as ambient_occlusion.frag packs it

float nearness_at(ivec2 pixel) {
    return texelFetch(previous, clamp(pixel, ivec2(0), textureSize(previous, 0) - 1), 0).r;
}

float smaller(float a, float b) {
    return abs(a) < abs(b) ? a : b;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float own = nearness_at(pixel);
    vec2 before = vec2(nearness_at(pixel - ivec2(1, 0)), nearness_at(pixel - ivec2(0, 1)));
    vec2 after = vec2(nearness_at(pixel + ivec2(1, 0)), nearness_at(pixel + ivec2(0, 1)));
    // Across a plane, the inverse of depth changes evenly.
    vec2 slope = vec2(smaller(after.x - own, own - before.x), smaller(after.y - own, own - before.y));
    // A slit of one pixel has no normal to go by, and would show as a pale line. It takes the shade of its sides.
    float sides = max(min(before.x, after.x), min(before.y, after.y));
    if (sides - own > 0.01 * abs(own)) {
        own = sides;
        slope = vec2(0.0);
    }
    vec2 sum = vec2(0.0);
    for (int y = -3; y <= 3; y++) {
        for (int x = -3; x <= 3; x++) {
            float tap = nearness_at(pixel + ivec2(x, y)), expected = own + dot(slope, vec2(x, y));
            float weight = float((4 - abs(x)) * (4 - abs(y))) * step(abs(tap - expected), 0.03 * abs(own));
            sum += weight * vec2(floatBitsToInt(tap) & 255, 255.0);
        }
    }
    open = sum.x / max(sum.y, 1.0);
}
