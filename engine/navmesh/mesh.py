"""A navmesh as its file has it: every vertex in order, polygons whole, and the line that each came from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.core.arrays import Floats, Ints, concatenated_ranges
from engine.formats.models.geometry.polygons import Polygons
from engine.navmesh.materials import UNKNOWN, exact_kind, guessed_kind
from engine.navmesh.triangulation import triangulate

DECIMALS = 6


@dataclass(frozen=True)
class Departure:
    """One way in which a file differs from what the editor writes, and the first line that does."""

    line: int
    found: str
    change: str  # what `fix` does about it


@dataclass(frozen=True, eq=False)
class Navmesh:
    path: Path
    positions: Floats  # (V, 3) float64
    vertex_lines: Ints
    corners: Ints  # the vertices of all faces, end to end
    face_sizes: Ints
    face_lines: Ints
    face_materials: Ints  # into `material_names`
    material_names: tuple[str, ...]  # "" for faces with none
    face_groups: Ints  # into `group_names`
    group_names: tuple[str, ...]
    departures: tuple[Departure, ...]

    @cached_property
    def face_starts(self) -> Ints:
        return np.cumsum(self.face_sizes, dtype=np.int64) - self.face_sizes

    @cached_property
    def kinds(self) -> Ints:
        """Each face's index into `KINDS` by its exact name, as the game reads it, or `UNKNOWN`."""
        return _classified(self.material_names, self.face_materials, exact_kind)

    @cached_property
    def guessed_kinds(self) -> Ints:
        """What each face was meant to be. Group names stand in when an export lost all the materials."""
        if names_a_kind(self.material_names):
            return _classified(self.material_names, self.face_materials, guessed_kind)
        return _classified(self.group_names, self.face_groups, guessed_kind)

    @cached_property
    def triangle_faces(self) -> Ints:
        return np.repeat(np.arange(len(self.face_sizes), dtype=np.int32), self.face_sizes - 2)

    @cached_property
    def triangles(self) -> Ints:
        """(T, 3), in the order of the faces. A face with n corners gives n - 2, so each of its edges is kept."""
        return triangulate(Polygons(self.positions, self.corners, self.face_sizes))

    @cached_property
    def triangle_areas(self) -> Floats:
        a, b, c = (self.positions.take(self.triangles[:, corner], axis=0) for corner in range(3))
        areas: Floats = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
        return areas

    @cached_property
    def face_areas(self) -> Floats:
        return np.bincount(self.triangle_faces, self.triangle_areas, len(self.face_sizes)).astype(np.float64)

    def face_centres(self, faces: Ints) -> Floats:
        sizes = self.face_sizes[faces]
        points = self.positions[self.corners[concatenated_ranges(self.face_starts[faces], sizes)]]
        centres: Floats = np.add.reduceat(points, np.cumsum(sizes) - sizes) / sizes[:, None] if len(faces) else points
        return centres


def names_a_kind(names: tuple[str, ...]) -> bool:
    return any(guessed_kind(name) != UNKNOWN for name in names)


def _classified(names: tuple[str, ...], indices: Ints, classify: Callable[[str], int]) -> Ints:
    return np.array([classify(name) for name in names], np.int8)[indices]
