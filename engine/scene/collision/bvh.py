"""A bounding volume hierarchy made for numpy: so wide that a query takes a few array operations for each level."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats, Ints

WIDTH = 16
_TOP_WIDTH = 128  # testing this many boxes at once costs less than another level
_BITS = 20


class Crossings(NamedTuple):
    """Pairs of a ray and an item whose box it meets, with the distance at which it enters."""

    rays: Ints
    items: Ints
    entries: Floats


class BoxTree:
    """Boxes, given as (3, N) corners, sorted along a Morton curve and grouped `WIDTH` at a time.

    The tree is implicit: the children of node `i` are the nodes from `i * WIDTH` on the level below. Each level is
    (corner, axis, parent, child). Unused slots hold NaN, which fails every comparison.
    """

    def __init__(self, lows: Floats, highs: Floats) -> None:
        count = lows.shape[1]
        self._order = np.argsort(_morton_codes(lows + highs)) if count > _TOP_WIDTH else np.arange(count)
        boxes = np.stack([lows, highs]).astype(np.float32, copy=False).take(self._order, axis=2)
        # The margin covers rounding, and gives a flat box a thickness for rays that run in its plane.
        margin = np.abs(boxes).max(axis=(0, 1), initial=0) * np.float32(1e-6) + np.float32(1e-30)
        boxes[0] -= margin
        boxes[1] += margin
        self._levels: list[Floats] = []
        while (count := boxes.shape[2]) > _TOP_WIDTH:
            level = np.pad(boxes, ((0, 0), (0, 0), (0, -count % WIDTH)), constant_values=np.nan)
            level = level.reshape(2, 3, -1, WIDTH)
            self._levels.insert(0, level)
            boxes = np.stack([np.fmin.reduce(level[0], axis=2), np.fmax.reduce(level[1], axis=2)])
        self._top = boxes[:, :, None, :]

    def along(self, origins: Floats, directions: Floats, limit: float) -> Crossings:
        """What (R, 3) rays meet within `limit` lengths of their directions."""
        starts = origins.T[:, :, None]
        slopes = 1 / np.where(np.abs(directions) < 1e-100, 1e-100, directions).T[:, :, None]
        entries, met = _slab_test(self._top, starts, slopes, limit)
        rays, nodes = met.nonzero()
        for level in self._levels:
            if not len(nodes):
                break
            own = (starts, slopes) if len(origins) == 1 else (starts.take(rays, axis=1), slopes.take(rays, axis=1))
            entries, met = _slab_test(level.take(nodes, axis=2), *own, limit)
            parents, children = met.nonzero()
            rays, nodes = rays[parents], nodes[parents] * WIDTH + children
        return Crossings(rays, self._order[nodes], entries[met])

    def within(self, low: Floats, high: Floats) -> Ints:
        """The items whose boxes overlap this one."""
        low, high = low[:, None, None], high[:, None, None]
        nodes = np.zeros(1, np.intp)
        for level in (self._top, *self._levels):
            boxes = level.take(nodes, axis=2)
            parents, children = ((boxes[0] <= high) & (boxes[1] >= low)).all(axis=0).nonzero()
            nodes = nodes[parents] * WIDTH + children
        return self._order[nodes]


def _slab_test(boxes: Floats, starts: Floats, slopes: Floats, limit: float) -> tuple[Floats, Bools]:
    first, second = (boxes - starts) * slopes
    entries = np.minimum(first, second).max(axis=0, initial=0)
    return entries, entries <= np.maximum(first, second).min(axis=0, initial=limit)


def _morton_codes(points: Floats) -> Ints:
    """One scale for all three axes, so that the cells are cubes even in a flat level."""
    offsets = points - points.min(axis=1, keepdims=True)
    cells = (offsets / max(float(offsets.max()), 1e-30) * (2**_BITS - 1)).astype(np.int32)
    half = _BITS // 2
    spread = sum((np.arange(1 << half, dtype=np.int64) >> bit & 1) << 3 * bit for bit in range(half))
    codes = np.zeros(points.shape[1], np.int64)
    for axis, cell in enumerate(cells):
        codes |= np.take(spread << axis, cell & (1 << half) - 1)
        codes |= np.take(spread << 3 * half + axis, cell >> half)
    return codes
