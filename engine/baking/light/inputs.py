"""What a bake reads of a scene, as records that never change, so that a thread can work while the scene is edited."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.core.arrays import Floats, Vec3
from engine.formats.models.model import UvTransform
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.texture import Image, Texture
from engine.shading.features import TEXTURED

_POLISHED_ROUGHNESS = 0.35


class Map(NamedTuple):
    image: Image
    transform: UvTransform
    wrap: tuple[str, str]


class Solidity(NamedTuple):
    """The part of a material that decides where rays go. When it changes, they are cast again."""

    opacity: float
    alpha_map: Map | None
    cutoff: float | None  # for a cut-out
    two_sided: bool
    casts_shadows: bool
    glossy: bool
    polished: bool  # reflection probes are placed near such surfaces first


class Finish(NamedTuple):
    """The part of a material that decides what colour rays carry. Colours are sRGB."""

    color: Vec3
    color_map: Map | None
    emissive: Vec3
    emissive_map: Map | None
    gloss: float  # how much of a non-metal's usual specular reflection it has
    lit: bool


class Lamp(NamedTuple):
    position: Vec3
    range: float
    direction: Vec3 | None
    cone: tuple[float, float] | None
    shadows: bool
    fixture: float  # half the side of the cube round the lamp in which nothing casts its shadow


@dataclass(frozen=True, eq=False)
class Piece:
    """One mesh of one group. `material` indexes the level's lists."""

    mesh: Mesh
    transforms: Floats
    material: int
    casts_shadows: bool


@dataclass(frozen=True, eq=False)
class Geometry:
    pieces: tuple[Piece, ...]
    solidities: tuple[Solidity, ...]


@dataclass(frozen=True, eq=False)
class Lights:
    """Colours are linear. `sky` is an equirectangular table of radiance, top row first, with -Z in the middle."""

    sun_direction: Vec3
    sun_color: Vec3
    sky: Floats
    lamps: tuple[tuple[Lamp, Vec3], ...]


class Job(NamedTuple):
    geometry: Geometry
    finishes: tuple[Finish, ...]
    lights: Lights


def solidity_of(material: Material) -> Solidity:
    mode = material.alpha_mode
    opacity = {"opaque": 1.0, "add": 0.0}.get(mode, material.opacity) * (1 - material.transmission)
    has_map = material.metallic_roughness_map is not None
    return Solidity(
        opacity,
        _color_map(material) if mode in ("mask", "blend") else None,
        material.alpha_cutoff if mode == "mask" else None,
        material.two_sided,
        bool(material.cast_shadows),
        bool(material.lit) and (material.roughness < 1 or material.metallic > 0 or has_map),
        material.roughness < _POLISHED_ROUGHNESS or (material.metallic > 0.5 and not has_map),
    )


def finish_of(material: Material) -> Finish:
    return Finish(
        material.color,
        _color_map(material),
        material.emissive,
        _map(material, material.emissive_map),
        material.specular * (1 - material.roughness**4) * (1 - material.metallic),
        bool(material.lit),
    )


def _color_map(material: Material) -> Map | None:
    return _map(material, material.texture) if TEXTURED in material.features else None


def _map(material: Material, texture: Texture | None) -> Map | None:
    if texture is None:
        return None
    wrap = (material.wrap, material.wrap) if material.wrap else texture.wrap or ("repeat", "repeat")
    return Map(texture.image, texture.transform, wrap)
