"""Where a cascade lies in one frame, and which casters matter there. No GL."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats
from engine.render.geometry.batch_table import BatchTable
from engine.render.lighting.cascades import Cascade
from engine.render.view import View
from engine.render.visibility.cull import Items, cull
from engine.render.visibility.frustum import inside, plane_weights
from engine.shading.pieces import piece_constant

_UNBLENDED_SHARE = 0.8  # of a cascade, within which the shader never reads the next coarser one
_DISTANCE_OVER_DEPTH = 1.2  # towards a picture's sides
(_MOST_LIFT,) = piece_constant("shadow_calculation.frag", "sw_most_shadow_lift")
_MARGIN_TEXELS = 12


class Aim(NamedTuple):
    sun_view: View
    cascade: Cascade
    finer: Cascade | None
    cameras: Sequence[View]
    to_casters: float  # from the first camera to the box round them all

    @property
    def texel(self) -> float:
        return 2 * self.cascade.half_width / self.sun_view.size[0]

    @property
    def lift(self) -> float:
        """How many texels the camera's generated LODs may err by, at a depth of 1."""
        return _DISTANCE_OVER_DEPTH / (self.sun_view.lod_scale * self.texel)

    def sides(self) -> Floats:
        return self.sun_view.planes[[0, 1, 3, 4]]

    def shows(self, boxes: Floats) -> Bools:
        """Which boxes cast a shadow that is read from this cascade, and not from the finer one alone."""
        axes, (x, y, reach, *_) = self.sun_view.view[:3, :2].T.astype(np.float32), self.cascade
        centres, halves = axes @ boxes[:3], np.abs(axes) @ boxes[3:6]
        found = np.abs(centres - np.array([[x], [y]], np.float32)) - halves <= reach
        if self.finer:
            x, y, reach, *_ = self.finer
            leaves = np.abs(centres - np.array([[x], [y]], np.float32)) + halves > _UNBLENDED_SHARE * reach
            found &= leaves[0] | leaves[1]
        in_both_axes: Bools = found[0] & found[1]
        return in_both_axes

    def has_own_lods(self, table: BatchTable) -> bool:
        """Whether casters can take their LODs from the size of a texel, and so stay as they are while the camera moves.

        A surface that is drawn coarser may then lie inside its own caster. The shader lifts it out, but only so far.
        """
        reach = self.to_casters + 1.5 * self.cascade.half_width
        return not table.lods.has_authored_switches and reach * self.lift <= _MOST_LIFT

    def shading_the_view(self, table: BatchTable, planes: Floats) -> Items:
        """The casters inside the planes whose shadow one of the cameras can see here, at the cameras' LODs."""
        if len(trailing := self._trailing_planes()) == 1:
            planes, trailing = np.concatenate([planes, trailing[0]]), []
        items = cull(table, planes, self.sun_view.eye, per_error=self.sun_view.lod_scale).items
        items = items.where(table.batches.casts.take(items.batches))
        return items.where(self._shade(table, items, trailing))

    def shade_the_view(self, table: BatchTable, items: Items) -> Bools:
        """Which of these would be among `shading_the_view`, if they had the right LOD."""
        return self._shade(table, items, self._trailing_planes())

    def _shade(self, table: BatchTable, items: Items, trailing: Sequence[Floats]) -> Bools:
        boxes = table.boxes.take(items.boxes, axis=1)
        found = self.shows(boxes)
        if trailing:
            found &= np.logical_or.reduce([inside(boxes, plane_weights(sides)) for sides in trailing])
        found |= ~table.batches.stays_in_box.take(items.batches)
        return found

    def _trailing_planes(self) -> list[Floats]:
        """What is outside one of a camera's planes, with the light leading further out, shades nothing in its view."""
        to_sun, margin = -self.sun_view.forward, np.array([0, 0, 0, _MARGIN_TEXELS * self.texel])
        return [camera.planes[camera.planes[:, :3] @ to_sun >= 0] + margin for camera in self.cameras]
