"""The sun, lamps, sky, fog, volumes and kind of light. Colours are sRGB; an `intensity` multiplies linear light."""

import copy
import math
import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from engine.core.arrays import Floats, Vec3, frozen, linear_to_srgb, normalized, srgb_to_linear
from engine.formats.color_tables import ColorTable, ViewTransform, read_cube
from engine.formats.images.reader import read_linear_image
from engine.formats.images.sky_sun import SplitSky, split_sun
from engine.formats.level.schema import FALLOFFS, MAX_ANISOTROPY, MAX_EXPOSURE, MAX_SUN_ANGLE, TONES
from engine.formats.limits import MAX_BOUNCES
from engine.formats.models.model import Falloff
from engine.scene import values
from engine.scene.animation.keyed import KeyedValues
from engine.scene.values import Check, Checked, optional

LightMode = Literal["direct", "full"]
Exposure = float | Literal["auto"]

_DOWN = (0.0, -1.0, 0.0)
_DEFAULT_CONE = (0.0, 45.0)  # glTF's
_AIR_MARGIN = 0.1  # of the level's diagonal
_not_negative = partial(values.number, low=0)


@dataclass
class Sun(Checked):
    """`direction` points towards the sun. A white sun of intensity 1 shows a matte surface that faces it as it is.

    `angle` is its diameter in degrees, which softens its shadows.
    """

    direction: Vec3 = (-0.45, 0.68, 0.58)
    color: Vec3 = (1.0, 0.97, 0.91)
    intensity: float = 1.0
    angle: float = 0.5

    _checks = {  # noqa: RUF012
        "direction": values.direction,
        "color": values.color,
        "intensity": _not_negative,
        "angle": partial(values.number, low=0, high=MAX_SUN_ANGLE),
    }


def _cone(name: str, value: Any) -> tuple[float, float]:
    inner, outer = values.vector(name, value, 2)
    if not 0 <= inner <= outer <= 180 or not outer:
        raise ValueError(f"{name} must be an inner and an outer angle, rising from 0 to 180 degrees, not {value!r}")
    return inner, outer


def _size(name: str, value: Any) -> tuple[float, float]:
    width, height = (_not_negative(name, side) for side in values.vector(name, value, 2))
    return width, height


def lamp_sides(direction: Vec3, roll: float) -> Floats:
    """(2, 3): the unit axes of an area lamp's two sides. With no roll, the first is level."""
    forward = normalized(np.array(direction, float))
    level = np.array([-forward[2], 0, forward[0]])
    right = normalized(level) if np.abs(level).max() > 1e-6 else np.array([1.0, 0, 0])
    cos, sin = math.cos(math.radians(roll)), math.sin(math.radians(roll))
    sides: Floats = np.array([[cos, sin], [-sin, cos]]) @ np.array([right, np.cross(right, forward)])
    return sides


def roll_of(direction: Vec3, first_side: Floats) -> float:
    """The roll that turns an area lamp's first side to `first_side`."""
    along, across = lamp_sides(direction, 0) @ first_side
    return math.degrees(math.atan2(across, along))


_LAMP_CHECKS: dict[str, Check] = {
    "position": values.vec3,
    "color": values.color,
    "intensity": _not_negative,
    "range": _not_negative,
    "direction": optional(values.direction),
    "cone": optional(_cone),
    "radius": _not_negative,
    "size": optional(_size),
    "roll": values.number,
    "falloff": partial(values.choice, choices=FALLOFFS),
    "shadows": values.switch,
    "is_bare": values.switch,
    "name": partial(values.instance, kind=str),
    "motion": lambda _, motion: motion,
    "keys": lambda _, keys: keys,
}


