"""A depth texture of shadow tiles, which redraws only the casters that move."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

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

    @property
    def can_be_restored(self) -> bool:
        """Whether its still casters can be had alone without drawing them."""
        return self.is_saved or not self.has_moving

    def rect_of(self, part: Rect | None) -> Rect:
        """In the atlas."""
        return (self.rect[0] + part[0], self.rect[1] + part[1], *part[2:]) if part else self.rect


class Layer(NamedTuple):
    """A tile's still casters or its moving ones."""

    draw: DrawCasters
    part: Rect | None = None  # of the tile, if they have changed there alone


class Redraw(NamedTuple):
    """A layer that is None stays as it is, but drawing all of the still one wipes out the moving one."""

    tile: Tile
    still: Layer | None
    moving: Layer | None
    saves: bool = True  # False where the still casters have changed, since they may well change again
    added: Layer | None = None  # more still casters, which are drawn over the rest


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

    def redraw(self, submitter: Submitter, redraws: Sequence[Redraw]) -> None:
        """Copies wait for the draws before them, so all the tiles take each step together."""
        anew = [tile for tile, still, *_ in redraws if still and not still.part]
        # Clearing a part is a draw, and several times slower than clearing all.
        if is_clear := sum(math.prod(tile.rect[2:]) for tile in anew) == math.prod(self.target.size):
            self._clear(submitter, None)
        for tile in anew:
            tile.is_saved = tile.has_moving = False
        for tile, still, *_ in redraws:
            if still:
                if not is_clear:
                    self._clear(submitter, tile.rect_of(still.part))
                self._draw(tile, still, self.target)
        with submitter.in_driver():
            for redraw in redraws:
                self._save_or_restore(redraw)
        for tile, *_, added in redraws:
            if added and tile.is_saved:
                self._draw(tile, added, self._saved)
        for tile, _, moving, _, added in redraws:
            if added:
                self._draw(tile, added, self.target)
            if moving:
                self._draw(tile, moving, self.target)
                tile.has_moving = True
        if redraws:
            submitter.end_pass()

    def warm_up(self) -> None:
        """In some drivers a partial clear and a copy are draws too."""
        self.target.framebuffer.use()
        self.target.framebuffer.clear(depth=1.0, viewport=_ONE_PIXEL)
        self.target.copy_depth_to(self._saved, _ONE_PIXEL)

    def _clear(self, submitter: Submitter, rect: Rect | None) -> None:
        with submitter.in_driver():
            self.target.framebuffer.use()
            self.target.framebuffer.clear(depth=1.0, viewport=rect)

    def _save_or_restore(self, redraw: Redraw) -> None:
        tile, still, moving, saves, _ = redraw
        if tile.is_saved:
            if still:
                self.target.copy_depth_to(self._saved, tile.rect_of(still.part))
            if moving:
                self._saved.copy_depth_to(self.target, tile.rect_of(moving.part))
        elif moving and saves:
            if self._saved.size != self.target.size:
                small, self._saved = self._saved, self._new_target(self.target.size)
                small.release()
            self.target.copy_depth_to(self._saved, tile.rect)
            tile.is_saved = True

    @staticmethod
    def _draw(tile: Tile, layer: Layer, target: Target) -> None:
        target.framebuffer.viewport = tile.rect
        with target.limited_to(tile.rect_of(layer.part)) if layer.part else nullcontext():
            layer.draw(target.framebuffer)

    def release(self) -> None:
        self.target.release()
        self._saved.release()
