"""Cascaded shadow maps for the sun: where each cascade lies, and which of its casters must be drawn again."""

import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints, Vec3, normalized
from engine.gpu.context import Device
from engine.render.frame import Frame, Pass
from engine.render.geometry.frustum import inside, plane_weights
from engine.render.geometry.item_table import ItemTable
from engine.render.lighting.cascades import Cascade, CascadeLayout, cascade_view, caster_extent, write_shadow_values
from engine.render.lighting.shadow_atlas import SUN_MAPS, AtlasUpdate, ShadowAtlas, Tile, TileUpdate
from engine.render.settings import Quality
from engine.render.visibility.cull import Frusta, Viewer
from engine.scene.environment import lamp_sides
from engine.shading.features import Option
from engine.shading.pieces import piece_constant

(_MOST_BIAS,) = piece_constant("light/sun_map.glsl", "sw_most_shadow_bias")  # texels
_DISTANCE_OVER_DEPTH = 1.2  # towards a picture's sides
_CASTER_ERROR = 0.5  # texels, of a caster's generated LOD
_SIDES = [0, 1, 3, 4]  # of a view's planes


class _Key(NamedTuple):
    """All that a cascade's static casters are drawn from.

    Where LODs follow the camera, they are chosen from `lod_eye`, which is the camera's eye snapped to `lod_step`.
    """

    casters: Hashable
    direction: Vec3
    cascade: Cascade
    lod_eye: tuple[float, ...]
    lod_step: float
    lod_scale: float
    max_error: float
    lod_distance: float


class _CascadeTile:
    def __init__(self, tile: Tile) -> None:
        self.tile = tile
        self._planned_for: object = None

    def plan(self, frame: Frame, key: _Key, rotation: Floats) -> TileUpdate:
        table, tile = frame.table, self.tile
        if self._planned_for != (wanted := (key, table.identity, table.layout_version)):
            self._view = cascade_view(rotation, key.cascade, tile.rect[2])
            self._weights = plane_weights(self._view.planes[None, _SIDES])
            self._static, dynamic = frame.render_scene.casters()
            if table.lods.least_authored_radius < math.inf:
                switching = _may_switch(table, self._static, key)
                shown = self._static[switching]
                shown = shown[inside(table.boxes.take(shown, axis=1), self._weights)[0]]
                self._static, dynamic = self._static[~switching], np.concatenate([dynamic, shown])
            self._dynamic = dynamic
        self._planned_for, static, dynamic_list = wanted, None, None
        if tile.static_key != key or frame.is_rehearsal:
            static = self._add(frame, key, key.lod_eye, self._static)
        if len(self._dynamic):
            dynamic_list = self._add(frame, key, frame.camera.eye.tolist(), self._dynamic)
        return TileUpdate(tile, self._view, key, static, dynamic_list)

    def _add(self, frame: Frame, key: _Key, eye: "tuple[float, ...] | list[float]", among: Ints) -> int:
        viewer = Viewer(eye[0], eye[1], eye[2], key.lod_scale, key.max_error, lod_distance=key.lod_distance)
        return frame.add_views(Frusta(self._weights, np.array([viewer], np.float32), among))


def _may_switch(table: ItemTable, items: Ints, key: _Key) -> np.typing.NDArray[np.bool_]:
    """Whether an authored LOD can switch while the eye stays in its cell. Such a caster counts as dynamic.

    So a shadow always has the level that the camera sees, and the static casters still hold as the camera drifts.
    """
    shapes = table.items.shapes.take(items)
    distances = np.linalg.norm(table.points[:3].take(items, axis=1) - np.array(key.lod_eye)[:, None], axis=0)
    is_near = np.abs(table.lods.radii.take(shapes, axis=1) - distances) <= 0.87 * key.lod_step
    return is_near.any(axis=0) & ~table.lods.generated.take(shapes)  # type: ignore[no-any-return]


class _Cascades:
    """One destination's, side by side in an atlas."""

    def __init__(self, device: Device, quality: Quality) -> None:
        self.layout = count, side, _ = CascadeLayout.of(quality)
        self.atlas = ShadowAtlas(device, (count * side, side), SUN_MAPS)
        self.tiles = [_CascadeTile(Tile((index * side, 0, side, side))) for index in range(count)]

    def release(self) -> None:
        self.atlas.release()


class SunShadows(Pass[AtlasUpdate | None]):
    name = "sun cascades"

    def run(self, frame: Frame) -> AtlasUpdate | None:
        if not frame.render_scene.has_shadows:
            return None
        table, camera, quality = frame.table, frame.camera, frame.settings.quality
        own = frame.viewport.kept(_Cascades, quality, lambda: _Cascades(self.device, quality))
        own.atlas.bind(frame.render_scene.has_tints)
        if table.caster_bounds is None or not (any(frame.environment.sun_color) or frame.is_rehearsal):
            return None
        direction, eye = self._spread(frame), camera.stand_in.tolist()
        extent = caster_extent(table.caster_bounds, direction, table.usual_radius)
        cascades, to_casters = extent.cascades(own.layout, camera), extent.distance_from(eye)
        casters, lods, updates, bias = frame.render_scene.caster_key(frame.environment.sun_color), table.lods, [], 0.0
        for cascade, tile in zip(cascades, own.tiles, strict=True):
            texel = 2 * cascade.half_width / own.layout.texels
            # The texels by which the camera's generated LODs may err at a depth of 1. A surface may lie that far inside
            # its own caster. The shader biases it out, but only so far: beyond that, casters follow the camera's LODs.
            bias = _DISTANCE_OVER_DEPTH / (camera.lod_scale * texel) if lods.any_generated else 0.0
            follows = (camera.lod_distance or to_casters + 1.5 * cascade.half_width) * bias > _MOST_BIAS
            step, lod_eye = 0.0, (0.0, 0.0, 0.0)
            if follows or lods.least_authored_radius < math.inf:
                step = cascade.half_width / 8 if follows else max(cascade.half_width, lods.least_authored_radius) / 16
                lod_eye = tuple([round(coordinate / step) * step for coordinate in eye])
            by_error = (camera.lod_scale, 0.0) if follows else (1.0, _CASTER_ERROR * texel)
            key = _Key(casters, direction, cascade, lod_eye, step, *by_error, camera.lod_distance)
            updates.append(tile.plan(frame, key, extent.rotation))
        write_shadow_values(self.submitter.values, extent, cascades, bias * (camera.lod_distance or 1))
        return AtlasUpdate(own.atlas, updates, camera.eye)

    def _spread(self, frame: Frame) -> Vec3:
        """Where on the sun this sample's shadows are cast from. The filter alone does for a narrow one."""
        direction, spread, sample = frame.environment.sun_direction, frame.environment.sun_spread, frame.sample
        if sample.total == 1 or Option.WIDE_SUN not in frame.render_scene.options:
            self.submitter.values["sun_spread"] = spread
            return direction
        self.submitter.values["sun_spread"], place = spread * sample.filtered_share, np.array(sample.on_light[:2])
        on_disc = place * np.abs(place).max() / (np.linalg.norm(place) or 1)
        x, y, z = normalized(direction + spread * on_disc @ lamp_sides(direction, 0)).tolist()
        return x, y, z
