// A material's attributes. The renderer reads this block's layout from this file, and fills a member that has the name
// of an attribute with its value. Colours are linear.
layout(std140) uniform SwMaterial {
    vec3 color;
    float opacity;
    vec3 emissive;
    float alpha_cutoff;
    float roughness;
    float metallic;
    float specular;
    float sky_reflection;
    vec3 reflectance;  // of a non-metal seen head-on, from `ior` and `specular_color`
    float normal_scale;
    float occlusion_strength;
    float light_map_strength;
    float additive;
    float transmission;
    vec3 absorption;  // for each unit of thickness, from `attenuation_color` and `attenuation_distance`
    float thickness;  // negative when it is not given
    vec3 sheen;
    float sheen_roughness;
    float ior;
    float clearcoat;
    float clearcoat_roughness;
    vec4 legacy_color;  // sRGB, and the opacity

    // Two rows of a UV transform. The first row's w is 1 for a map on the other set of UVs, and the second row's w is 1
    // for a texture that is stored with its top row first.
    vec4 uv_rows[2];  // the main texture's, from the mesh's UVs
    vec4 normal_map_uv[2];  // the maps', from the main texture's UVs or from the other set
    vec4 emissive_map_uv[2];
    vec4 metallic_roughness_map_uv[2];
    vec4 light_map_uv[2];
    vec4 transmission_map_uv[2];
    vec4 occlusion_map_uv[2];
    vec4 specular_color_map_uv[2];
    vec4 specular_map_uv[2];
    vec4 clearcoat_map_uv[2];
    vec4 sheen_map_uv[2];
    vec4 thickness_map_uv[2];
    vec4 clearcoat_normal_map_uv[2];
    vec4 clearcoat_roughness_map_uv[2];
    vec4 sheen_roughness_map_uv[2];
} sw_material;
