"""Seeded noise and distance fields. Integer hashing gives the same values on every platform and with every numpy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

Array = Any  # a number or a numpy array: everything here broadcasts
Point = Sequence[float]


def hashed(i: Array, j: Array, seed: int) -> Array:
    """From 0 to 1 for each pair of whole numbers."""
    state = (np.asarray(i, np.int64) * 73856093 + np.asarray(j, np.int64) * 19349663 + seed * 83492791) & 0x7FFFFFFF
    for _ in range(2):
        state = ((state ^ (state >> 15)) * 0x45D9F3B) & 0x7FFFFFFF
    return (state ^ (state >> 13)) / 0x7FFFFFFF


def smooth(low: Array, high: Array, value: Array) -> Array:
    t = np.clip((value - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def mix(a: Array, b: Array, t: Array) -> Array:
    return a + (b - a) * t


def blend(a: Array, b: Array, t: Array) -> Array:
    """`mix` for colours, with one `t` for the three channels."""
    return mix(np.asarray(a), np.asarray(b), np.asarray(t)[..., None])


def noise(x: Array, y: Array, seed: int, period: int = 1 << 16, octaves: int = 1) -> Array:
    """From -1 to 1, with features one unit wide. It repeats after `period` units."""
    i, j = np.floor(x), np.floor(y)
    u, v = smooth(0, 1, x - i), smooth(0, 1, y - j)
    a, b, c, d = (hashed((i + di) % period, (j + dj) % period, seed) for dj in (0, 1) for di in (0, 1))
    value = 2 * mix(mix(a, b, u), mix(c, d, u), v) - 1
    return value if octaves == 1 else 0.7 * value + 0.45 * noise(2 * x, 2 * y, seed + 1, 2 * period, octaves - 1)


def cells(x: Array, y: Array, seed: int, period: int) -> tuple[Array, Array, Array]:
    """Voronoi cells: the distance to the cell's centre and to its border, and a number from 0 to 1 for the cell."""
    distances, numbers = [], []
    for di, dj in np.ndindex(3, 3):
        i, j = np.floor(x) + di - 1, np.floor(y) + dj - 1
        dx, dy, number = (hashed(i % period, j % period, seed + k) for k in range(3))
        distances.append(np.hypot(i + 0.15 + 0.7 * dx - x, j + 0.15 + 0.7 * dy - y))
        numbers.append(number)
    first, second = np.sort(distances, axis=0)[:2]
    return first, (second - first) / 2, np.choose(np.argmin(distances, axis=0), numbers)


def curve(points: Array, rounds: int = 2) -> Array:
    """A polyline with its corners cut off."""
    line = np.asarray(points, float)
    for _ in range(rounds):
        cuts = np.stack([mix(line[:-1], line[1:], 0.25), mix(line[:-1], line[1:], 0.75)], axis=1)
        line = np.concatenate([line[:1], cuts.reshape(-1, line.shape[1])[1:-1], line[-1:]])
    return line


def to_line(x: Array, z: Array, line: Array, reach: float = 10) -> tuple[Array, Array]:
    """The distance, up to `reach`, to a polyline of rows that begin with x and z; and its last column there."""
    x, z = np.asarray(x, float), np.asarray(z, float)
    low, high = line.min(axis=0) - reach, line.max(axis=0) + reach
    near = (x > low[0]) & (x < high[0]) & (z > low[1]) & (z < high[1])
    start, step = line[:-1].T[..., None], np.diff(line, axis=0).T[..., None]
    dx, dz = x[near] - start[0], z[near] - start[1]
    t = np.clip((dx * step[0] + dz * step[1]) / (step[0] ** 2 + step[1] ** 2), 0, 1)
    distances = np.hypot(dx - t * step[0], dz - t * step[1])
    nearest, value = np.full(x.shape, float(reach)), np.zeros(x.shape)
    nearest[near] = distances.min(axis=0).clip(max=reach)
    value[near] = np.take_along_axis(start[-1] + t * step[-1], distances.argmin(axis=0)[None], axis=0)[0]
    return nearest, value


def in_ellipse(x: Array, z: Array, centre: Point, radii: Point) -> Array:
    """Roughly how far inside an ellipse a place is; negative outside."""
    return (1 - np.hypot((x - centre[0]) / radii[0], (z - centre[1]) / radii[1])) * min(radii)


def blurred(image: Array, radius: float) -> Array:
    """A Gaussian blur that wraps round the edges."""
    rows, columns = np.fft.fftfreq(image.shape[0])[:, None], np.fft.rfftfreq(image.shape[1])
    response = np.exp(-2 * (np.pi * radius) ** 2 * (rows**2 + columns**2))
    return np.fft.irfft2(np.fft.rfft2(image) * response, image.shape)
