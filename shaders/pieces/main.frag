#ifdef SW_DEBUG_VIEW
uniform vec4 sw_debug;  // a colour and a style
const float sw_debug_flat = 1.0;
const float sw_debug_normals = 2.0;
const float sw_debug_error = 3.0;

vec3 sw_debug_color(Surface surface) {
    float facing = abs(dot(surface.normal, normalize(sw_frame.camera_position - surface.position)));
    float shade = 0.45 + 0.35 * facing + 0.2 * surface.normal.y;
    ivec2 square = ivec2(gl_FragCoord.xy) / 12;
    if (sw_debug.w == sw_debug_flat) return sw_debug.rgb;
    if (sw_debug.w == sw_debug_normals) return surface.normal * 0.5 + 0.5;
    if (sw_debug.w == sw_debug_error) return sw_debug.rgb * float((square.x ^ square.y) & 1);
    return sw_debug.rgb * shade;
}
#endif

vec4 sw_shaded(Surface surface, vec3 shadow_face) {
    float alpha = surface.alpha;
    float sun_visibility = sw_sun_visibility(shadow_face);
#ifdef LIT
    SwLight light = sw_light_from(surface, sun_visibility, sw_occlusion());
#if defined(SW_ALPHA_BLEND) && defined(SW_SPECULAR)
    // A reflection lies on top of glass, however clear the glass is. A hole in the texture still reflects nothing.
    float cover = clamp(alpha, 0.0, 1.0);
    light.specular *= min(cover * 20.0, 1.0);
    alpha = cover + (1.0 - cover) * min(sw_brightest(light.specular), 1.0);
    vec3 color = ((light.diffuse + surface.emissive) * cover + light.specular) / max(alpha, 1e-4);
#else
    vec3 color = light.diffuse + light.specular + surface.emissive;
#endif
    color = sw_shown(color);
#else
    const float in_shadow = 0.3;
    vec3 color = surface.color * mix(in_shadow, 1.0, sun_visibility) + surface.emissive;
#endif
#ifdef SW_FOG
    color = sw_fogged(color, surface.position, sw_material.additive);
#endif
    return vec4(sw_encoded(color), alpha);
}

void main() {
    vec3 sw_face = sw_face_direction(), sw_sunlit_face = sw_shadow_face();
    Surface sw_surface = sw_material_surface(sw_face);
#ifdef SW_SURFACE_HOOK
    surface(sw_surface);
    sw_surface.normal = normalize(sw_or(sw_surface.normal, sw_face));
#endif
    // After every derivative, which a discarded neighbour would leave undefined.
    sw_begin_fragment();
#if defined(SW_PEEL_PASS)
    sw_pixel = vec4(sw_view_depth() * 1.00001);  // a little behind, so that rounding cannot split a layer
#elif defined(SW_SHADOW_PASS) || defined(SW_DEPTH_PASS)
    sw_pixel = sw_finish_fragment(vec4(sw_surface.alpha));
#elif defined(SW_DEBUG_VIEW)
    sw_pixel = sw_finish_fragment(vec4(sw_debug_color(sw_surface), sw_surface.alpha));
#else
    sw_pixel = sw_finish_fragment(sw_shaded(sw_surface, sw_sunlit_face));
#endif
}
