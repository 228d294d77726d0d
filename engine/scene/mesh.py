"""Triangles with their vertex attributes."""

from copy import copy
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Floats, Ints, frozen, normalized
from engine.core.vertex_attributes import VERTEX_ATTRIBUTES

_POINTS_A_ROW = 256
_WIDTHS = {attribute.name: attribute.widths for attribute in VERTEX_ATTRIBUTES}


class Mesh:
    """An immutable list of counter-clockwise triangles.

    `positions` is (V, 3) and `triangles` (T, 3). Without `normals`, faces that share a vertex are shaded smoothly.
    `uvs` has (0, 0) at an image's bottom left. `colors` is sRGB from 0 to 1, with or without alpha. `tangents` is
    (V, 4), with the bitangent's sign last. The arrays are copied, unless they are read-only already.
    """

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
    ) -> None:
        self.positions = _attribute("positions", positions, None)
        count = len(self.positions)
        self.triangles = _indices(triangles, count)
        self.normals = self._smooth_normals() if normals is None else _attribute("normals", normals, count)
        self.uvs = None if uvs is None else _attribute("uvs", uvs, count)
        self.colors = None if colors is None else _attribute("colors", colors, count)
        self.tangents = None if tangents is None else _attribute("tangents", tangents, count)

    def with_triangles(self, triangles: Ints) -> "Mesh":
        """The same vertices under other triangles, which are trusted: read-only, uint32 and in range."""
        if triangles is self.triangles:
            return self
        mesh = copy(self)
        mesh.triangles = triangles
        return mesh

    @cached_property
    def bounds(self) -> Floats:
        """`[min, max]`, shape (2, 3)."""
        if not len(self.positions):
            return frozen(np.zeros((2, 3), np.float32))
        # numpy reduces long rows many times faster than rows of three.
        points, whole = self.positions, len(self.positions) // _POINTS_A_ROW * _POINTS_A_ROW
        if whole:
            rows = points[:whole].reshape(-1, 3 * _POINTS_A_ROW)
            points = np.concatenate([rows.min(axis=0), rows.max(axis=0), points[whole:].ravel()]).reshape(-1, 3)
        return frozen(np.array([points.min(axis=0), points.max(axis=0)]))

    def _smooth_normals(self) -> Floats:
        a, b, c = (self.positions[self.triangles[:, corner]].astype(np.float64) for corner in range(3))
        weighted = np.repeat(np.cross(b - a, c - a), 3, axis=0)
        corners = self.triangles.ravel().astype(np.intp)
        sums = np.stack([np.bincount(corners, weighted[:, axis], len(self.positions)) for axis in range(3)], axis=1)
        return frozen(normalized(np.asarray(sums, np.float64)).astype(np.float32))


def _attribute(name: str, value: ArrayLike, count: int | None) -> Floats:
    widths = _WIDTHS[name]
    shareable = isinstance(value, np.ndarray) and not value.flags.writeable
    array = np.array(value, np.float32, copy=None if shareable else True, order="C")
    if array.ndim != 2 or array.shape[1] not in widths or count not in (None, len(array)):
        wanted = " or ".join(f"({'V' if count is None else count}, {width})" for width in widths)
        raise ValueError(f"{name} must have shape {wanted}, not {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name}[{np.flatnonzero(~np.isfinite(array).all(axis=1))[0]}] is NaN or infinite")
    return frozen(array)


def _indices(value: ArrayLike, vertex_count: int) -> Ints:
    array = np.asarray(value)
    if array.ndim == 1 and len(array) % 3 == 0:
        array = array.reshape(-1, 3)
    if array.ndim != 2 or array.shape[1] != 3:
        raise ValueError(f"triangles must have shape (T, 3), not {array.shape}")
    if array.size:
        if array.dtype.kind not in "iu":
            raise ValueError(f"triangles must hold integers, not {array.dtype}")
        for index in (array.min(), array.max()):
            if not 0 <= index < vertex_count:
                raise ValueError(f"triangles names vertex {index}, but there are {vertex_count} vertices")
    return frozen(np.array(array, np.uint32, copy=True if array.flags.writeable else None, order="C"))
