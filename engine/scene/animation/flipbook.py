"""Flipbook textures and the clock that plays them."""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from engine.core.arrays import Ints
from engine.core.material_schema import AlphaMode, AnimationMode
from engine.scene import values
from engine.scene.textures.texture import Image, as_texture

MAX_DURATION_MS = 2**30 - 1  # there and back again must fit the shader's int


class Animation:
    """Frames (paths, PIL images or arrays) and the milliseconds that each shows: one delay for all, or one each."""

    def __init__(self, frames: Sequence[Any], delays: float | Sequence[float], name: str = "") -> None:
        if not len(frames):
            raise ValueError("an animation needs at least one frame")
        each = np.full(len(frames), delays) if np.ndim(delays) == 0 else np.asarray(delays)
        if each.shape != (len(frames),):
            raise ValueError(f"{len(frames)} frames need {len(frames)} delays, not {each.size}")
        ends = np.rint(np.cumsum([values.number("a delay", delay, low=0) for delay in each]))
        if ends[-1] > MAX_DURATION_MS:
            raise ValueError(f"the animation lasts {ends[-1]:,.0f} ms, over the limit of {MAX_DURATION_MS:,}")
        self.name = name
        self.frames: tuple[Image, ...] = tuple(as_texture(frame).image for frame in frames)
        self.delays: tuple[int, ...] = tuple(np.diff(ends, prepend=0).astype(int).tolist())

    @staticmethod
    def of_sheet(sheet: Image, grid: tuple[int, int]) -> "Animation":
        """A sprite sheet's cells, row by row from the top left. Each lasts a second: scale the clock to play it."""
        if grid not in sheet.flipbooks:
            (columns, rows), (width, height) = grid, sheet.size
            if columns > width or rows > height:
                raise ValueError(f"an image of {width}x{height} cannot be cut into {columns} by {rows} frames")
            across, down = (
                [slice(*ends) for ends in itertools.pairwise(np.arange(count + 1) * side // count)]
                for count, side in ((columns, width), (rows, height))
            )
            pixels = sheet.pixels[0]
            cells = [Image(pixels[y, x], sheet.path, files=sheet.files) for y in down for x in across]
            sheet.flipbooks[grid] = Animation(cells, 1000)
        animation: Animation = sheet.flipbooks[grid]
        return animation

    @cached_property
    def layers(self) -> tuple[Image, ...]:
        """The distinct images."""
        return tuple(dict.fromkeys(self.frames))

    @cached_property
    def alpha_mode(self) -> AlphaMode:
        modes = {image.alpha_mode for image in self.layers}
        return "blend" if "blend" in modes else "mask" if "mask" in modes else "opaque"

    def timeline(self, mode: AnimationMode) -> Ints:
        """One cycle, as rows of (the millisecond at which a step ends, its layer)."""
        steps = list(range(len(self.frames)))
        if mode == "pingpong":
            steps += steps[-2:0:-1]  # the two end frames show once a turn
        layer_of = {image: layer for layer, image in enumerate(self.layers)}
        ends = np.cumsum([self.delays[step] for step in steps])
        if ends[-1] == 0:
            return np.array([[1, 0]], np.int32)
        return np.stack([ends, [layer_of[self.frames[step]] for step in steps]], axis=1).astype(np.int32)


def cycle_position(seconds: float, cycle_ms: int, mode: AnimationMode) -> int:
    """Whole milliseconds into the cycle, reduced here because the GPU's floats lose them within hours."""
    elapsed_ms = math.floor(seconds * 1000 + 1e-4)  # 1.001 s is 1000.9999999999999 ms in binary
    return min(max(elapsed_ms, 0), cycle_ms - 1) if mode == "once" else elapsed_ms % cycle_ms


class Playback:
    """A material's own clock, which drives its animation and its `texture_velocity`. It runs from time 0.

    `at` is a time on the scale given to `Renderer.render`. Without it, a call takes effect at the next frame's time.
    """

    def __init__(self) -> None:
        self._origin = 0.0
        self._held: float | None = None
        self._requests: list[tuple[str, float | None]] = []

    def start(self, at: float | None = None) -> None:
        """Carry on from where `pause` stopped."""
        self._requests.append(("start", at))

    def pause(self, at: float | None = None) -> None:
        self._requests.append(("pause", at))

    def restart(self, at: float | None = None) -> None:
        """Play from the first frame."""
        self._requests.append(("restart", at))

    def elapsed(self, time: float) -> float:
        """Seconds played by `time`."""
        while self._requests and ((at := self._requests[0][1]) is None or at <= time):
            self._apply(self._requests.pop(0)[0], time if at is None else at)
        return time - self._origin if self._held is None else self._held

    def _apply(self, request: str, at: float) -> None:
        if request == "restart":
            self._origin, self._held = at, None
        elif request == "pause" and self._held is None:
            self._held = at - self._origin
        elif request == "start" and self._held is not None:
            self._origin, self._held = at - self._held, None
