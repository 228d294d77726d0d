"""One cascade of the sun's shadow map: its casters, and how they differ from those last drawn."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

import moderngl
import numpy as np

from engine.core.arrays import Floats
from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.gpu.targets import Rect
from engine.render.frame_context import Frame
from engine.render.lighting.cascade_aim import Aim
from engine.render.lighting.cascades import Cascade
from engine.render.lighting.casters import (
    Change,
    MovingCasters,
    Patch,
    change_round,
    reach_of,
    reaching,
    shader_inputs,
    split_casters,
    turnover,
)
from engine.render.lighting.shadow_atlas import Layer, Redraw, Tile
from engine.render.materials.mesh_pass import SHADOW
from engine.render.render_list import RenderList
from engine.render.view_uniforms import ViewUniforms
from engine.render.visibility.cull import NO_ITEMS, Items, cull
from engine.render.visibility.order import by_batch

_CASTER_TEXELS = 0.5  # the error of their generated LODs


class _State(NamedTuple):
    """What a tile was drawn for. While the first three hold, the table's history tells all that has changed."""

    basis: Hashable = None
    seen_from: Hashable = None
    finer: Cascade | None = None
    clock: int = 0
    still_clock: int = 0
    layout_clock: int = 0


class CascadeMap:
    """Casters that change LOD as the camera moves are chosen again in each frame, among those whose shadow it can see.

    New ones are then added to the tile, and only those with an outdated LOD are erased. Otherwise the still ones are
    looked for only to be drawn, so that a clip or an edit costs what it touches.
    """

    def __init__(self, device: Device, tile: Tile) -> None:
        self.tile = tile
        self.lists = RenderList(device), RenderList(device), RenderList(device)  # still, moving and added casters
        self._uniforms = ViewUniforms(device.ctx)
        self._still = self._moving = NO_ITEMS
        self._held: Items | None = None  # the tile's still casters, where they follow the camera and are known
        self._follows_camera = False
        self._state = _State()
        self._chosen_for: Hashable = None
        self._shader_inputs: Hashable = None
        self._content: Hashable = None

    def catch_up(self, frame: Frame, aim: Aim, movers: MovingCasters) -> Redraw | None:
        """What must be drawn in the tile, all ready to be."""
        still, moving, added = self._changes(frame, aim, movers)
        if is_stale := still is True:
            moving = bool(len(self._moving))
        elif moving and not self.tile.is_saved:
            still, moving = still if self.tile.can_be_restored else True, True
        more = self._layer(frame, aim, self.lists[2], added) if len(added) and still is not True else None
        if not (still or moving or more):
            return None
        layers = self._still_layer(frame, aim, still), self._moving_layer(frame, aim, moving)
        return Redraw(self.tile, *layers, saves=not is_stale, added=more)

    def forget(self) -> None:
        self._chosen_for, self._state, self._held = None, _State(), None

    def release(self) -> None:
        release_all(*self.lists, self._uniforms)

    def _changes(self, frame: Frame, aim: Aim, movers: MovingCasters) -> tuple[Change, Change, Items]:
        """Of the still casters and of the moving ones since the tile was drawn, and the still ones to add to it."""
        table, place = frame.table, (aim.cascade, aim.sun_view.view.tobytes(), frame.origin.tobytes())
        self._follows_camera = follows_camera = table.lods.has_switches and not aim.has_own_lods(table)
        basis = table, frame.render_scene.shadow_version, place, follows_camera
        seen_from = tuple((each.view_projection.tobytes(), each.lod_scale) for each in aim.cameras if follows_camera)
        last, last_moving = self._state, self._moving
        held = self._held = self._held if last.layout_clock == table.layout_clock else None
        self._state = now = _State(basis, seen_from, aim.finer, table.clock, table.still_clock, table.layout_clock)
        if follows_camera:
            self._choose(frame, aim)
        else:
            self._moving = reaching(table, movers.get(frame, aim.sun_view.eye, _CASTER_TEXELS * aim.texel), aim.shows)
        is_in_place = last[:3] == now[:3] or (last.basis == basis and not follows_camera)
        is_unedited = (last.basis, last.still_clock) == (basis, now.still_clock)
        moving_change = partial(self._moving_change, frame, aim, last, last_moving)

        if is_unedited and is_in_place:
            return False, moving_change(NO_ITEMS), NO_ITEMS
        last_content, self._content, self._held = self._content, None, None
        if is_unedited and held is not None:
            self._held, added, stale = turnover(table, held, self._still, partial(aim.shade_the_view, table))
            return change_round(reach_of(table, stale), aim.sun_view), moving_change(stale), added
        moving = moving_change(NO_ITEMS)
        if is_in_place:
            return change_round(table.changed_since(last.clock, still_only=True), aim.sun_view), moving, NO_ITEMS
        if not (follows_camera or len(self._moving)):  # a reload makes a new scene, which mostly casts the same shadows
            self._choose(frame, aim)
            self.lists[0].fill(table, self._still)
            self._content = place, _content(frame, self.lists[0])
        return self._content is None or self._content != last_content, moving, NO_ITEMS

    def _moving_change(self, frame: Frame, aim: Aim, last: _State, drawn: Items, erased: Items) -> Change:
        """`drawn` are the moving casters that the tile has. Erasing still ones erases those over them too."""
        table, inputs = frame.table, self._shader_inputs
        self._shader_inputs = shader_inputs(frame, self._moving.batches, aim.cameras[0])
        if is_same := self._moving.same_as(drawn):
            self._moving = drawn  # so that its list knows it at a glance
            if not len(drawn) or (last.clock, inputs, len(erased)) == (table.clock, self._shader_inputs, 0):
                return False
        if last.basis != self._state.basis or (changed := table.changed_since(last.clock)) is None:
            return True
        touched = [erased]
        if inputs != self._shader_inputs or not (is_same or last[:3] == self._state[:3]):
            if last.layout_clock != table.layout_clock:  # the boxes that `drawn` names may be others now
                return True
            touched += [drawn] if is_same else [drawn, self._moving]
        return change_round(np.hstack([changed, *(reach_of(table, items) for items in touched)]), aim.sun_view)

    def _still_layer(self, frame: Frame, aim: Aim, change: Change) -> Layer | None:
        if isinstance(change, Patch):
            held = self._held
            items = self._casters(frame, aim, change.planes())[0] if held is None else change.among(frame.table, held)
            return self._layer(frame, aim, self.lists[0], items, change.rect)
        if not change:
            return None
        self._choose(frame, aim)
        self._held = self._still if self._follows_camera else None
        return self._layer(frame, aim, self.lists[0], self._still)

    def _moving_layer(self, frame: Frame, aim: Aim, change: Change) -> Layer | None:
        if isinstance(change, Patch):
            return self._layer(frame, aim, self.lists[1], change.among(frame.table, self._moving), change.rect)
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
            items = aim.shading_the_view(table, planes)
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


def _content(frame: Frame, casters: RenderList) -> Hashable:
    """What a list draws, in terms that outlast its scene."""
    drawn = []
    for draw in casters.draws:
        material, mesh, *_ = frame.render_scene.drawables[draw.batch]
        parts = draw.ranges or casters.stream.commands[draw.commands.start : draw.commands.stop].tobytes()
        drawn.append((material.shadow_key, mesh, draw.mirrored, draw.instance, parts))
    return *drawn, casters.placements().tobytes()
