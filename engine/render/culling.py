"""Which boxes are inside a set of planes. Boxes are columns of centre, half size and 1."""

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.render.chunks import morton_order

# Small enough to stay in the cache, and for BLAS to start no threads, which would fight the driver's.
_BOXES_AT_ONCE = 4096
_CELL_BOXES = 64


def inside(boxes: Floats, planes: Floats, *, wholly: bool = False) -> Bools:
    """Those that are not wholly behind any plane, or with `wholly`, those that cross none."""
    reach = np.abs(planes[:, :3]) * (-1 if wholly else 1)
    weights = np.concatenate([planes[:, :3], reach, planes[:, 3:]], axis=1).astype(np.float32)
    result = np.empty(boxes.shape[1], bool)
    for start in range(0, len(result), _BOXES_AT_ONCE):
        part = slice(start, start + _BOXES_AT_ONCE)
        np.greater_equal((weights @ boxes[:, part]).min(axis=0, initial=0), 0, out=result[part])
    return result


class Cells:
    """Objects that keep still, stored in cells of neighbours.

    Only those in cells that a plane crosses are tested, and what is in view lies together in memory.
    """

    def __init__(self, boxes: Floats, lod_centres: Floats) -> None:
        order, _ = morton_order(boxes[:3].T, boxes.shape[1] // 8)
        self._padding = -len(order) % _CELL_BOXES
        self._rows = np.pad(order, (0, self._padding), "edge").reshape(-1, _CELL_BOXES)
        self._boxes, self._lod_centres = boxes.take(self._rows, axis=1), lod_centres.take(self._rows, axis=1)
        low, high = (self._boxes[:3] - self._boxes[3:6]).min(axis=2), (self._boxes[:3] + self._boxes[3:6]).max(axis=2)
        self._cells = np.concatenate([(high + low) / 2, (high - low) / 2 * 1.001, self._boxes[6:, :, 0]])

    def find(self, planes: Floats, eye: Floats) -> tuple[Ints, Floats]:
        """The rows inside the planes, those of near cells first, and their squared distances."""
        touched = np.flatnonzero(inside(self._cells, planes))
        touched = touched[squared_distances(self._cells, touched, eye).argsort(kind="stable")]
        crossed = ~inside(self._cells.take(touched, axis=1), planes, wholly=True)
        kept = np.ones((len(touched), _CELL_BOXES), bool)
        tested = self._boxes.take(touched[crossed], axis=1).reshape(7, -1)
        kept[crossed] = inside(tested, planes).reshape(-1, _CELL_BOXES)
        kept[touched == len(self._rows) - 1, _CELL_BOXES - self._padding :] = False
        distances = squared_distances(self._lod_centres, touched, eye)
        return self._rows.take(touched, axis=0)[kept], distances[kept]


def squared_distances(points: Floats, chosen: Ints, eye: Floats) -> Floats:
    """`points` has x, y and z in its first three rows."""
    x, y, z = (points[axis].take(chosen, axis=0) for axis in range(3))
    for offsets, origin in zip((x, y, z), eye.astype(np.float32), strict=True):
        offsets -= origin
        offsets *= offsets
    x += y
    x += z
    result: Floats = x
    return result
