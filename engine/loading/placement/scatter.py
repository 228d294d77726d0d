"""Seeded places on a surface. A seed gives the same ones on every platform and with every numpy."""

import math

import numpy as np

from engine.core.arrays import Bools, Floats
from engine.formats.level.models import Clearing, Range, Scatter
from engine.loading.placement.surfaces import area_normals

_TRIES_PER_INSTANCE = 30
_MIN_TRIES, _MAX_BATCH = 50_000, 1 << 16
_TRIES_WHEN_FULL = 1_000  # the ground is full when it takes this many tries to place one more
_NUMBERS_PER_TRY = 8  # five are used; the rest leave room for more without moving anyone's trees


def random_fractions(seed: int, start: int, count: int) -> Floats:
    """Numbers `start` onwards of a SplitMix64 stream, from 0 to under 1. numpy's own streams may change."""
    state = np.arange(start + 1, start + count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(((state ^ (state >> np.uint64(31))) >> np.uint64(11)) / 2**53, np.float64)


def scatter(rule: Scatter, triangles: Floats) -> Floats:
    """Rows of x, y, z, yaw and scale: `rule.count` of them, or as many as there is room for.

    Tries come in a fixed order, so a larger count adds instances and moves none.
    """
    triangles, areas = _suitable(rule, triangles)
    if not len(triangles):
        return np.zeros((0, 5))
    ends = np.cumsum(areas)
    spacing = _Spacing(rule.spacing)
    found: list[Floats] = [np.zeros((0, 5))]
    wanted, tried = rule.count, 0
    limit = max(_MIN_TRIES, _TRIES_PER_INSTANCE * rule.count)
    while wanted and tried < limit:
        batch = min(max(2 * wanted, tried, 256), _MAX_BATCH, limit - tried)
        numbers = random_fractions(rule.seed, tried * _NUMBERS_PER_TRY, batch * _NUMBERS_PER_TRY)
        pick, u, v, yaw, size = numbers.reshape(batch, -1).T[:5]
        tried += batch
        a, b, c = triangles[np.searchsorted(ends, pick * ends[-1]).clip(max=len(ends) - 1)].swapaxes(0, 1)
        u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
        points = a + u[:, None] * (b - a) + v[:, None] * (c - a)
        allowed = (points[:, 1] >= rule.height[0]) & (points[:, 1] <= rule.height[1])
        for clearing in rule.clearings:
            allowed &= ~_inside(clearing, points[:, ::2])
        rows = np.column_stack([points, _between(rule.yaw, yaw), _between(rule.scale, size)])[allowed]
        found.append(spacing.thinned(rows, wanted))
        wanted -= len(found[-1])
        if tried >= _MIN_TRIES and len(rows) > _TRIES_WHEN_FULL * (len(found[-1]) + 1):
            break
    return np.asarray(np.concatenate(found) + np.array([0, rule.offset, 0, 0, 0]))


def _suitable(rule: Scatter, triangles: Floats) -> tuple[Floats, Floats]:
    normals, areas = area_normals(triangles)
    upward = normals[:, 1]
    if not (upward > 1e-6 * areas).any():  # ground that was exported inside out
        upward = -upward
    least, most = (round(math.cos(math.radians(angle)), 12) for angle in reversed(rule.slope))
    heights = triangles[..., 1]
    kept = (upward > 1e-6 * areas) & (upward >= (least - 1e-9) * areas) & (upward <= (most + 1e-9) * areas)
    kept &= (heights.max(axis=1) >= rule.height[0]) & (heights.min(axis=1) <= rule.height[1])
    return triangles[kept], areas[kept]


def _between(limits: Range, fractions: Floats) -> Floats:
    return limits[0] + (limits[1] - limits[0]) * fractions


def _inside(clearing: Clearing, points: Floats) -> Bools:
    start, end = np.array(clearing.start), np.array(clearing.end)
    if clearing.is_rectangle:
        nearest = points.clip(np.minimum(start, end), np.maximum(start, end))
    else:
        along = end - start
        fraction = ((points - start) * along).sum(axis=1) / ((along * along).sum() or 1)
        nearest = start + fraction.clip(0, 1)[:, None] * along
    x, z = (points - nearest).T
    inside: Bools = x * x + z * z <= clearing.radius * clearing.radius
    return inside


class _Spacing:
    """Keeps each place that is far enough, seen from above, from all that it kept before."""

    def __init__(self, distance: float) -> None:
        self._distance = distance
        self._cells: dict[tuple[int, int], tuple[tuple[float, float], ...]] = {}

    def thinned(self, rows: Floats, wanted: int) -> Floats:
        if self._distance < 1e-9:
            return rows[:wanted]
        kept: list[int] = []
        held, distance, squared = self._cells.get, self._distance, self._distance * self._distance
        for index, (x, z) in enumerate(rows[:, 0:3:2].tolist()):
            # With cells twice the distance wide, the four round the nearest corner hold every neighbour.
            i, j = math.floor(x / (2 * distance) - 0.5), math.floor(z / (2 * distance) - 0.5)
            for p, q in held((i, j), ()) + held((i + 1, j), ()) + held((i, j + 1), ()) + held((i + 1, j + 1), ()):
                if (x - p) * (x - p) + (z - q) * (z - q) < squared:
                    break
            else:
                cell = math.floor(x / (2 * distance)), math.floor(z / (2 * distance))
                self._cells[cell] = (*held(cell, ()), (x, z))
                kept.append(index)
                if len(kept) == wanted:
                    break
        return rows[kept]
