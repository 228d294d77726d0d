"""A camera's view, with near and far planes that clip nothing and give the most depth precision."""

import math
from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats
from engine.gpu.targets import Size
from engine.render.geometry.batch_table import BatchTable
from engine.render.view import View
from engine.render.visibility.cull import Selection
from engine.scene.camera import Camera
from engine.scene.transforms import perspective

_NEAREST_SHARE = 1e-3  # of the guessed near plane: nothing nearer is ever drawn


def camera_view(camera: Camera, size: Size, bounds: Floats | None, bounds_are_sure: bool) -> View:
    """For culling. Where the camera leaves it open, the near plane is as near as it can come to be."""
    near, far = _guessed_range(camera, bounds, bounds_are_sure)
    if near >= far:
        raise ValueError(f"the camera's near plane ({near:g}) must be closer than its far plane ({far:g})")
    projection = perspective(camera.fov, size[0] / size[1], camera.near or near * _NEAREST_SHARE, far)
    return View(camera.view_matrix(), projection, np.array(camera.eye), size)


def with_fitted_near(view: View, table: BatchTable, selection: Selection) -> View:
    """Push the near plane out to just before the nearest box in view."""
    (width, height, scale, _), offset = view.projection.diagonal().tolist(), float(view.projection[3, 2])
    least, far = offset / (scale - 1), offset / (scale + 1)
    guess, boxes, distances = least / _NEAREST_SHARE, selection.items.boxes, selection.distances_squared
    near = guess
    if len(boxes):
        cosine = 1 / math.hypot(1, 1 / width, 1 / height)  # depth over distance, at the picture's corner
        # A box more than three radii away is at least two thirds as far as its centre. The rest are measured.
        close = distances < 9 * table.radii_squared.take(boxes)
        near = 0.6 * cosine * math.sqrt(distances.min(initial=math.inf, where=~close))
        if len(measured := boxes[close]):
            columns = table.boxes.take(measured, axis=1)
            centres, halves = columns[:3], columns[3:6]
            gaps = np.hypot.reduce(np.maximum(np.abs(centres - view.eye[:, None]) - halves, 0))
            # From inside a box there is no telling how near its triangles come. A thin box leaves them little room.
            near = float(np.maximum(0.9 * cosine * gaps, np.minimum(halves.min(axis=0) / 10, guess)).min(initial=near))
        if len(table.instances.unbounded):
            near = min(near, guess)
    near = min(max(near, least), far / 2)
    projection = view.projection.copy()
    projection[2:, 2] = (far + near) / (near - far), 2 * far * near / (near - far)
    return replace(view, projection=projection)


def _guessed_range(camera: Camera, bounds: Floats | None, bounds_are_sure: bool) -> tuple[float, float]:
    focus = math.dist(camera.eye, camera.target)
    farthest = 10 * focus
    if bounds is not None:
        sides = (bounds - camera.eye).T.tolist()
        farthest = max(math.hypot(*(max(-low, high) for low, high in sides)), 1e-6)
    far = camera.far or max(farthest * (1.1 if bounds_are_sure else 4), 2 * (camera.near or 0))
    # How near the camera looks is the best guess at how near things come.
    reach = min(far, farthest)
    return camera.near or min(max(focus / 50, min(reach / 40_000, focus / 10)), reach / 2_000), far
