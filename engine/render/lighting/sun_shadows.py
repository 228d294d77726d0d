"""The sun's shadow map. A cascade is drawn again only when what it shows has changed."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

import moderngl
import numpy as np

from engine.core.arrays import Bools, Floats
from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.render.frame_context import Frame
from engine.render.geometry.batch_table import BatchTable
from engine.render.lighting.cascades import (
    NO_SHADOWS,
    Cascade,
    CascadeLayout,
    fit_cascades,
    shadow_values,
    sun_rotation,
)
from engine.render.lighting.casters import Patch, patch_round, shader_inputs, split_casters
from engine.render.lighting.shadow_atlas import ShadowAtlas, Tile
from engine.render.materials.mesh_pass import SHADOW
from engine.render.render_list import RenderList
from engine.render.settings import Quality
from engine.render.view import View
from engine.render.view_uniforms import ViewUniforms
from engine.render.visibility.cull import Items, cull
from engine.render.visibility.frustum import inside, plane_weights
from engine.render.visibility.order import by_batch

_UNBLENDED_SHARE = 0.8  # of a cascade, within which the shader never reads the next coarser one
_CASTER_TEXELS, _RECEIVER_TEXELS = 0.5, 1.5  # the errors of their generated LODs
_NO_ITEMS = Items(np.zeros(0, np.int32), np.zeros(0, np.int32))


class _Changes(NamedTuple):
    still: bool  # then the whole tile is drawn again
    moving: bool
    patch: Patch | None = None  # the still casters differ there alone


class _CascadeMap:
    """One cascade's tile, and what was last drawn into it."""

    def __init__(self, device: Device, tile: Tile) -> None:
        self.tile = tile
        self.lists = RenderList(device), RenderList(device)  # still and moving casters
        self._uniforms = ViewUniforms(device.ctx)
        self._still = self._moving = _NO_ITEMS
        self._chosen_for: Hashable = None
        self._placement: Hashable = None
        self._motion: Hashable = None
        self._content: Hashable = None
        self._editable: Hashable = None  # while this holds, the table's history tells all that has changed
        self._clock = 0

    def catch_up(
        self, frame: Frame, sun_view: View, cameras: Sequence[View], cascade: Cascade, finer: Cascade | None
    ) -> _Changes:
        """How the casters differ from those in the tile."""
        table, aim = frame.table, (cascade, sun_view.view.tobytes(), frame.origin.tobytes())
        # Casters that change LOD as the camera moves are drawn again anyway, so they are limited to what it can see.
        follows_camera = table.lods.has_switches and not _has_own_lods(table, sun_view, cascade)
        seen_from = (finer, *(camera.view_projection.tobytes() for camera in cameras)) if follows_camera else None
        basis = table, frame.render_scene.shadow_version, aim, follows_camera
        placement, still, moving = (basis, table.still_clock), self._still, self._moving
        edited = table.changed_since(self._clock) if (basis, seen_from) == self._editable else None
        if (chosen_for := (placement, table.clock, seen_from)) != self._chosen_for:
            items = _casters(frame, sun_view, cameras if follows_camera else (), cascade, finer)
            still, moving = split_casters(frame, by_batch(table, items))
            stays_in_boxes = table.batches.stays_in_box.take(still.batches).all()
            self._chosen_for, self._editable = chosen_for, (basis, seen_from) if stays_in_boxes else None
        still_changed = placement != self._placement or not still.same_as(self._still)
        motion = (table.clock, shader_inputs(frame, moving.batches, cameras[0])) if len(moving) else None
        moving_changed = motion != self._motion or not moving.same_as(self._moving)
        self._still, self._moving, self._placement, self._motion = still, moving, placement, motion
        self._clock = table.clock
        if not still_changed:
            return _Changes(False, moving_changed)
        if edited is not None and self._editable and (patch := patch_round(edited, sun_view)):
            self._content = None
            return _Changes(False, moving_changed, patch)
        # A reload makes a new scene, which mostly casts the same shadows.
        self.lists[0].fill(table, still)
        content = None if follows_camera or len(moving) else (aim, _content(frame, self.lists[0]))
        still_changed, self._content = content is None or content != self._content, content
        return _Changes(still_changed, moving_changed)

    @property
    def has_moving(self) -> bool:
        return bool(len(self._moving))

    def draw(
        self, frame: Frame, sun_view: View, moving: bool, framebuffer: moderngl.Framebuffer, patch: Patch | None = None
    ) -> None:
        items = self._moving if moving else self._still
        if patch:
            items = items.where(inside(frame.table.boxes.take(items.boxes, axis=1), plane_weights(patch.planes)))
        if len(items):
            self.lists[moving].fill(frame.table, items)
            self._uniforms.write(sun_view, frame.values)
            frame.submitter.begin(framebuffer, self._uniforms)
            frame.draw(self.lists[moving], SHADOW)
            frame.submitter.flush()

    def forget(self) -> None:
        self._chosen_for = self._placement = self._editable = None

    def release(self) -> None:
        release_all(*self.lists, self._uniforms)


