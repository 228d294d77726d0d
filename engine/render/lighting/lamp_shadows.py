"""Shadows of point and spot lamps, in one atlas. A face is drawn again only when something in it has changed."""

import math
from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

import moderngl
import numpy as np

from engine.core.arrays import Bools, Floats
from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.render.frame_context import Frame
from engine.render.lighting import lamp_atlas_layout as layout
from engine.render.lighting.casters import MovingCasters, shader_inputs, split_casters
from engine.render.lighting.lamps import Lamps
from engine.render.lighting.shadow_atlas import Layer, Redraw, ShadowAtlas, Tile
from engine.render.materials.mesh_pass import LAMP_SHADOW
from engine.render.render_list import RenderList
from engine.render.view import View
from engine.render.view_uniforms import ViewUniforms
from engine.render.visibility.cull import Items, cull
from engine.render.visibility.order import by_batch
from engine.scene.collision.fixtures import fixture_radius
from engine.scene.environment import PointLight

_UNSHADOWED_RANGE = 0.2  # of its own, for a lamp past the budget, so that it reaches through no wall
_FACE_CORNER = 56.0  # degrees from a face's axis
_BOX_SIDES = np.concatenate([np.eye(3), -np.eye(3)])


class _Pose(NamedTuple):
    """All of a lamp that its shadow depends on."""

    position: tuple[float, ...]
    range: float
    faces: tuple[int, ...]


class _CubeMap:
    """One lamp's six tiles, and the state of the scene that they show."""

    def __init__(self, block: layout.Block, lamp: PointLight, pose: _Pose) -> None:
        self.block, self._lamp, self._pose, self._position = block, lamp, pose, np.array(pose.position)
        self._tiles = [Tile(block.rect(face)) for face in range(6)]
        self._views: dict[Hashable, View] = {}
        self.near_code = 1
        self._has_movers = np.zeros(6, bool)
        self._drawn_for: Hashable = None
        self._clock = self._still_clock = -1
        self._shader_inputs: Hashable = None

    def catch_up(self, frame: Frame, shadows: "LampShadows", movers: Items, inputs: Hashable) -> list[Redraw]:
        """What must be drawn in the faces whose casters have changed."""
        table, pose = frame.table, self._pose
        drawn_for = table, frame.render_scene.shadow_version
        if (drawn_for, table.clock, inputs) == (self._drawn_for, self._clock, self._shader_inputs):
            return []
        changes = table.changed_since(self._clock) if drawn_for == self._drawn_for else None
        changed = np.ones(6, bool) if changes is None else self._touched(changes).sum(axis=1) > 0
        stale = changed & (changes is None or table.still_clock != self._still_clock)
        if stale.any():
            # No nearer than its fixture, which would otherwise put the lamp out.
            brightness_reach = min(pose.range, 30 * math.sqrt(self._lamp.intensity))
            near = max(fixture_radius(frame.scene, self._lamp, frame.time), brightness_reach / 2000)
            if (code := layout.near_code(near, pose.range)) != self.near_code:
                self.near_code, stale = code, np.ones(6, bool)
        in_face = self._touched(table.boxes.take(movers.boxes, axis=1))
        if inputs != self._shader_inputs:
            changed |= in_face.sum(axis=1) > 0
        had_movers, self._has_movers = self._has_movers, in_face.sum(axis=1) > 0
        changed &= had_movers | self._has_movers  # what moves may cast nothing, or be too far off to be drawn
        changed |= had_movers != self._has_movers
        self._drawn_for, self._clock, self._still_clock = drawn_for, table.clock, table.still_clock
        self._shader_inputs = inputs

        redraws, still = [], _StillCasters(frame, self._position, pose.range)
        for face in pose.faces:
            if stale[face] or changed[face]:
                tile, view = self._tiles[face], self._view(frame, face)
                is_kept = tile.can_be_restored and not stale[face]
                still_layer = None if is_kept else Layer(partial(self._draw_still, frame, shadows, view, still, face))
                moving_layer = Layer(partial(shadows.draw, frame, view, movers.where(in_face[face])))
                redraws.append(Redraw(tile, still_layer, moving_layer, saves=not stale[face]))
        return redraws

    def _touched(self, boxes: Floats) -> Bools:
        return layout.faces_touched(boxes, self._position, self._pose.range)

    def _view(self, frame: Frame, face: int) -> View:
        near, side = self._pose.range * 2 ** (-self.near_code / 4), self.block.side
        if (key := (face, side, near, side / 2 if frame.scene.auto_lod else math.inf)) not in self._views:
            self._views[key] = layout.face_view(self._position, *key)
        return self._views[key]

    @staticmethod
    def _draw_still(
        frame: Frame,
        shadows: "LampShadows",
        view: View,
        still: "_StillCasters",
        face: int,
        target: moderngl.Framebuffer,
    ) -> None:
        shadows.draw(frame, view, still.in_face(face, view.lod_scale), target)


