"""DirectDraw surfaces: flat, cube and volume, block-compressed or plain. Only the largest mipmap is read."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.core.arrays import Pixels
from engine.core.diagnostics import InputError
from engine.formats.images.image_data import ImageData, ImageLayout
from engine.formats.limits import check_image_size

_HEADER_BYTES, _DX10_HEADER_BYTES = 128, 148
_ALPHA_PIXELS, _ALPHA_ONLY, _FOURCC, _PALETTE, _LUMINANCE = 0x1, 0x2, 0x4, 0x20, 0x20000
_CUBE, _ALL_FACES, _VOLUME = 0x200, 0xFC00, 0x200000


@dataclass(frozen=True)
class _Blocks:
    """4 x 4 blocks, in the terms of Pillow's decoder."""

    number: int
    name: str
    mode: str

    def size(self, width: int, height: int) -> int:
        return -(-width // 4) * -(-height // 4) * (8 if self.number in (1, 4) else 16)

    def decode(self, data: bytes, width: int, height: int) -> Pixels:
        from PIL import Image

        image = Image.frombytes(self.mode, (width, height), data, "bcn", self.number, self.name)
        pixels = np.array(image.convert("RGBA"))
        if self.number == 5:  # two components of a unit normal
            planar = np.square(pixels[..., :2] / np.float32(127.5) - 1).sum(-1)
            pixels[..., 2] = np.sqrt(np.maximum(1 - planar, 0)) * 127.5 + 128
        return pixels


@dataclass(frozen=True)
class _Masks:
    """A texel is one little-endian integer, with a mask for each of red, green, blue and alpha."""

    texel_bytes: int
    masks: tuple[int, int, int, int]

    def size(self, width: int, height: int) -> int:
        return width * height * self.texel_bytes

    def decode(self, data: bytes, width: int, height: int) -> Pixels:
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
class _Floats:
    sample_bytes: int
    channels: int

    def size(self, width: int, height: int) -> int:
        return width * height * self.channels * self.sample_bytes

    def decode(self, data: bytes, width: int, height: int) -> Pixels:
        values = np.frombuffer(data, f"<f{self.sample_bytes}").reshape(height, width, self.channels)
        pixels = np.full((height, width, 4), 255, np.uint8)
        with np.errstate(invalid="ignore"):
            pixels[..., : max(self.channels, 3)] = np.nan_to_num(values).clip(0, 1).astype(np.float32) * 255 + 0.5
        return pixels


_Format = _Blocks | _Masks | _Floats
_BC1, _BC2, _BC3 = _Blocks(1, "DXT1", "RGBA"), _Blocks(2, "DXT3", "RGBA"), _Blocks(3, "DXT5", "RGBA")
_BC4, _BC5, _BC5S = _Blocks(4, "BC4", "L"), _Blocks(5, "BC5", "RGB"), _Blocks(5, "BC5S", "RGB")
_RGBA16, _GREY16 = _Masks(8, (0xFFFF, 0xFFFF << 16, 0xFFFF << 32, 0xFFFF << 48)), _Masks(2, (0xFFFF,) * 3 + (0,))
_BY_FOURCC: dict[bytes, _Format] = {
    **{b"DXT1": _BC1, b"DXT2": _BC2, b"DXT3": _BC2, b"DXT4": _BC3, b"DXT5": _BC3},
    **{b"ATI1": _BC4, b"BC4U": _BC4, b"ATI2": _BC5, b"BC5U": _BC5, b"BC5S": _BC5S},
    # Direct3D 9's format numbers
    b"\x24\0\0\0": _RGBA16,
    **{b"o\0\0\0": _Floats(2, 1), b"q\0\0\0": _Floats(2, 4), b"r\0\0\0": _Floats(4, 1), b"t\0\0\0": _Floats(4, 4)},
}
_BY_DXGI: dict[tuple[int, ...], _Format] = {
    (2,): _Floats(4, 4),
    (6,): _Floats(4, 3),
    (10,): _Floats(2, 4),
    (11,): _RGBA16,
    (24,): _Masks(4, (0x3FF, 0x3FF << 10, 0x3FF << 20, 3 << 30)),
    (27, 28, 29): _Masks(4, (0xFF, 0xFF00, 0xFF0000, 0xFF000000)),
    (40, 41): _Floats(4, 1),
    (49,): _Masks(2, (0xFF, 0xFF00, 0, 0)),
    (54,): _Floats(2, 1),
    (55, 56): _GREY16,
    (61,): _Masks(1, (0xFF, 0xFF, 0xFF, 0)),
    (65,): _Masks(1, (0, 0, 0, 0xFF)),
    (70, 71, 72): _BC1,
    (73, 74, 75): _BC2,
    (76, 77, 78): _BC3,
    (79, 80): _BC4,
    (82, 83): _BC5,
    (84,): _BC5S,
    (85,): _Masks(2, (0xF800, 0x7E0, 0x1F, 0)),
    (86,): _Masks(2, (0x7C00, 0x3E0, 0x1F, 0x8000)),
    (87, 90, 91): _Masks(4, (0xFF0000, 0xFF00, 0xFF, 0xFF000000)),
    (88, 92, 93): _Masks(4, (0xFF0000, 0xFF00, 0xFF, 0)),
    (94, 95): _Blocks(6, "BC6H", "RGB"),
    (96,): _Blocks(6, "BC6HS", "RGB"),
    (97, 98, 99): _Blocks(7, "BC7", "RGBA"),
    (115,): _Masks(2, (0xF00, 0xF0, 0xF, 0xF000)),
}


def decode_dds(data: bytes, path: Path) -> ImageData:
    start = _DX10_HEADER_BYTES if data[84:88] == b"DX10" else _HEADER_BYTES
    _require(data, start, path)
    height, width, _, depth, mipmaps = struct.unpack_from("<5I", data, 12)
    form, layout = _format(data, path), _layout(data, path)
    layers = {"flat": 1, "cube": 6, "volume": depth}[layout]
    check_image_size(path, width, height, layers)
    size = stride = form.size(width, height)
    if layout == "cube":  # each face is followed by its mipmaps, where a volume's slices come first
        levels = range(min(max(mipmaps, 1), max(width, height).bit_length()))
        stride = sum(form.size(max(width >> level, 1), max(height >> level, 1)) for level in levels)
    _require(data, start + stride * (layers - 1) + size, path)
    pixels = np.empty((layers, height, width, 4), np.uint8)
    for layer in range(layers):
        pixels[layer] = form.decode(data[start + layer * stride : start + layer * stride + size], width, height)
    grey16 = None
    if form == _GREY16 and layout == "flat":
        grey16 = np.frombuffer(data, "<u2", width * height, start).reshape(height, width).astype(np.uint16)
    return ImageData(pixels, layout, _has_alpha(form, pixels), grey16)


def _require(data: bytes, size: int, path: Path) -> None:
    if len(data) < size:
        raise InputError(path, None, f"the DDS image is cut short: it has {len(data):,} bytes and needs {size:,}")


def _format(data: bytes, path: Path) -> _Format:
    flags, fourcc, bits, red, green, blue, alpha = struct.unpack_from("<I4s5I", data, 80)
    form: _Format | None = None
    if fourcc == b"DX10":
        (number,) = struct.unpack_from("<I", data, _HEADER_BYTES)
        name, form = f"DXGI {number}", next((known for keys, known in _BY_DXGI.items() if number in keys), None)
    elif flags & _FOURCC:
        name, form = repr(fourcc)[1:], _BY_FOURCC.get(fourcc)
    else:
        name = "palette" if flags & _PALETTE else f"{bits}-bit"
        if flags & _LUMINANCE or not green | blue:
            red = green = blue = red & ((1 << min(bits, 32)) - 1) or (0 if flags & _ALPHA_ONLY else 0xFF)
        if flags & _LUMINANCE and bits == 16 and alpha > 0xFFFF:  # Pillow writes the masks of a 32-bit texel
            alpha = 0xFF00
        if bits in (8, 16, 24, 32) and not flags & _PALETTE:
            form = _Masks(bits // 8, (red, green, blue, alpha if flags & (_ALPHA_PIXELS | _ALPHA_ONLY) else 0))
    if form is None:
        raise InputError(path, None, f"the DDS pixel format {name} is not supported; save it as DXT5, BC7 or RGBA")
    return form


def _layout(data: bytes, path: Path) -> ImageLayout:
    (caps,) = struct.unpack_from("<I", data, 112)
    dimension, flags = struct.unpack_from("<2I", data, 132) if data[84:88] == b"DX10" else (0, 0)
    if flags & 4:
        return "cube"
    if caps & _CUBE:
        if caps & _ALL_FACES != _ALL_FACES:
            raise InputError(path, None, "the DDS cube map lacks some of its faces; save it with all six")
        return "cube"
    return "volume" if caps & _VOLUME or dimension == 4 else "flat"


def _has_alpha(form: _Format, pixels: Pixels) -> bool:
    if isinstance(form, _Masks):
        return bool(form.masks[3])
    if isinstance(form, _Floats):
        return form.channels == 4
    # These two hold opaque images as well, and the header does not say which.
    return bool(pixels[..., 3].min() < 255) if form.number in (1, 7) else form.mode == "RGBA"
