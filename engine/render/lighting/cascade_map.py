"""One cascade of the sun's shadow map: its casters, and how they differ from those last drawn."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

import moderngl
import numpy as np

from engine.core.arrays import Bools, Floats
from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.gpu.targets import Rect
from engine.render.frame_context import Frame
from engine.render.geometry.batch_table import BatchTable
from engine.render.lighting.cascades import Cascade
from engine.render.lighting.casters import (
    Change,
    MovingCasters,
    Patch,
    change_round,
    reaching,
    shader_inputs,
    split_casters,
)
from engine.render.lighting.shadow_atlas import Layer, Redraw, Tile
from engine.render.materials.mesh_pass import SHADOW
from engine.render.render_list import RenderList
from engine.render.view import View
from engine.render.view_uniforms import ViewUniforms
from engine.render.visibility.cull import NO_ITEMS, Items, cull
from engine.render.visibility.frustum import inside, plane_weights
from engine.render.visibility.order import by_batch

_UNBLENDED_SHARE = 0.8  # of a cascade, within which the shader never reads the next coarser one
_CASTER_TEXELS, _RECEIVER_TEXELS = 0.5, 1.5  # the errors of their generated LODs


class Aim(NamedTuple):
    """Where a cascade lies in one frame."""

    sun_view: View
    cascade: Cascade
    finer: Cascade | None
    cameras: Sequence[View]

    @property
    def texel(self) -> float:
        return 2 * self.cascade.half_width / self.sun_view.size[0]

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


class _State(NamedTuple):
    """What a tile was drawn for. While the first three hold, the table's history tells all that has changed."""

    basis: Hashable = None
    seen_from: Hashable = None
    finer: Cascade | None = None
    clock: int = 0
    still_clock: int = 0


class CascadeMap:
    """Casters that change LOD as the camera moves are chosen again in each frame, among those whose shadow it can see.

    Otherwise the still ones are looked for only to be drawn, so that a clip or an edit costs what it touches.
    """

    def __init__(self, device: Device, tile: Tile) -> None:
        self.tile = tile
        self.lists = RenderList(device), RenderList(device)  # still and moving casters
        self._uniforms = ViewUniforms(device.ctx)
        self._still = self._moving = NO_ITEMS
        self._follows_camera = False
        self._state = _State()
        self._chosen_for: Hashable = None
        self._shader_inputs: Hashable = None
        self._content: Hashable = None

    def catch_up(self, frame: Frame, aim: Aim, movers: MovingCasters) -> Redraw | None:
        """What must be drawn in the tile, all ready to be."""
        still, moving = self._changes(frame, aim, movers)
        if is_stale := still is True:
            moving = bool(len(self._moving))
        elif moving and not self.tile.is_saved:
            still, moving = still if self.tile.can_be_restored else True, True
        if not (still or moving):
            return None
        layers = self._still_layer(frame, aim, still), self._moving_layer(frame, aim, moving)
        return Redraw(self.tile, *layers, saves=not is_stale)

    def forget(self) -> None:
        self._chosen_for, self._state = None, _State()

    def release(self) -> None:
        release_all(*self.lists, self._uniforms)

    def _changes(self, frame: Frame, aim: Aim, movers: MovingCasters) -> tuple[Change, Change]:
        """Of the still casters and of the moving ones, since the tile was drawn."""
        table, place = frame.table, (aim.cascade, aim.sun_view.view.tobytes(), frame.origin.tobytes())
        self._follows_camera = follows_camera = table.lods.has_switches and not _has_own_lods(table, aim)
        basis = table, frame.render_scene.shadow_version, place, follows_camera
        seen_from = tuple(each.view_projection.tobytes() for each in aim.cameras if follows_camera)
        last, last_still, last_moving = self._state, self._still, self._moving
        self._state = now = _State(basis, seen_from, aim.finer, table.clock, table.still_clock)
        if follows_camera:
            self._choose(frame, aim)
        else:
            self._moving = reaching(table, movers.get(frame, aim.sun_view.eye, _CASTER_TEXELS * aim.texel), aim.shows)
        is_in_place = last[:3] == now[:3]
        moving = self._moving_change(frame, aim, last_moving, last.clock, is_in_place)

        if (last.basis, last.still_clock) == (basis, now.still_clock) and self._still.same_as(last_still):
            return False, moving
        last_content, self._content = self._content, None
        if is_in_place or (last.basis == basis and not follows_camera):
            return change_round(table.changed_since(last.clock, still_only=True), aim.sun_view), moving
        if not (follows_camera or len(self._moving)):  # a reload makes a new scene, which mostly casts the same shadows
            self._choose(frame, aim)
            self.lists[0].fill(table, self._still)
            self._content = place, _content(frame, self.lists[0])
        return self._content is None or self._content != last_content, moving

    def _moving_change(self, frame: Frame, aim: Aim, drawn: Items, clock: int, is_in_place: bool) -> Change:
        """`drawn` are those that the tile has had since that clock."""
        inputs, self._shader_inputs = self._shader_inputs, shader_inputs(frame, self._moving.batches, aim.cameras[0])
        if self._moving.same_as(drawn):
            self._moving = drawn  # so that its list knows it at a glance
            if not len(drawn) or (clock, inputs) == (frame.table.clock, self._shader_inputs):
                return False
        if is_in_place and inputs == self._shader_inputs:
            return change_round(frame.table.changed_since(clock), aim.sun_view)
        return True

    def _still_layer(self, frame: Frame, aim: Aim, change: Change) -> Layer | None:
        if isinstance(change, Patch):
            return self._layer(frame, aim, self.lists[0], self._casters(frame, aim, change.planes())[0], change.rect)
        if not change:
            return None
        self._choose(frame, aim)
        return self._layer(frame, aim, self.lists[0], self._still)

    def _moving_layer(self, frame: Frame, aim: Aim, change: Change) -> Layer | None:
        if isinstance(change, Patch):
            items = reaching(frame.table, self._moving, partial(inside, weights=plane_weights(change.planes())))
            return self._layer(frame, aim, self.lists[1], items, change.rect)
        return self._layer(frame, aim, self.lists[1], self._moving) if change else None

    def _choose(self, frame: Frame, aim: Aim) -> None:
        chosen_for = self._state if self._follows_camera else (self._state.basis, frame.table.layout_clock)
        if chosen_for != self._chosen_for:
            self._chosen_for, (self._still, moving) = chosen_for, self._casters(frame, aim, aim.sides())
            if self._follows_camera:
                self._moving = moving

    def _casters(self, frame: Frame, aim: Aim, planes: Floats) -> tuple[Items, Items]:
        table = frame.table
        if self._follows_camera:
            items = _shading_the_view(table, aim, planes)
        else:
            view = aim.sun_view
            items = cull(table, planes, view.eye, per_error=view.lod_scale, error=_CASTER_TEXELS * aim.texel).items
        return split_casters(frame, by_batch(table, items))

    def _layer(self, frame: Frame, aim: Aim, casters: RenderList, items: Items, part: Rect | None = None) -> Layer:
        if not len(items):
            return Layer(lambda _: None, part)
        casters.fill(frame.table, items)
        self._uniforms.write(aim.sun_view, frame.values)

        def draw(target: moderngl.Framebuffer) -> None:
            frame.submitter.begin(target, self._uniforms)
            frame.draw(casters, SHADOW)
            frame.submitter.flush()

        return Layer(draw, part)


