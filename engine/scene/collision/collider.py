"""Rays and boxes against a scene's triangles."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Bools, Floats, Ints, normalized
from engine.scene.collision.index import PlacedShapes, Shape, corners_of, cross, inverses, ray_distances, triangle_tree
from engine.scene.instances import ChangeLog, InstanceGroup
from engine.scene.lod import lods_at
from engine.scene.material import Material
from engine.scene.transforms import transform_bounds, transform_points
from engine.shading.features import TEXTURED

_INSTANCES_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class Hit:
    """Where a ray met a surface. `normal` is the face's, of length 1, on the side that the ray came from."""

    point: Floats
    normal: Floats
    distance: float
    material: Material
    object_name: str


@dataclass(frozen=True, eq=False)
class Pick:
    """A surface as it is drawn: `lod` is its level of detail, and `instance` its row in the group's transforms."""

    hit: Hit
    shape: Shape = field(repr=False)
    instance: int

    @property
    def lod(self) -> int:
        return self.shape.lod

    level = lod  # its former name


class Collider:
    """Answers queries from trees that it builds on first use. Materials and visibility are read at each query."""

    def __init__(self) -> None:
        self._groups: Collection[InstanceGroup] = ()
        self._structure = self._clock = -1
        # By (every LOD, has moved). The groups that move are kept apart, so that a move leaves the rest indexed.
        self._indexes: dict[tuple[bool, bool], PlacedShapes] = {}

    def update(self, groups: Collection[InstanceGroup], change_log: ChangeLog) -> None:
        if change_log.clock == self._clock:
            return
        if change_log.structure != self._structure:
            self._indexes.clear()
        for group in change_log.touched_since(self._clock):
            for (every_lod, moving), index in list(self._indexes.items()):
                if index.placed.get(group, group.transforms) is not group.transforms:
                    self._indexes.pop((every_lod, moving), None)
                    self._indexes.pop((every_lod, True), None)
        self._groups, self._structure, self._clock = groups, change_log.structure, change_log.clock

    def raycast(self, origin: ArrayLike, direction: ArrayLike, floating: bool = False) -> Hit | None:
        """The nearest solid surface of the first level of detail, from either side."""
        found = self.nearest(origin, direction, lambda shape: is_solid(shape.material, floating))
        return found.hit if found else None

    def pick(self, eye: ArrayLike, direction: ArrayLike) -> Pick | None:
        """What a camera at `eye` sees along a ray: no culled back face, and no clear texel of a cut-out."""
        return self.nearest(eye, direction, lambda shape: True, as_drawn=True)

    def nearest(
        self, origin: ArrayLike, direction: ArrayLike, wanted: Callable[[Shape], bool], *, as_drawn: bool = False
    ) -> Pick | None:
        start, heading = np.asarray(origin, np.float64), normalized(np.asarray(direction, np.float64))
        best: Pick | None = None
        limit = math.inf
        for index in self._both_indexes(as_drawn):
            _, rows, entries = index.tree.along(start[None], heading[None], limit)
            order = entries.argsort()
            rows, entries = rows[order], entries[order]
            # Nearest box first, with the other instances of its shape, until a hit lies before every box left.
            while len(rows) and entries[0] <= limit:
                shapes = index.shape_of[rows]
                shape, taken = index.shapes[shapes[0]], shapes == shapes[0]
                if shape.group.visible and wanted(shape):
                    taken &= (taken.cumsum() <= _INSTANCES_AT_ONCE) & (entries <= limit)
                    if found := _cast(index, shape, rows[taken], start, heading, limit, as_drawn):
                        best, limit = found, found.hit.distance
                rows, entries = rows[~taken], entries[~taken]
        return best

    def triangles_in(self, low: Floats, high: Floats, floating: bool = False) -> Floats:
        """(T, 3, 3) world corners of the solid triangles that may touch a box."""
        found: list[Floats] = [np.zeros((0, 3, 3))]
        for index in self._both_indexes(False):
            rows = index.tree.within(low, high)
            for row, matrix in zip(rows, index.matrices(rows), strict=True):
                shape = index.shapes[index.shape_of[row]]
                if shape.group.visible and is_solid(shape.material, floating):
                    inverse = inverses(matrix[None, :3, :3])[0]
                    centre, half = ((low + high) / 2 - matrix[3, :3]) @ inverse, (high - low) / 2 @ np.abs(inverse)
                    triangles = triangle_tree(shape.mesh).within(centre - half, centre + half)
                    found.append(transform_points(corners_of(shape.mesh, triangles), matrix))
        return np.concatenate(found)

    def _both_indexes(self, every_lod: bool) -> list[PlacedShapes]:
        for moving in (False, True):
            if (every_lod, moving) not in self._indexes:
                groups = [group for group in self._groups if group.has_moved == moving]
                self._indexes[every_lod, moving] = PlacedShapes(groups, every_lod)
        return [index for moving in (False, True) if (index := self._indexes[every_lod, moving]).shapes]


