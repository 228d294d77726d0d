"""Cutting a mesh into runs of triangles that can be culled, or sorted, apart."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints, frozen, normalized, run_starts
from engine.scene.mesh import Mesh

_MOST_UNCUT_TRIANGLES = 1024
# The triangles in a chunk, and in a run that moves as one. A light mesh has large triangles, so both are fewer.
_CUT, _LIGHT_CUT, _MOST_LIGHT_TRIANGLES = (512, 16), (96, 1), 16_000
_CHUNKS_AT_ONCE = 32
_FACET_TRIANGLES = 16


@dataclass(frozen=True, eq=False)
class Chunks:
    triangles: Ints  # the mesh's, with each chunk's together
    starts: Ints
    bounds: Floats  # (chunks, 2, 3)

    @property
    def counts(self) -> Ints:
        return np.diff(self.starts, append=len(self.triangles))


def morton_order(points: Floats, cell_count: int) -> tuple[Ints, Ints]:
    """An order that keeps neighbours together, and the cell of each point in that order."""
    columns = np.ascontiguousarray(points.T)
    low = columns.min(axis=1)
    size = (columns.max(axis=1) - low).astype(np.float64)
    splits: list[int] = []  # always across the longest side, so that a flat level wastes no bit on its height
    for _ in range(min(max(cell_count - 1, 0).bit_length(), 16)):
        splits.append(int(np.argmax(size / 2.0 ** np.bincount(np.array(splits, int), minlength=3))))
    bits = np.bincount(np.array(splits, int), minlength=3).tolist()
    steps = [
        np.minimum((columns[axis] - low[axis]) / max(size[axis], 1e-30) * 2 ** bits[axis], 2 ** bits[axis] - 1)
        for axis in range(3)
    ]
    coordinates = [step.astype(np.uint16) for step in steps]
    cells = np.zeros(len(points), np.uint16)
    for axis in splits:
        bits[axis] -= 1
        cells = cells << 1 | coordinates[axis] >> bits[axis] & 1
    order = np.argsort(cells, kind="stable")
    return order, cells[order]


def spatial_chunks(mesh: Mesh) -> Chunks:
    """For culling."""
    if len(mesh.triangles) <= _MOST_UNCUT_TRIANGLES:
        return Chunks(mesh.triangles, np.zeros(1, np.int64), mesh.bounds[None])
    size, run = _LIGHT_CUT if len(mesh.triangles) <= _MOST_LIGHT_TRIANGLES else _CUT
    # Exporters write neighbours together, so short runs move as one. That also keeps their shared vertices cached.
    whole = len(mesh.triangles) // run * run
    runs = mesh.triangles[:whole].reshape(-1, 3 * run)
    order, cells = morton_order(mesh.positions.take(runs[:, 0], axis=0), whole // size)
    triangles = np.empty_like(mesh.triangles)
    runs.take(order, axis=0, out=triangles[:whole].reshape(runs.shape), mode="clip")
    triangles[whole:] = mesh.triangles[whole:]
    return _with_bounds(mesh, frozen(triangles), run * run_starts(cells))


def cluster_chunks(mesh: Mesh, starts: Ints, blended: bool) -> Chunks:
    """One for each run of triangles that begins at `starts`, or one for each facet of those."""
    return _with_bounds(mesh, mesh.triangles, np.union1d(starts, _facet_starts(mesh)) if blended else starts)


def facets(mesh: Mesh) -> Chunks:
    """For sorting: consecutive triangles that touch and lie in one plane, as those of one pane do.

    Sorting a pane's two triangles apart would let another pane come between them.
    """
    return _with_bounds(mesh, mesh.triangles, _facet_starts(mesh))


def _facet_starts(mesh: Mesh) -> Ints:
    corners = mesh.positions[mesh.triangles].astype(np.float64)
    normals = normalized(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    shared_corners = (corners[1:, :, None] == corners[:-1, None]).all(axis=3).sum(axis=(1, 2))
    continues = np.append(False, (shared_corners >= 1) & ((normals[1:] * normals[:-1]).sum(axis=1) > 0.9999))
    index = np.arange(len(corners))
    within_facet = index - np.maximum.accumulate(np.where(continues, 0, index))
    return np.flatnonzero(within_facet % _FACET_TRIANGLES == 0)


def _with_bounds(mesh: Mesh, triangles: Ints, starts: Ints) -> Chunks:
    bounds = np.empty((len(starts), 2, 3), np.float32)
    edges = np.append(starts, len(triangles))
    for first in range(0, len(starts), _CHUNKS_AT_ONCE):  # a few at a time, so that their corners stay in the cache
        part = edges[first : first + _CHUNKS_AT_ONCE + 1]
        corners = np.ascontiguousarray(mesh.positions.take(triangles[part[0] : part[-1]].ravel(), 0, mode="clip").T)
        for side, extreme in enumerate((np.minimum, np.maximum)):
            bounds[first : first + _CHUNKS_AT_ONCE, side] = extreme.reduceat(corners, 3 * (part[:-1] - part[0]), 1).T
    return Chunks(triangles, starts, bounds)