def _has_own_lods(table: BatchTable, aim: Aim) -> bool:
    """Whether casters can take their LODs from the size of a texel, and so stay as they are while the camera moves.

    A surface that is drawn much coarser than that would lie inside its own caster, and be speckled with shadow.
    """
    if table.lods.has_authored_switches or (bounds := table.caster_bounds) is None:
        return False
    eye = aim.sun_view.eye
    reach = float(np.linalg.norm(np.clip(eye, *bounds) - eye)) + 1.5 * aim.cascade.half_width
    return reach / aim.sun_view.lod_scale <= _RECEIVER_TEXELS * aim.texel


def _shading_the_view(table: BatchTable, aim: Aim, planes: Floats) -> Items:
    """The casters inside the planes whose shadow one of the cameras can see in this cascade."""
    sun_view = aim.sun_view
    # What is outside one of a camera's planes, with the light leading further out, shades nothing in its view.
    margin = np.array([0, 0, 0, 12 * aim.texel])
    trailing = [camera.planes[camera.planes[:, :3] @ -sun_view.forward >= 0] + margin for camera in aim.cameras]
    if len(trailing) == 1:
        planes = np.concatenate([planes, trailing[0]])
    items = cull(table, planes, sun_view.eye, per_error=sun_view.lod_scale).items
    boxes = table.boxes.take(items.boxes, axis=1)
    needed = aim.shows(boxes)
    if len(trailing) > 1:
        needed &= np.any([inside(boxes, plane_weights(sides)) for sides in trailing], axis=0)
    return items.where(needed | ~table.batches.stays_in_box.take(items.batches))


def _content(frame: Frame, casters: RenderList) -> Hashable:
    """What a list draws, in terms that outlast its scene."""
    drawn = []
    for draw in casters.draws:
        material, mesh, *_ = frame.render_scene.drawables[draw.batch]
        parts = draw.ranges or casters.stream.commands[draw.commands.start : draw.commands.stop].tobytes()
        drawn.append((material.shadow_key, mesh, draw.mirrored, draw.instance, parts))
    return *drawn, casters.placements().tobytes()
