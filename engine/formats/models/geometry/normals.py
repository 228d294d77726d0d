"""Normals for faces that have none. A face counts by its angle at the vertex, so tessellation does not tilt them."""

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, concatenated_ranges
from engine.formats.models.geometry.polygons import Polygons
from engine.formats.models.geometry.welding import Attribute, merge_equal

_UP = (0, 1, 0)
_MOST_FACES_AT_A_CREASE = 64  # comparing each face at a vertex with each other one is quadratic
_CORNERS_PER_CHUNK = 1 << 14


def unit_normals(vectors: Floats) -> tuple[Floats, Bools]:
    """float32 vectors of length 1, and which of them had a direction. The others point up."""
    with np.errstate(all="ignore"):
        vectors = vectors.astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        usable = (lengths > 1e-12) & (lengths < np.inf)
        vectors /= lengths[:, None]
    vectors[~usable] = _UP
    return vectors, usable


def completed_normals(positions: Floats, triangles: Ints, given: Floats | None) -> Floats:
    """A vertex with no usable normal takes that of one of its triangles."""
    normals, usable = unit_normals(np.zeros_like(positions) if given is None else given)
    if not usable.all():
        lacking = triangles[~usable[triangles].all(axis=1)].ravel()
        of_faces = unit_normals(Polygons(positions, lacking, np.full(len(lacking) // 3, 3)).face_normals())[0]
        needed = np.flatnonzero(~usable[lacking])
        normals[lacking[needed]] = of_faces.take(needed // 3, axis=0)  # `repeat` would hold Python's lock
    return normals


def grouped_normals(polygons: Polygons, groups: Ints) -> Attribute:
    """Faces in one smoothing group share a normal where they share a vertex. Group 0 is flat."""
    flat = polygons.face_normals()
    indices = np.repeat(np.arange(len(flat), dtype=np.int32), polygons.sizes)
    if not groups.any():
        return Attribute(unit_normals(flat)[0], indices)
    faces = np.flatnonzero(groups)
    smooth = polygons if len(faces) == len(groups) else polygons.select(faces)
    chosen, numbers = merge_equal(smooth.corners, [np.repeat(groups[faces], smooth.sizes)])
    angles = smooth.corner_angles()
    sums = np.empty((len(chosen), 3), np.float32)
    for axis in range(3):
        sums[:, axis] = np.bincount(numbers, np.repeat(flat[faces, axis], smooth.sizes) * angles, len(chosen))
    # A face and its back cancel out, and each then keeps its own normal.
    shared = np.einsum("ij,ij->i", sums, sums) > 1e-8
    in_group = np.repeat(groups != 0, polygons.sizes)
    indices[in_group] = np.where(shared[numbers], numbers + np.int32(len(flat)), indices[in_group])
    return Attribute(unit_normals(np.concatenate([flat, sums]))[0], indices)


def creased_normals(polygons: Polygons, creases: Floats) -> Attribute:
    """A face blends with those at its vertices that lie within its crease angle. A face whose angle is 0 is flat."""
    faces = np.repeat(np.arange(len(polygons.sizes)), polygons.sizes)
    own = polygons.face_normals()[faces]
    weighted = own * polygons.corner_angles()[:, None]
    least_cosines = np.cos(np.radians(creases))[faces] - 1e-6
    smooth = np.flatnonzero(creases[faces] > 0)
    smooth = smooth[np.argsort(polygons.corners[smooth], kind="stable")]
    _, firsts, which, counts = np.unique(polygons.corners[smooth], True, True, True)
    normals = own.copy()
    for start in range(0, len(smooth), _CORNERS_PER_CHUNK):
        corners, vertices = smooth[start : start + _CORNERS_PER_CHUNK], which[start : start + _CORNERS_PER_CHUNK]
        # At a crowded vertex, such as the pole of a fine sphere, an even sample of the faces stands for all.
        taken = np.minimum(counts[vertices], _MOST_FACES_AT_A_CREASE)
        steps = concatenated_ranges(np.zeros_like(taken), taken) * np.repeat(counts[vertices], taken)
        others = smooth[np.repeat(firsts[vertices], taken) + steps // np.repeat(taken, taken)]
        selves = np.repeat(corners, taken)
        near = np.einsum("ij,ij->i", own[selves], own[others]) >= least_cosines[selves]
        sums = np.add.reduceat(weighted[others] * near[:, None], np.cumsum(taken) - taken)
        blended, usable = unit_normals(sums)
        normals[corners[usable]] = blended[usable]
    normals = unit_normals(normals)[0]
    chosen, numbers = merge_equal(polygons.corners, list(np.rint(normals.T * 4096).astype(np.int16, order="C")))
    return Attribute(normals[chosen], numbers)
