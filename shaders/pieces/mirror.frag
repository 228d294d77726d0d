// The level as a flat surface mirrors it, drawn beforehand from a second view.

#ifdef SW_PLANAR_MIRROR
uniform sampler2D sw_mirror;  // the pictures of two mirrors, one above the other, each flipped left to right. See resolve.frag

float sw_mirrored_height;  // over the mirror, of what was last looked up in it

// The colour is linear light. Alpha is 0 for a face that lies in neither mirror's plane.
// `offset` is in fractions of the picture, and `blur` in its heights.
vec4 sw_mirror_color(vec3 position, vec3 face, vec2 offset, float blur) {
    // The planes are scaled so that a surface's own thickness, waves included, is within 1 of its plane.
    vec4 point = vec4(position, 1.0);
    vec2 off_plane = abs(vec2(dot(sw_frame.mirror_planes[0], point), dot(sw_frame.mirror_planes[1], point)));
    mat2x3 normals = mat2x3(sw_frame.mirror_planes[0].xyz, sw_frame.mirror_planes[1].xyz);
    off_plane += 2.0 * step(abs(normalize(face) * normals), 0.3 * vec2(length(normals[0]), length(normals[1])));  // a slab's rim
    float rows = 0.5 * float(textureSize(sw_mirror, 0).y), spread = max(blur * rows, 1.0);
    vec2 at = gl_FragCoord.xy * sw_frame.pixel_size + offset;
    float margin = min((spread > 1.0 ? 3.0 * spread : 0.5) / rows, 0.5);  // keeps the other picture out of the mipmaps
    at.y = clamp(at.y, margin, 1.0 - margin) + step(off_plane.y, off_plane.x);
    vec4 image = textureLod(sw_mirror, vec2(1.0 - at.x, 0.5 * at.y), log2(spread));
#ifndef SW_BLENDED
    // A wall's image is cut off where it meets the mirror, and what is behind it would show there as a line.
    vec3 outwards = off_plane.y <= off_plane.x ? normals[1] : normals[0];
    vec4 clip = sw_frame.view_projection * point, moved = sw_frame.view_projection * vec4(outwards, 0.0);
    float texel = 2.0 / (sw_frame.projection[1][1] * rows);
    at += 0.75 * texel * (clip.xy / clip.w * moved.w - moved.xy) / max(length(outwards), 1e-20);
    vec4 deeper = textureLod(sw_mirror, vec2(1.0 - at.x, 0.5 * at.y), 0.0);
    image = mix(image, deeper, step(deeper.a, 4.0 * texel * clip.w) / spread);
#endif
    sw_mirrored_height = image.a;
    return vec4(image.rgb / sw_to_picture(), step(min(off_plane.x, off_plane.y), 1.0));
}
#endif
