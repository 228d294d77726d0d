"""Images, and the ways that a shader can sample them."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.core.arrays import Floats, Pixels, frozen, srgb_to_linear
from engine.core.files import read_bytes
from engine.core.material_schema import AlphaMode, Filter, Wrap
from engine.core.spool import Spool, SpooledList
from engine.formats.images.header import intact_header
from engine.formats.images.image_data import CompressedImage, ImageData
from engine.formats.images.reader import decode_image, from_pillow
from engine.formats.limits import MAX_IMAGE_BYTES
from engine.formats.models.model import NO_UV_TRANSFORM, MipFilter, UvTransform
from engine.scene.textures.traits import NormalPacking, Traits

SamplerKind = Literal["sampler1D", "sampler2D", "sampler3D", "samplerCube", "sampler1DShadow", "sampler2DShadow"]
Shape = tuple[int, int, int]  # layers, height and width
UvArea = tuple[int, int, int, int]  # the UVs that an image covers: left, bottom, width and height
UNIT_AREA: UvArea = (0, 0, 1, 1)

# (row, column) of +x, -x, +y, -y, +z and -z in a horizontal cross.
_CROSS_CELLS = ((1, 2), (1, 0), (0, 1), (2, 1), (1, 1), (1, 3))
_MOST_TEXELS_KEPT = 256 * 256  # the traits of a smaller image would take about as much memory as its pixels


class Recipe(NamedTuple):
    """How to make an image's pixels again."""

    shape: Shape
    make: Callable[[], ImageData]
    may_have_alpha: bool = True


