// The level as a flat surface mirrors it, drawn beforehand from a second view.

#ifdef SW_PLANAR_MIRROR
uniform sampler2D sw_mirror;

// The colour is linear and as shown. Alpha is 1 where the picture is this point's own, and 0 for a point off the
// mirror's plane, or when no mirror was drawn. `offset` is in fractions of the picture, and `blur` in its heights.
vec4 sw_mirror_color(vec3 position, vec2 offset, float blur) {
    vec2 at = gl_FragCoord.xy * sw_frame.pixel_size + offset;
    float lod = log2(max(blur * float(textureSize(sw_mirror, 0).y), 1.0));
    vec3 color = sw_linear(textureLod(sw_mirror, vec2(1.0 - at.x, at.y), lod).rgb);
    // The plane is scaled so that the surface's own thickness, waves included, is within 1 of it.
    vec4 plane = sw_frame.mirror_plane;
    return vec4(color, plane.xyz != vec3(0.0) && abs(dot(plane, vec4(position, 1.0))) <= 1.0 ? 1.0 : 0.0);
}
#endif