def is_solid(material: Material, floating: bool) -> bool:
    return material.collide or (floating and material.water_surface)


def _cast(
    index: PlacedShapes, shape: Shape, rows: Ints, start: Floats, heading: Floats, limit: float, as_drawn: bool
) -> Pick | None:
    """One ray against some instances of one shape. It keeps its length in their spaces, so distances carry over."""
    matrices = index.matrices(rows)
    if as_drawn:
        centres, _ = transform_bounds(shape.group.bounds, matrices)
        drawn = lods_at(np.linalg.norm(centres - start, axis=1), shape.group.radii) == shape.lod
        rows, matrices = rows[drawn], matrices[drawn]
    inverse = inverses(matrices[:, :3, :3])
    origins, directions = ((start - matrices[:, 3:, :3]) @ inverse)[:, 0], heading @ inverse
    rays, triangles, _ = triangle_tree(shape.mesh).along(origins, directions, limit)
    if not len(rays):
        return None
    corners = corners_of(shape.mesh, triangles)
    distances, u, v = ray_distances(corners, origins[rays], directions[rays])
    if as_drawn:
        met = np.flatnonzero(distances < limit)
        weights = np.stack([1 - u[met] - v[met], u[met], v[met]], axis=1)
        distances[met[~_is_drawn(shape, triangles[met], weights, directions[rays[met]])]] = np.inf
    nearest = distances.argmin()
    if not (distance := float(distances[nearest])) < limit:
        return None
    a, b, c = corners[nearest]
    normal = inverse[rays[nearest]] @ cross(b - a, c - a)
    normal /= math.copysign(math.hypot(*normal), -(normal @ heading))
    hit = Hit(start + heading * distance, normal + 0.0, distance, shape.material, shape.group.name)
    return Pick(hit, shape, int(index.instance_of[rows[rays[nearest]]]))


def _is_drawn(shape: Shape, triangles: Ints, weights: Floats, directions: Floats) -> Bools:
    mesh, material = shape.mesh, shape.material
    a, b, c = corners_of(mesh, triangles).swapaxes(0, 1)
    drawn: Bools = material.two_sided | (np.vecdot(cross(b - a, c - a), directions) < 0)
    texture = material.texture
    moving = material.animation or any(material.texture_velocity)
    if texture is None or mesh.uvs is None or moving or material.broken or TEXTURED not in material.features:
        return drawn
    if (mode := material.alpha_mode) not in ("mask", "blend"):
        return drawn
    uvs = np.einsum("nc,nci->ni", weights, mesh.uvs[mesh.triangles[triangles]])
    matrix = np.reshape(texture.transform, (2, 3))
    uvs = uvs @ matrix[:, :2].T + matrix[:, 2]
    alpha = texture.image.pixels[0, ::-1, :, 3]
    wraps = texture.wrap or (material.wrap or "repeat",) * 2
    columns, rows = (_texels(uvs[:, axis], alpha.shape[1 - axis], wraps[axis]) for axis in (0, 1))
    return drawn & (alpha[rows, columns] >= (material.alpha_cutoff * 255 if mode == "mask" else 8))


def _texels(coordinates: Floats, size: int, wrap: str) -> Ints:
    if wrap != "clamp":
        coordinates = coordinates % 1 if wrap == "repeat" else 1 - np.abs(coordinates % 2 - 1)
    return np.clip(coordinates * size, 0, size - 1).astype(np.intp)
