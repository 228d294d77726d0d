"""A point of view as matrices: a camera's, a mirror's or a light's."""

import numpy as np

from engine.core.arrays import Floats
from engine.gpu.targets import Size
from engine.render.geometry.lod_table import FULL_DETAIL

_CLIP_PLANES = np.concatenate([np.eye(3, 4), -np.eye(3, 4)]) + np.eye(4)[3]
_FLIP = np.array([-1.0, 1, 1, 1])
_IDENTITY = np.eye(4)
_CLEARANCE = 5e-4  # of the eye's height over a mirror. Its image is cut so far before it, to leave the mirror out
VIEW_FLOATS = 87  # at the start of the frame block


class View:
    """`lod_scale` and `lod_distance` are as in `Viewer`.

    An orthographic camera has a `lod_distance`. Its `eye` lies so far back that all directions from it are parallel,
    and `stand_in` is where a perspective camera would show as much, for choosing what gets the finest shadows.
    """

    __slots__ = (
        *("_floats", "_planes", "eye", "lod_distance", "lod_scale", "projection", "size", "stand_in", "view"),
        "view_projection",
    )

    def __init__(self, view: Floats, projection: Floats, eye: Floats, size: Size, lod_scale: float = FULL_DETAIL):
        self.view, self.projection, self.eye, self.size, self.lod_scale = view, projection, eye, size, lod_scale
        self.lod_distance, self.stand_in = 0.0, eye
        self.view_projection: Floats = view.dot(projection)
        self._planes: Floats | None = None
        self._floats: Floats | None = None

    @property
    def planes(self) -> Floats:
        """(6, 4), facing inwards: left, bottom, near, right, top, far."""
        if self._planes is None:
            self._planes = self._unit_planes(_CLIP_PLANES)
        return self._planes

    @property
    def floats(self) -> Floats:
        """The view's part of the frame block."""
        if self._floats is None:
            self._floats = floats = np.empty(VIEW_FLOATS, np.float32)
            matrices = np.array([self.view, self.projection, self.view_projection])
            floats[:48], floats[48:80] = matrices.ravel(), np.linalg.inv(matrices[:2]).ravel()
            floats[80:] = 1 / self.size[0], 1 / self.size[1], 0, 0, *self.eye.tolist()
        return self._floats

    @property
    def forward(self) -> Floats:
        return -self.view[:3, 2]

    def mirrored(self, plane: Floats, size: Size, lod_scale: float) -> "View":
        """What a mirror in the plane (normal, offset) shows, flipped left to right.

        The flip keeps the view right-handed, so that winding, face culling and every compiled shader stay as they are.
        The plane becomes the near plane (Lengyel's oblique frustum), so clipping needs no shader variant.
        """
        reflection = _IDENTITY.copy()
        reflection[:, :3] -= 2 * plane[:, None] * plane[:3]
        view, projection = reflection @ self.view * _FLIP, self.projection.copy()
        in_view = np.linalg.solve(view, plane)
        in_view[3] -= _CLEARANCE * abs(plane @ (*self.stand_in, 1))
        projection[2:, 0] *= -1  # a shift is flipped too
        # The far plane was fitted to what is in view, and a mirror looks further: through a lens, without end.
        depth_scale = 2 / (1 - projection[2, 2]) if projection[2, 3] else 0.01
        projection[:, 2] = (projection[:, 2] + projection[:, 3]) * depth_scale - projection[:, 3]
        x, y, z, w = np.linalg.solve(projection, in_view).tolist()
        at_far_corner = abs(x) + abs(y) + z + w
        projection[:, 2] = in_view * (2 / at_far_corner) - projection[:, 3]
        mirrored = View(view, projection, self.eye @ reflection[:3, :3] + reflection[3, :3], size, lod_scale)
        mirrored.lod_distance = self.lod_distance
        return mirrored

    def shifted(self, offset: Floats) -> "View":
        """The same with its picture moved, which runs from -1 to 1."""
        projection = self.projection.copy()
        projection[:, :2] += projection[:, 3:] * offset
        view = View(self.view, projection, self.eye, self.size, self.lod_scale)
        view.lod_distance, view.stand_in = self.lod_distance, self.stand_in
        return view

    def window_planes(self, left: float, bottom: float, right: float, top: float) -> Floats:
        """The near plane, and the sides of a part of the picture, which runs from -1 to 1."""
        rows = (1, 0, 0, -left), (0, 1, 0, -bottom), (0, 0, 1, 1), (-1, 0, 0, right), (0, -1, 0, top)
        return self._unit_planes(np.array(rows))

    def _unit_planes(self, in_clip_space: Floats) -> Floats:
        planes = in_clip_space.dot(self.view_projection.T)
        result: Floats = planes / np.hypot.reduce(planes[:, :3], 1, keepdims=True, initial=1e-300)
        return result
