// A material's attributes. The renderer reads this block's layout from this file.
layout(std140) uniform SwMaterial {
    vec3 color;  // linear
    float opacity;
    vec3 emissive;
    float alpha_cutoff;
    float roughness;
    float metallic;
    float specular;
    float sky_reflection;
    float normal_scale;
    float occlusion_strength;
    float additive;
    vec4 uv_rows[2];  // the main texture's transform
    vec4 map_uv_rows[8];  // from the main UV to the normal, metallic-roughness, occlusion and emissive maps'
    vec4 legacy_color;  // sRGB, and the opacity
} sw_material;
