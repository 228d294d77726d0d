"""A level's triangles in world space, for what is laid out on them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from engine.core.arrays import Floats, concatenated_ranges
from engine.scene.mesh import Mesh

_PAIRS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Patch:
    """One mesh under some matrices. Equal patches have equal triangles, so they serve as a key."""

    mesh: Mesh
    matrices: bytes = field(repr=False)  # (N, 4, 4) float64

    @property
    def triangle_count(self) -> int:
        return len(self.mesh.triangles) * (len(self.matrices) // 128)


def world_triangles(patches: Iterable[Patch]) -> Floats:
    """(T, 3, 3), counter-clockwise. No matrix product is used, since its rounding depends on the processor."""
    found = [np.zeros((0, 3, 3))]
    for patch in patches:
        matrices = np.frombuffer(patch.matrices, np.float64).reshape(-1, 1, 4, 4)
        x, y, z = patch.mesh.positions.astype(np.float64).T[:, :, None]
        points = (
            x * matrices[:, :, 0, :3] + y * matrices[:, :, 1, :3] + z * matrices[:, :, 2, :3] + matrices[:, :, 3, :3]
        )
        corners = points[:, patch.mesh.triangles]
        mirrored = np.linalg.det(matrices[:, 0, :3, :3]) < 0
        corners[mirrored] = corners[mirrored, :, ::-1]
        found.append(corners.reshape(-1, 3, 3))
    return np.concatenate(found)


def area_normals(triangles: Floats) -> tuple[Floats, Floats]:
    """Each triangle's normal, as long as its area, and that area."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2
    x, y, z = normals.T
    return normals, np.sqrt(x * x + y * y + z * z)


def nearest_heights(triangles: Floats, points: Floats) -> Floats:
    """For each point, the height of the nearest triangle straight above or below it. NaN where there is none."""
    heights, gaps = np.full(len(points), np.nan), np.full(len(points), np.inf)
    order = np.argsort(points[:, 0])
    xs = points[order, 0]
    starts = np.searchsorted(xs, triangles[..., 0].min(axis=1), "left")
    counts = np.searchsorted(xs, triangles[..., 0].max(axis=1), "right") - starts
    batches = np.flatnonzero(np.diff(np.cumsum(counts) // _PAIRS_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(triangles)), batches):
        which = order[concatenated_ranges(starts[batch], counts[batch])]
        found = _heights_within(triangles[np.repeat(batch, counts[batch])], points[which])
        which, found = which[np.isfinite(found)], found[np.isfinite(found)]
        gap = np.abs(found - points[which, 1])
        np.minimum.at(gaps, which, gap)
        nearest = gap == gaps[which]
        heights[which[nearest]] = found[nearest]
    return heights


def _heights_within(triangles: Floats, points: Floats) -> Floats:
    ab, ac, ap = (corner - triangles[:, 0] for corner in (triangles[:, 1], triangles[:, 2], points))
    with np.errstate(all="ignore"):
        whole = ab[:, 0] * ac[:, 2] - ab[:, 2] * ac[:, 0]
        u = (ap[:, 0] * ac[:, 2] - ap[:, 2] * ac[:, 0]) / whole
        v = (ab[:, 0] * ap[:, 2] - ab[:, 2] * ap[:, 0]) / whole
        inside = (u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9)
        return np.where(inside, triangles[:, 0, 1] + u * ab[:, 1] + v * ac[:, 1], np.nan)
