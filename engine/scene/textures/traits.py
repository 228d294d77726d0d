"""The few things about an image that decide how it is drawn, and that outlive its pixels."""

from functools import cached_property
from typing import Literal

import numpy as np

from engine.core.arrays import Bools, Pixels
from engine.core.material_schema import AlphaMode

NormalPacking = Literal["rgb", "rg", "ag"]
LATTICE_SIDE = 128
_CLEAR, _SOLID = 16, 240
_SOFT_EDGE_TEXELS = 2


class Traits:
    """Works each one out when it is first asked for. `Image` says what they mean."""

    def __init__(self, pixels: Pixels) -> None:
        self._pixels = pixels

    @classmethod
    def detached(cls, pixels: Pixels) -> "Traits":
        """With all worked out at once, so that the pixels can go."""
        traits = cls(pixels)
        _ = traits.alpha_mode, traits.normal_packing, traits.lattice
        del traits._pixels
        return traits

    @cached_property
    def alpha_mode(self) -> AlphaMode:
        alpha = self._pixels[..., 3]
        if alpha.min() >= 250:
            return "opaque"
        clear_count, solid_count = np.count_nonzero(alpha <= _CLEAR), np.count_nonzero(alpha >= _SOLID)
        partial_count = alpha.size - clear_count - solid_count
        if not clear_count or partial_count > 3 * solid_count:
            return "blend"
        if partial_count <= 0.05 * solid_count:
            return "mask"
        if min(alpha.shape[1:]) < 16:  # too small to tell an outline from an area
            return "blend"
        decided = (alpha <= _CLEAR) | (alpha >= _SOLID)
        on_outline = np.count_nonzero(_grown(decided, _SOFT_EDGE_TEXELS)) - clear_count - solid_count
        return "mask" if on_outline >= 0.9 * partial_count else "blend"

    @cached_property
    def normal_packing(self) -> NormalPacking:
        step = max(max(self._pixels.shape[1:3]) // 256, 1)
        red, green, blue, alpha = self._pixels[0, ::step, ::step].reshape(-1, 4).T.astype(np.int16)
        red_is_unused = red.min() >= 247 or red.max() <= 8 or np.abs([red - green, blue - green]).max() <= 8
        if red_is_unused and 32 < alpha.mean() < 224:
            return "ag"
        return "rg" if blue.max() <= 8 else "rgb"

    @cached_property
    def lattice(self) -> Pixels:
        _, height, width, _ = self._pixels.shape
        centres = (np.arange(LATTICE_SIDE) + 0.5) / LATTICE_SIDE
        texels: Pixels = self._pixels[0][np.ix_((centres[::-1] * height).astype(int), (centres * width).astype(int))]
        return texels


def _grown(mask: Bools, steps: int) -> Bools:
    for axis in (1, 2) * steps:
        mask = mask | np.roll(mask, 1, axis) | np.roll(mask, -1, axis)
    return mask
