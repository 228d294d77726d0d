"""What a flying camera must not pass through."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats
from engine.scene.collision.index import ray_distances
from engine.scene.mesh import Mesh
from engine.scene.scene import Scene
from engine.scene.transforms import transform_bounds, transform_points


@dataclass(frozen=True, eq=False)
class Obstacles:
    """Meshes with their matrices."""

    placed: tuple[tuple[Mesh, Floats], ...]

    @classmethod
    def of(cls, scene: Scene, *, moving: bool = True) -> "Obstacles":
        """All that is drawn, but for backdrops and see-through things that do not collide, such as grass and smoke."""
        backdrops = set(scene.backdrops())
        groups = [g for g in scene.objects if g.drawn and g not in backdrops and (moving or not g.motion)]
        return cls(
            tuple(
                (mesh, group.transforms.astype(np.float64))
                for group in groups
                for mesh, material in group.lods[0]
                if len(group.transforms)
                and (material.collide or material.water_surface or material.alpha_mode == "opaque")
            )
        )

    def bounds(self) -> Floats:
        boxes = [transform_bounds(mesh.bounds, matrices) for mesh, matrices in self.placed]
        centres, halves = (np.concatenate(column) for column in zip(*boxes, strict=True))
        return np.array([(centres - halves).min(axis=0), (centres + halves).max(axis=0)])

    def within(self, low: Floats, high: Floats) -> Floats:
        """(T, 3, 3): the triangles whose boxes touch a box."""
        found: list[Floats] = [np.zeros((0, 3, 3))]
        for mesh, matrices in self.placed:
            centres, halves = transform_bounds(mesh.bounds, matrices)
            near = ((centres - halves <= high) & (centres + halves >= low)).all(axis=1)
            corners = transform_points(mesh.positions, matrices[near])[:, mesh.triangles].reshape(-1, 3, 3)
            found.append(corners[((corners.min(axis=1) <= high) & (corners.max(axis=1) >= low)).all(axis=1)])
        return np.concatenate(found)

    def block(self, start: Floats, end: Floats, clearance: float = 0.0) -> bool:
        """Whether a line meets one. Its middle must also pass them by about `clearance`."""
        corners = self.within(np.minimum(start, end) - clearance, np.maximum(start, end) + clearance)
        shifts = np.concatenate([np.eye(3), -np.eye(3)]) * clearance if clearance else np.zeros((0, 3))
        lines = [
            (start, end),
            *((0.8 * start + 0.2 * end + shift, 0.2 * start + 0.8 * end + shift) for shift in shifts),
        ]
        return any(crosses(corners, *line) for line in lines)


def crosses(corners: Floats, start: Floats, end: Floats) -> bool:
    return bool((ray_distances(corners, start, end - start)[0] <= 1).any())