class _StillCasters:
    """Those round one lamp, found once for all of its faces that need them."""

    def __init__(self, frame: Frame, position: Floats, reach: float) -> None:
        self._frame, self._position, self._reach = frame, position, reach
        self._found: tuple[Items, Bools] | None = None

    def in_face(self, face: int, lod_scale: float) -> Items:
        if self._found is None:
            table, planes = self._frame.table, np.column_stack([_BOX_SIDES, self._reach - _BOX_SIDES @ self._position])
            near = cull(table, planes, self._position, per_error=lod_scale).items
            items, _ = split_casters(self._frame, by_batch(table, near))
            touched = layout.faces_touched(table.boxes.take(items.boxes, axis=1), self._position, self._reach)
            self._found = items, touched | ~table.batches.stays_in_box.take(items.batches)
        return self._found[0].where(self._found[1][face])


class LampShadows:
    """Gives the lamps that reach a view their blocks of the atlas: the sharp ones to those that look brightest."""

    def __init__(self, device: Device, height: int) -> None:
        self.height = height
        self.atlas = ShadowAtlas(device, (layout.WIDTH, height), "sw_lamp_shadows")
        self.casters = RenderList(device)
        self._uniforms = ViewUniforms(device.ctx)
        self._maps: dict[_Pose, _CubeMap] = {}
        self._movers = MovingCasters()

    def update(self, frame: Frame, lamps: Lamps, cameras: Sequence[View]) -> Lamps:
        """Bring the atlas up to date, and return the lamps with their shadow codes."""
        casts = np.array([lamp.shadows for lamp in lamps.sources], bool)
        seen = np.flatnonzero(casts & np.any([lamps.reach(camera.planes[:5]) for camera in cameras], axis=0))
        if not len(seen):
            return lamps
        away = np.linalg.norm(lamps.positions[seen] - cameras[0].eye, axis=1) + 0.1 * lamps.ranges[seen]
        ranked = seen[np.argsort(-lamps.colors[seen].max(axis=1) / away**2, kind="stable")].tolist()
        poses = {index: _pose_of(lamps, index) for index in ranked}
        self._assign({pose: lamps.sources[index] for index, pose in poses.items()}, int(casts.sum()))

        movers = self._movers.get(frame, cameras[0].eye)
        inputs, redraws = shader_inputs(frame, movers.batches, cameras[0]), []
        codes, ranges = np.zeros(len(casts)), lamps.ranges.copy()
        for index, pose in poses.items():
            if cube_map := self._maps.get(pose):
                redraws += cube_map.catch_up(frame, self, movers, inputs)
                codes[index] = cube_map.block.code(cube_map.near_code)
            else:
                ranges[index] *= _UNSHADOWED_RANGE
        self.atlas.redraw(frame.submitter, redraws)
        frame.submitter.flush()
        return lamps._replace(shadow_codes=codes, ranges=ranges)

    def draw(self, frame: Frame, view: View, items: Items, framebuffer: moderngl.Framebuffer) -> None:
        if len(items):
            self.casters.fill(frame.table, items)
            self._uniforms.write(view, frame.values)
            frame.submitter.begin(framebuffer, self._uniforms)
            frame.draw(self.casters, LAMP_SHADOW)

    def _assign(self, ranked: dict[_Pose, PointLight], lamp_count: int) -> None:
        """A lamp keeps its block while its rank earns that size. Out of view, it keeps it until another needs it."""
        waiting, old, self._maps = list(ranked), self._maps, {}
        for blocks in layout.blocks_for(lamp_count, self.height):
            chosen, waiting, sized = waiting[: len(blocks)], waiting[len(blocks) :], set(blocks)
            held = {pose: cube_map for pose, cube_map in old.items() if cube_map.block in sized}
            idle = [pose for pose in held if pose not in ranked]
            self._maps |= {pose: held[pose] for pose in (*idle, *chosen) if pose in held}
            taken = {cube_map.block for cube_map in self._maps.values()}
            free = [block for block in reversed(blocks) if block not in taken]
            for pose in chosen:
                if pose not in held:
                    block = free.pop() if free else self._maps.pop(idle.pop(0)).block
                    self._maps[pose] = _CubeMap(block, ranked[pose], pose)

    def forget(self) -> None:
        self.casters.forget()
        self._movers = MovingCasters()

    def release(self) -> None:
        release_all(self.atlas, self.casters, self._uniforms)


def _pose_of(lamps: Lamps, index: int) -> _Pose:
    lamp, faces = lamps.sources[index], tuple(range(6))
    if lamp.cone and lamp.direction:
        least = math.cos(math.radians(min(lamp.cone[1] + _FACE_CORNER, 180))) * math.hypot(*lamp.direction)
        faces = tuple(np.flatnonzero(layout.FACE_DIRECTIONS @ lamp.direction >= least).tolist())
    return _Pose(tuple(lamps.positions[index].tolist()), lamp.range, faces)
