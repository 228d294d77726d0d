"""The world that a renderer draws."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Floats, Vec3
from engine.core.diagnostics import Diagnostic, did_you_mean
from engine.scene import values
from engine.scene.camera import Camera
from engine.scene.environment import Fog, PointLight, Sky, Sun
from engine.scene.instances import ChangeLog, InstanceGroup, Part
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.transforms import box_corners, transform_bounds, transform_points

if TYPE_CHECKING:
    from engine.scene.collision.collider import Collider, Hit

_MOST_OUTLINE_POINTS = 300_000


class Scene:
    """Objects and their surroundings.

    A `background` colour replaces the sky. An `ambient` colour lights every side evenly; with None the sky does it.
    `lod_fade` is the fraction of a switch radius over which two levels of detail are dithered together.
    """

    def __init__(self, background: Vec3 | None = None, *, ambient: Vec3 | None = None) -> None:
        self.background = background
        self.ambient = ambient
        self.sun: Sun | None = Sun()
        self.sky = Sky()
        self.fog: Fog | None = None
        self.lights: list[PointLight] = []
        self.lod_fade = 0.0
        self.camera: Camera | None = None  # where a level file starts the view
        self.warnings: list[Diagnostic] = []  # from loading
        self.journal = ChangeLog()
        self._groups: dict[InstanceGroup, None] = {}
        self._collider: Collider | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("background", "ambient") and value is not None:
            value = values.color(name, value)
        elif name == "lod_fade":
            value = values.number(name, value, 0, 1)
        super().__setattr__(name, value)

    def add(
        self,
        mesh: Mesh | Sequence[Mesh],
        material: Material | Sequence[Material],
        transforms: ArrayLike | None = None,
        radii: Sequence[float] | None = None,
        *,
        name: str = "",
    ) -> InstanceGroup:
        """Place a mesh once for each matrix. A list of meshes is its levels of detail, with one radius each."""
        meshes = list(mesh) if isinstance(mesh, Sequence) else [mesh]
        materials = list(material) if isinstance(material, Sequence) else [material] * len(meshes)
        if not all(isinstance(m, Mesh) for m in meshes) or not all(isinstance(m, Material) for m in materials):
            raise TypeError("scene.add takes a Mesh or a list of them, and then a Material")
        if len(materials) != len(meshes):
            raise ValueError(f"{len(meshes)} meshes need one material or {len(meshes)}, not {len(materials)}")
        lods = [[Part(*pair)] for pair in zip(meshes, materials, strict=True)]
        return self.insert(InstanceGroup(lods, transforms, radii, name))

    def insert(self, objects: InstanceGroup) -> InstanceGroup:
        """Add a group that is in no scene, such as one that was removed."""
        if objects.journal is not None:
            raise ValueError(f"{objects!r} is in a scene already")
        objects.journal = self.journal
        self._groups[objects] = None
        self.journal.restructure()
        return objects

    def remove(self, objects: InstanceGroup) -> None:
        if objects not in self._groups:
            raise ValueError(f"{objects!r} is not in this scene")
        del self._groups[objects]
        objects.journal = None
        self.journal.restructure()

    @property
    def objects(self) -> tuple[InstanceGroup, ...]:
        return tuple(self._groups)

    @property
    def materials(self) -> tuple[Material, ...]:
        parts = (part for group in self._groups for lod in group.levels for part in lod)
        return tuple(dict.fromkeys(part.material for part in parts))

    def material(self, name: str) -> Material:
        """The first material of that name."""
        materials = self.materials
        for material in materials:
            if material.name == name:
                return material
        raise KeyError(f"the scene has no material '{name}'{did_you_mean(name, (m.name for m in materials))}")

    def bounds(self) -> Floats | None:
        """`[min, max]` round the visible objects' boxes, or None when there is none."""
        corners = []
        for group in self._groups:
            if group.visible and len(group.transforms) and any(group.levels):
                centres, halves = transform_bounds(group.bounds, group.transforms)
                corners += [(centres - halves).min(axis=0), (centres + halves).max(axis=0)]
        return np.array([np.min(corners, axis=0), np.max(corners, axis=0)]) if corners else None

    def outline(self) -> Floats:
        """(N, 3) points that enclose what is visible: its vertices, or where they are too many its box's corners."""
        shown = [(part.mesh, group.transforms) for group in self._groups if group.visible for part in group.levels[0]]
        if 0 < sum(len(mesh.positions) * len(matrices) for mesh, matrices in shown) <= _MOST_OUTLINE_POINTS:
            return np.concatenate(
                [transform_points(mesh.positions, matrices).reshape(-1, 3) for mesh, matrices in shown]
            )
        bounds = self.bounds()
        return np.zeros((0, 3)) if bounds is None else box_corners(bounds)

    @property
    def collider(self) -> "Collider":
        """The ray and contact queries, caught up with the scene."""
        from engine.scene.collision.collider import Collider

        self._collider = self._collider or Collider()
        self._collider.update(self._groups, self.journal)
        return self._collider

    def raycast(self, origin: ArrayLike, direction: ArrayLike, floating: bool = False) -> "Hit | None":
        """The nearest `collide` surface along a ray. A floating object also hits `water_surface` ones."""
        return self.collider.raycast(values.vec3("origin", origin), values.direction("direction", direction), floating)
