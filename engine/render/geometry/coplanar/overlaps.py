"""Finding the triangles that lie in one another's plane."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, concatenated_ranges

_PARALLEL = 0.9999
_ROUNDING = 1e-6  # of a coordinate, as a share of the largest
_HOVER = 2e-5  # of a triangle's width: this close above it, another counts as lying on it
_INSIDE = 1e-4  # in barycentric weights: a point on the edge between two triangles is in both
_MOST_IN_A_CELL = 64  # bounds the work round the hub of a fan
_CELL_CORNERS = np.arange(8)[:, None] >> np.arange(3) & 1
_PRIMES = np.array([73_856_093, 19_349_663_001, 83_492_791_000_003])


class Overlaps(NamedTuple):
    """Pairs of a point and a triangle that holds it."""

    points: Ints
    triangles: Ints
    opposed: Bools  # whether the two face away from each other


class TriangleGrid:
    """Triangles hashed by the way they face and by cell, in one grid for each size."""

    def __init__(self, corners: Floats) -> None:
        """`corners` is (T, 3, 3), near the origin."""
        self._first, self._edges = corners[:, 0], corners[:, 1:] - corners[:, :1]
        normals = np.cross(self._edges[:, 0], self._edges[:, 1])
        self.areas: Floats = np.sqrt(np.einsum("ij,ij->i", normals, normals)) / 2
        self.normals: Floats = normals / np.maximum(2 * self.areas, 1e-300)[:, None]
        self.centres: Floats = self._first + (self._edges[:, 0] + self._edges[:, 1]) / 3
        # Equal for parallel planes, whichever way they face. The odd axis keeps usual normals off the bins' borders.
        self.facings: Ints = (np.abs(self.normals @ (0.2673, 0.5901, 0.7618)) * 61.7).astype(np.int64)

        a, b, c = corners.swapaxes(0, 1)
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        widths = np.maximum.reduce(list((high - low).T))
        self._below = _ROUNDING * np.maximum.reduce(list(np.maximum(-low, high).T))
        self._above = self._below + _HOVER * widths
        low, high = low - self._above[:, None], high + self._above[:, None]
        sizes = np.frexp(1.01 * (widths + 2 * self._above))[1]
        sizes += sizes & 1
        usable = self.areas > 1e-6 * widths**2
        self._sizes, self._spans = sizes, np.stack([low.T, high.T], axis=1)
        self._grids: list[tuple[int, Ints, Ints]] = []
        for size in set(sizes[usable].tolist()):
            members, width = np.flatnonzero(usable & (sizes == size)), 2.0**size
            first, last = _cells(low[members], width), _cells(high[members], width)
            spans = (last > first) @ (1, 2, 4)
            rows, corner = ((np.arange(8) & ~spans[:, None]) == 0).nonzero()
            keys = (first @ _PRIMES + self.facings[members])[rows] + (_CELL_CORNERS @ _PRIMES)[corner]
            order = keys.argsort()
            self._grids.append((size, keys[order], members[rows[order]]))

    def holding(self, points: Floats, owners: Ints, any_size: bool) -> Overlaps:
        """The other triangles that each point lies in, among those parallel to the triangle that it belongs to.

        Without `any_size`, triangles much smaller than that one are passed over.
        """
        found: list[tuple[Ints, Ints]] = [(np.zeros(0, np.intp), np.zeros(0, np.intp))]
        for size, keys, members in self._grids:
            asked = np.flatnonzero((self._sizes[owners] <= size) | any_size)
            wanted = _cells(points.take(asked, axis=0), 2.0**size) @ _PRIMES + self.facings[owners[asked]]
            starts = keys.searchsorted(wanted)
            counts = np.minimum(keys.searchsorted(wanted, "right") - starts, _MOST_IN_A_CELL)
            asked, triangles = asked.repeat(counts), members[concatenated_ranges(starts, counts)]
            for axis, (low, high) in zip(points.T, self._spans, strict=True):  # a cheap test that most pairs fail
                along = axis.take(asked)
                near = np.flatnonzero((low.take(triangles) <= along) & (along <= high.take(triangles)))
                asked, triangles = asked.take(near), triangles.take(near)
            kept = self._holds(triangles, points.take(asked, axis=0)) & (triangles != owners[asked])
            found.append((asked[kept], triangles[kept]))
        asked, triangles = (np.concatenate(column) for column in zip(*found, strict=True))
        cosines = np.einsum("ij,ij->i", self.normals[owners[asked]], self.normals[triangles])
        parallel = np.abs(cosines) > _PARALLEL
        return Overlaps(asked[parallel], triangles[parallel], cosines[parallel] < 0)

    def _holds(self, triangles: Ints, points: Floats) -> Bools:
        offsets = points - self._first.take(triangles, axis=0)
        heights = np.einsum("ij,ij->i", offsets, self.normals.take(triangles, axis=0))
        held: Bools = (heights >= -self._below.take(triangles)) & (heights <= self._above.take(triangles))
        near = held.nonzero()[0]
        offsets, edges = offsets.take(near, axis=0), self._edges.take(triangles[near], axis=0)
        first, second = edges[:, 0], edges[:, 1]
        aa, ab, bb, pa, pb = (
            np.einsum("ij,ij->i", *pair)
            for pair in ((first, first), (first, second), (second, second), (offsets, first), (offsets, second))
        )
        u, v, whole = bb * pa - ab * pb, aa * pb - ab * pa, aa * bb - ab * ab
        held[near] = (np.minimum(u, v) >= -_INSIDE * whole) & (u + v <= (1 + _INSIDE) * whole)
        return held


def _cells(points: Floats, width: float) -> Ints:
    return np.floor(points / width + 0.371).astype(np.int64)  # off the round numbers where walls stand


def patches(triangles: Ints, facings: Ints) -> Ints:
    """A label for each triangle, which it shares with those that it reaches through shared vertices in one plane."""
    _, joints = np.unique(triangles.astype(np.int64) * 64 + facings[:, None], return_inverse=True)
    joints = joints.reshape(-1, 3)
    labels = np.arange(int(joints.max(initial=0)) + 1)
    while True:
        own = labels[joints]
        least = np.minimum(np.minimum(own[:, 0], own[:, 1]), own[:, 2])
        if (own == least[:, None]).all():
            result: Ints = least
            return result
        np.minimum.at(labels, own.ravel(), least.repeat(3))
        while not np.array_equal(labels, jumped := labels[labels]):
            labels = jumped
