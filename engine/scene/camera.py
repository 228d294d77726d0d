"""The point of view."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.core.arrays import Floats, Vec3, normalized
from engine.scene import values
from engine.scene.transforms import look_at

_CHECKS: dict[str, values.Check] = {
    "eye": values.vec3,
    "target": values.vec3,
    "up": values.direction,
    "fov": partial(values.number, low=0.01, high=179),
    **dict.fromkeys(("near", "far"), values.optional(partial(values.number, low=1e-12))),
}


@dataclass
class Camera(values.Checked):
    """A perspective camera. `fov` is vertical, in degrees. A `near` or `far` of None follows the size of the scene."""

    eye: Vec3 = (0.0, 0.0, 5.0)
    target: Vec3 = (0.0, 0.0, 0.0)
    fov: float = 60.0
    up: Vec3 = (0.0, 1.0, 0.0)
    near: float | None = None
    far: float | None = None

    _checks = _CHECKS

    def view_matrix(self) -> Floats:
        if self.eye == self.target:
            raise ValueError("the camera's eye and target are the same point")
        return look_at(self.eye, self.target, self.up)

    def ray(self, x: float, y: float, aspect: float) -> tuple[Floats, Floats]:
        """Origin and unit direction through a point of the picture: (0, 0) is its top left, (1, 1) its bottom right."""
        reach = math.tan(math.radians(self.fov) / 2)
        in_view = np.array([(2 * x - 1) * reach * aspect, (1 - 2 * y) * reach, -1])
        return np.array(self.eye), normalized(self.view_matrix()[:3, :3] @ in_view)


def framing(outline: Floats, aspect: float, fov: float = 60.0) -> Camera:
    """A camera that shows all of some points: from a three-quarter angle, higher the flatter they lie."""
    if not len(outline):
        return Camera(fov=fov)
    points = np.ascontiguousarray(outline.T, np.float64)
    box = np.array([points.min(axis=1), points.max(axis=1)])
    centre, size = box.mean(axis=0), box[1] - box[0]
    flatness = float(np.clip(1 - size[1] / max(size[0], size[2], 1e-30), 0, 1))
    depth = float(np.clip(1 - size[0] / max(size[2], 1e-30), 0, 1))  # what is long in Z is seen more from its side
    yaw, pitch = np.radians([35 - 7 * flatness + 30 * depth**2, 20 + 26 * flatness])
    if size[2] < 0.1 * size[0] and size[2] < 0.5 * size[1]:  # a wall or a sign is read from the front
        yaw, pitch = np.radians([8, 6])
    elif size[0] < 0.1 * size[2] and size[0] < 0.5 * size[1]:
        yaw, pitch = np.radians([80, 8])
    axes = look_at([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)], [0, 0, 0], [0, 1, 0])
    seen = np.einsum("in,ij->jn", points - centre[:, None], axes[:3, :3])

    # The eye sits where the frustum's opposite planes, each pushed against the points, meet.
    slopes = 0.9 * math.tan(math.radians(fov) / 2) * np.array([aspect, 1])
    high = (seen[:2] + slopes[:, None] * seen[2]).max(axis=1)
    low = (seen[:2] - slopes[:, None] * seen[2]).min(axis=1)
    distance = max(float(((high - low) / (2 * slopes)).max()), 1e-6 * float(np.abs(centre).max()), 1e-9)
    target = centre + axes[:3, :2] @ ((high + low) / 2)
    return Camera(values.vec3("eye", target + axes[:3, 2] * distance), values.vec3("target", target), fov)
