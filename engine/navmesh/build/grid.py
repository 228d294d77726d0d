"""The square cells that a level is cut into, seen from above."""

import math
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints, concatenated_ranges

# Direction d is a quarter turn on from direction d - 1. Each is (x, z).
DIRECTIONS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
_MARGIN = 3.3819  # empty cells round the level; the fraction keeps walls at round coordinates off the cells' borders


@dataclass(frozen=True, eq=False)
class Grid:
    """In grid space X and Z count cells, and Y is the world's height above `origin`. A column is `z * width + x`."""

    origin: Floats
    cell: float
    width: int
    depth: int

    @classmethod
    def around(cls, low: Floats, high: Floats, cell: float) -> "Grid":
        origin = low - np.array([_MARGIN * cell, 0, _MARGIN * cell])
        width, depth = (math.ceil((high[axis] - origin[axis]) / cell + _MARGIN) for axis in (0, 2))
        return cls(origin, cell, width, depth)

    def from_world(self, points: Floats) -> Floats:
        return np.asarray((points - self.origin) / (self.cell, 1, self.cell))

    def to_world(self, points: Floats) -> Floats:
        return np.asarray(points * (self.cell, 1, self.cell) + self.origin)

    def centres(self, columns: Ints) -> Floats:
        """(N, 2): X and Z."""
        z, x = np.divmod(columns, self.width)
        return np.stack([x + 0.5, z + 0.5], axis=1)

    def columns_at(self, points: Floats) -> Ints:
        cells = np.floor(points).astype(np.int64)
        return cells[:, 1] * self.width + cells[:, 0]

    def stride(self, direction: int) -> int:
        return int(DIRECTIONS[direction] @ (1, self.width))


def matches(sorted_columns: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """Every pair of an index into `wanted` and an index into `sorted_columns` that have the same column."""
    first = np.searchsorted(sorted_columns, wanted)
    counts = np.searchsorted(sorted_columns, wanted, side="right") - first
    return np.repeat(np.arange(len(wanted)), counts), concatenated_ranges(first, counts)
