"""Rearranges an image's channels, for formats whose materials may read any channel through a scale and a bias."""

import numpy as np

from engine.core.arrays import Pixels
from engine.formats.models.model import Swizzle
from engine.scene.textures.texture import Image


def swizzled(image: Image, swizzle: Swizzle) -> Image:
    def make() -> Pixels:
        pixels = image.as_data.pixels
        result = np.empty_like(pixels)
        for target, (channel, scale, bias) in enumerate(swizzle):
            table = np.rint(np.arange(256) * scale + 255 * bias).clip(0, 255).astype(np.uint8)
            result[..., target] = table[pixels[..., channel]]
        return result

    return Image.derived([image], image.shape, make)
