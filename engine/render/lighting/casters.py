"""Which shadow casters are still, what the others depend on, and which part of a map an edit touches."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.gpu.targets import Rect
from engine.render.frame_context import Frame
from engine.render.view import View
from engine.render.visibility.cull import Items

_LARGEST_PATCH = 0.25  # of a map


class Patch(NamedTuple):
    rect: Rect  # in the map's texels. It is empty where the edit lies outside the map
    planes: Floats  # round all that can cast a shadow there


def patch_round(boxes: Floats, sun_view: View) -> Patch | None:
    """None when the whole map may as well be drawn."""
    side, to_map = sun_view.size[0], sun_view.view_projection[:, :2]
    centres, halves = boxes[:3].T @ to_map[:3] + to_map[3], boxes[3:6].T @ np.abs(to_map[:3])
    low = np.floor(((centres - halves).min(axis=0, initial=2) + 1) * side / 2 - 2).clip(0, side)
    high = np.ceil(((centres + halves).max(axis=0, initial=-2) + 1) * side / 2 + 2).clip(low, side)
    if not np.prod(high - low) <= _LARGEST_PATCH * side**2:
        return None
    x, y, width, height = map(int, (*low, *(high - low)))
    return Patch((x, y, width, height), sun_view.window_planes(2 * (low - 1) / side - 1, 2 * (high + 1) / side - 1)[:4])


def split_casters(frame: Frame, items: Items) -> tuple[Items, Items]:
    """The still casters among some items, and those that move or whose shader plays."""
    items = items.where(frame.table.batches.casts.take(items.batches))
    moves = frame.table.is_moving(items.boxes)
    if frame.render_scene.shadows_play:
        moves = moves | _plays(frame, items.batches)
    return items.where(~moves), items.where(moves)


def shader_inputs(frame: Frame, batches: Ints, camera: View) -> Hashable:
    """Whatever these batches' shadow shaders read that can change while no object moves."""
    if not frame.render_scene.shadows_play:
        return None
    drawables = frame.render_scene.drawables
    materials = dict.fromkeys(drawables[batch].material for batch in np.bincount(batches).nonzero()[0].tolist())
    reads = {name for material in materials for name in material.shadow_reads}
    clocks = (material.clock for material in materials if "clock" in material.shadow_reads)
    return (
        frame.values["time"] if "u_time" in reads else None,
        camera.eye.tobytes() if "u_camera_position" in reads else None,
        frame.values["sun_color"].tobytes() if "u_sun_color" in reads else None,
        tuple(value for clock in clocks for value in clock.uniforms.values()),
    )


def _plays(frame: Frame, batches: Ints) -> Bools:
    drawables, counts = frame.render_scene.drawables, np.bincount(batches)
    plays, present = np.zeros(len(counts), bool), counts.nonzero()[0]
    plays[present] = [bool(drawables[batch].material.shadow_reads) for batch in present.tolist()]
    return plays.take(batches)
