"""An emitter of particles, and the presets. A particle's place is a function of its number and the time."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, NamedTuple

from engine.core.arrays import Vec3
from engine.formats.level.schema import MAX_PARTICLES, SHORTEST_LIFE
from engine.scene import values
from engine.scene.dressing.base import CHECKS, Dressing, numbers
from engine.scene.material import Material
from engine.scene.values import Check, optional


class Emission(NamedTuple):
    """An emitter's values with nothing left open. The defaults are those of an emitter with no preset."""

    size: Vec3 = (0.0, 0.0, 0.0)
    count: int = 100  # type: ignore[assignment]
    life: float = 2.0
    velocity: Vec3 = (0.0, 0.0, 0.0)
    spread: float = 0.0
    gravity: Vec3 = (0.0, 0.0, 0.0)
    turbulence: float = 0.0
    particle_size: tuple[float, float] = (0.1, 0.1)
    stretch: float = 0.0
    spin: float = 0.0
    color: Vec3 = (1.0, 1.0, 1.0)
    end_color: Vec3 | None = None
    opacity: float = 1.0
    fade: tuple[float, float] = (0.0, 0.25)
    glow: float = 0.0
    roofs: bool = False
    splash: float = 0.0
    follow: bool = False


# fmt: off
PRESETS: dict[str, Emission] = {
    "rain": Emission(
        size=(20, 0, 20), count=20_000, life=1.6, velocity=(0.6, -9, 0.2), spread=0.25, particle_size=(0.008, 0.008),
        stretch=0.035, color=(0.85, 0.9, 1), opacity=0.45, fade=(0.04, 0.04), roofs=True, splash=0.11,
    ),
    "snow": Emission(
        size=(20, 0, 20), count=20_000, life=12, velocity=(0.15, -1, 0.05), spread=0.15, turbulence=0.3,
        particle_size=(0.04, 0.04), fade=(0.04, 0.04), roofs=True,
    ),
    "smoke": Emission(
        size=(0.2, 0, 0.2), count=48, life=7, velocity=(0, 0.7, 0), spread=0.09, gravity=(0.06, 0, 0.02),
        turbulence=0.2, particle_size=(0.45, 2.4), spin=18, color=(0.7, 0.7, 0.72), opacity=0.4, fade=(0.06, 0.8),
    ),
    "sparks": Emission(
        count=160, life=1.2, velocity=(0, 3, 0), spread=2.2, gravity=(0, -9.8, 0), particle_size=(0.02, 0.008),
        stretch=0.025, color=(1, 0.8, 0.45), end_color=(1, 0.3, 0.05), fade=(0, 0.5), glow=8,
    ),
    "fire": Emission(
        size=(0.35, 0, 0.35), count=64, life=0.95, velocity=(0, 0.35, 0), spread=0.08, gravity=(0, 1.3, 0),
        turbulence=0.09, particle_size=(0.5, 0.2), stretch=0.2, color=(1, 0.78, 0.36), end_color=(0.9, 0.16, 0.02),
        opacity=0.6, fade=(0.15, 0.6), glow=1.5,
    ),
    "dust": Emission(
        size=(4, 3, 4), count=1500, life=12, velocity=(0, -0.01, 0), spread=0.025, turbulence=0.12,
        particle_size=(0.008, 0.008), color=(1, 0.96, 0.88), opacity=0.7, fade=(0.2, 0.2),
    ),
}
# fmt: on


def _gravity(name: str, value: Any) -> Vec3:
    """One number pulls down."""
    x, y, z = numbers(name, value, 3, -float("inf"))
    return (x, y, z) if hasattr(value, "__len__") and len(value) == 3 else (0.0, -y, 0.0)


_OF_THE_PRESET: dict[str, Check] = {
    **dict.fromkeys(("spread", "turbulence", "stretch", "spin", "glow", "splash"), partial(values.number, low=0)),
    "size": partial(numbers, count=3, low=0),
    "count": partial(values.whole, high=MAX_PARTICLES),
    "life": partial(values.number, low=SHORTEST_LIFE),
    "velocity": values.vec3,
    "gravity": _gravity,
    "particle_size": partial(numbers, count=2, low=0),
    "color": values.color,
    "end_color": values.color,
    "opacity": partial(values.number, low=0, high=1),
    "fade": partial(numbers, count=2, low=0, high=1),
    "roofs": values.switch,
    "follow": values.switch,
}
_CHECKS: dict[str, Check] = {
    **CHECKS,
    **{name: optional(check) for name, check in _OF_THE_PRESET.items()},
    "preset": partial(values.choice, choices=(None, *PRESETS)),
    "seed": partial(values.whole, high=2**32 - 1),
}


@dataclass
class Particles(Dressing):
    """`count` particles, born one after another in a box of `size` round `position`, and again after each `life`.

    A value of None is the preset's, and `emission` has them all filled in. The manual's page on animation says what
    each one means.
    """

    position: Vec3 = (0.0, 0.0, 0.0)
    preset: str | None = None
    _: KW_ONLY
    image: Any = None
    material: Material | None = None
    size: Vec3 | None = None
    count: int | None = None
    life: float | None = None
    velocity: Vec3 | None = None
    spread: float | None = None
    gravity: Vec3 | float | None = None
    turbulence: float | None = None
    particle_size: tuple[float, float] | float | None = None
    stretch: float | None = None
    spin: float | None = None
    color: Vec3 | None = None
    end_color: Vec3 | None = None
    opacity: float | None = None
    fade: tuple[float, float] | None = None
    glow: float | None = None
    roofs: bool | None = None
    splash: float | None = None
    follow: bool | None = None
    seed: int = 0
    name: str = ""

    _checks = _CHECKS

    @property
    def emission(self) -> Emission:
        given = {name: value for name in Emission._fields if (value := getattr(self, name)) is not None}
        if "color" in given:  # blue fire must not cool to the preset's red
            given.setdefault("end_color", None)
        return PRESETS.get(self.preset or "", Emission())._replace(**given)
