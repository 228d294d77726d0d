"""The sun's shadow map. A cascade is drawn again only when what it shows has changed."""

from collections.abc import Hashable, Sequence
from typing import Any

from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.render.frame_context import Frame
from engine.render.lighting.cascade_aim import Aim
from engine.render.lighting.cascade_map import CascadeMap
from engine.render.lighting.cascades import NO_SHADOWS, CascadeLayout, CasterExtent, projection_of, shadow_values
from engine.render.lighting.casters import MovingCasters
from engine.render.lighting.shadow_atlas import ShadowAtlas, Tile
from engine.render.render_list import RenderList
from engine.render.settings import Quality
from engine.render.view import View


class SunShadows:
    """The cascades of one view, side by side in one atlas."""

    def __init__(self, device: Device, quality: Quality) -> None:
        self.quality = quality
        self._layout = count, side, _ = CascadeLayout.of(quality)
        self.atlas = ShadowAtlas(device, (count * side, side), "sw_shadow_map")
        self._maps = [CascadeMap(device, Tile((index * side, 0, side, side))) for index in range(count)]
        self._movers = MovingCasters()
        self._extent: tuple[Hashable, CasterExtent] | None = None

    @property
    def lists(self) -> list[RenderList]:
        return [casters for cascade_map in self._maps for casters in cascade_map.lists]

    def update(self, frame: Frame, cameras: Sequence[View]) -> dict[str, Any]:
        """Bring the map up to date, and return the values that read it. It is fitted to the first of `cameras`."""
        camera, texels = cameras[0], self._layout.texels
        if frame.table.caster_bounds is None or not frame.values["sun_color"].any():
            return NO_SHADOWS
        extent = self._extent_in(frame)
        rotation, cascades, to_casters = (
            extent.rotation,
            extent.cascades(self._layout, camera),
            extent.distance_from(camera.eye),
        )
        views = (
            View(rotation, projection_of(each), camera.eye, (texels, texels), camera.lod_scale) for each in cascades
        )
        aims = [Aim(*parts, cameras, to_casters) for parts in zip(views, cascades, [None, *cascades], strict=False)]
        # Python that runs between a software driver's draws finds the caches empty, so it all comes first.
        redraws = [each.catch_up(frame, aim, self._movers) for each, aim in zip(self._maps, aims, strict=True)]
        self.atlas.redraw(frame.submitter, [each for each in redraws if each])
        lods_differ = frame.table.lods.has_switches and any(aim.has_own_lods(frame.table) for aim in aims)
        return shadow_values(rotation, cascades) | {"shadow_lift": aims[-1].lift if lods_differ else 0}

    def forget(self) -> None:
        self._movers, self._extent = MovingCasters(), None
        for cascade_map in self._maps:
            cascade_map.forget()

    def release(self) -> None:
        release_all(self.atlas, *self._maps)

    def _extent_in(self, frame: Frame) -> CasterExtent:
        table, direction = frame.table, frame.values["sun_direction"]
        key = table, table.clock, direction.tobytes()
        if self._extent is None or self._extent[0] != key:
            self._extent = key, CasterExtent(table, direction)
        return self._extent[1]
