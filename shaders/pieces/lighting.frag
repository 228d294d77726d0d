// Metallic-roughness shading. Light of 1 shows a matte surface that faces it in its own colour.

#ifdef LIT
struct SwLight {
    vec3 diffuse;  // to be multiplied by the surface's colour
    vec3 specular;
};

struct SwFinish {
    vec3 normal;
    vec3 to_eye;
    vec3 head_on;  // reflectance when seen head-on
    vec3 grazing;
    float alpha_squared;  // of the GGX distribution
};

float sw_fresnel(float cosine) {
    float x = 1.0 - clamp(cosine, 0.0, 1.0), x2 = x * x;
    return x2 * x2 * x;
}

SwFinish sw_finish_of(Surface surface) {
    float roughness = clamp(surface.roughness, 0.06, 1.0), alpha = roughness * roughness;
    // A non-metal's gloss ends at roughness 1, where the shader drops the specular code altogether.
    float gloss = sw_look.specular * (1.0 - alpha * alpha);
    return SwFinish(
        surface.normal,
        normalize(sw_scene.camera_position - surface.position),
        mix(vec3(0.04 * gloss), surface.color, surface.metallic),
        vec3(mix(gloss, 1.0, surface.metallic)),
        alpha * alpha);
}

void sw_add_light(inout SwLight sum, SwFinish finish, vec3 to_light, vec3 color) {
    vec3 received = color * max(dot(finish.normal, to_light), 0.0);
    sum.diffuse += received;
#ifdef SW_SPECULAR
    vec3 halfway = to_light + finish.to_eye;
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));
    float aligned = max(dot(finish.normal, halfway), 0.0), incidence = max(dot(to_light, halfway), 0.1);
    float spread = aligned * aligned * (finish.alpha_squared - 1.0) + 1.0;
    // GGX with Kelemen's visibility term. The distribution's pi cancels against the unit of light.
    float lobe = finish.alpha_squared / max(4.0 * spread * spread * incidence * incidence, 1e-10);
    sum.specular += received * lobe * mix(finish.head_on, finish.grazing, sw_fresnel(incidence));
#endif
}

void sw_add_lamps(inout SwLight sum, SwFinish finish, vec3 position) {
    ivec2 at = ivec2(sw_light_tile(), 0);
    vec4 color;
    do {
        vec4 lamp = texelFetch(sw_light_tiles, at);
        color = texelFetch(sw_light_tiles, at + ivec2(0, 1));
        vec3 to_lamp = lamp.xyz - position;
        float squared = max(dot(to_lamp, to_lamp), 1e-12), used = squared * lamp.w;
        float window = max(1.0 - used * used, 0.0);
        // A lamp has a size, a fiftieth of its range, so that what touches it does not burn out.
        float falloff = window * window * lamp.w / max(used, 4e-4);
        sw_add_light(sum, finish, to_lamp * inversesqrt(squared), color.rgb * falloff);
        at.y += 2;
    } while (color.a > 0.0);
}

// The diffuse part comes back multiplied by the surface's colour.
SwLight sw_light_from(Surface surface, float sun_visibility, float occlusion) {
    SwFinish finish = sw_finish_of(surface);
    SwLight sum = SwLight(sw_ambient(surface.normal) * occlusion, vec3(0.0));
    sw_add_light(sum, finish, sw_scene.sun_direction, sw_scene.sun_color * sun_visibility);
#ifndef SW_NO_POINT_LIGHTS
    sw_add_lamps(sum, finish, surface.position);
#endif
    sum.diffuse *= surface.color;
#ifdef SW_SPECULAR
    float roughness = clamp(surface.roughness, 0.0, 1.0), polish = 1.0 - roughness;
    vec3 mirrored = reflect(-finish.to_eye, surface.normal);
    vec3 sky = mix(sw_sky(mirrored), sw_ambient(mirrored), smoothstep(0.1, 0.9, roughness));
    float grazing = sw_fresnel(dot(surface.normal, finish.to_eye)) * polish * polish;
    vec3 reflected = mix(finish.head_on, finish.grazing, grazing) * sw_look.sky_reflection;
    sum.diffuse *= (1.0 - surface.metallic) * (1.0 - reflected);
    sum.specular += sky * reflected * occlusion;
#endif
    return sum;
}
#endif
