"""What a bake reads of a scene, as records that never change, so that a thread can work while the scene is edited."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.core.arrays import Floats, Vec3
from engine.formats.models.model import Falloff, UvTransform
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.textures.texture import Image, Texture
from engine.shading.features import TEXTURED

LAMP_GROUPS = 4  # the lamps take turns, and a probe knows of each group whether its light comes near
_ROUGHEST_MIRROR = 0.5
_POLISHED_ROUGHNESS = 0.35


class Map(NamedTuple):
    image: Image
    transform: UvTransform
    wrap: tuple[str, str]


class Swatch(NamedTuple):
    """What a surface hook makes of a material, as it was measured. A part that the hook leaves alone is None."""

    color: Map | None = None
    cover: Map | None = None  # its alpha is the share of light that is stopped
    emissive: Vec3 | None = None
    emissive_map: Map | None = None


class Solidity(NamedTuple):
    """The part of a material that decides where rays go. When it changes, they are cast again."""

    opacity: float
    alpha_map: Map | None
    cutoff: float | None  # for a cut-out
    two_sided: bool
    casts_shadows: bool
    glossy: bool
    polished: bool  # reflection probes are placed near such surfaces first
    tint: Vec3 | None  # sRGB, of the light that passes glass
    tint_map: Map | None


class Finish(NamedTuple):
    """The part of a material that decides what colour rays carry. Colours are sRGB."""

    color: Vec3
    color_map: Map | None
    emissive: Vec3
    emissive_map: Map | None
    gloss: float  # how much of a non-metal's usual specular reflection it has
    lit: bool
    metal_spread: float | None = None  # for a polished metal: how far a ray strays from the mirrored one
    takes_vertex_colors: bool = True  # a swatch has them already
    roughness: float = 1.0


class Lamp(NamedTuple):
    position: Vec3
    range: float
    direction: Vec3 | None = None
    cone: tuple[float, float] | None = None
    radius: float = 0.0
    size: tuple[float, float] | None = None
    roll: float = 0.0
    falloff: Falloff = "square"
    shadows: bool = True
    fixture: float = 0.0  # half the side of the cube round the lamp in which nothing casts its shadow
    plays: bool = False  # whether a clip changes it


class Air(NamedTuple):
    """A volume that absorbs light."""

    box: tuple[Vec3, Vec3]
    absorption: Vec3  # in one unit
    falloff: float
    scatters_once: bool = False  # then it takes no light from surfaces, and gives them none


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
    shut_doors: tuple[bool, ...] = ()


class SunLight(NamedTuple):
    direction: Vec3
    color: Vec3
    spread: float  # the tangent of its angular radius


@dataclass(frozen=True, eq=False)
class Lights:
    """Colours are linear. `sky` is an equirectangular table of radiance, top row first, with +X in the middle."""

    sun: SunLight
    sky: Floats
    lamps: tuple[tuple[Lamp, Vec3], ...]
    air: tuple[Air, ...] = ()
    bounces: int | None = None


class Job(NamedTuple):
    geometry: Geometry
    finishes: tuple[Finish, ...]
    lights: Lights
    eye: Vec3 | None  # in a level too large to be covered evenly, probes are closest together round it


class Focus(NamedTuple):
    """The cube, of a lattice with this step, round which a level's probes are closest. A step of 0 is everywhere."""

    step: float = 0.0
    centre: Vec3 | None = None

    def moved_to(self, eye: Vec3 | None) -> "Focus":
        if not self.step or eye is None:
            return self
        x, y, z = (round(coordinate / self.step) * self.step for coordinate in eye)
        return Focus(self.step, (x, y, z))


def solidity_of(material: Material, swatch: Swatch) -> Solidity:
    mode = material.alpha_mode
    opacity = {"opaque": 1.0, "add": 0.0}.get(mode, material.opacity) * (1 - material.transmission)
    has_map, is_glass = material.metallic_roughness_map is not None, material.tints_light(has_vertex_colors=True)
    return Solidity(
        1.0 if swatch.cover else opacity,
        swatch.cover or (_color_map(material) if mode in ("mask", "blend") else None),
        material.alpha_cutoff if mode == "mask" and not swatch.cover else None,
        material.two_sided,
        bool(material.cast_shadows),
        bool(material.lit) and (material.roughness < 1 or material.metallic > 0 or has_map),
        material.roughness < _POLISHED_ROUGHNESS or (material.metallic > 0.5 and not has_map),
        material.color if is_glass else None,
        _color_map(material) if is_glass else None,
    )


def finish_of(material: Material, swatch: Swatch) -> Finish:
    is_metal = material.metallic > 0.5 and material.metallic_roughness_map is None
    return Finish(
        (1.0, 1.0, 1.0) if swatch.color else material.color,
        swatch.color or _color_map(material),
        swatch.emissive or material.emissive,
        swatch.emissive_map if swatch.emissive else _map(material, material.emissive_map),
        material.specular * (1 - material.roughness**4) * (1 - material.metallic),
        bool(material.lit),
        2 * material.roughness**2 if is_metal and material.roughness < _ROUGHEST_MIRROR else None,
        swatch.color is None,
        material.roughness,
    )


def _color_map(material: Material) -> Map | None:
    return _map(material, material.texture) if TEXTURED in material.features else None


def _map(material: Material, texture: Texture | None) -> Map | None:
    if texture is None:
        return None
    wrap = (material.wrap, material.wrap) if material.wrap else texture.wrap or ("repeat", "repeat")
    return Map(texture.image, texture.transform, wrap)
