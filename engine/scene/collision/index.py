"""The two tiers of a collision query: a tree over placed meshes, and a tree over each mesh's triangles."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.core.arrays import Floats, Ints, concatenated_ranges
from engine.scene.animation.affine import to_matrices
from engine.scene.animation.poser import Poser
from engine.scene.collision.bvh import BoxTree
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material
from engine.scene.mesh import Mesh

_NEXT, _AFTER_NEXT = np.array([1, 2, 0]), np.array([2, 0, 1])
_EDGE_TOLERANCE = 1e-7  # closes the crack that rounding leaves along a shared edge

# A tree depends on its immutable mesh alone and is freed with it, so a reloaded scene reuses it.
_TRIANGLE_TREES: "WeakKeyDictionary[Mesh, BoxTree]" = WeakKeyDictionary()


class Shape(NamedTuple):
    """One part of one level of detail of a group."""

    group: InstanceGroup
    lod: int
    mesh: Mesh
    material: Material

    def is_solid(self, floating: bool = False) -> bool:
        """Whether rays and walkers meet it. A group's own word comes before its material's."""
        group, material = self.group, self.material
        collides = (group.collide_only or material.collide) if group.collide is None else group.collide
        return collides or (floating and material.water_surface)


class PlacedShapes:
    """A row for each instance of each shape, as the groups stood when it was made."""

    def __init__(self, groups: Sequence[InstanceGroup], every_lod: bool) -> None:
        self.placed = {group: group.transforms for group in groups}
        self.shapes: list[Shape] = []
        first_matrices: list[int] = []
        total = 0
        for group in groups:
            for lod, parts in enumerate(group.lods if every_lod else group.lods[:1]):
                self.shapes += [Shape(group, lod, *part) for part in parts]
                first_matrices += [total] * len(parts)
            total += len(group.transforms)
        counts = np.array([len(shape.group.transforms) for shape in self.shapes], np.intp)
        self.shape_of = np.repeat(np.arange(len(counts)), counts)
        self.instance_of = concatenated_ranges(np.zeros_like(counts), counts)
        self._matrix_of = np.array(first_matrices, np.intp)[self.shape_of] + self.instance_of
        bounds = np.array([shape.mesh.bounds for shape in self.shapes], np.float64).reshape(-1, 2, 3)
        self._bounds = bounds[self.shape_of]
        self._place(np.concatenate([np.zeros((0, 4, 4), np.float32), *self.placed.values()]), self._bounds)

    def matrices(self, rows: Ints) -> Floats:
        return np.asarray(self._matrices[self._matrix_of[rows]], np.float64)

    def mesh_at(self, row: int) -> Mesh:
        return self.shapes[int(self.shape_of[row])].mesh

    def _place(self, all_matrices: Floats, bounds: Floats) -> None:
        self._matrices = all_matrices
        matrices = self.matrices(np.arange(len(self.shape_of)))
        centres = np.einsum("ni,nij->jn", bounds.mean(axis=1), matrices[:, :3, :3]) + matrices[:, 3, :3].T
        halves = np.einsum("ni,nij->jn", (bounds[:, 1] - bounds[:, 0]) / 2, np.abs(matrices[:, :3, :3]))
        self.tree = BoxTree(centres - halves, centres + halves)


class PosedShapes(PlacedShapes):
    """The shapes of groups that clips play, at one time. A mesh is deformed only when a query reaches its box."""

    def __init__(self, groups: Sequence[InstanceGroup], every_lod: bool) -> None:
        super().__init__(groups, every_lod)
        self._saved = self._matrices
        self._poser = Poser(groups)
        self._group_of = self._poser.group_of[self._matrix_of]
        self._deforms = np.array([shape.group.deforms for shape in self.shapes], bool)[self.shape_of]
        lods = (parts for group in groups for parts in (group.bind_lods if every_lod else group.bind_lods[:1]))
        self._bind_meshes = [part.mesh for parts in lods for part in parts]
        self._time: float | None = None
        self._deformed: dict[tuple[int, int], Mesh] = {}

    def pose(self, time: float | None) -> None:
        if time == self._time:
            return
        self._time, self._deformed = time, {}
        if time is None:
            self._place(self._saved, self._bounds)
        else:
            pose = self._poser.at(time)
            posed_bounds = pose.bounds.transpose(2, 0, 1)[self._group_of]
            self._place(
                to_matrices(pose.transforms), np.where(self._deforms[:, None, None], posed_bounds, self._bounds)
            )

    def mesh_at(self, row: int) -> Mesh:
        number = int(self.shape_of[row])
        motion = self.shapes[number].group.motion
        if self._time is None or not (motion and motion.deforms):
            return super().mesh_at(row)
        key = number, int(self.instance_of[row]) % len(motion.nodes)
        if key not in self._deformed:
            self._deformed[key] = motion.deformed(self._bind_meshes[number], self._time, key[1])
        return self._deformed[key]


def triangle_tree(mesh: Mesh) -> BoxTree:
    if (tree := _TRIANGLE_TREES.get(mesh)) is None:
        axes = np.ascontiguousarray(mesh.positions.T)
        a, b, c = (axes.take(mesh.triangles[:, corner], axis=1) for corner in range(3))
        tree = _TRIANGLE_TREES[mesh] = BoxTree(np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c))
    return tree


def corners_of(mesh: Mesh, triangles: Ints) -> Floats:
    """(T, 3, 3)."""
    return mesh.positions.take(mesh.triangles.take(triangles, axis=0), axis=0).astype(np.float64)


def inverses(linear: Floats) -> Floats:
    """Of (N, 3, 3) matrices. An object that was scaled flat is given a hair's thickness, since it is still drawn."""
    try:
        return np.linalg.inv(linear)
    except np.linalg.LinAlgError:
        left, scales, right = np.linalg.svd(linear)
        scales = np.maximum(scales, scales[:, :1] * 1e-7 + 1e-30)
        return np.linalg.inv(left * scales[:, None] @ right)


def cross(a: Floats, b: Floats) -> Floats:
    """As `np.cross`, in a fifth of its time on small arrays."""
    result: Floats = a.take(_NEXT, -1) * b.take(_AFTER_NEXT, -1) - a.take(_AFTER_NEXT, -1) * b.take(_NEXT, -1)
    return result


def ray_distances(corners: Floats, origins: Floats, directions: Floats) -> tuple[Floats, Floats, Floats]:
    """How far each ray runs to either side of its triangle (or infinity), and the weights of corners 1 and 2."""
    first = corners[..., 0, :]
    edge1, edge2, offset = corners[..., 1, :] - first, corners[..., 2, :] - first, origins - first
    p, q = cross(directions, edge2), cross(offset, edge1)
    determinant = np.vecdot(edge1, p)
    scale = 1 / np.where(np.abs(determinant) < 1e-200, np.nan, determinant)
    u, v, distances = np.vecdot(offset, p) * scale, np.vecdot(directions, q) * scale, np.vecdot(edge2, q) * scale
    inside = (np.minimum(u, v) >= -_EDGE_TOLERANCE) & (u + v <= 1 + _EDGE_TOLERANCE) & (distances >= 0)
    return np.where(inside, distances, np.inf), u, v
