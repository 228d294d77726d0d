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
#endif
