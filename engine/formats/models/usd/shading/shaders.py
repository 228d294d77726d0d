"""The surface shaders that are read. For each role: the inputs that may fill it, in order, and its value with none."""

from typing import Any

Roles = dict[str, tuple[str, Any]]

_PREVIEW: Roles = {
    "color": ("diffuseColor", 0.18),
    "emissive": ("emissiveColor", None),
    "roughness": ("roughness", 0.5),
    "metallic": ("metallic", 0),
    "specular_workflow": ("useSpecularWorkflow", 0),
    "specular_color": ("specularColor", 0),
    "clearcoat": ("clearcoat", 0),
    "clearcoat_roughness": ("clearcoatRoughness", 0.01),
    "opacity": ("opacity", 1),
    "threshold": ("opacityThreshold", 0),
    "ior": ("ior", 1.5),
    "normal": ("normal", None),
    "occlusion": ("occlusion", None),
}
_STANDARD: Roles = {
    "color": ("base_color", 0.8),
    "emissive": ("emission_color", 1),
    "emission": ("emission", 0),
    "roughness": ("specular_roughness", 0.2),
    "metallic": ("metalness", 0),
    "clearcoat": ("coat", 0),
    "clearcoat_roughness": ("coat_roughness", 0.1),
    "transmission": ("transmission", None),
    "opacity": ("opacity", 1),
    "ior": ("specular_IOR", 1.5),
    "normal": ("normal", None),
}
_OPEN_PBR: Roles = {
    "color": ("base_color", 0.8),
    "weight": ("base_weight", 1),
    "emissive": ("emission_color", 1),
    "emission": ("emission_luminance", 0),
    "roughness": ("specular_roughness", 0.3),
    "metallic": ("base_metalness", 0),
    "clearcoat": ("coat_weight", 0),
    "clearcoat_roughness": ("coat_roughness", 0),
    "transmission": ("transmission_weight", None),
    "opacity": ("geometry_opacity", 1),
    "ior": ("specular_ior", 1.5),
    "normal": ("geometry_normal", None),
}
_GLTF: Roles = {
    "color": ("base_color", 1),
    "emissive": ("emissive", None),
    "emission": ("emissive_strength", 1),
    "roughness": ("roughness", 1),
    "metallic": ("metallic", 1),
    "clearcoat": ("clearcoat", 0),
    "clearcoat_roughness": ("clearcoat_roughness", 0),
    "transmission": ("transmission", None),
    "opacity": ("alpha", 1),
    "has_opacity": ("alpha_mode", 0),
    "ior": ("ior", 1.5),
    "normal": ("normal", None),
    "occlusion": ("occlusion", None),
}
_OMNI_PBR: Roles = {
    "color": ("diffuse_texture diffuse_color_constant", 0.2),
    "emissive": ("emissive_mask_texture emissive_color", 1),
    "emission": ("emissive_intensity", 40),
    "has_emission": ("enable_emission", 0),
    "nit": ("", 1e-3),
    "roughness": ("reflectionroughness_texture reflection_roughness_constant", 0.5),
    "metallic": ("metallic_texture metallic_constant", 0),
    "orm": ("ORM_texture", None),
    "has_orm": ("enable_ORM_texture", 0),
    "opacity": ("opacity_texture opacity_constant", 1),
    "has_opacity": ("enable_opacity", 0),
    "threshold": ("opacity_threshold", 0),
    "normal": ("normalmap_texture", None),
    "occlusion": ("ao_texture", None),
    "tiling": ("texture_scale", None),
}
_OMNI_GLASS: Roles = {
    "color": ("glass_color", 1),
    "roughness": ("frosting_roughness", 0),
    "transmission": ("", 1),
    "ior": ("glass_ior", 1.5),
}
SHADERS: dict[str, Roles] = {  # by a part of the shader's id
    "UsdPreviewSurface": _PREVIEW,
    "standard_surface": _STANDARD,
    "open_pbr_surface": _OPEN_PBR,
    "gltf_pbr": _GLTF,
    "OmniPBR": _OMNI_PBR,
    "OmniGlass": _OMNI_GLASS,
}
