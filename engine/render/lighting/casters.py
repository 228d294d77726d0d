"""Which shadow casters are still, and what the others depend on."""

from collections.abc import Hashable

import numpy as np

from engine.core.arrays import Bools, Ints
from engine.render.frame_context import Frame
from engine.render.view import View
from engine.render.visibility.cull import Items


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
