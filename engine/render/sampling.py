"""The random choices of each frame of a picture that settles. The first frame makes none."""

import operator
from typing import NamedTuple

from engine.render.settings import LIGHT_VIEWS, Settings

MAX_SAMPLES, STILL_SAMPLES = 4096, 8
_R3 = 0.8191725134, 0.6710436067, 0.5497004779  # multiples of these cover the unit cube evenly
_JITTER_STEPS = 0.6180339887, 0.1415926536  # even the first eight are evenly spread along each axis
_JITTER, _LONE_JITTER = 0.4, 0.6  # pixels each way. Multisampling already covers the pixel itself


def checked_samples(samples: int, settings: Settings) -> int:
    """A view that promises exact values takes one."""
    if not hasattr(samples, "__index__") or not 1 <= operator.index(samples) <= MAX_SAMPLES:
        raise ValueError(f"samples must be a whole number from 1 to {MAX_SAMPLES}, not {samples!r}")
    return 1 if settings.unlit or settings.debug not in (None, *LIGHT_VIEWS) else int(samples)


class Sample(NamedTuple):
    number: int = 0
    total: int = 1

    @property
    def dice(self) -> tuple[float, float]:
        """Two numbers from 0 to 1."""
        return self.number * 0.6180339887 % 1, self.number * _R3[2] % 1

    def jitter(self, is_multisampled: bool) -> tuple[float, float]:
        """In pixels."""
        (x, y), reach = self._in_pairs(_JITTER_STEPS), _JITTER if is_multisampled else _LONE_JITTER
        return reach * x, reach * y

    @property
    def texture_bias(self) -> float:
        """The jitter filters textures too, so a finer mipmap keeps them as sharp as in one frame."""
        return -1.0 if self.number else 0.0

    @property
    def on_light(self) -> tuple[float, ...]:
        """Where the shadows are cast from, from -1 to 1 along three axes."""
        return self._in_pairs(_R3)

    @property
    def filtered_share(self) -> float:
        """Of a light's size: what is left to the shadows' filter, between the places that they are cast from."""
        return min(1.0, 1.4 * self.total**-0.5)

    def _in_pairs(self, steps: tuple[float, ...]) -> tuple[float, ...]:
        """Each second sample mirrors the one before, so that their mean is not off centre."""
        pair, sign = (self.number + 1) // 2, 1 if self.number % 2 else -1
        return tuple(sign * ((0.5 + pair * step) % 1 * 2 - 1) for step in steps)
