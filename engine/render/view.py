"""A point of view as matrices: a camera's, a mirror's or a light's."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.core.arrays import Floats
from engine.gpu.targets import Size

_CLIP_PLANES = np.concatenate([np.eye(3, 4), -np.eye(3, 4)]) + np.eye(4)[3]


@dataclass(frozen=True, eq=False)
class View:
    view: Floats
    projection: Floats
    eye: Floats  # picks levels of detail, so a light's view has the camera's
    size: Size
    lod_scale: float = math.inf  # a generated LOD shows from this many times its error away
    is_clipped: bool = False  # then its depth no longer tells distance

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

    def mirrored(self, plane: Floats) -> "View":
        """What a mirror in the plane (normal, offset) shows, flipped left to right.

        The flip keeps the view right-handed, so that winding, face culling and every compiled shader stay as they are.
        """
        reflection = np.eye(4) - 2 * np.outer(plane, [*plane[:3], 0])
        eye = self.eye - 2 * (self.eye @ plane[:3] + plane[3]) * plane[:3]
        flip = np.diag([-1.0, 1, 1, 1])
        return replace(self, view=reflection @ self.view @ flip, projection=flip @ self.projection @ flip, eye=eye)

    def clipped(self, plane: Floats) -> "View":
        """Keep what is in front of a plane that faces away from the eye.

        The plane becomes the near plane (Lengyel's oblique frustum), so clipping needs no shader variant.
        """
        in_view = np.linalg.inv(self.view) @ plane
        far_corner = np.array([*np.sign(in_view[:2]), 1, 1]) @ np.linalg.inv(self.projection)
        projection = self.projection.copy()
        projection[:, 2] = 2 * in_view / (in_view @ far_corner) - projection[:, 3]
        return replace(self, projection=projection, is_clipped=True)

    def window_planes(self, low: Floats, high: Floats) -> Floats:
        """`planes`, narrowed to a part of the picture, which runs from -1 to 1."""
        x, y, _, w = self.view_projection.T
        sides = np.array([x - low[0] * w, y - low[1] * w, high[0] * w - x, high[1] * w - y])
        return np.concatenate([sides / np.linalg.norm(sides[:, :3], axis=1, keepdims=True), self.planes[2:3]])

    @cached_property
    def block_values(self) -> dict[str, Any]:
        inverse_view, inverse_projection = np.linalg.inv([self.view, self.projection])
        return {
            "view": self.view,
            "projection": self.projection,
            "view_projection": self.view_projection,
            "inverse_view": inverse_view,
            "inverse_projection": inverse_projection,
            "pixel_size": (1 / self.size[0], 1 / self.size[1]),
        }
