"""Which materials an impostor can stand for, and the card and material that draw it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from engine.baking.lod.impostor import VIEWS_A_SIDE, Impostor
from engine.baking.lod.paint import Paint
from engine.core.arrays import srgb_to_linear
from engine.core.paths import PIECES, SHADERS
from engine.scene.instances import Part, bounds_of
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.shader import Shader, as_shader
from engine.scene.textures.texture import UNIT_AREA, Image, Texture
from engine.shading.features import LIT, TEXTURED, Feature

_CARD_CORNERS = 8
_SHARED_ATTRIBUTES = (
    "roughness",
    "metallic",
    "specular",
    "specular_color",
    "ior",
    "clearcoat",
    "sheen",
    "reflection",
    "sky_reflection",
    "point_lights",
)


class Finish(NamedTuple):
    """What all of an impostor shares, taken from the part with the most triangles."""

    features: Feature
    attributes: tuple[tuple[str, Any], ...]
    glow: float


def paint_of(material: Material) -> Paint | None:
    """None for a material that a still picture of its colour cannot stand for."""
    vertex, fragment = material.shader.vertex, material.shader.fragment
    plays, glows = material.flipbook or any(material.texture_velocity), any(material.emissive) or material.light_map
    shows_others = material.opacity < 1 or material.sees_behind or material.reflection_mode == "planar"
    if material.broken or plays or glows or shows_others or material.depth_offset:
        return None
    if (vertex and not vertex.is_hook) or (fragment and not _is_vegetation(material)):
        return None
    color, alpha = srgb_to_linear(material.color), material.alpha_mode
    texture = material.texture if TEXTURED in material.features else None
    cutoff = 0.0 if alpha == "opaque" else material.alpha_cutoff
    if fragment:
        color, cutoff = color * srgb_to_linear(material.uniforms.get("color", 1.0)) * np.ones(3), max(cutoff, 0.2)
        if "foliage_texture" in material.uniforms:
            own = material.uniforms.texture("foliage_texture", "sampler2D")
            texture = replace(own, transform=texture.transform) if texture else own
    # Exporters often mark cut-out leaves as blended.
    if alpha == "add" or (alpha == "blend" and not (texture and texture.image.alpha_mode == "mask")):
        return None
    if texture and (texture.uv_set or texture.image.uv_area != UNIT_AREA):
        return None
    texture = texture and replace(texture, wrap=material.wrap_of(texture))
    return Paint(tuple(color.tolist()), texture, cutoff, material.two_sided, flips_normals=not fragment)


def finish_of(parts: Sequence[Part]) -> Finish | None:
    """None when the parts are lit in different ways."""
    main = max(parts, key=lambda part: len(part.mesh.triangles)).material
    if len({LIT in part.material.features for part in parts}) > 1:
        return None
    attributes = {name: getattr(main, name) for name in _SHARED_ATTRIBUTES}
    if main.metallic_roughness_map:
        _, roughness, metallic, _ = main.metallic_roughness_map.image.pixels[0, ::16, ::16].mean(axis=(0, 1)) / 255
        attributes |= {"roughness": main.roughness * float(roughness), "metallic": main.metallic * float(metallic)}
    glow = float(np.mean(main.uniforms.get("glow", 0.12))) if _is_vegetation(main) else 0.0
    return Finish(main.features | TEXTURED, tuple(attributes.items()), glow)


def impostor_part(impostor: Impostor, finish: Finish, source: Sequence[Part]) -> Part:
    turns = np.linspace(0, 2 * np.pi, _CARD_CORNERS, endpoint=False)
    corners = np.stack([np.cos(turns), np.sin(turns)], axis=1)
    fan = [(0, index, index + 1) for index in range(1, _CARD_CORNERS - 1)]
    # The shader places the corners. Their positions only give the card the bounds of what it shows.
    card = Mesh(np.resize(bounds_of(source), (_CARD_CORNERS, 3)), fan, np.tile((0, 0, 1), (_CARD_CORNERS, 1)), corners)
    uniforms = {
        "centre": impostor.centre.tolist(),
        "radii": impostor.radii.tolist(),
        "spheres": impostor.spheres.tolist(),
        "footing": float(impostor.footing),
        "views": float(VIEWS_A_SIDE),
        "shapes": Texture(Image(impostor.shapes), filter="nearest"),
        "glow": finish.glow,
    }
    material = Material(
        finish.features,
        name=f"{source[0].material.name} (impostor)",
        texture=Image(impostor.colors),
        shader=_shader(),
        uniforms=uniforms,
        alpha="mask",
        two_sided=True,
        bounds_padding=0,
        collide=source[0].material.collide,
        **dict(finish.attributes),
    )
    return Part(card, material)


def _is_vegetation(material: Material) -> bool:
    """The bundled leaf shader is the one surface hook whose work the bake knows."""
    return material.shader.fragment is not None and material.shader.fragment.path == SHADERS / "vegetation.fs"


@cache
def _shader() -> Shader:
    return as_shader(PIECES / "impostor")