@dataclass
class PointLight(Checked):
    """A lamp. It gives `intensity` one unit away, fades by its `falloff`, and ends at `range`.

    With a `direction` or a `cone` it is a spot. `cone` is the inner and the outer angle from the axis, in degrees.
    With a `size` it is a rectangle that shines from one face, along `direction`, and is turned about it by `roll`.
    Any other lamp is a ball of `radius`. `shadows` has an effect in `full` light.
    """

    position: Vec3
    color: Vec3 = (1.0, 1.0, 1.0)
    intensity: float = 1.0
    range: float = 10.0
    _: KW_ONLY
    direction: Vec3 | None = None
    cone: tuple[float, float] | None = None
    radius: float = 0.0
    size: tuple[float, float] | None = None
    roll: float = 0.0
    falloff: Falloff = "square"
    shadows: bool = True
    is_bare: bool = field(default=False, repr=False)  # spares the search for a fixture round it
    name: str = ""
    # For a lamp that a clip moves: its world matrix at a time. It shines along that matrix's -Z.
    motion: Callable[[float], Floats] | None = field(default=None, compare=False, repr=False)
    keys: KeyedValues | None = field(default=None, compare=False, repr=False)  # the values that a clip changes

    _checks = _LAMP_CHECKS

    def at(self, time: float) -> "PointLight":
        """The lamp as it is drawn: where its clip puts it, and with a `direction` if it has a `cone` or a `size`."""
        if (
            self.motion is None
            and self.keys is None
            and (self.direction is None) == (self.cone is None and self.size is None)
        ):
            return self
        lamp = copy.copy(self)
        if self.size:
            lamp.direction = self.direction or _DOWN
        elif self.direction or self.cone:
            lamp.direction, lamp.cone = self.direction or _DOWN, self.cone or _DEFAULT_CONE
        if self.keys:
            vars(lamp).update(self.keys.at(time))
        if self.motion:
            side, _, back, position = self.motion(time)[:, :3].tolist()
            lamp.position = position
            if lamp.direction and any(back):
                lamp.direction = (-back[0], -back[1], -back[2])
                lamp.roll = roll_of(lamp.direction, np.array(side)) if lamp.size else 0.0
        return lamp


class SkyImage:
    """An equirectangular picture of the sky. `pixels` is linear float32, (height, width, 3), with the top row first.

    `light` is another such picture, for a sky that lights the level otherwise than it looks.
    """

    def __init__(self, pixels: Floats, path: Path | None = None, light: Floats | None = None) -> None:
        self.pixels = frozen(pixels)
        self.light = self.pixels if light is None else frozen(light)
        self.path = path

    @classmethod
    def read(cls, path: Path) -> "SkyImage":
        return cls(read_linear_image(path), path)

    @cached_property
    def split(self) -> SplitSky:
        return split_sun(self.light)


def _linear(pixels: Any) -> Floats:
    table = srgb_to_linear(np.arange(256) / 255).astype(np.float32)
    return table[pixels] if pixels.dtype == np.uint8 else np.array(pixels, np.float32)


def _sky_image(name: str, value: Any) -> SkyImage:
    """From a path, a PIL image, or an array: bytes are sRGB, and floats are linear."""
    if isinstance(value, SkyImage):
        return value
    if isinstance(value, str | os.PathLike):
        return SkyImage.read(Path(value))
    array = np.asarray(value.convert("RGB") if hasattr(value, "getbands") else value)
    is_typed = array.dtype == np.uint8 or array.dtype.kind == "f"
    if array.ndim != 3 or array.shape[2] not in (3, 4) or not array.size or not is_typed:
        raise ValueError(f"{name} must be a path, a PIL image, or a (height, width, 3) array of bytes or floats")
    pixels = _linear(array[..., :3])
    if not (np.isfinite(pixels).all() and pixels.min() >= 0):
        raise ValueError(f"{name} must not hold negative, infinite or NaN values")
    return SkyImage(pixels)


_SKY_CHECKS: dict[str, Check] = {
    **dict.fromkeys(("zenith", "horizon", "ground"), optional(values.color)),
    "clouds": partial(values.number, low=0, high=1),
    "intensity": _not_negative,
    "image": optional(_sky_image),
    "rotation": values.number,
}


@dataclass
class Sky(Checked):
    """A colour of None follows the sun's height, from day through sunset to night. `clouds` is their cover, 0 to 1.

    An `image` replaces the colours and clouds. `rotation` turns it about Y, in degrees, counter-clockwise from above.
    """

    zenith: Vec3 | None = None
    horizon: Vec3 | None = None
    ground: Vec3 | None = None
    clouds: float = 0.0
    intensity: float = 1.0  # of the light that it gives, not of how it looks
    image: SkyImage | None = None
    rotation: float = 0.0

    _checks = _SKY_CHECKS

    @property
    def sun(self) -> Sun | None:
        """The sun in the image, turned as the sky is."""
        if not (self.intensity and self.image and (disc := self.image.split.sun)):
            return None
        (x, y, z), turn, brightest = disc.direction, math.radians(self.rotation), max(disc.light)
        direction = x * math.cos(turn) + z * math.sin(turn), y, z * math.cos(turn) - x * math.sin(turn)
        red, green, blue = linear_to_srgb(np.divide(disc.light, brightest)).clip(0, 1).tolist()
        return Sun(direction, (red, green, blue), brightest * self.intensity, disc.angle)


