"""Which boxes are inside a set of planes. Boxes are columns of centre, half size and 1."""

import numpy as np

from engine.core.arrays import Bools, Floats

# Small enough to stay in the cache, and for BLAS to start no threads, which would fight the driver's.
_BOXES_AT_ONCE = 4096
_TO_INNERMOST_CORNER = np.array([1, 1, 1, -1, -1, -1, 1], np.float32)


def plane_weights(planes: Floats) -> Floats:
    """(planes, 7). Times a box, each row gives how far its best corner is inside that plane."""
    rows = [(x, y, z, abs(x), abs(y), abs(z), offset) for x, y, z, offset in planes.tolist()]
    return np.array(rows, np.float32).reshape(-1, 7)


def inside(boxes: Floats, weights: Floats, *, wholly: bool = False) -> Bools:
    """Those that are not wholly behind any plane, or with `wholly`, those that cross none."""
    if wholly:
        weights = weights * _TO_INNERMOST_CORNER
    result = np.empty(boxes.shape[1], bool)
    for start in range(0, len(result), _BOXES_AT_ONCE):
        part = slice(start, start + _BOXES_AT_ONCE)
        np.greater_equal(np.minimum.reduce(weights @ boxes[:, part], initial=0), 0, out=result[part])
    return result


def squared_distances(points: Floats, eye: Floats) -> Floats:
    """`points` has x, y and z in its first three rows."""
    offsets = points[:3] - eye.astype(np.float32)[:, None]
    offsets *= offsets
    result: Floats = offsets[0] + offsets[1]
    result += offsets[2]
    return result
