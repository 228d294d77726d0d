// Metallic-roughness shading. Light of 1 shows a matte surface that faces it in its own colour.

#ifdef LIT
struct SwLight {
    vec3 diffuse;  // to be multiplied by the surface's colour
    vec3 specular;
};

struct SwBrdfParams {
    vec3 normal;
    vec3 to_eye;
    vec3 f0;  // reflectance when seen head-on
    vec3 f90;  // and at a grazing angle
    float alpha_squared;  // of the GGX distribution
};

float sw_fresnel(float cosine) {
    float x = 1.0 - clamp(cosine, 0.0, 1.0), x2 = x * x;
    return x2 * x2 * x;
}

SwBrdfParams sw_brdf_params(Surface surface) {
    float roughness = clamp(surface.roughness, 0.06, 1.0), alpha = roughness * roughness;
    // A non-metal's gloss ends at roughness 1, where the shader drops the specular code altogether.
    float gloss = sw_material.specular * (1.0 - alpha * alpha);
    return SwBrdfParams(
        surface.normal,
        normalize(sw_frame.camera_position - surface.position),
        mix(vec3(0.04 * gloss), surface.color, surface.metallic),
        vec3(mix(gloss, 1.0, surface.metallic)),
        alpha * alpha);
}

void sw_add_light(inout SwLight sum, SwBrdfParams brdf, vec3 to_light, vec3 color) {
    vec3 received = color * max(dot(brdf.normal, to_light), 0.0);
    sum.diffuse += received;
#ifdef SW_SPECULAR
    vec3 halfway = to_light + brdf.to_eye;
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));
    float aligned = max(dot(brdf.normal, halfway), 0.0), incidence = max(dot(to_light, halfway), 0.1);
    float spread = aligned * aligned * (brdf.alpha_squared - 1.0) + 1.0;
    // GGX with Kelemen's visibility term. The distribution's pi cancels against the unit of light.
    float lobe = brdf.alpha_squared / max(4.0 * spread * spread * incidence * incidence, 1e-10);
    sum.specular += received * lobe * mix(brdf.f0, brdf.f90, sw_fresnel(incidence));
#endif
}

void sw_add_lamps(inout SwLight sum, SwBrdfParams brdf, vec3 position) {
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
        sw_add_light(sum, brdf, to_lamp * inversesqrt(squared), color.rgb * falloff);
        at.y += 2;
    } while (color.a > 0.0);
}

// The diffuse part comes back multiplied by the surface's colour.
SwLight sw_light_from(Surface surface, float sun_visibility, float occlusion) {
    SwBrdfParams brdf = sw_brdf_params(surface);
    SwLight sum = SwLight(sw_ambient(surface.normal) * occlusion, vec3(0.0));
    sw_add_light(sum, brdf, sw_frame.sun_direction, sw_frame.sun_color * sun_visibility);
#ifndef SW_NO_POINT_LIGHTS
    sw_add_lamps(sum, brdf, surface.position);
#endif
    sum.diffuse *= surface.color;
#ifdef SW_SPECULAR
    float roughness = clamp(surface.roughness, 0.0, 1.0), polish = 1.0 - roughness;
    vec3 mirrored = reflect(-brdf.to_eye, surface.normal);
    vec3 sky = mix(sw_sky(mirrored), sw_ambient(mirrored), smoothstep(0.1, 0.9, roughness));
    float grazing = sw_fresnel(dot(surface.normal, brdf.to_eye)) * polish * polish;
    vec3 reflected = mix(brdf.f0, brdf.f90, grazing) * sw_material.sky_reflection;
    sum.diffuse *= (1.0 - surface.metallic) * (1.0 - reflected);
    sum.specular += sky * reflected * occlusion;
#endif
    return sum;
}
#endif
