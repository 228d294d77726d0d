"""Drawing the shadow tiles of the sun and the lamps that are out of date."""

from collections.abc import Hashable

from engine.gpu.raw import GL
from engine.gpu.targets import Target
from engine.render.drawing.draw_lists import ALL_QUEUES, DrawList
from engine.render.frame import Frame, Pass
from engine.render.lighting.shadow_atlas import AtlasUpdate, Tile, TileUpdate
from engine.render.materials.flags import Queue
from engine.render.passes.lighting.lamp_shadows import LampShadows
from engine.render.passes.lighting.sun_shadows import SunShadows
from engine.render.passes.sort import Sort

_UNFINISHED = "unfinished"  # a dynamic key that no frame has


class ShadowMaps(Pass[int]):
    """Its output is the number of its draw calls."""

    name = "shadows"

    def run(self, frame: Frame) -> int:
        before = self.submitter.draw_calls
        for update in (frame.of(SunShadows), frame.of(LampShadows).update):
            if update and update.tiles:
                (self._rehearse if frame.is_rehearsal else self._redraw)(frame, update)
        return self.submitter.draw_calls - before

    def _redraw(self, frame: Frame, update: AtlasUpdate) -> None:
        """A copy waits for the draws before it, so all the tiles take each step together."""
        atlas, lists = update.atlas, frame.of(Sort).lists
        inputs = frame.render_scene.dynamic_shadow_key(frame.time, frame.camera.eye)
        changed: list[tuple[TileUpdate, DrawList | None, Hashable]] = []
        for own in update.tiles:
            tile = own.tile
            if own.static_list is not None:
                tile.static_key, tile.dynamic_key, tile.is_saved = None, None, False
                self.submitter.use_target(atlas.target, tile.rect)
                self.submitter.clear()
                self._draw(update, own, lists.get(own.static_list))
            tile.static_key, casters = own.static_key, lists.get(own.dynamic_list)  # type: ignore[arg-type]
            key: Hashable = casters and (inputs, casters.content.tobytes())
            if key != tile.dynamic_key:
                changed.append((own, casters, key))
        if tiles := [own.tile for own, _, _ in changed]:
            self._copy(atlas.saved, atlas.target, [tile for tile in tiles if tile.dynamic_key is not None])
            self._copy(atlas.target, atlas.saved, [t for t in tiles if t.dynamic_key is None and not t.is_saved])
        for tile in tiles:
            tile.is_saved, tile.dynamic_key = True, _UNFINISHED
        for own, casters, key in changed:
            self._draw(update, own, casters)
            own.tile.dynamic_key = key
        if frame.render_scene.has_tints:  # coloured glass counts among the dynamic casters
            redrawn = set(tiles)
            for own in update.tiles:
                if own.tile in redrawn or own.static_list is not None:
                    self._tint(update, own, lists.get(own.dynamic_list))  # type: ignore[arg-type]

    def _rehearse(self, frame: Frame, update: AtlasUpdate) -> None:
        """No filter reaches the atlas's corner texel, so the tiles stay as they are."""
        own, atlas = update.tiles[0], update.atlas
        self.submitter.use_target(atlas.target)
        self.submitter.clear()
        self._draw(update, own, frame.of(Sort).lists.get(0))
        self._copy(atlas.target, frame.viewport.targets.get("rehearsed shadow", (1, 1), None, depth=True), [own.tile])
        if frame.render_scene.has_tints:
            self.submitter.clear_if_blank(atlas.tints, 1)
            atlas.tints.is_blank = False
            self._tint(update, own._replace(tile=Tile((0, 0, 2, 2))), frame.of(Sort).lists.get(0))

    def _tint(self, update: AtlasUpdate, own: TileUpdate, casters: DrawList | None) -> None:
        atlas, (x, y, width, height) = update.atlas, own.tile.rect
        recording = self.submitter.record(casters.of(Queue.BLENDED), atlas.maps.glass) if casters else None
        if recording or own.tile.is_tinted or own.static_list is not None:
            self.submitter.use_target(atlas.tints, (x // 2, y // 2, width // 2, height // 2))
            self.submitter.clear(1, 1, 1, 1, depth=False)
        own.tile.is_tinted = bool(recording)
        if recording:
            atlas.bind_for_tinting()
            self.submitter.use_view(own.view, update.eye)
            self.submitter.play(recording)

    def _draw(self, update: AtlasUpdate, own: TileUpdate, casters: DrawList | None) -> None:
        if casters and (recording := self.submitter.record(casters.of(*ALL_QUEUES), update.atlas.maps.casters)):
            self.submitter.use_target(update.atlas.target, own.tile.rect)
            self.submitter.use_view(own.view, update.eye)
            self.submitter.play(recording)

    def _copy(self, source: Target, destination: Target, tiles: list[Tile]) -> None:
        if tiles:
            self.submitter.use_target(destination)
            self.submitter.in_driver(source.copy_to, destination, [tile.rect for tile in tiles], GL.DEPTH_BUFFER_BIT)
