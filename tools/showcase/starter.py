"""The islet of the starter level."""

import numpy as np

from . import landform, water
from .noise import Array, blend, noise, smooth
from .palette import DRY_GRASS, LUSH_GRASS, SAND
from .shape import Shape
from .solids import sheet

_SHORE_AREA = (-48, 48, 48, -48)  # as in the starter's material.xml
# Rings from the outside in: the share of the coast's radius, and the height.
_BEACH = np.array([(1.25, -0.9), (1, 0), (0.97, 0.12), (0.94, 0.22), (0.85, 0.5), (0.74, 0.7)])
_TURF = np.array([(0.74, 0.66), (0.735, 0.85), (0.7, 0.96), (0.6, 1), (0.45, 1), (0.3, 1), (0.15, 1), (0.001, 1)])


def _coast(angles: Array) -> Array:
    return 13 + 1.3 * np.sin(2 * angles - 1) + 0.8 * np.sin(3 * angles) + 0.3 * np.sin(7 * angles)


def _rings(profile: Array) -> Array:
    angles = np.linspace(0, 2 * np.pi, 57)
    radii = profile[:, :1] * _coast(angles)
    return np.stack(np.broadcast_arrays(radii * np.sin(angles), profile[:, 1:], radii * np.cos(angles)), axis=-1)


def islet() -> Shape:
    beach, turf = _rings(_BEACH), _rings(_TURF)
    sand = SAND * (0.86 + 0.14 * smooth(0.1, 0.24, beach[..., 1:2]))
    grass = blend(LUSH_GRASS, DRY_GRASS, 0.75 * smooth(-0.8, 0.8, noise(turf[..., 0] / 3, turf[..., 2] / 3, 90)))
    return sheet("sand", sand, beach) + sheet("turf", grass * (0.7 + 0.3 * smooth(0.7, 1, turf[..., 1:2])), turf)


def shore() -> Array:
    x, z = landform.map_places(192, _SHORE_AREA)
    ground = np.interp(np.hypot(x, z) / _coast(np.arctan2(x, z)), (0.7, 1, 1.3, 2.3), (0.8, 0, -0.9, -5.5))
    return water.shore_map(x, z, ground, np.full_like(x, np.inf))