@dataclass
class Fog(Checked):
    """Thickens evenly from `start` to `end`, distances from the camera. A colour of None is the sky's."""

    start: float = 0.0
    end: float = 100.0
    color: Vec3 | None = None

    _checks = {"start": _not_negative, "end": _not_negative, "color": optional(values.color)}  # noqa: RUF012


_VOLUME_CHECKS: dict[str, Check] = {
    "density": _not_negative,
    "color": values.color,
    "anisotropy": partial(values.number, low=-MAX_ANISOTROPY, high=MAX_ANISOTROPY),
    "min": optional(values.vec3),
    "max": optional(values.vec3),
    "falloff": _not_negative,
    "name": partial(values.instance, kind=str),
}


@dataclass
class Volume(Checked):
    """Air that scatters light, in the box from `min` to `max`, or else all through the level.

    `density` is the extinction in one unit, and `color` the share of it that scatters. `anisotropy` is Henyey and
    Greenstein's g. The density falls by a factor of e for each 1 / `falloff` units above the volume's floor.
    """

    density: float = 0.05
    color: Vec3 = (1.0, 1.0, 1.0)
    anisotropy: float = 0.0
    _: KW_ONLY
    min: Vec3 | None = None
    max: Vec3 | None = None
    falloff: float = 0.0
    name: str = ""

    _checks = _VOLUME_CHECKS

    def box_in(self, level: Floats | None) -> tuple[Vec3, Vec3] | None:
        """Its own box, or else the level's bounds with some air round and above them."""
        if self.min and self.max:
            return self.min, self.max
        if level is None:
            return None
        (left, floor, back), (right, top, front) = level.tolist()
        margin = _AIR_MARGIN * math.dist(*level.tolist())
        return (left - margin, floor, back - margin), (right + margin, top + margin, front + margin)


def _exposure(name: str, value: Any) -> Exposure:
    if not isinstance(value, str):
        return values.number(name, value, -MAX_EXPOSURE, MAX_EXPOSURE)
    if value != "auto":
        raise ValueError(f"{name} must be 'auto' or a number of stops, not {value!r}")
    return "auto"


def _color_table(name: str, value: Any) -> ColorTable:
    return read_cube(Path(value)) if isinstance(value, str | os.PathLike) else values.instance(name, value, ColorTable)


_LIGHTING_CHECKS: dict[str, Check] = {
    "mode": partial(values.choice, choices=("direct", "full")),
    "exposure": optional(_exposure),
    "fill": optional(_not_negative),
    "bloom": optional(_not_negative),
    "tone": partial(values.choice, choices=(*TONES, None)),
    "view_transform": optional(partial(values.instance, kind=ViewTransform)),
    "lut": optional(_color_table),
    "contrast": _not_negative,
    "saturation": _not_negative,
    "bounces": optional(partial(values.whole, low=1, high=MAX_BOUNCES)),
    "single_scattering": values.switch,
}


@dataclass
class Lighting(Checked):
    """How a scene is lit. `full` adds lamp shadows, bounce, ambient occlusion and reflections to `direct`.

    `exposure` is in stops. `fill` is even light that nothing blocks. None is the default of the mode.
    A `tone` of None is a model's own `view_transform`, or else "neutral". `contrast`, `saturation` and then `lut`,
    which takes the path of a `.cube` file, grade the encoded picture. `bounces` and `single_scattering` are a path
    tracer's limits: how often light is passed on between surfaces, and that none is passed between them and volumes.
    """

    mode: LightMode = "direct"
    exposure: Exposure | None = None
    fill: float | None = None
    bloom: float | None = None
    _: KW_ONLY
    tone: Literal["neutral", "agx", "none"] | None = None
    view_transform: ViewTransform | None = field(default=None, repr=False)
    lut: ColorTable | None = None
    contrast: float = 1.0
    saturation: float = 1.0
    bounces: int | None = None
    single_scattering: bool = False

    _checks = _LIGHTING_CHECKS

    @property
    def is_graded(self) -> bool:
        curve = self.tone or self.view_transform or "neutral"
        return (curve, self.lut, self.contrast, self.saturation) != ("neutral", None, 1, 1)

    @property
    def effective_exposure(self) -> Exposure:
        if self.exposure is None:
            return "auto" if self.mode == "full" else 0.0
        return self.exposure