class Image:
    """An immutable RGBA picture. One Image is uploaded once.

    One that comes from a file, or from other images, keeps no pixels: each use of `pixels` decodes it again. Its
    `shape` and its traits cost nothing. `files` are the image files that it shows.
    """

    def __init__(
        self,
        source: Pixels | Recipe,
        path: Path | None = None,
        *,
        uv_area: UvArea = UNIT_AREA,
        files: frozenset[Path] = frozenset(),
    ) -> None:
        self.path, self.uv_area, self.files = path, uv_area, files
        self.flipbooks: dict[tuple[int, int], Any] = {}  # by columns and rows, so that each cut is uploaded once
        self.compressed: CompressedImage | None = None
        self.file_bytes: Callable[[], bytes] | None = None  # for one that is just what an image file holds
        self._holds_light = False
        self._traits: Traits | None = None
        if isinstance(source, Recipe) and math.prod(source.shape) > _MOST_TEXELS_KEPT:
            self._recipe = source
            return
        kept = source.make() if isinstance(source, Recipe) else ImageData(source)
        kept = replace(kept, pixels=_as_layers(kept.pixels), light=None)
        self._recipe, self._traits = Recipe(kept.pixels.shape[:3], lambda: kept), Traits(kept.pixels)

    @classmethod
    def encoded(cls, read: Callable[[], bytes], path: Path, spool: Spool, *, embedded: bool = False) -> "Image":
        """`read` gives an image file's bytes, the same each time. Raises InputError when they are corrupt."""
        data, files = read(), frozenset(() if embedded else (path,))
        if (header := intact_header(data)) and header.width * header.height > _MOST_TEXELS_KEPT:
            shape = 1, header.height, header.width
            image = cls(Recipe(shape, lambda: decode_image(read(), path), header.has_alpha), path, files=files)
            image.file_bytes = read
            return image
        first = [decode_image(data, path)]
        decoded = first[0]
        recipe = Recipe(decoded.pixels.shape[:3], lambda: first.pop() if first else decode_image(read(), path))
        image = cls(recipe, path, files=files)
        image._decode()
        image._holds_light, image.file_bytes = decoded.linear, read
        if blocks := decoded.compressed:
            image.compressed = replace(blocks, levels=SpooledList(blocks.levels, spool))
        return image

    @classmethod
    def read(cls, path: Path, spool: Spool) -> "Image":
        """It stays as it is, whatever becomes of the file."""
        return cls.encoded(spool.store(read_bytes(path, MAX_IMAGE_BYTES)), path, spool)

    @classmethod
    def derived(
        cls,
        sources: Sequence["Image"],
        shape: Shape,
        make: Callable[[], Pixels],
        *,
        uv_area: UvArea | None = None,
    ) -> "Image":
        """It takes the first source's path, and by default its area."""
        recipe, files = Recipe(shape, lambda: ImageData(make())), frozenset().union(*(each.files for each in sources))
        return cls(recipe, sources[0].path, uv_area=uv_area or sources[0].uv_area, files=files)

    @property
    def shape(self) -> Shape:
        return self._recipe.shape

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.shape[2], self.shape[1]

    @property
    def pixels(self) -> Pixels:
        """(layers, height, width, 4), with the top row first."""
        return self._decode().pixels

    @property
    def depths(self) -> Floats:
        """The first layer's grey from 0 to 1, at the file's full precision."""
        data = self._decode()
        if data.grey16 is not None:
            return np.asarray(data.grey16 / np.float32(65535), np.float32)
        return np.asarray(data.pixels[0, ..., 0] / np.float32(255), np.float32)

    @cached_property
    def alphas(self) -> Pixels:
        """The first layer's, kept for those who look up a few texels at a time."""
        return np.ascontiguousarray(self.pixels[0, ..., 3])

    @property
    def alpha_mode(self) -> AlphaMode:
        """`opaque`, `mask` for a cut-out (a soft outline included), or `blend` for what is really translucent."""
        return self._known_traits().alpha_mode if self._recipe.may_have_alpha else "opaque"

    @property
    def normal_packing(self) -> NormalPacking:
        """Where a normal map keeps x and y. Engines drop z, and for DXT5 they move x to alpha."""
        return "rg" if self.compressed and self.compressed.format == "bc5" else self._known_traits().normal_packing

    @property
    def lattice(self) -> Pixels:
        """A small square of evenly spaced texels, bottom row first. Averaging would mix the swatches of an atlas."""
        return self._known_traits().lattice

    @cached_property
    def as_data(self) -> "Image":
        """For a map that holds no colour: with the file's own numbers, where reading it encoded them as sRGB."""
        if not self._holds_light:
            return self

        def linear() -> Pixels:
            pixels = self.pixels.copy()
            pixels[..., :3] = np.rint(srgb_to_linear(np.arange(256) / 255) * 255).astype(np.uint8)[pixels[..., :3]]
            return pixels

        return Image.derived([self], self.shape, linear)

    @cached_property
    def as_volume(self) -> "Image":
        layers, height, width = self.shape
        if layers > 1:
            return self
        if height % width:
            raise ValueError(f"a 3D texture is square slices stacked in one image, but this one is {width}x{height}")
        shape = height // width, width, width
        return Image.derived([self], shape, lambda: self.pixels.reshape(*shape, 4))

    @cached_property
    def as_cube(self) -> "Image":
        layers, height, width = self.shape
        if layers == 6 and width == height:
            return self
        if layers > 1 or width * 3 != height * 4:
            raise ValueError(f"a cube map is six square faces or a 4x3 cross, but this image is {width}x{height}")
        side, (rows, columns) = width // 4, np.transpose(_CROSS_CELLS)
        return Image.derived(
            [self], (6, side, side), lambda: self.pixels.reshape(3, side, 4, side, 4)[rows, :, columns]
        )

    def _decode(self) -> ImageData:
        data = self._recipe.make()
        data = replace(data, pixels=_as_layers(data.pixels))
        self._traits = self._traits or Traits.detached(data.pixels)
        return data

    def _known_traits(self) -> Traits:
        if not self._traits:
            self._decode()
        assert self._traits
        return self._traits


def _as_layers(pixels: Pixels) -> Pixels:
    return frozen(pixels if pixels.ndim == 4 else pixels[None])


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
        return Texture(Image.read(Path(source), Spool(on_disk=False)))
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
