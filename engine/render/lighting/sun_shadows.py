"""The sun's shadow map. A cascade is drawn again only when what it shows has changed."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.render.frame_context import Frame
from engine.render.lighting.cascade_map import Aim, CascadeMap
from engine.render.lighting.cascades import NO_SHADOWS, CascadeLayout, fit_cascades, shadow_values, sun_rotation
from engine.render.lighting.casters import MovingCasters, Patch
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
        self._movers, self._were_all_stale = MovingCasters(), True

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
            aim = Aim(sun_view, cascade, finer, cameras)
            changes, tile = cascade_map.catch_up(frame, aim, self._movers), cascade_map.tile
            still, moving = partial(cascade_map.draw_still, frame, aim), partial(cascade_map.draw_moving, frame, aim)
            is_stale = changes.still is True
            if is_stale and self._were_all_stale and cascade_map is self._maps[-1]:
                self.atlas.clear(frame.submitter)
                is_clear = True
            if is_stale or is_clear:
                self.atlas.redraw(
                    frame.submitter, tile, still, moving if cascade_map.has_moving else None, is_clear=is_clear
                )
            else:
                if isinstance(patch := changes.still, Patch):
                    self.atlas.redraw_part(frame.submitter, tile, patch.rect, partial(still, patch=patch))
                if isinstance(patch := changes.moving, Patch) and tile.is_saved:
                    self.atlas.redraw_moving_part(frame.submitter, tile, patch.rect, partial(moving, patch=patch))
                elif changes.moving:
                    restless.append((tile, still, moving))
            all_stale &= is_stale
        self.atlas.redraw_moving(frame.submitter, list(restless))
        self._were_all_stale = all_stale
        return shadow_values(rotation, cascades)

    def forget(self) -> None:
        self._movers = MovingCasters()
        for cascade_map in self._maps:
            cascade_map.forget()

    def release(self) -> None:
        release_all(self.atlas, *self._maps)
