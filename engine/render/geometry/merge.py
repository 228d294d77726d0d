"""Many meshes as one, so that they take one draw: still geometry baked in world space, and pools for instancing."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints, run_starts
from engine.render.geometry.chunks import Chunks, facets, morton_order, spatial_chunks
from engine.scene.geometry.joining import join_meshes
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
    """Keeps merged meshes from one batch table to the next, so that an edit rebuilds only what it touched."""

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
        for pool in (pool for pool in pools if len(pool) > 1):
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
        cut = chunks[meshes[0]]
        mesh = meshes[0].with_triangles(cut.triangles)
        return Merged(mesh, cut.starts, cut.counts, np.zeros(len(cut.starts), np.int64), cut.bounds)

    # Neighbours go side by side, so that what is in view forms few long ranges.
    centres = np.array([mesh.bounds for mesh in meshes]).mean(axis=1)
    order, _ = morton_order(np.einsum("ni,nij->nj", centres, matrices[:, :3, :3]) + matrices[:, 3, :3], len(meshes))
    meshes, matrices = [meshes[index] for index in order], matrices[order]
    cuts = [chunks[mesh] for mesh in meshes]
    triangle_counts = np.array([len(mesh.triangles) for mesh in meshes])
    chunk_counts = np.array([len(cut.starts) for cut in cuts])
    starts = np.concatenate([cut.starts for cut in cuts])
    starts += np.repeat(np.cumsum(triangle_counts) - triangle_counts, chunk_counts)
    return Merged(
        join_meshes([mesh.with_triangles(chunks[mesh].triangles) for mesh in meshes], matrices),
        starts,
        np.diff(starts, append=triangle_counts.sum()),
        np.repeat(order, chunk_counts),
        np.concatenate([cut.bounds for cut in cuts]),
    )
