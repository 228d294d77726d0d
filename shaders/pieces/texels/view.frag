// A texel has no camera, so each is seen from straight above. shading/rewriting/texture_space.py puts these in place of the
// built-in values.

in vec2 sw_texel_place;
in vec3 sw_texel_position;
in vec3 sw_texel_normal;
flat in vec2 sw_texel_signs;
const float sw_texel_eye_height = 3.0;

vec3 sw_texel_eye, sw_texel_face;
vec4 sw_texel_coord;  // where the frame's view has it, which is how lamps are listed
bool sw_texel_is_front;

layout(location = 1) out vec4 sw_baked_normal;  // or with the light: its opacity. Alpha marks a texel as drawn
layout(location = 2) out vec4 sw_baked_finish;  // occlusion, roughness and metal
layout(location = 3) out vec4 sw_baked_emission;
layout(location = 4) out vec4 sw_baked_layers;  // transmission, coat, the coat's roughness and specular

void sw_start_texel() {
    float turn = (gl_FrontFacing ? 1.0 : -1.0) * sw_texel_signs.x * sw_texel_signs.y;
    sw_texel_face = cross(dFdx(sw_texel_position), dFdy(sw_texel_position)) * turn;
    vec3 up = dot(sw_texel_normal, sw_texel_normal) > 0.0 ? faceforward(sw_texel_normal, -sw_texel_normal, sw_texel_face) : sw_texel_face;
    sw_texel_eye = sw_texel_position + up * (sw_texel_eye_height * inversesqrt(max(dot(up, up), 1e-36)));
    sw_texel_is_front = sw_texel_signs.x > 0.0;
    vec4 clip = sw_frame.view_projection * vec4(sw_texel_position, 1.0);
    sw_texel_coord = vec4(clamp(clip.xyz / clip.w * 0.5 + 0.5, 0.0, 1.0) / vec3(sw_frame.pixel_size, 1.0), 1.0 / clip.w);
}

#ifdef SW_BAKES_LIGHT
#define SW_TEXEL_BOUNCE
const float sw_texel_block = 4.0;

// The layers are those of engine/export/baking/bounce.py. `bump` is how far the normal is from the mesh's own.
vec3 sw_texel_bounce(vec3 bump) {
    vec2 place = sw_texel_place / (sw_texel_block * vec2(textureSize(sw_view_light, 0)));
    vec3 lean = textureLod(sw_view_light, place + vec2(0.0, 0.5), 0.0).xyz;
    return exp2(textureLod(sw_view_light, place, 0.0).rgb) * clamp(1.0 + dot(lean, bump), 0.25, 2.0);
}
#endif
