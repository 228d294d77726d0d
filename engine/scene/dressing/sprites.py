"""The presets' pictures, which are worked out so that a preset needs no file."""

from functools import cache

import numpy as np

from engine.core.arrays import Floats
from engine.scene.textures.texture import Texture, as_texture

_SIDE, _SHEET = 64, (4, 4)


@cache
def sprite(preset: str | None) -> tuple[Texture, tuple[int, int] | None]:
    """Returns the texture, and its columns and rows if it is a sprite sheet."""
    x, y = np.meshgrid(*[(np.arange(_SIDE) + 0.5) / _SIDE * 2 - 1] * 2)  # y runs down
    if preset == "smoke":
        return _sheet([_puff(x, y, step / 16) for step in range(16)]), _SHEET
    if preset == "fire":
        return _sheet([_flame(x, y, step / 16) for step in range(16)]), _SHEET
    if preset is not None:
        return sprite(None)
    return as_texture(np.dstack([np.ones_like(x), _smooth((1 - np.hypot(x, y)) / 0.7)])), None


def _smooth(share: Floats) -> Floats:
    share = share.clip(0, 1)
    return share * share * (3 - 2 * share)


def _noise(x: Floats, y: Floats, age: float) -> Floats:
    """Plane waves under a falling spectrum, which drift with the age. Its deviation is about 1."""
    turn, phase, drift = np.random.default_rng(3).random((3, 36, 1, 1)) * 2 * np.pi
    frequency = np.geomspace(2.5, 22, 36)[:, None, None]
    waves = np.sin(frequency * (x * np.cos(turn) + y * np.sin(turn)) + phase + (drift - np.pi) * age)
    noise: Floats = (waves / frequency**0.8).sum(axis=0) / np.sqrt((frequency**-1.6).sum() / 2)
    return noise


def _puff(x: Floats, y: Floats, age: float) -> Floats:
    noise, inside = _noise(x, y, age), 1 - np.hypot(x, y)
    alpha = _smooth(inside * 1.25 + noise * (0.13 + 0.1 * age) - 0.1) * _smooth(inside * 4)
    return np.dstack([(0.92 + 0.04 * noise).clip(0, 1), alpha])


def _flame(x: Floats, y: Floats, age: float) -> Floats:
    """A tongue that narrows towards its top, and is eaten away as it ages."""
    noise, rise = _noise(x, 0.5 * y + 0.7 * age, 1.5 * age), (1 - y) / 2
    inside = 1 - np.hypot((x + 0.16 * noise * rise) / (1.05 - 0.7 * rise), y)
    alpha = _smooth(inside * 1.7 + noise * (0.1 + 0.25 * rise) - 0.35 * age - 0.1) * _smooth((1 - np.hypot(x, y)) * 5)
    return np.dstack([np.ones_like(x), alpha])


def _sheet(frames: list[Floats]) -> Texture:
    columns, rows = _SHEET
    cells = np.reshape(frames, (rows, columns, _SIDE, _SIDE, 2))
    return as_texture(cells.swapaxes(1, 2).reshape(rows * _SIDE, columns * _SIDE, 2))
