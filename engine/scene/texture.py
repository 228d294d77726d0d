"""Decoded images, and the ways that a shader can sample them."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from engine.core.arrays import Bools, Floats, Pixels, frozen, srgb_to_linear
from engine.core.material_schema import AlphaMode, Filter, Wrap
from engine.formats.images.reader import ImageData, from_pillow, read_image
from engine.formats.models.model import NO_UV_TRANSFORM, MipFilter, UvTransform

SamplerKind = Literal["sampler1D", "sampler2D", "sampler3D", "samplerCube", "sampler1DShadow", "sampler2DShadow"]
NormalPacking = Literal["rgb", "rg", "ag"]
UvArea = tuple[int, int, int, int]  # the UVs that an image covers: left, bottom, width and height
UNIT_AREA: UvArea = (0, 0, 1, 1)

# (row, column) of +x, -x, +y, -y, +z and -z in a horizontal cross.
_CROSS_CELLS = ((1, 2), (1, 0), (0, 1), (2, 1), (1, 1), (1, 3))
_CLEAR, _SOLID = 16, 240
_SOFT_EDGE_TEXELS = 2


class Image:
    """Immutable RGBA pixels, (layers, height, width, 4) with the top row first. One Image is uploaded once."""

    def __init__(
        self, pixels: Pixels, path: Path | None = None, file: ImageData | None = None, *, uv_area: UvArea = UNIT_AREA
    ) -> None:
        self.pixels = frozen(pixels if pixels.ndim == 4 else pixels[None])
        self.path = path
        self.uv_area = uv_area
        self.flipbooks: dict[tuple[int, int], Any] = {}  # by columns and rows, so that each cut is uploaded once
        self.compressed = file.compressed if file else None
        self._grey16 = file.grey16 if file else None
        self._holds_light = bool(file and file.linear)

    @classmethod
    def decoded(cls, data: ImageData, path: Path | None) -> "Image":
        return cls(data.pixels, path, data)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.pixels.shape[2], self.pixels.shape[1]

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
        """Where a normal map keeps x and y. Engines drop z, and for DXT5 they move x to alpha."""
        if self.compressed and self.compressed.format == "bc5":
            return "rg"
        step = max(max(self.pixels.shape[1:3]) // 256, 1)
        red, green, blue, alpha = self.pixels[0, ::step, ::step].reshape(-1, 4).T.astype(np.int16)
        red_is_unused = red.min() >= 247 or red.max() <= 8 or np.abs([red - green, blue - green]).max() <= 8
        if red_is_unused and 32 < alpha.mean() < 224:
            return "ag"
        return "rg" if blue.max() <= 8 else "rgb"

    @cached_property
    def as_data(self) -> "Image":
        """For a map that holds no colour: with the file's own numbers, where reading it encoded them as sRGB."""
        if not self._holds_light:
            return self
        pixels = self.pixels.copy()
        pixels[..., :3] = np.rint(srgb_to_linear(np.arange(256) / 255) * 255).astype(np.uint8)[pixels[..., :3]]
        return Image(pixels, self.path)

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
    uv_set: int | None = None  # 1 is a mesh's second set. None is the first, but for a light map
    min_filter: Filter | None = None  # when minified, where that differs from `filter`
    mip_filter: MipFilter | None = None
    srgb: bool = False  # a shader's own sampler then returns linear colour

    def as_kind(self, kind: SamplerKind) -> "Texture":
        """The same picture for another sampler. Raises ValueError when its shape does not fit."""
        if kind == self.kind == "sampler2D":
            return self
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