class SunShadows:
    """The cascades of one view, side by side in one atlas."""

    def __init__(self, device: Device, quality: Quality) -> None:
        self.quality = quality
        self._layout = count, side, _ = CascadeLayout.of(quality)
        self.atlas = ShadowAtlas(device, (count * side, side), "sw_shadow_map")
        self._maps = [_CascadeMap(device, Tile((index * side, 0, side, side))) for index in range(count)]
        self._were_all_stale = True

    @property
    def lists(self) -> list[RenderList]:
        return [casters for cascade_map in self._maps for casters in cascade_map.lists]

    def update(self, frame: Frame, cameras: Sequence[View]) -> dict[str, Any]:
        """Bring the map up to date, and return the values that read it. It is fitted to the first of `cameras`."""
        camera, texels = cameras[0], self._layout.texels
        if frame.table.caster_bounds is None or not frame.values["sun_color"].any():
            return NO_SHADOWS
        rotation = sun_rotation(frame.values["sun_direction"])
        cascades = fit_cascades(self._layout, rotation, frame.table, camera)
        # Each is drawn as soon as its casters are known, so that the driver works while the next one's are chosen.
        # Clearing a part is a draw, and several times slower. So the last frame tells whether to clear the whole.
        is_clear, all_stale, restless = False, True, []
        for index, cascade_map in reversed(list(enumerate(self._maps))):
            cascade, finer = cascades[index], cascades[index - 1] if index else None
            sun_view = View(rotation, cascade.projection(), camera.eye, (texels, texels), camera.lod_scale)
            is_stale, has_moved, patch = cascade_map.catch_up(frame, sun_view, cameras, cascade, finer)
            still, moving = (partial(cascade_map.draw, frame, sun_view, moves) for moves in (False, True))
            if is_stale and self._were_all_stale and cascade_map is self._maps[-1]:
                self.atlas.clear(frame.submitter)
                is_clear = True
            if is_stale or is_clear:
                self.atlas.redraw(
                    frame.submitter,
                    cascade_map.tile,
                    still,
                    moving if cascade_map.has_moving else None,
                    is_clear=is_clear,
                )
            else:
                if patch:
                    self.atlas.redraw_part(frame.submitter, cascade_map.tile, patch.rect, partial(still, patch=patch))
                if has_moved:
                    restless.append((cascade_map.tile, still, moving))
            all_stale &= is_stale
        self.atlas.redraw_moving(frame.submitter, list(restless))
        self._were_all_stale = all_stale
        return shadow_values(rotation, cascades)

    def forget(self) -> None:
        for cascade_map in self._maps:
            cascade_map.forget()

    def release(self) -> None:
        release_all(self.atlas, *self._maps)


def _has_own_lods(table: BatchTable, sun_view: View, cascade: Cascade) -> bool:
    """Whether casters can take their LODs from the size of a texel, and so stay as they are while the camera moves.

    A surface that is drawn much coarser than that would lie inside its own caster, and be speckled with shadow.
    """
    if table.lods.has_authored_switches or (bounds := table.caster_bounds) is None:
        return False
    reach = float(np.linalg.norm(np.clip(sun_view.eye, *bounds) - sun_view.eye)) + 1.5 * cascade.half_width
    return reach / sun_view.lod_scale <= _RECEIVER_TEXELS * 2 * cascade.half_width / sun_view.size[0]


def _casters(frame: Frame, sun_view: View, cameras: Sequence[View], cascade: Cascade, finer: Cascade | None) -> Items:
    """With `cameras`, only those whose shadow one of them can see in this cascade."""
    table, planes = frame.table, sun_view.planes[[0, 1, 3, 4]]
    # What is outside one of a camera's planes, with the light leading further out, shades nothing in its view.
    margin = np.array([0, 0, 0, 24 * cascade.half_width / sun_view.size[0]])
    trailing = [camera.planes[camera.planes[:, :3] @ -sun_view.forward >= 0] + margin for camera in cameras]
    if len(trailing) == 1:
        planes = np.concatenate([planes, trailing[0]])
    error = None if cameras else _CASTER_TEXELS * 2 * cascade.half_width / sun_view.size[0]
    items = cull(table, planes, sun_view.eye, per_error=sun_view.lod_scale, error=error).items
    if not cameras:
        return items
    boxes, needed = table.boxes.take(items.boxes, axis=1), np.ones(len(items), bool)
    if len(trailing) > 1:
        needed = np.any([inside(boxes, plane_weights(sides)) for sides in trailing], axis=0)
    if finer:
        needed &= ~_within(boxes, sun_view, finer)
    return items.where(needed | ~table.batches.stays_in_box.take(items.batches))


def _within(boxes: Floats, sun_view: View, cascade: Cascade) -> Bools:
    reach = _UNBLENDED_SHARE * cascade.half_width
    (right, up), (x, y) = sun_view.view[:3, :2].T, (cascade.x, cascade.y)
    sides = np.array([(*right, reach - x), (*-right, reach + x), (*up, reach - y), (*-up, reach + y)])
    return inside(boxes, plane_weights(sides), wholly=True)


def _content(frame: Frame, casters: RenderList) -> Hashable:
    """What a list draws, in terms that outlast its scene."""
    drawn = []
    for draw in casters.draws:
        material, mesh, *_ = frame.render_scene.drawables[draw.batch]
        parts = draw.ranges or casters.stream.commands[draw.commands.start : draw.commands.stop].tobytes()
        drawn.append((material.shadow_key, mesh, draw.mirrored, draw.instance, parts))
    return *drawn, casters.placements().tobytes()
