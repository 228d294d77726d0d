"""Cutting a large mesh into pieces, so that its near end can be fine while its far end is coarse."""

import math

import numpy as np

from engine.core.arrays import Ints
from engine.scene.mesh import Mesh

PIECE_TRIANGLES = 1 << 14


def cut(mesh: Mesh) -> list[Mesh]:
    """The pieces are compact, since the border of each is never simplified."""
    a, b, c = (mesh.positions.take(corners, axis=0) for corners in mesh.triangles.T)
    centres = np.ascontiguousarray((a + b + c).T)
    pieces, pending = [], [np.arange(len(mesh.triangles))]
    while pending:
        members = pending.pop()
        count = math.ceil(len(members) / PIECE_TRIANGLES)
        if count <= 1:
            pieces.append(mesh.subset(*compacted(mesh.triangles[np.sort(members)])))
            continue
        points = centres.take(members, axis=1)
        split = len(members) * (count // 2) // count
        order = np.argpartition(points[np.ptp(points, axis=1).argmax()], split)
        pending += [members[order[split:]], members[order[:split]]]
    return pieces


def compacted(triangles: Ints) -> tuple[Ints, Ints]:
    """The vertices that the triangles use, and the triangles as indices into those."""
    if not triangles.size or (lowest := int(triangles.min())) + 8 * triangles.size < triangles.max():
        vertices, corners = np.unique(triangles, return_inverse=True)
        return vertices, corners.reshape(-1, 3)
    is_used = np.bincount(triangles.ravel() - lowest) > 0  # quicker than sorting, where they lie close together
    return is_used.nonzero()[0] + lowest, (is_used.cumsum() - 1)[triangles - lowest]
