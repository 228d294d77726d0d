"""A camera made concrete for one frame."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.core.arrays import Floats
from engine.gpu.targets import Size
from engine.scene.camera import Camera
from engine.scene.transforms import inverse_projection, inverse_rigid, perspective

_CLIP_PLANES = np.concatenate([np.eye(3, 4), -np.eye(3, 4)]) + np.eye(4)[3]


@dataclass(frozen=True, eq=False)
class View:
    view: Floats
    projection: Floats
    eye: Floats  # always the camera's, since it picks the level of detail in shadow passes too
    size: Size

    @cached_property
    def view_projection(self) -> Floats:
        return self.view @ self.projection

    @cached_property
    def planes(self) -> Floats:
        """(6, 4), facing inwards: left, bottom, near, right, top, far."""
        planes = (_CLIP_PLANES @ self.view_projection.T).tolist()
        lengths = [math.hypot(x, y, z) or 1 for x, y, z, _ in planes]
        return np.array([[part / length for part in plane] for plane, length in zip(planes, lengths, strict=True)])

    @property
    def forward(self) -> Floats:
        return -self.view[:3, 2]

    def block_values(self) -> dict[str, Any]:
        return {
            "view": self.view,
            "projection": self.projection,
            "view_projection": self.view_projection,
            "inverse_view": inverse_rigid(self.view),
            "inverse_projection": inverse_projection(self.projection),
            "camera_position": self.eye,
        }


def camera_view(camera: Camera, size: Size, bounds: Floats | None, bounds_are_sure: bool) -> View:
    """Fit the planes that the camera leaves open to the scene, for the best depth precision that clips nothing."""
    eye, matrix = np.array(camera.eye), camera.view_matrix()
    focus = math.dist(camera.eye, camera.target)
    nearest, farthest = 0.0, 10 * focus
    if bounds is not None:
        sides = (bounds - eye).T.tolist()
        farthest = max(math.hypot(*(max(-low, high) for low, high in sides)), 1e-6)
        if bounds_are_sure:
            backward = matrix[:3, 2].tolist()
            nearest = -sum(max(back * low, back * high) for back, (low, high) in zip(backward, sides, strict=True))
    far = camera.far or max(farthest * (1.1 if bounds_are_sure else 4), 2 * (camera.near or 0))
    # From inside a level, how near the camera looks is the best guess at how near things come.
    inside = min(max(focus / 50, min(far, farthest) / 40_000), min(far, farthest) / 2_000)
    near = camera.near or min(max(0.5 * nearest, inside), far / 2)
    if near >= far:
        raise ValueError(f"the camera's near plane ({near:g}) must be closer than its far plane ({far:g})")
    return View(matrix, perspective(camera.fov, size[0] / size[1], near, far), eye, size)
