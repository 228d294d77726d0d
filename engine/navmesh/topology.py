"""How faces join. As in the game, two faces share an edge when they name the same two vertices."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints, run_starts
from engine.navmesh.mesh import DECIMALS


class Topology:
    """Edges are numbered like corners: edge `i` runs from corner `i` to the next corner of its face."""

    def __init__(self, corners: Ints, face_sizes: Ints) -> None:
        self._corners, self._face_count = corners, len(face_sizes)
        self.faces = np.repeat(np.arange(len(face_sizes), dtype=np.int32), face_sizes)
        ends = np.cumsum(face_sizes)
        self._next = np.arange(1, len(corners) + 1, dtype=np.int32)
        self._next[ends - 1] = ends - face_sizes

        start, end = corners, corners[self._next]
        keys = np.minimum(start, end).astype(np.int64) << 32 | np.maximum(start, end)
        edges = np.flatnonzero(start != end).astype(np.int32)
        self._order = edges[np.argsort(keys[edges])]
        self._starts = run_starts(keys[self._order])

    @cached_property
    def shared(self) -> tuple[Ints, Ints]:
        """Pairs of edges between the same two vertices. Three or more such edges give a chain of pairs."""
        repeats = np.ones(len(self._order), bool)
        repeats[self._starts] = False
        return self._order[:-1][repeats[1:]], self._order[repeats]

    def ring(self) -> Ints:
        """For each edge, the next between the same two vertices, round and round: itself on a border."""
        following = np.arange(len(self._corners), dtype=np.int32)
        first, second = self.shared
        following[first] = second
        following[self._order[np.roll(self._starts, -1) - 1]] = self._order[self._starts]
        return following

    def pieces(self) -> Ints:
        """For each face, the first face of those that it can reach across shared edges."""
        first, second = self.shared
        return components(self._face_count, self.faces[first], self.faces[second])

    def fans(self) -> Ints:
        """One corner for each fan: the faces round a vertex that join by edges at that vertex."""
        first, second = self.shared
        aligned = self._corners[first] == self._corners[second]
        stalled = np.flatnonzero(self._corners == self._corners[self._next]).astype(np.int32)
        left = np.concatenate([first, self._next[first], stalled])
        after = self._next[second]
        right = np.concatenate(
            [np.where(aligned, second, after), np.where(aligned, after, second), self._next[stalled]]
        )
        labels = components(len(self._corners), left, right)
        return np.flatnonzero(labels == np.arange(len(labels), dtype=np.int32))


@dataclass(frozen=True, eq=False)
class Islands:
    """The pieces of a mesh, largest area first."""

    of_faces: Ints
    first_faces: Ints
    face_counts: Ints
    areas: Floats

    @classmethod
    def of(cls, topology: Topology, face_areas: Floats) -> "Islands":
        firsts, labels, counts = np.unique(topology.pieces(), return_inverse=True, return_counts=True)
        areas = np.bincount(labels, face_areas).astype(np.float64)
        order = np.lexsort((-counts, -areas.round(DECIMALS)))
        return cls(np.argsort(order)[labels], firsts[order], counts[order], areas[order])

    def __len__(self) -> int:
        return len(self.areas)


def components(count: int, left: Ints, right: Ints) -> Ints:
    """For each node of a graph, the smallest node that it is connected to."""
    labels = np.arange(count, dtype=np.int32)
    while len(left):
        np.minimum.at(labels, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(labels, jumped := labels[labels]):
            labels = jumped
        left, right = labels[left], labels[right]
        apart = left != right
        left, right = left[apart], right[apart]
    return labels


def first_equal_rows(rows: Ints) -> Ints:
    """For each row, the first row that equals it."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    fresh = np.ones(len(rows), bool)
    fresh[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    firsts = np.empty(len(rows), np.int32)
    firsts[order] = order[fresh][np.cumsum(fresh) - 1]
    return firsts


def welded(positions: Floats) -> Ints:
    """For each vertex, the first that is equal to it at six decimals."""
    return first_equal_rows(np.rint(positions * 10**DECIMALS).astype(np.int64))
