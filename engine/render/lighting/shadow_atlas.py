"""A depth texture of shadow tiles, which redraws only the casters that move."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import moderngl

from engine.gpu.context import Device
from engine.gpu.program import PASS_UNITS
from engine.gpu.targets import Rect, Size, Target
from engine.render.submit import Submitter

DrawCasters = Callable[[moderngl.Framebuffer], None]
_ONE_PIXEL = (0, 0, 1, 1)


@dataclass
class Tile:
    rect: Rect
    is_saved: bool = False  # whether the atlas holds a copy of it with the still casters alone
    has_moving: bool = False  # whether moving casters have been drawn over the still ones

    def part(self, part: Rect) -> Rect | None:
        """In the atlas. None when it is empty."""
        x, y, width, height = part
        return (self.rect[0] + x, self.rect[1] + y, width, height) if width * height else None


class ShadowAtlas:
    """A tile's still casters are saved in a second texture once something moves in front of them."""

    def __init__(self, device: Device, size: Size, sampler: str) -> None:
        self._new_target = partial(Target, device, color=None, depth=True)
        self.target, self._saved = self._new_target(size), self._new_target((1, 1))  # until something moves
        assert self.target.depth
        self._texture, self._unit = self.target.depth, PASS_UNITS[sampler]
        self._texture.compare_func = "<="
        self._texture.filter = moderngl.LINEAR, moderngl.LINEAR

    def bind(self) -> None:
        self._texture.use(self._unit)

    def clear(self, submitter: Submitter, rect: Rect | None = None) -> None:
        with submitter.in_driver():
            self.target.framebuffer.use()
            self.target.framebuffer.clear(depth=1.0, viewport=rect)

    def redraw(
        self,
        submitter: Submitter,
        tile: Tile,
        still: DrawCasters,
        moving: DrawCasters | None,
        *,
        is_clear: bool = False,
    ) -> None:
        """For a tile whose still casters have changed. They may well change again, so nothing is saved."""
        if not is_clear:
            self.clear(submitter, tile.rect)
        framebuffer = self._aimed_at(tile)
        still(framebuffer)
        if moving:
            moving(framebuffer)
        tile.is_saved, tile.has_moving = False, moving is not None

    def redraw_part(self, submitter: Submitter, tile: Tile, part: Rect, still: DrawCasters) -> None:
        """For a tile whose still casters have changed in one part. Any moving ones must be drawn again after it."""
        if not (rect := tile.part(part)):
            return
        self.clear(submitter, rect)
        with self.target.limited_to(rect):
            still(self._aimed_at(tile))
        if tile.is_saved:
            with submitter.in_driver():
                self.target.copy_depth_to(self._saved, rect)

    def redraw_moving_part(self, submitter: Submitter, tile: Tile, part: Rect, moving: DrawCasters) -> None:
        """For a saved tile whose moving casters have changed in one part."""
        if rect := tile.part(part):
            with submitter.in_driver():
                self._saved.copy_depth_to(self.target, rect)
            with self.target.limited_to(rect):
                moving(self._aimed_at(tile))

    def redraw_moving(self, submitter: Submitter, tiles: list[tuple[Tile, DrawCasters, DrawCasters]]) -> None:
        """Copies wait for the draws before them, so all the tiles take each step together."""
        if not tiles:
            return
        if self._saved.size != self.target.size:
            small, self._saved = self._saved, self._new_target(self.target.size)
            small.release()
        unsaved = [(tile, still) for tile, still, _ in tiles if tile.has_moving and not tile.is_saved]
        for tile, still in unsaved:
            self.redraw(submitter, tile, still, None)
        with submitter.in_driver():
            for tile, _, _ in tiles:
                source, copy = (self._saved, self.target) if tile.is_saved else (self.target, self._saved)
                source.copy_depth_to(copy, tile.rect)
                tile.is_saved = tile.has_moving = True
        for tile, _, moving in tiles:
            moving(self._aimed_at(tile))

    def warm_up(self) -> None:
        """In some drivers a partial clear and a copy are draws too."""
        self.target.framebuffer.use()
        self.target.framebuffer.clear(depth=1.0, viewport=_ONE_PIXEL)
        self.target.copy_depth_to(self._saved, _ONE_PIXEL)

    def _aimed_at(self, tile: Tile) -> moderngl.Framebuffer:
        framebuffer = self.target.framebuffer
        framebuffer.viewport = tile.rect
        framebuffer.use()
        return framebuffer

    def release(self) -> None:
        self.target.release()
        self._saved.release()
