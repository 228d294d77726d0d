"""Decoded images, and the ways that a shader can sample them."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from engine.core.arrays import Bools, Floats, Pixels, frozen
from engine.formats.images.reader import ImageData, from_pillow, read_image
from engine.formats.models.model import NO_UV_TRANSFORM, AlphaMode, Filter, UvTransform, Wrap

SamplerKind = Literal["sampler1D", "sampler2D", "sampler3D", "samplerCube", "sampler1DShadow", "sampler2DShadow"]

# (row, column) of +x, -x, +y, -y, +z and -z in a horizontal cross.
_CROSS_CELLS = ((1, 2), (1, 0), (0, 1), (2, 1), (1, 1), (1, 3))
_CLEAR, _SOLID = 16, 240
_SOFT_EDGE_TEXELS = 2


class Image:
    """Immutable RGBA pixels, (layers, height, width, 4) with the top row first. One Image is uploaded once."""

    def __init__(self, pixels: Pixels, path: Path | None = None, grey16: Any = None) -> None:
        self.pixels = frozen(pixels if pixels.ndim == 4 else pixels[None])
        self.path = path
        self._grey16 = grey16

    @classmethod
    def decoded(cls, data: ImageData, path: Path | None) -> "Image":
        return cls(data.pixels, path, data.grey16)

    @property
    def depths(self) -> Floats:
        """The first layer's grey from 0 to 1, at the file's full precision."""
        if self._grey16 is not None:
            return np.asarray(self._grey16 / np.float32(65535), np.float32)
        return np.asarray(self.pixels[0, ..., 0] / np.float32(255), np.float32)

    @cached_property
    def alpha_mode(self) -> AlphaMode:
        """`opaque`, `mask` for a cut-out (a soft outline included), or `blend` for what is really translucent."""
        alpha = self.pixels[..., 3]
        if alpha.min() >= 250:
            return "opaque"
        clear, solid = alpha <= _CLEAR, alpha >= _SOLID
        partial = ~(clear | solid)
        partial_count, solid_count = np.count_nonzero(partial), np.count_nonzero(solid)
        if not clear.any() or partial_count > 3 * solid_count:
            return "blend"
        if partial_count <= 0.05 * solid_count:
            return "mask"
        if min(alpha.shape[1:]) < 16:  # too small to tell an outline from an area
            return "blend"
        on_outline = np.count_nonzero(partial & _grown(clear | solid, _SOFT_EDGE_TEXELS))
        return "mask" if on_outline >= 0.9 * partial_count else "blend"

    @cached_property
    def as_volume(self) -> "Image":
        layers, height, width, _ = self.pixels.shape
        if layers > 1:
            return self
        if height % width:
            raise ValueError(f"a 3D texture is square slices stacked in one image, but this one is {width}x{height}")
        return Image(self.pixels.reshape(height // width, width, width, 4), self.path)

    @cached_property
    def as_cube(self) -> "Image":
        layers, height, width, _ = self.pixels.shape
        if layers == 6 and width == height:
            return self
        if layers > 1 or width * 3 != height * 4:
            raise ValueError(f"a cube map is six square faces or a 4x3 cross, but this image is {width}x{height}")
        cells = self.pixels.reshape(3, height // 3, 4, width // 4, 4)
        return Image(np.stack([cells[row, :, column] for row, column in _CROSS_CELLS]), self.path)


def _grown(mask: Bools, steps: int) -> Bools:
    for axis in (1, 2) * steps:
        mask = mask | np.roll(mask, 1, axis) | np.roll(mask, -1, axis)
    return mask


@dataclass(frozen=True)
class Texture:
    """An image and how it is sampled. A `filter` or `wrap` of None is the material's, or the kind's default."""

    image: Image
    kind: SamplerKind = "sampler2D"
    filter: Filter | None = None
    wrap: tuple[Wrap, Wrap] | None = None
    transform: UvTransform = NO_UV_TRANSFORM

    def as_kind(self, kind: SamplerKind) -> "Texture":
        """The same picture for another sampler. Raises ValueError when its shape does not fit."""
        if kind == "sampler3D":
            return replace(self, kind=kind, image=self.image.as_volume)
        return replace(self, kind=kind, image=self.image.as_cube if kind == "samplerCube" else self.image)


def as_texture(source: Any) -> Texture:
    """From a path, a PIL image, or an array of 1 to 4 channels (top row first; integers to 255, floats to 1)."""
    if isinstance(source, Texture):
        return source
    if isinstance(source, Image):
        return Texture(source)
    if isinstance(source, str | os.PathLike):
        return Texture(Image.decoded(read_image(Path(source)), Path(source)))
    if hasattr(source, "getbands"):
        return Texture(Image(from_pillow(source)))
    return Texture(Image(_rgba(np.asarray(source))))


def _rgba(array: Any) -> Pixels:
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or not array.size or array.shape[2] > 4 or array.dtype.kind not in "biuf":
        raise ValueError(f"a texture is a path, a PIL image or a (height, width, 1 to 4) array, not {array.shape}")
    if array.dtype != np.uint8:
        white = 65535 if array.dtype == np.uint16 else 255 if array.dtype.kind in "iu" else 1
        if not (array.min() >= 0 and array.max() <= white * 1.001):
            raise ValueError(f"a texture of {array.dtype} must hold values from 0 to {white}")
        array = np.rint(array * (255 / white)).astype(np.uint8)
    channels = array.shape[2]
    pixels = np.full((*array.shape[:2], 4), 255, np.uint8)
    pixels[..., :3] = array[..., : 3 if channels > 2 else 1]
    if channels in (2, 4):
        pixels[..., 3] = array[..., -1]
    return pixels
