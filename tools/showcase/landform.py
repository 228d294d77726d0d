"""The island's height at any place."""

from functools import cache

import numpy as np

from . import site
from .noise import Array, in_ellipse, mix, noise, smooth, to_line


def inland(x: Array, z: Array) -> Array:
    """Roughly the distance from the coast; negative at sea."""
    body = in_ellipse(x, z, (0, -54), (116, 88)) + 9 * noise(x / 34, z / 34, 1, octaves=3) * smooth(
        45, 80, np.hypot(x, z)
    )
    capes = np.maximum(in_ellipse(x, z, (41, 23), (15, 13)), in_ellipse(x, z, (-53, 27), (21, 19)))
    bay = in_ellipse(x, z, (-3, 45), (34, 25))
    return np.minimum(np.maximum(body, capes), -bay) + 1.3 * noise(x / 8, z / 8, 5, octaves=2)


def beyond_cliff(x: Array, z: Array) -> Array:
    """The distance north of the foot of the cliff that rings the village."""
    wander = (4 * noise(x / 15, z / 15, 9) + 1.4 * noise(x / 4, z / 4, 10)) * smooth(3, 14, np.abs(x - site.POOL[0]))
    return -35 + 20 * smooth(18, 85, np.abs(x)) - z + wander


def _bump(x: Array, z: Array, centre: tuple[float, float], radius: float) -> Array:
    return np.exp(-((x - centre[0]) ** 2 + (z - centre[1]) ** 2) / radius**2)


def _wild_height(x: Array, z: Array) -> Array:
    land, north = inland(x, z), beyond_cliff(x, z)
    shore = np.interp(land, (-60, -22, -6, 0, 4, 9), (-9, -4.5, -0.9, 0, 0.8, 1.9))
    lowland = 4 * smooth(-3, -27, z) + 7.5 * _bump(x, z, (-52, -5), 17) + 4 * _bump(x, z, (62, -8), 22)
    lowland += 1.6 * noise(x / 16, z / 16, 12) * smooth(30, 60, np.hypot(x, z))
    capes = 5 * smooth(0, 3.2, land) * smooth(11, 22, z) * smooth(29, 34, x) * smooth(66, 50, x)
    capes += 2.6 * smooth(0, 2.5, land) * smooth(8, 22, z) * smooth(-32, -38, x)

    cliff = 16.2 * smooth(0, 4, north) * mix(1, 0.3, smooth(12, 75, np.abs(x - 8)))
    ridges = 1 - np.abs(noise(x / 24, z / 24, 15, octaves=3))
    peaks = 33 * _bump(x, z, (-20, -92), 30) + 20 * _bump(x, z, (42, -86), 28) + 12 * _bump(x, z, (-66, -66), 26)
    peaks *= (0.66 + 0.42 * ridges) * smooth(4, 30, north)
    highland = (cliff + peaks) * (0.45 * smooth(0, 5, land) + 0.55 * smooth(3, 36, land))
    return shore + lowland * smooth(2, 16, land) + capes + highland


@cache
def level_of(plot: site.Plot) -> float:
    return round(max(float(_wild_height(plot.x, plot.z)), 1.9), 2)


def height(x: Array, z: Array) -> Array:
    result = _wild_height(x, z)
    for plot in site.PLOTS:
        result = mix(level_of(plot), result, smooth(0.9, 3.6, plot.outside(x, z)))
    pool = np.hypot(x - site.POOL[0], z - site.POOL[1]) - 3.2, site.POOL_LEVEL
    for distance, level in (to_line(x, z, site.STREAM), to_line(x, z, site.UPPER_STREAM), pool):
        bank = level - 0.6 + 0.5 * np.maximum(distance - 0.7, 0) ** 1.5
        result = np.minimum(result, mix(bank, result, smooth(2.5, 5, distance)))
    return result


def slope(x: Array, z: Array, step: float = 0.7) -> Array:
    """The rise for each metre along x and along z, on the last axis."""
    rises = height(x + step, z) - height(x - step, z), height(x, z + step) - height(x, z - step)
    return np.stack(rises, axis=-1) / (2 * step)


def on_ground(x: float, z: float, above: float = 0) -> tuple[float, float, float]:
    return x, float(height(x, z)) + above, z


def to_path(x: Array, z: Array) -> Array:
    return np.min([to_line(x, z, path)[0] for path in site.PATHS], axis=0)


def to_plot(x: Array, z: Array, plots: tuple[site.Plot, ...] = site.PLOTS) -> Array:
    return np.min([plot.outside(x, z) for plot in plots], axis=0)


def to_fresh_water(x: Array, z: Array) -> Array:
    streams = np.minimum(to_line(x, z, site.STREAM)[0], to_line(x, z, site.UPPER_STREAM)[0])
    return np.minimum(streams, np.hypot(x - site.POOL[0], z - site.POOL[1]) - 3.2)


def map_places(side: int, area: tuple[float, ...] = site.MAP_AREA) -> tuple[Array, Array]:
    """The x and z of a map's texels, top row first."""
    share = (np.arange(side) + 0.5) / side
    x, z = np.meshgrid(mix(area[0], area[2], share), mix(area[3], area[1], share))
    return x, z
