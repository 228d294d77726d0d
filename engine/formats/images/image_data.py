"""What every image reader returns."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Pixels

ImageLayout = Literal["flat", "cube", "volume"]


@dataclass(frozen=True, eq=False)
class ImageData:
    pixels: Pixels  # (layers, height, width, 4) RGBA, top row first; a cube's order is +x -x +y -y +z -z
    layout: ImageLayout = "flat"
    has_alpha: bool = False  # the file has an alpha channel, though it may be opaque all over
    grey16: NDArray[np.uint16] | None = None  # (height, width): a 16-bit grey file at its full precision


def to_8_bits(samples: NDArray[np.uint16]) -> Pixels:
    return ((samples.astype(np.uint32) + 128) // 257).astype(np.uint8)


def from_channels(samples: NDArray[np.uint8] | NDArray[np.uint16]) -> ImageData:
    """A flat image from (height, width, channels) samples: grey, grey and alpha, RGB or RGBA."""
    height, width, channels = samples.shape
    deep = samples.dtype.itemsize == 2
    values = to_8_bits(samples.astype(np.uint16, copy=False)) if deep else samples
    pixels = np.empty((1, height, width, 4), np.uint8)
    has_alpha = channels in (2, 4)
    for channel in range(3):
        pixels[0, ..., channel] = values[..., channel if channels > 2 else 0]
    pixels[0, ..., 3] = values[..., -1] if has_alpha else 255
    grey16 = samples[..., 0].astype(np.uint16) if deep and channels <= 2 else None
    return ImageData(pixels, "flat", has_alpha, grey16)
