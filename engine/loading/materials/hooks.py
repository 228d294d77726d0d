"""Gives a material the surface hook that its model brings, such as the one made from a Blender node graph."""

import dataclasses
from collections.abc import Collection

import numpy as np

from engine.formats.models.model import Hook, HookImage
from engine.loading.assets.images import Images
from engine.loading.context import Context
from engine.loading.materials import maps
from engine.loading.materials.provenance import MaterialProvenance
from engine.scene.material import Material
from engine.scene.textures.texture import Image, Texture
from engine.scene.textures.tiles import joined
from engine.shading.stage import GRAPH_PATH, UserStage, load_stage

_TABLE_SIZE = 256
# The attributes of material.xml that win over each member that a hook sets, besides the one of the member's own name.
_OVERRIDDEN_BY = {
    "alpha": ("opacity",),
    "emissive": ("emissive_map",),
    "roughness": ("metallic_roughness_map",),
    "metallic": ("metallic_roughness_map",),
    "normal": ("normal_map",),
    "smooth_normal": ("normal_map",),
    "reflectance": ("specular_color", "specular_color_map"),
    "transmission_color": ("color",),
}


def give_hook(material: Material, hook: Hook, provenance: MaterialProvenance, images: Images, context: Context) -> None:
    listed = {name for name, source in provenance.sources.items() if source == "entry"} - {"alpha"}
    if provenance.texture_source in ("uniform", "name", "animation") and "color" in dict(hook.outputs):
        material.color = material.color if "color" in listed else (1, 1, 1)
        listed.add("color")
    overridden = [name for name, _ in hook.outputs if not listed.isdisjoint((name, *_OVERRIDDEN_BY.get(name, ())))]
    if len(overridden) == len(hook.outputs):
        return
    material.shader = dataclasses.replace(material.shader, fragment=_stage(hook, overridden, context))
    provenance.graph_members = tuple(name for name, _ in hook.outputs if name not in overridden)
    for name, value in hook.values:
        material.uniforms[name] = value if len(value) > 1 else value[0]
    for name, wanted in hook.images:
        material.uniforms[name] = texture = _texture(wanted, images, context)
        if wanted.is_tiled:
            material.uniforms[f"{name}_area"] = tuple(map(float, texture.image.uv_area))
    if hook.tables:
        tables = context.cache.derive(("tables", hook.tables), lambda: _table_image(hook.tables))
        material.uniforms["tables"] = Texture(tables, filter="nearest", mip_filter="none")
    if hook.outline and provenance.sources["alpha"] == "model" and material.alpha == "blend":
        reference, is_alpha = hook.outline
        if image := images.load(reference, quiet=True):
            mask = image if is_alpha else context.cache.derive(("grey", image), lambda: maps.grey_as_alpha(image))
            material.alpha = mask.alpha_mode


def _stage(hook: Hook, leaving_out: Collection[str], context: Context) -> UserStage:
    source = hook.source(leaving_out)
    return context.cache.derive(("hook", source), lambda: load_stage(GRAPH_PATH, "fragment", text=source))


def _texture(wanted: HookImage, images: Images, context: Context) -> Texture:
    loaded = {tile: images.load(each, "the material's viewport colour stands in") for tile, each in wanted.tiles}
    tiles = {((tile - 1001) % 10, (tile - 1001) // 10): image for tile, image in loaded.items() if image}
    if not tiles:
        color = np.rint(255 * np.array([*wanted.stand_in, 1]).clip(0, 1)).astype(np.uint8)
        return Texture(Image(np.tile(color, (2, 2, 1))), srgb=True)
    image = tiles[0, 0] if list(tiles) == [(0, 0)] else None
    image = image or context.cache.derive(("tiles", *tiles.items()), lambda: joined(tiles))
    reference = wanted.tiles[0][1]
    # An image of floats is kept as sRGB, whatever its numbers mean.
    return Texture(
        image, filter=reference.filter, wrap=reference.wrap, srgb=wanted.is_color or image.as_data is not image
    )


def _table_image(tables: bytes) -> Image:
    """As shaders/nodes/tables.glsl reads it. The first table is at the bottom, where v is 0."""
    rounded = (np.frombuffer(tables, "<u4") + np.uint32(0x80)) | np.uint32(0xFF)
    return Image(np.ascontiguousarray(rounded.astype(">u4").view(np.uint8).reshape(-1, _TABLE_SIZE, 4)[::-1]))
