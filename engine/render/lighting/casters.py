"""Which shadow casters are still, what the others depend on, and which part of a map an edit touches."""

import math
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.gpu.targets import Rect
from engine.render.frame_context import Frame
from engine.render.geometry.batch_table import BatchTable
from engine.render.geometry.boxes import EVERYWHERE
from engine.render.view import View
from engine.render.visibility.cull import NO_ITEMS, Items, cull
from engine.render.visibility.frustum import inside, plane_weights
from engine.render.visibility.order import by_batch

_LARGEST_PATCH = 0.25  # of a map
_MOST_PATCHED_BOXES = 128  # more seldom lie close together
_NO_PLANES = np.zeros((0, 4))


class Patch(NamedTuple):
    rect: Rect  # in the map's texels
    sun_view: View

    def planes(self) -> Floats:
        """Round all that can cast a shadow there."""
        x, y, width, height = self.rect
        low, high = 2 * np.array([(x - 1, y - 1), (x + width + 1, y + height + 1)]) / self.sun_view.size[0] - 1
        return self.sun_view.window_planes(low, high)[:4]

    def among(self, table: BatchTable, items: Items) -> Items:
        return reaching(table, items, partial(inside, weights=plane_weights(self.planes())))


Change = Patch | bool  # where a map must be drawn again: in one part, everywhere, or nowhere


def change_round(boxes: Floats | None, sun_view: View) -> Change:
    """For the boxes of what has changed. None is everything."""
    if boxes is None or not 0 < boxes.shape[1] <= _MOST_PATCHED_BOXES:
        return boxes is None or boxes.shape[1] > 0
    side, to_map = sun_view.size[0], sun_view.view_projection[:, :2]
    centres, halves = boxes[:3].T @ to_map[:3] + to_map[3], boxes[3:6].T @ np.abs(to_map[:3])
    lows = (centres - halves).min(axis=0, initial=2).tolist()
    highs = (centres + halves).max(axis=0, initial=-2).tolist()
    x, y = (min(max(math.floor((low + 1) * side / 2 - 2), 0), side) for low in lows)
    right, top = (min(math.ceil((high + 1) * side / 2 + 2), side) for high in highs)
    if right <= x or top <= y:
        return False
    return (right - x) * (top - y) > _LARGEST_PATCH * side**2 or Patch((x, y, right - x, top - y), sun_view)


class MovingCasters:
    """All the casters that move or whose shader plays. They are chosen again only when their LODs may have changed."""

    def __init__(self) -> None:
        self._chosen_for: Hashable = None
        self._by_error: dict[float | None, Items] = {}
        self._have_lods = False

    def get(self, frame: Frame, eye: Floats, error: float | None = None) -> Items:
        """Generated LODs err by at most `error`, and with None are not used."""
        table = frame.table
        layout = table, table.layout_clock, frame.render_scene.shadow_version
        lods = table.clock, eye.tobytes() if table.lods.has_authored_switches else None
        if self._chosen_for != (layout, lods if self._have_lods else None):
            self._by_error.clear()
        if self._by_error and not self._have_lods:
            return next(iter(self._by_error.values()))
        if error not in self._by_error:
            rows = None if frame.render_scene.shadows_play else table.instances.moving.nonzero()[0]
            self._by_error[error], self._have_lods = NO_ITEMS, False
            if rows is None or len(rows):
                selection = cull(table, _NO_PLANES, eye, error=error, among=rows)
                self._by_error[error] = split_casters(frame, by_batch(table, selection.items))[1]
                self._have_lods = table.lods.any_switch(table.instances.group_of.take(selection.rows))
            self._chosen_for = layout, lods if self._have_lods else None
        return self._by_error[error]


def reaching(table: BatchTable, items: Items, is_reached: Callable[[Floats], Bools]) -> Items:
    """The items whose boxes pass a test, and those that a shader may put anywhere."""
    if not len(items):
        return items
    found = is_reached(table.boxes.take(items.boxes, axis=1))
    if len(table.instances.unbounded):
        found |= ~table.batches.stays_in_box.take(items.batches)
    return items.where(found)


def reach_of(table: BatchTable, items: Items) -> Floats:
    """Their boxes, in which those that a shader may put anywhere reach everywhere."""
    boxes = table.boxes.take(items.boxes, axis=1)
    boxes[3:6, ~table.batches.stays_in_box.take(items.batches)] = EVERYWHERE
    return boxes


def turnover(
    table: BatchTable, held: Items, needed: Items, would_show: Callable[[Items], Bools]
) -> tuple[Items, Items, Items]:
    """What a map holds once it has the needed casters, those to add for that, and those to erase.

    One that is not needed stays where it cannot show.
    """
    old, new = (items.batches.astype(np.int64) << 32 | items.boxes for items in (held, needed))
    added, stale = needed.where(~_is_among(new, old)), ~_is_among(old, new)
    if stale.any():
        stale[stale] = would_show(held.where(stale))
    kept = held.where(~stale)
    if len(added):
        kept = by_batch(table, Items(np.append(kept.boxes, added.boxes), np.append(kept.batches, added.batches)))
    return kept, added, held.where(stale)


def _is_among(keys: Ints, others: Ints) -> Bools:
    """As `np.isin`, which takes five times as long for a few hundred."""
    ordered = np.append(np.sort(others), -1)
    found: Bools = ordered.take(ordered[:-1].searchsorted(keys)) == keys
    return found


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
