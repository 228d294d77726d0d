"""GL textures of every sampler kind, made once for each image and way of sampling it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from engine.core.arrays import Pixels
from engine.core.diagnostics import InputError
from engine.core.material_schema import AnimationMode, Filter, Wrap
from engine.formats.images.image_data import CompressedImage
from engine.formats.models.model import MipFilter
from engine.gpu.context import Device
from engine.gpu.program import SCRATCH_UNIT
from engine.gpu.raw import GL, RawGL, address
from engine.gpu.textures.compressed import write_blocks
from engine.gpu.textures.mipmaps import (
    BAND_TEXELS,
    banded_chain,
    mipmap_chain,
    mipmap_level,
    plain_chain,
    stacked_chain,
)
from engine.scene.animation.flipbook import Animation
from engine.scene.textures.budget import Sampled, TextureBudget

# The sampler's GL target, and the driver's limit on its side.
_KINDS = {
    "sampler1D": (GL.TEXTURE_1D, "GL_MAX_TEXTURE_SIZE"),
    "sampler1DShadow": (GL.TEXTURE_1D, "GL_MAX_TEXTURE_SIZE"),
    "sampler2D": (GL.TEXTURE_2D, "GL_MAX_TEXTURE_SIZE"),
    "sampler2DShadow": (GL.TEXTURE_2D, "GL_MAX_TEXTURE_SIZE"),
    "sampler2DArray": (GL.TEXTURE_2D_ARRAY, "GL_MAX_TEXTURE_SIZE"),
    "sampler3D": (GL.TEXTURE_3D, "GL_MAX_3D_TEXTURE_SIZE"),
    "samplerCube": (GL.TEXTURE_CUBE_MAP, "GL_MAX_CUBE_MAP_TEXTURE_SIZE"),
}
_WRAPS = {"repeat": GL.REPEAT, "clamp": GL.CLAMP_TO_EDGE, "mirror": GL.MIRRORED_REPEAT}
_MINIFY = {
    ("nearest", "none"): GL.NEAREST,
    ("nearest", "nearest"): GL.NEAREST_MIPMAP_NEAREST,
    ("nearest", "linear"): GL.NEAREST_MIPMAP_LINEAR,
    ("linear", "none"): GL.LINEAR,
    ("linear", "nearest"): GL.LINEAR_MIPMAP_NEAREST,
    ("linear", "linear"): GL.LINEAR_MIPMAP_LINEAR,
}
_MEMORY_QUERIES = {"GL_NVX_gpu_memory_info": 0x9048, "GL_ATI_meminfo": 0x87FC}  # each gives kilobytes
_LARGEST_ARRAY_BYTES = 2 << 30
UNFILTERED: dict[GL, int] = {GL.TEXTURE_MIN_FILTER: GL.NEAREST, GL.TEXTURE_MAG_FILTER: GL.NEAREST}


@dataclass(frozen=True)
class Upload(Sampled):
    """Everything that makes one GL texture differ from another."""

    filter: Filter = "linear"
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    is_color: bool = False  # sRGB texels, so mipmaps are averaged in linear light
    decoded_by_sampler: bool = False
    transparent: bool = False
    cutoff: float | None = None
    high_quality: bool = False
    min_filter: Filter | None = None  # None is `filter`
    mip_filter: MipFilter | None = None  # None is the one that suits `min_filter`
    compressed: bool = False  # as the file's blocks, with the top row first

    @property
    def blocks(self) -> CompressedImage | None:
        return self.image.compressed if self.compressed else None

    @property
    def mipmapped(self) -> bool:
        return super().mipmapped and self.mip_filter != "none"

    def chain_of(self, pixels: Pixels) -> list[Pixels]:
        return mipmap_chain(pixels, srgb=self.is_color, transparent=self.transparent, cutoff=self.cutoff)

    def texels(self, level: int) -> NDArray[Any]:
        """Decodes (layers, height, width, channels), in the order that GL reads them."""
        if self.kind == "sampler2DArray":
            texels: NDArray[Any] = np.stack([self._layer(image.pixels[0], level) for image in self.images])
        elif self.kind == "sampler2D":
            texels = self._layer(self.image.pixels[0], level)[None]
        else:
            texels = self.image.depths[None, ..., None] if self.kind.endswith("Shadow") else self.image.pixels
        if self.kind.startswith("sampler1D"):
            return texels[:1, :1]
        return texels if self.kind == "samplerCube" else texels[:, ::-1]  # only cube faces start with the top row

    def _layer(self, pixels: Pixels, level: int) -> Pixels:
        if pixels.shape[:2] != self.shape[1:]:
            method = PIL.Image.Resampling.NEAREST if self.filter == "nearest" else PIL.Image.Resampling.BILINEAR
            pixels = np.asarray(PIL.Image.fromarray(pixels).resize(self.shape[:0:-1], method))
        return mipmap_level(pixels, level, self.chain_of) if level else pixels


@dataclass(frozen=True)
class Timeline:
    animation: Animation
    mode: AnimationMode


class GpuTexture(NamedTuple):
    target: int
    name: int
    signature: Hashable  # what a driver may compile into a shader


def new_texture(gl: RawGL, target: int, parameters: dict[GL, int]) -> int:
    """It is left bound, ready for its texels."""
    name = np.zeros(1, np.uint32)
    gl.GenTextures(1, address(name))
    gl.ActiveTexture(GL.TEXTURE0 + SCRATCH_UNIT)
    gl.BindTexture(target, int(name[0]))
    gl.PixelStorei(GL.UNPACK_ALIGNMENT, 4)
    for parameter, value in parameters.items():
        gl.TexParameteri(target, parameter, value)
    return int(name[0])


def delete_texture(gl: RawGL, name: int) -> None:
    names = np.array([name], np.uint32)
    gl.DeleteTextures(1, address(names))


class TextureCache:
    """Owns the materials' GL textures, by what they were made from."""

    def __init__(self, device: Device) -> None:
        self._device, self._gl, self._profile = device, device.gl, device.profile
        self._textures: dict[Upload | Timeline, GpuTexture] = {}
        self._budget = TextureBudget[Upload | Timeline](_card_bytes(device), device.limits["GL_MAX_TEXTURE_SIZE"])
        self.uploads = 0

    @property
    def warning(self) -> str | None:
        """Why some textures lack their finest mipmaps."""
        return self._budget.warning

    def get(self, key: Upload | Timeline) -> GpuTexture:
        if key not in self._textures:
            self._textures[key] = self._upload(key) if isinstance(key, Upload) else self._upload_timeline(key)
            self.uploads += 1
        return self._textures[key]

    def keep_only(self, used: Iterable[Upload | Timeline]) -> None:
        for key in (unused := self._textures.keys() - set(used)):
            delete_texture(self._gl, self._textures.pop(key).name)
        self._resize(self._budget.remove(unused))

    def _resize(self, keys: Iterable[Any]) -> None:
        """Each keeps its name, which draws have recorded. A level left over would hold on to the old memory."""
        for key in keys:
            self._gl.ActiveTexture(GL.TEXTURE0 + SCRATCH_UNIT)
            self._gl.BindTexture(*self._textures[key][:2])
            for level in range(max(key.shape[1:]).bit_length()):
                self._write(key, level, np.zeros((1, 0, 0, 4), np.uint8))
            self._send(key)

    def _upload_timeline(self, key: Timeline) -> GpuTexture:
        steps = np.ascontiguousarray(key.animation.timeline(key.mode))
        if len(steps) > (limit := self._device.limits["GL_MAX_TEXTURE_SIZE"]):
            raise InputError(None, None, f"animation '{key.animation.name}' has {len(steps)} steps, over {limit}")
        name = new_texture(self._gl, GL.TEXTURE_2D, UNFILTERED)
        self._gl.TexImage2D(GL.TEXTURE_2D, 0, GL.RG32I, len(steps), 1, 0, GL.RG_INTEGER, GL.INT, address(steps))
        return GpuTexture(int(GL.TEXTURE_2D), name, ("timeline", _is_power_of_two(len(steps))))

    def _upload(self, key: Upload) -> GpuTexture:
        target, parameters, sides = _KINDS[key.kind][0], self._parameters(key, key.mipmapped), key.shape
        self._check_size(key, *sides)
        self._resize(self._budget.add(key, key.footprint))
        name = new_texture(self._gl, target, parameters)
        try:
            self._send(key)
        except BaseException:
            delete_texture(self._gl, name)
            self._resize(self._budget.remove({key}))
            raise
        shape = tuple(map(_is_power_of_two, sides)), max(sides[1:]) == 1, sides[0] == 1
        storage = key.decoded_by_sampler, key.blocks and key.blocks.format
        return GpuTexture(int(target), name, (key.kind, storage, shape, *parameters.values()))

    def _send(self, key: Upload) -> None:
        drops, (_, height, width) = self._budget.drops(key), key.shape
        try:
            if key.blocks:
                write_blocks(self._gl, key.blocks, width, height, key.decoded_by_sampler, drops)
            else:
                self._fill(key, key.texels(drops), key.mipmapped)
        except MemoryError:
            cause = f"there is not enough memory for a texture of {width}x{height}; scale it down"
            raise InputError(key.images[0].path, None, cause) from None

    def _fill(self, key: Upload, texels: NDArray[Any], mipmapped: bool) -> None:
        target = _KINDS[key.kind][0]
        own_mipmaps = key.transparent or (key.is_color and mipmapped)
        if key.kind == "sampler2D" and (own_mipmaps or texels.size > 4 * BAND_TEXELS):
            self._fill_in_bands(key, texels[0], banded_chain(texels[0], key.chain_of), mipmapped)
        elif own_mipmaps and target == GL.TEXTURE_2D_ARRAY:
            for level, layers in enumerate(stacked_chain(texels, key.chain_of)):
                self._write(key, level, layers)
        elif mipmapped and self._outruns_the_driver(texels, volume := target == GL.TEXTURE_3D):
            for level, smaller in enumerate(plain_chain(texels, volume=volume)):
                self._write(key, level, smaller)
        else:
            self._write(key, 0, texels)
            if mipmapped:
                self._gl.GenerateMipmap(target)

    def _fill_in_bands(
        self, key: Upload, pixels: Pixels, bands: Iterable[tuple[int, int, Pixels]], mipmapped: bool
    ) -> None:
        layout, stored = (GL.RGBA, GL.UNSIGNED_BYTE), GL.SRGB8_ALPHA8 if key.decoded_by_sampler else GL.RGBA8
        for level, first_row, band in bands:
            if level and not mipmapped:
                break
            height, width = (max(side >> level, 1) for side in pixels.shape[:2])
            if first_row == 0:
                self._gl.TexImage2D(GL.TEXTURE_2D, level, stored, width, height, 0, *layout, None)
            rows = np.ascontiguousarray(band)
            self._gl.TexSubImage2D(GL.TEXTURE_2D, level, 0, first_row, width, len(rows), *layout, address(rows))

    def _outruns_the_driver(self, texels: Pixels, volume: bool) -> bool:
        """Whether `plain_chain` can make the mipmaps, and sooner than the driver."""
        is_small = texels.size <= 4 * BAND_TEXELS
        return self._profile.cpu_mipmaps and is_small and all(map(_is_power_of_two, texels.shape[not volume : 3]))

    def _parameters(self, key: Upload, mipmapped: bool) -> dict[GL, int]:
        min_filter = key.min_filter or key.filter
        mip_filter = (key.mip_filter or min_filter) if mipmapped else "none"
        if mip_filter == "linear" and not (key.high_quality or self._profile.fast_trilinear):
            mip_filter = "nearest"
        parameters: dict[GL, int] = {
            GL.TEXTURE_MAG_FILTER: _MINIFY[key.filter, "none"],
            GL.TEXTURE_MIN_FILTER: _MINIFY[min_filter, mip_filter],
            GL.TEXTURE_WRAP_S: _WRAPS[key.wrap[0]],
            GL.TEXTURE_WRAP_T: _WRAPS[key.wrap[1]],
            GL.TEXTURE_WRAP_R: _WRAPS[key.wrap[0]],
        }
        if key.kind.endswith("Shadow"):
            parameters |= {GL.TEXTURE_COMPARE_MODE: GL.COMPARE_REF_TO_TEXTURE, GL.TEXTURE_COMPARE_FUNC: GL.LEQUAL}
        elif mipmapped and key.high_quality and key.filter == min_filter == "linear":
            anisotropy = int(min(self._device.ctx.max_anisotropy, self._profile.anisotropy))
            parameters |= {GL.TEXTURE_MAX_ANISOTROPY: anisotropy} if anisotropy > 1 else {}
        return parameters

    def _check_size(self, key: Upload, layers: int, height: int, width: int) -> None:
        side = self._device.limits[_KINDS[key.kind][1]]
        most_layers = self._device.limits["GL_MAX_ARRAY_TEXTURE_LAYERS"] if key.kind == "sampler2DArray" else side
        if max(height, width) >> key.footprint.spare_levels > side:
            cause = f"the image is {width}x{height}, and this driver's {key.kind} ends at {side}; scale it down"
        elif layers > most_layers:
            cause = f"the texture has {layers} different images, and this driver holds {most_layers}"
        elif layers * height * width * 4 > _LARGEST_ARRAY_BYTES:
            cause = f"{layers} images of {width}x{height} pass the limit of 2 GiB for one texture; scale them down"
        else:
            return
        raise InputError(key.images[0].path, None, cause)

    def _write(self, key: Upload, level: int, texels: NDArray[Any]) -> None:
        gl, target, texels = self._gl, _KINDS[key.kind][0], np.ascontiguousarray(texels)
        layers, height, width, _ = texels.shape
        if key.kind.endswith("Shadow"):
            stored, layout = GL.DEPTH_COMPONENT32F, (0, GL.DEPTH_COMPONENT, GL.FLOAT)
        else:
            stored, layout = GL.SRGB8_ALPHA8 if key.decoded_by_sampler else GL.RGBA8, (0, GL.RGBA, GL.UNSIGNED_BYTE)
        if target == GL.TEXTURE_1D:
            gl.TexImage1D(target, level, stored, width, *layout, address(texels))
        elif target in (GL.TEXTURE_3D, GL.TEXTURE_2D_ARRAY):
            gl.TexImage3D(target, level, stored, width, height, layers, *layout, address(texels))
        else:
            first = GL.TEXTURE_CUBE_MAP_POSITIVE_X if target == GL.TEXTURE_CUBE_MAP else target
            for face, face_texels in enumerate(texels):
                gl.TexImage2D(first + face, level, stored, width, height, *layout, address(face_texels))


def _card_bytes(device: Device) -> int | None:
    """The graphics card's own memory, where its driver tells."""
    names = (name for extension, name in _MEMORY_QUERIES.items() if extension in device.ctx.extensions)
    return None if device.profile.is_software else next((1024 * device.gl.integer(name) for name in names), None)


def _is_power_of_two(side: int) -> bool:
    return side & (side - 1) == 0
