import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from engine.core.diagnostics import InputError
from engine.formats.images import reader as images
from engine.formats.images.reader import decode_image, from_pillow, read_image
from tests.support.image_files import dds, saved, sgi, tga

RGBA = np.random.default_rng(3).integers(1, 256, (3, 5, 4), np.uint8)
RED_BLOCK, BLUE_BLOCK = struct.pack("<2HI", 0xF800, 0, 0), struct.pack("<2HI", 0x001F, 0, 0)


def decode(data):
    return decode_image(data, Path("image"))


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        *((kind, "RGBA", {}) for kind in ("PNG", "TGA", "DDS", "SGI", "TIFF")),
        *((kind, "RGB", {}) for kind in ("PNG", "TGA", "DDS", "SGI", "BMP", "PCX")),
        *((kind, "L", {}) for kind in ("PNG", "TGA", "DDS", "SGI", "BMP", "PCX")),
        *((kind, "P", {}) for kind in ("PNG", "TGA", "BMP", "PCX", "GIF")),
        *((kind, "LA", {}) for kind in ("PNG", "TGA", "DDS")),
        ("PNG", "1", {}),
        ("TGA", "RGBA", {"orientation": 1, "compression": "tga_rle"}),
        ("WEBP", "RGBA", {"lossless": True}),
    ],
)
def test_lossless_kinds_come_back_exactly_whatever_the_file_is_called(tmp_path, kind, mode, options):
    image = Image.fromarray(RGBA if "A" in mode else RGBA[..., :3]).convert(mode)
    (tmp_path / "wrong.jpg").write_bytes(saved(image, kind, **options))
    found = read_image(tmp_path / "wrong.jpg")
    assert np.array_equal(found.pixels, [np.asarray(image.convert("RGBA"))])
    assert (found.layout, found.has_alpha, found.grey16) == ("flat", "A" in mode, None)


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_jpeg(mode):
    found = decode(saved(Image.new("RGB", (9, 7), (200, 100, 50)).convert(mode), "JPEG"))
    assert np.abs(found.pixels - np.array([200, 100, 50, 255])).max() <= 3


def test_palette_and_colour_key_transparency_are_alpha():
    palette = Image.fromarray(np.array([[0, 1]], np.uint8))
    palette.putpalette([9, 8, 7, 1, 2, 3])
    for data in saved(palette, "PNG", transparency=1), saved(palette.convert("RGB"), "PNG", transparency=(1, 2, 3)):
        assert decode(data).has_alpha
        assert decode(data).pixels.tolist() == [[[[9, 8, 7, 255], [1, 2, 3, 0]]]]


def test_16_bit_grey_is_scaled_and_kept():
    depths = np.array([[0, 257, 32896, 65535]], np.uint16)
    for data in saved(Image.fromarray(depths), "PNG"), sgi(depths[..., None]):
        assert decode(data).pixels[0, 0, :, 1].tolist() == [0, 1, 128, 255]
        assert np.array_equal(decode(data).grey16, depths)
    assert from_pillow(Image.fromarray(depths))[0, 2].tolist() == [128, 128, 128, 255]


def test_a_large_image_is_converted_in_strips(monkeypatch):
    monkeypatch.setattr(images, "_CHUNK_TEXELS", 10)
    assert np.array_equal(from_pillow(Image.fromarray(RGBA)), RGBA)


@given(
    arrays(np.uint8, st.tuples(st.integers(1, 4), st.sampled_from([1, 5, 300]), st.integers(1, 4))),
    st.booleans(),
    st.booleans(),
)
def test_sgi_round_trip(samples, rle, deep):
    found, channels = decode(sgi(samples.astype(np.uint16) * 257 if deep else samples, rle)), samples.shape[2]
    assert (found.pixels[0, ..., :3] == samples[..., : 3 if channels > 2 else 1]).all()
    assert (found.pixels[0, ..., 3] == (samples[..., -1] if channels in (2, 4) else 255)).all()
    assert found.has_alpha == (channels in (2, 4))


