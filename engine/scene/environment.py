"""The sun, lamps, sky and fog. Colours are sRGB; an `intensity` multiplies the light in linear space."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from engine.core.arrays import Vec3
from engine.scene import values

_NOT_NEGATIVE = partial(values.number, low=0)
_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "direction": values.direction,
    "position": values.vec3,
    "clouds": partial(values.number, low=0, high=1),
    **dict.fromkeys(("color", "zenith", "horizon", "ground"), values.color),
    **dict.fromkeys(("intensity", "range", "start", "end"), _NOT_NEGATIVE),
}


class _Checked:
    def __setattr__(self, name: str, value: Any) -> None:
        if name not in _CHECKS:
            raise AttributeError(f"{type(self).__name__} has no attribute '{name}'")
        may_be_none = getattr(type(self), name, ...) is None
        super().__setattr__(name, None if value is None and may_be_none else _CHECKS[name](name, value))


@dataclass
class Sun(_Checked):
    """`direction` points towards the sun. A white sun of intensity 1 shows a matte surface that faces it as it is."""

    direction: Vec3 = (-0.45, 0.68, 0.58)
    color: Vec3 = (1.0, 0.97, 0.91)
    intensity: float = 1.0


@dataclass
class PointLight(_Checked):
    """A lamp that casts no shadow. It gives `intensity` one unit away, falls with the square, and ends at `range`."""

    position: Vec3
    color: Vec3 = (1.0, 1.0, 1.0)
    intensity: float = 1.0
    range: float = 10.0


@dataclass
class Sky(_Checked):
    """A colour of None follows the sun's height, from day through sunset to night. `clouds` is their cover, 0 to 1."""

    zenith: Vec3 | None = None
    horizon: Vec3 | None = None
    ground: Vec3 | None = None
    clouds: float = 0.0
    intensity: float = 1.0  # of the light that it gives, not of how it looks


@dataclass
class Fog(_Checked):
    """Thickens evenly from `start` to `end`, distances from the camera. A colour of None is the sky's."""

    start: float = 0.0
    end: float = 100.0
    color: Vec3 | None = None
