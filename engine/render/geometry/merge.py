"""Many meshes as one, so that they take one draw: still geometry baked in world space, and pools for instancing."""

from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints, concatenated_ranges, frozen, normalized, run_starts
from engine.render.geometry.chunks import Chunks, facets, morton_order, spatial_chunks
from engine.scene.mesh import Mesh

_MOST_POOLED_VERTICES = 1 << 13
_POOL_VERTICES = 1 << 18  # a new mesh rebuilds only the last pool
_IDENTITY = np.eye(4, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Merged:
    """A mesh, and for each of its chunks the triangles, the placement that it came from, and its bounds there."""

    mesh: Mesh
    starts: Ints
    counts: Ints
    placements: Ints
    local_bounds: Floats


class MergeCache:
    """Keeps merged meshes from one plan to the next, so that an edit rebuilds only what it touched."""

    def __init__(self) -> None:
        self._merged: dict[Hashable, Merged] = {}

    def get(self, meshes: Sequence[Mesh], matrices: Floats, blended: bool) -> Merged:
        """Each mesh under the matrix at its index."""
        key = tuple(meshes), matrices.tobytes(), blended
        if key not in self._merged:
            self._merged[key] = _merge(meshes, matrices, blended)
        return self._merged[key]

    def pooled(self, meshes: Iterable[Mesh]) -> dict[Mesh, tuple[Mesh, range]]:
        """Small meshes side by side in few larger ones, so that one call can instance many. Gives where each went."""
        homes, room = {}, 0
        pools: list[list[Mesh]] = []
        for mesh in dict.fromkeys(meshes):
            homes[mesh] = mesh, range(len(mesh.triangles))
            if len(mesh.positions) <= _MOST_POOLED_VERTICES:
                if len(mesh.positions) > room:
                    pools.append([])
                    room = _POOL_VERTICES
                pools[-1].append(mesh)
                room -= len(mesh.positions)
        for pool in pools:
            merged = self.get(pool, np.tile(_IDENTITY, (len(pool), 1, 1)), blended=False)
            for chunk in run_starts(merged.placements):
                mesh, start = pool[merged.placements[chunk]], int(merged.starts[chunk])
                homes[mesh] = merged.mesh, range(start, start + len(mesh.triangles))
        return homes

    def keep_only(self, meshes: Iterable[Mesh]) -> None:
        used = set(meshes)
        self._merged = {key: merged for key, merged in self._merged.items() if merged.mesh in used}


def _merge(meshes: Sequence[Mesh], matrices: Floats, blended: bool) -> Merged:
    chunks: dict[Mesh, Chunks] = {mesh: (facets if blended else spatial_chunks)(mesh) for mesh in set(meshes)}
    if len(meshes) == 1 and (matrices[0] == _IDENTITY).all():
        mesh, cut = meshes[0], chunks[meshes[0]]
        if cut.triangles is not mesh.triangles:
            mesh = copy(mesh)  # the same triangles in another order need no second check
            mesh.triangles = cut.triangles
        return Merged(mesh, cut.starts, cut.counts, np.zeros(len(cut.starts), np.int64), cut.bounds)

    # Neighbours go side by side, so that what is in view forms few long ranges.
    centres = np.array([mesh.bounds for mesh in meshes]).mean(axis=1)
    order, _ = morton_order(np.einsum("ni,nij->nj", centres, matrices[:, :3, :3]) + matrices[:, 3, :3], len(meshes))
    meshes, matrices = [meshes[index] for index in order], matrices[order]
    cuts = [chunks[mesh] for mesh in meshes]
    vertex_counts = np.array([len(mesh.positions) for mesh in meshes])
    triangle_counts = np.array([len(mesh.triangles) for mesh in meshes])
    chunk_counts = np.array([len(cut.starts) for cut in cuts])

    triangles = np.concatenate([cut.triangles for cut in cuts])
    triangles += np.repeat(_offsets(vertex_counts), triangle_counts).astype(np.uint32)[:, None]
    positions, normals = (np.concatenate([getattr(mesh, name) for mesh in meshes]) for name in ("positions", "normals"))
    uvs, colors, tangents = (
        _joined(meshes, "uvs", 2, 0),
        _joined(meshes, "colors", 4, 1),
        _joined(meshes, "tangents", 4, 0),
    )

    placed = np.flatnonzero((matrices != _IDENTITY).any(axis=(1, 2)))
    vertices = concatenated_ranges(_offsets(vertex_counts)[placed], vertex_counts[placed])
    owners = np.repeat(placed, vertex_counts[placed])
    linear = matrices[:, :3, :3]
    sides = np.where(np.linalg.det(linear) < 0, -1, 1).astype(np.float32)
    cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]]) * sides[:, None, None]
    positions[vertices] = _turned(positions[vertices], linear, owners) + matrices[owners, 3, :3]
    normals[vertices] = normalized(_turned(normals[vertices], cofactors, owners))
    if tangents is not None:
        tangents[vertices, :3] = normalized(_turned(tangents[vertices, :3], linear, owners))
        tangents[vertices, 3] *= sides[owners]
    mirrored = np.repeat(sides < 0, triangle_counts)
    triangles[mirrored] = triangles[mirrored, ::-1]

    starts = np.concatenate([cut.starts for cut in cuts]) + np.repeat(_offsets(triangle_counts), chunk_counts)
    attributes = (None if array is None else frozen(array) for array in (normals, uvs, colors, tangents))
    return Merged(
        Mesh(frozen(positions), frozen(triangles), *attributes),
        starts,
        np.diff(starts, append=len(triangles)),
        np.repeat(order, chunk_counts),
        np.concatenate([cut.bounds for cut in cuts]),
    )


def _offsets(counts: Ints) -> Ints:
    return np.cumsum(counts) - counts


def _turned(vectors: Floats, matrices: Floats, owners: Ints) -> Floats:
    x, y, z = (vectors[:, axis, None] * matrices[:, axis].take(owners, axis=0) for axis in range(3))
    result: Floats = x + y + z
    return result


def _joined(meshes: Sequence[Mesh], name: str, width: int, missing: float) -> Floats | None:
    """An optional attribute of all the meshes, or None when none has it."""
    if all(getattr(mesh, name) is None for mesh in meshes):
        return None
    joined, start = np.full((sum(len(mesh.positions) for mesh in meshes), width), missing, np.float32), 0
    for mesh in meshes:
        if (values := getattr(mesh, name)) is not None:
            joined[start : start + len(values), : values.shape[1]] = values
        start += len(mesh.positions)
    return joined
