"""How far points are from a surface, and how far one level of detail strays from another."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats, run_starts
from engine.scene.mesh import Mesh

_SAMPLES = 192  # of a surface's corners, and as many of its triangles' centres
_PAIRS_AT_ONCE = 1 << 20


def lod_error(fine: Sequence[Mesh], coarse: Sequence[Mesh]) -> float:
    """About the farthest that either surface lies from the other, in their own units.

    It samples a few hundred points of each, so that it is quick enough for loading. Where one has no triangle, the
    error is the other's size.
    """
    first, second = _corners(fine), _corners(coarse)
    if not len(first) or not len(second):
        both = np.concatenate([first, second]).reshape(-1, 3)
        return float(np.linalg.norm(np.ptp(both, axis=0))) if len(both) else 0.0
    return float(max(distances_to(first, _samples(second)).max(), distances_to(second, _samples(first)).max()))


def distances_to(corners: Floats, points: Floats) -> Floats:
    """From each of (N, 3) points to the nearest of (T, 3, 3) triangles, exactly."""
    origin = corners[0, 0].astype(np.float64)  # keeps the digits of a model that is far from zero
    corners, points = corners - origin, points - origin
    centres = (corners[:, 0] + corners[:, 1] + corners[:, 2]) / 3
    offsets = corners - centres[:, None]
    radii = np.sqrt(_dot(offsets, offsets).max(axis=1))
    found, step = [], max(_PAIRS_AT_ONCE // len(corners), 1)
    for start in range(0, len(points), step):
        some = points[start : start + step]
        squared = np.einsum("ni,it->nt", -2 * some, np.ascontiguousarray(centres.T))
        squared += _dot(centres, centres)
        squared += _dot(some, some)[:, None]
        # The triangle with the nearest centre bounds the search, and few others' spheres reach within that bound.
        nearest = squared.argmin(axis=1)
        may_be_nearer = squared <= np.square(_point_to_triangle(some, corners[nearest])[:, None] + radii)
        may_be_nearer[np.arange(len(some)), nearest] = True
        rows, triangles = may_be_nearer.nonzero()
        found.append(np.minimum.reduceat(_point_to_triangle(some[rows], corners[triangles]), run_starts(rows)))
    return np.concatenate(found)


def _point_to_triangle(points: Floats, corners: Floats) -> Floats:
    """Row by row: to the plane where the point is over the triangle, and else to the nearest edge."""
    edges, offsets = corners[:, [1, 2, 0]] - corners, points[:, None] - corners
    along = np.clip(_dot(offsets, edges) / np.maximum(_dot(edges, edges), 1e-300), 0, 1)
    beside = offsets - along[..., None] * edges
    normals = np.cross(edges[:, 0], edges[:, 1])
    is_over = (_dot(np.cross(edges, offsets), normals[:, None]) > 0).all(axis=1)
    to_plane = _dot(offsets[:, 0], normals) ** 2 / np.maximum(_dot(normals, normals), 1e-300)
    return np.sqrt(np.where(is_over, to_plane, _dot(beside, beside).min(axis=1)))


def _dot(a: Floats, b: Floats) -> Floats:
    result: Floats = np.einsum("...i,...i->...", a, b)
    return result


def _corners(meshes: Sequence[Mesh]) -> Floats:
    return np.concatenate([np.zeros((0, 3, 3), np.float32), *(m.positions.take(m.triangles, axis=0) for m in meshes)])


def _samples(corners: Floats) -> Floats:
    """The outermost corners are always among them, since a spire or a mast is what a coarse level loses."""
    points, random = corners.reshape(-1, 3), np.random.default_rng(0)
    outermost = np.concatenate([points.argmin(axis=0), points.argmax(axis=0)])
    chosen = random.choice(len(points), min(_SAMPLES, len(points)), replace=False)
    return np.concatenate([points[outermost], points[chosen], corners[chosen // 3].mean(axis=1)])
