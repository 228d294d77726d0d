"""KTX2, Radiance and EXR, compressed blocks, and the PNG and TIFF files that Pillow needs help with."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from engine.core.diagnostics import InputError
from engine.formats.images import reader, texel_formats
from engine.formats.images.reader import decode_image, read_linear_image
from tests.support.image_files import dds, exr, ktx2, png, radiance, saved, uastc_block

RED_BLOCK, BLUE_BLOCK = struct.pack("<2HI", 0xF800, 0, 0), struct.pack("<2HI", 0x001F, 0, 0)


def decode(data):
    return decode_image(data, Path("image"))


@pytest.fixture
def light(tmp_path):
    def read(data):
        (tmp_path / "sky").write_bytes(data)
        return read_linear_image(tmp_path / "sky")

    return read


def test_radiance_runs_and_plain_rows(light):
    runs = [2, 2, 0, 8, 136, 128, 136, 64, 136, 0, 132, 129, 4, 130, 131, 0, 139]
    image = light(radiance("-Y 2 +X 8", runs + [0, 0, 128, 128] * 8))
    assert image[0, :, 0].tolist() == [1, 1, 1, 1, 2, 4, 0, 1024]
    assert image[:, 0].tolist() == [[1, 0.5, 0], [0, 0, 0.5]]
    assert light(radiance("+Y 2 +X 1", [128, 0, 0, 129, 128, 0, 0, 130]))[:, 0, 0].tolist() == [2, 1]


def test_exr_is_light_for_a_sky_and_srgb_for_a_texture(light):
    data = exr(R=[[0.5, 70]], G=[[0.02, np.nan]], B=[[0, -1]], A=[[0.5, 1]])
    assert np.allclose(light(data), [[(0.5, 0.02, 0), (70, 0, 0)]])
    image = decode(data)
    assert (image.pixels[0, 0].tolist(), image.linear) == ([[188, 39, 0, 128], [255, 0, 0, 255]], True)


def test_exr_layers_and_grey(light):
    layers = {f"View.{name}.{channel}": [[value]] for name, value in (("AO", 1), ("Combined", 3)) for channel in "RGB"}
    assert light(exr(**layers)).tolist() == light(exr(Y=[[3]])).tolist() == [[[3, 3, 3]]]


def test_an_ordinary_image_as_a_sky_is_srgb(light):
    assert np.allclose(light(saved(Image.new("RGB", (1, 1), (188, 0, 255)), "PNG")), (0.5029, 0, 1), atol=1e-4)


def test_uastc_gives_texels_and_bc7_blocks_with_its_mipmaps():
    image = decode(ktx2(8, 4, [uastc_block(200, 100, 0, 255) + uastc_block(0, 0, 50, 128), uastc_block(9, 9, 9, 255)]))
    assert image.pixels[0, 0, ::4].tolist() == [[200, 100, 0, 255], [0, 0, 50, 128]]
    assert (image.compressed.format, [len(level) for level in image.compressed.levels]) == ("bc7", [32, 16])
    again = texel_formats.BC7.decode(image.compressed.levels[0], 8, 4)
    assert np.abs(again.astype(int) - image.pixels[0]).max() <= 1


def test_plain_ktx2_upside_down_and_as_a_cube():
    upside_down = ktx2(1, 2, [bytes(range(8))], vulkan_format=43, deflate=True, note=b"KTXorientation\0ru\0")
    assert decode(upside_down).pixels.ravel().tolist() == [4, 5, 6, 7, 0, 1, 2, 3]
    cube = decode(ktx2(4, 4, [RED_BLOCK * 5 + BLUE_BLOCK], vulkan_format=131, faces=6))
    assert (cube.layout, cube.pixels[:, 0, 0, 2].tolist()) == ("cube", [0, 0, 0, 0, 0, 255])


def test_dds_hands_on_its_whole_mipmaps_and_decodes_in_strips(monkeypatch):
    monkeypatch.setattr(texel_formats, "_STRIP_TEXELS", 16)
    image = decode(dds(4, 6, RED_BLOCK + BLUE_BLOCK * 2 + b"cut", fourcc=b"DXT1", mipmaps=3))
    assert (image.compressed.format, image.compressed.levels) == ("bc1", (RED_BLOCK + BLUE_BLOCK, BLUE_BLOCK))
    assert image.pixels[0, :, 0, 0].tolist() == [255, 255, 255, 255, 0, 0]
    assert decode(dds(1, 1, bytes(4))).compressed is None


@pytest.mark.parametrize("kind", [b"zTXt", b"iCCP"])
def test_a_png_with_megabytes_of_text_or_profile(kind):
    image = decode(png(1, 8, 2, [b"\1\2\3"], (kind, b"history\0\0" + zlib.compress(bytes(3 << 20)))))
    assert image.pixels.ravel().tolist() == [1, 2, 3, 255]


@pytest.mark.parametrize(
    ("depth", "color_type", "row", "key"),
    [
        (1, 0, b"\x80", [1]),
        (2, 0, b"\x60", [1]),
        (4, 0, b"\x50", [5]),
        (16, 0, b"\x12\x34\x12\x35", [0x1234]),
        (16, 2, b"\x12\x34\0\1\0\2\x12\x35\0\1\0\2", [0x1234, 1, 2]),
    ],
)
def test_a_colour_key_clears_its_own_colour_alone(depth, color_type, row, key):
    image = decode(png(2, depth, color_type, [row], (b"tRNS", np.array(key, ">u2").tobytes())))
    assert (image.pixels[0, 0, :, 3].tolist(), image.has_alpha) == ([0, 255], True)


@pytest.mark.parametrize("options", [{"big_tiff": True}, {"compression": "tiff_lzw"}])
def test_tiff_is_held_to_our_size_limit_and_not_to_pillows(monkeypatch, options):
    data = saved(Image.new("RGB", (64, 64), (1, 2, 3)), "TIFF", **options)
    monkeypatch.setattr(reader, "_CHUNK_TEXELS", 64)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert (decode(data).pixels == (1, 2, 3, 255)).all()


def test_a_failure_for_memory_names_the_file(tmp_path, monkeypatch):
    def refuse(*_):
        raise MemoryError

    monkeypatch.setattr(reader, "read_bytes", refuse)
    with pytest.raises(InputError, match=r"vast\.png: error: there is not enough memory"):
        reader.read_image(tmp_path / "vast.png")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (radiance("-Y 2 +X 8", [2, 2, 0, 8, 136]), "cut short"),
        (radiance("-Y 16000 +X 16000", b""), "cut short"),
        (radiance("-Y 99999 +X 1", b""), "over the limit"),
        (exr(R=np.ones((9, 9)), G=np.ones((9, 9)), B=np.ones((9, 9)))[:-20], "cut short"),
        (ktx2(4, 4, [uastc_block(0, 0, 0, 0)])[:-1], "cut short"),
        (ktx2(16000, 16000, [uastc_block(0, 0, 0, 0)]), "cut short"),
        (ktx2(4, 4, [bytes(1 << 20)], vulkan_format=43, deflate=True), "corrupt"),
        (ktx2(4, 4, [bytes(16)], vulkan_format=147), "save it as UASTC"),
    ],
    ids=range(8),
)
def test_bad_files(data, cause, capfd):
    with pytest.raises(InputError, match=cause):
        decode(data)
    assert not capfd.readouterr().out  # which would spoil the output of --json