@pytest.mark.parametrize(
    ("body", "bits", "descriptor"), [(b"\0\0\xff\0", 32, 0), (b"\0\x7c", 16, 0), (b"\0\xfc", 16, 0), (b"\0\x7c", 15, 0)]
)
def test_tga_padding_bits_are_not_alpha(body, bits, descriptor):
    found = decode(tga(1, 1, body, bits=bits, descriptor=descriptor))
    assert (found.pixels.ravel().tolist(), found.has_alpha) == ([255, 0, 0, 255], False)


def test_the_alpha_bit_of_a_16_bit_tga_is_set_where_it_is_opaque():
    assert decode(tga(2, 1, b"\0\xfc\0\x7c", bits=16, descriptor=1)).pixels[0, 0, :, 3].tolist() == [255, 0]


def test_a_dds_cube_skips_the_mipmaps_of_each_face():
    faces = [(RED_BLOCK if face % 2 else BLUE_BLOCK) + bytes(16) for face in range(6)]
    found = decode(dds(4, 4, b"".join(faces), fourcc=b"DXT1", caps=0xFE00, mipmaps=3))
    assert (found.layout, found.has_alpha) == ("cube", False)
    assert found.pixels[:, 3, 3].tolist() == [[0, 0, 255, 255], [255, 0, 0, 255]] * 3


def test_a_dds_volume_of_16_bit_texels():
    body = struct.pack("<3H", 0xF800, 0x07E0, 0x0010)
    found = decode(dds(1, 1, body, bits=16, masks=(0xF800, 0x7E0, 0x1F, 0), caps=0x200000, depth=3))
    assert found.layout == "volume"
    assert found.pixels[:, 0, 0].tolist() == [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 132, 255]]


@pytest.mark.parametrize(
    ("number", "body", "texel"),
    [
        (87, b"\1\2\3\4", [3, 2, 1, 4]),
        (10, np.array([0.2, 9, -1, 1], "<f2").tobytes(), [51, 255, 0, 255]),
        (77, b"\x40" + bytes(7) + RED_BLOCK, [255, 0, 0, 64]),
        (80, b"\x40" + bytes(7), [64, 64, 64, 255]),
        (83, (b"\x80" + bytes(7)) * 2, [128, 128, 255, 255]),
    ],
)
def test_dds_formats_of_the_extended_header(number, body, texel):
    found = decode(dds(1, 1, struct.pack("<5I", number, 3, 0, 1, 0) + body, fourcc=b"DX10"))
    assert found.pixels.ravel().tolist() == texel


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TGA", "BMP", "PCX", "WEBP", "DDS", "SGI", "SGI RLE"])
@pytest.mark.parametrize("kept", [0.05, 0.8])
def test_a_cut_image_is_an_error(kind, kept):
    noise = np.random.default_rng(1).integers(0, 256, (64, 64, 3), np.uint8)
    data = sgi(noise, rle=True) if kind == "SGI RLE" else saved(Image.fromarray(noise), kind)
    with pytest.raises(InputError, match="cut short"):
        decode(data[: int(len(data) * kept)])


def png_that_claims(width, height):
    data = saved(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"just some words, and not a picture", "not an image of a known kind"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (png_that_claims(16384, 16384), "cannot hold"),
        (png_that_claims(2**30, 2**30), "over the limit"),
        (struct.pack(">HBBHHHH", 474, 1, 1, 3, 16385, 1, 1).ljust(600, b"\0"), "over the limit"),
        (struct.pack(">HBBHHHH", 474, 0, 1, 3, 16384, 16384, 4).ljust(600, b"\0"), "cut short"),
        (dds(16384, 16384, b"", caps=0x200000, depth=16384), "over the limit"),
        (dds(0, 4, b""), "corrupt"),
        (dds(1, 1, bytes(24), caps=0x600), "all six"),
        (dds(4, 4, bytes(16), fourcc=b"ETC1"), "'ETC1' is not supported"),
    ],
    ids=range(11),
)
def test_refusals(data, message):
    with pytest.raises(InputError, match=message):
        decode(data)
