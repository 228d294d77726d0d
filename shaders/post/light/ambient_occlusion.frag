// How much of the hemisphere over each pixel nearby surfaces leave open: Jimenez's GTAO, with Therrien's bit for each
// sector of a slice, so that light passes behind a chair's leg. The slices turn in a pattern of 4x4 pixels, which the
// blur that follows removes completely, so nothing crawls.
out float nearness;  // the inverse of depth, whose lowest byte is the share that is open

uniform float radius;
const int taps = 8;  // on each side
const float sectors = 24.0, quarter_turn = 1.5707963;
const float thickness = 0.6;  // of its distance: how far a surface is taken to go on behind what shows of it
const float least_rise = 0.1;  // a sine. Less is a facet of the same surface

// The cosine-weighted light between the line to the eye and an angle from it, with that angle's sign.
float light_up_to(float angle, float lean) {
    return sign(angle) * (cos(lean) - cos(2.0 * angle - lean) + 2.0 * angle * sin(lean));
}

int bits_in(int mask) {
    mask -= mask >> 1 & 0x555555;
    mask = (mask & 0x333333) + (mask >> 2 & 0x333333);
    mask = mask + (mask >> 4) & 0x0F0F0F;
    return mask + (mask >> 8) + (mask >> 16) & 31;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), size = textureSize(depths, 0);
    vec3 point = view_point(pixel);
    vec3 normal = view_normal(point, pixel), to_eye = sw_is_orthographic() ? vec3(0.0, 0.0, 1.0) : normalize(-point);
    float pixels_a_unit = 0.5 * sw_frame.projection[1][1] * float(size.y) / (sw_is_orthographic() ? 1.0 : -point.z);
    float reach = min(radius, 0.3 * float(size.y) / pixels_a_unit);
    float turn = (float(((pixel.x & 3) * 4 + (pixel.y & 3)) * 7 & 15) + 0.5) / 16.0;
    float start = (float((pixel.x + 2 * pixel.y) & 3) + 0.5) / 4.0;
    vec2 direction = vec2(cos(2.0 * quarter_turn * turn), sin(2.0 * quarter_turn * turn));

    // The slice holds the line to the eye, and the normal leans from that line within it.
    vec3 aside = normalize(vec3(direction, 0.0) - to_eye * dot(to_eye.xy, direction));
    vec2 within = vec2(dot(normal, aside), max(dot(normal, to_eye), 1e-4));
    float lean = atan(within.x, within.y), first = light_up_to(lean - quarter_turn, lean);
    float whole = light_up_to(lean + quarter_turn, lean) - first;

    int blocked = 0;
    for (int tap = 0; tap < 2 * taps; tap++) {
        float side = float(tap & 1) * 2.0 - 1.0, way = (float(tap >> 1) + start) / float(taps);
        ivec2 at = ivec2(gl_FragCoord.xy + side * direction * (1.0 + reach * pixels_a_unit * way * way));
        vec3 to_tap = view_point(clamp(at, ivec2(0), size - 1)) - point;
        float gap = max(length(to_tap), 1e-12);
        vec3 to_back = to_tap - to_eye * (thickness * gap);
        vec2 cosines = vec2(dot(to_tap, to_eye) / gap, dot(to_back, to_eye) / max(length(to_back), 1e-12));
        vec2 angles = clamp(side * acos(clamp(cosines, -1.0, 1.0)), lean - quarter_turn, lean + quarter_turn);
        vec2 places = (vec2(light_up_to(angles.x, lean), light_up_to(angles.y, lean)) - first) / whole;
        // What is further off is the probes' to find.
        float near = clamp(3.0 - 2.0 * gap / reach, 0.0, 1.0) * step(least_rise * gap, dot(to_tap, normal));
        places.x = mix(places.y, places.x, near);
        ivec2 ends = ivec2(clamp(places, 0.0, 1.0) * sectors + fract(3.0 * turn + start));
        blocked |= abs((1 << ends.x) - (1 << ends.y));
    }
    float open = 1.0 - 0.25 * whole * length(within) * float(bits_in(blocked)) / sectors;
    nearness = intBitsToFloat(floatBitsToInt(-1.0 / point.z) & ~255 | int(clamp(open, 0.0, 1.0) * 255.0));
}
