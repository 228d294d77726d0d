// From a surface to its texels. A decal's are multiplied by its cover, and blend onto those of what it lies on.

#ifdef SW_BAKES_LIGHT
// What any viewer can show: the light that the surface would scatter if it were matte, as the picture holds it.
void sw_write_texel(Surface surface, vec3 shadow_face, float alpha) {
    vec3 color = sw_light_from(surface, shadow_face).diffuse;
#ifdef SW_TRANSLUCENCY
    color += sw_light_through(surface, shadow_face);
#endif
    // Glass becomes a veil, which is thicker the more light its tint takes away.
    float passed = clamp(surface.transmission * sw_luminance(surface.transmission_color), 0.0, 1.0);
    sw_write_plain_texel(color + surface.emissive, alpha * (1.0 - 0.9 * passed));
}
#else
// In the frame that a viewer works out from the image's own axes.
vec3 sw_tangent_normal(vec3 normal) {
    vec4 own = sw_vertex_normal();
    vec3 along_u = dFdx(v_position), tangent = sw_unit(along_u - own.xyz * dot(own.xyz, along_u), vec3(0.0));
    vec3 bitangent = cross(own.xyz, tangent);
    bitangent *= dot(bitangent, dFdy(v_position)) < 0.0 ? -1.0 : 1.0;
    vec3 bend = normal * own.w * mat3(tangent, bitangent, own.xyz);
    return sw_unit(vec3(bend.xy, max(bend.z, 0.0)), vec3(0.0, 0.0, 1.0));
}

void sw_write_texel(Surface surface, vec3 shadow_face, float alpha) {
#ifndef LIT
    surface.color = surface.color * surface.baked_light + surface.emissive;  // glTF's unlit materials have no emission
    surface.emissive = vec3(0.0);
#endif
    sw_pixel = clamp(vec4(surface.color, alpha), 0.0, 1.0);
    sw_baked_normal = vec4(sw_tangent_normal(surface.normal) * 0.5 + 0.5, 1.0);
    sw_baked_finish = clamp(vec4(surface.occlusion, surface.roughness, surface.metallic, 1.0), 0.0, 1.0);
    sw_baked_emission = vec4(sw_storable(surface.emissive), 1.0);
    sw_baked_layers = clamp(vec4(surface.transmission, surface.clearcoat, surface.clearcoat_roughness, surface.specular), 0.0, 1.0);
#ifdef SW_DECAL
    float cover = sw_pixel.a, hides = cover * (1.0 - sw_material.additive);
    sw_baked_emission = vec4((sw_baked_emission.rgb + sw_pixel.rgb * sw_material.additive) * cover, hides);
    sw_pixel = vec4(sw_pixel.rgb, 1.0) * hides;
    sw_baked_finish = vec4(sw_baked_finish.rgb, 1.0) * hides;
    sw_baked_layers = vec4(0.0);
#ifndef SW_NORMAL_MAP
    hides *= 1.0 - smoothstep(0.1, 0.5, surface.roughness);  // water fills the bumps, and paint follows them
#endif
    sw_baked_normal *= hides;
#endif
}
#endif
