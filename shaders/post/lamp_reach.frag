// One bit for each lamp that lights the surface at this pixel.
out float lamps_seen;

const int most_lamps = 24;  // the bits that a float holds
uniform sampler2D lamps;  // a row for each: (position, range), (axis times scale, offset), (shadow code). Range 0 ends them.

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 point = view_point(pixel);
    vec3 face = mat3(sw_frame.inverse_view) * view_normal(point, pixel);
    point = (sw_frame.inverse_view * vec4(point, 1.0)).xyz;
    float bit = float(texelFetch(depths, pixel, 0).r < 1.0);
    lamps_seen = 0.0;
    for (int row = 0; row < most_lamps; row++, bit *= 2.0) {
        vec4 lamp = texelFetch(lamps, ivec2(0, row), 0), cone = texelFetch(lamps, ivec2(1, row), 0);
        if (lamp.w == 0.0) break;
        vec3 from_lamp = point - lamp.xyz;
        float reach = length(from_lamp);
        float lit = sw_lamp_visibility(from_lamp, face, int(texelFetch(lamps, ivec2(2, row), 0).r), lamp.w);
        if (lit > 0.0 && reach < lamp.w && cone.w + dot(cone.xyz, from_lamp) / reach > 0.0) lamps_seen += bit;
    }
}
