"""Cutting a surface into compact cells of triangles."""

import math

import numpy as np

from engine.core.arrays import Floats, Ints

NO_CELL = -1


def cut(centres: Floats, most: int) -> tuple[Ints, Ints]:
    """An order that keeps each cell together and its neighbours near, and the cells' edges in that order."""
    columns, cells = np.ascontiguousarray(centres.T), []
    pending: list[tuple[Ints, int]] = [(np.arange(len(centres)), math.ceil(len(centres) / most))]
    while pending:
        members, count = pending.pop()
        if count <= 1:
            cells.append(np.sort(members))
            continue
        points, before = columns.take(members, axis=1), count // 2
        split = len(members) * before // count
        order = np.argpartition(points[np.ptp(points, axis=1).argmax()], split)
        pending += [(members[order[split:]], count - before), (members[order[:split]], before)]
    return np.concatenate(cells), np.cumsum([0, *map(len, cells)])


def compacted(triangles: Ints) -> tuple[Ints, Ints]:
    """The vertices that the triangles use, and the triangles as indices into those."""
    if not triangles.size or (lowest := int(triangles.min())) + 8 * triangles.size < triangles.max():
        vertices, corners = np.unique(triangles, return_inverse=True)
        return vertices, corners.reshape(-1, 3)
    is_used = np.bincount(triangles.ravel() - lowest) > 0  # quicker than sorting, where they lie close together
    return is_used.nonzero()[0] + lowest, (is_used.cumsum() - 1)[triangles - lowest]
