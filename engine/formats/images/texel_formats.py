"""How DDS and KTX2 files store texels: in 4 x 4 blocks, under bit masks, or as floats."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Pixels
from engine.formats.images.image_data import BlockFormat, CompressedImage

_STRIP_TEXELS = 1 << 21


@dataclass(frozen=True)
class Blocks:
    """4 x 4 blocks, in the terms of Pillow's decoder."""

    number: int
    name: str
    mode: str

    def size(self, width: int, height: int) -> int:
        return -(-width // 4) * -(-height // 4) * (8 if self.number in (1, 4) else 16)

    def decode(self, data: memoryview, width: int, height: int) -> Pixels:
        from PIL import Image

        image = Image.frombytes(self.mode, (width, height), bytes(data), "bcn", self.number, self.name)
        pixels = np.array(image.convert("RGBA"))
        if self.number == 5:  # two components of a unit normal
            planar = np.square(pixels[..., :2] / np.float32(127.5) - 1).sum(-1)
            pixels[..., 2] = np.sqrt(np.maximum(1 - planar, 0)) * 127.5 + 128
        return pixels


@dataclass(frozen=True)
class Masks:
    """A texel is one little-endian integer, with a mask for each of red, green, blue and alpha."""

    texel_bytes: int
    masks: tuple[int, int, int, int]

    def size(self, width: int, height: int) -> int:
        return width * height * self.texel_bytes

    def decode(self, data: memoryview, width: int, height: int) -> Pixels:
        texels = np.frombuffer(data, np.uint8).reshape(height, width, self.texel_bytes)
        pixels = np.empty((height, width, 4), np.uint8)
        for channel, mask in enumerate(self.masks):
            mask &= (1 << 8 * self.texel_bytes) - 1
            shift = (mask & -mask).bit_length() - 1
            if not mask:
                pixels[..., channel] = 255 if channel == 3 else 0
            elif shift % 8 == 0 and mask >> shift == 255:
                pixels[..., channel] = texels[..., shift // 8]
            else:
                used = range(shift // 8, (mask.bit_length() + 7) // 8)
                values = sum(texels[..., byte].astype(np.uint64) << np.uint64(8 * byte) for byte in used)
                pixels[..., channel] = (values & np.uint64(mask)).astype(np.float32) * (255 / mask) + 0.5
        return pixels


@dataclass(frozen=True)
class FloatSamples:
    sample_bytes: int
    channels: int

    def size(self, width: int, height: int) -> int:
        return width * height * self.channels * self.sample_bytes

    def decode(self, data: memoryview, width: int, height: int) -> Pixels:
        values = np.frombuffer(data, f"<f{self.sample_bytes}").reshape(height, width, self.channels)
        pixels = np.full((height, width, 4), 255, np.uint8)
        with np.errstate(invalid="ignore"):
            pixels[..., : max(self.channels, 3)] = np.nan_to_num(values).clip(0, 1).astype(np.float32) * 255 + 0.5
        return pixels


TexelFormat = Blocks | Masks | FloatSamples
BC1, BC2, BC3 = Blocks(1, "DXT1", "RGBA"), Blocks(2, "DXT3", "RGBA"), Blocks(3, "DXT5", "RGBA")
BC4, BC5, BC5S = Blocks(4, "BC4", "L"), Blocks(5, "BC5", "RGB"), Blocks(5, "BC5S", "RGB")
RGBA16, GREY16 = Masks(8, (0xFFFF, 0xFFFF << 16, 0xFFFF << 32, 0xFFFF << 48)), Masks(2, (0xFFFF,) * 3 + (0,))
BC7 = Blocks(7, "BC7", "RGBA")
_FOR_THE_GPU: dict[TexelFormat, BlockFormat] = {BC1: "bc1", BC2: "bc2", BC3: "bc3", BC4: "bc4", BC5: "bc5", BC7: "bc7"}


def decode_layers(form: TexelFormat, layers: Sequence[memoryview], width: int, height: int) -> Pixels:
    """In strips of whole blocks, since decoding makes several copies of what it is given."""
    pixels = np.empty((len(layers), height, width, 4), np.uint8)
    rows = max(_STRIP_TEXELS // width // 4, 1) * 4
    for layer, data in zip(pixels, layers, strict=True):
        for top in range(0, height, rows):
            bottom = min(top + rows, height)
            layer[top:bottom] = form.decode(data[form.size(width, top) : form.size(width, bottom)], width, bottom - top)
    return pixels


def as_compressed(form: TexelFormat, levels: Sequence[memoryview], width: int, height: int) -> CompressedImage | None:
    """Each of `levels` starts with a mipmap. Those from the first that is cut short are left out."""
    if form not in _FOR_THE_GPU:
        return None
    whole = []
    for level, data in enumerate(levels):
        if len(data) < (size := form.size(max(width >> level, 1), max(height >> level, 1))):
            break
        whole.append(bytes(data[:size]))
    return CompressedImage(_FOR_THE_GPU[form], tuple(whole))


def has_alpha(form: TexelFormat, pixels: Pixels) -> bool:
    if isinstance(form, Masks):
        return bool(form.masks[3])
    if isinstance(form, FloatSamples):
        return form.channels == 4
    # These two hold opaque images as well, and the header does not say which.
    return bool(pixels[..., 3].min() < 255) if form.number in (1, 7) else form.mode == "RGBA"
