// The default fragment shader: a hook that changes nothing. Copy it to your level's shaders/NAME.fs to start your own.
//
// The engine fills `s` in from the material, calls this for every pixel, and then adds light, shadow and fog.
// It runs in the shadow pass too, so what you discard casts no shadow.
//
//   vec3  s.color      linear, with the texture already in it
//   float s.alpha      counts where the material's `alpha` is mask, blend or add
//   vec3  s.normal     world space
//   vec3  s.position   world space
//   vec2  s.uv
//   vec3  s.emissive   linear
//   float s.roughness
//   float s.metallic
//   vec4  s.vertex_color, vec2 s.uv2, and more for glass and cloth: see the manual
//
// u_time, u_camera_position, u_sun_direction and texture(texture, uv) are at hand, as is any uniform that you declare
// here and set in material.xml.

void surface(inout Surface s) {
    // s.emissive = s.color * (0.5 + 0.5 * sin(4.0 * u_time));
}
