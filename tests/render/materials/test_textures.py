"""Textures that stay compressed, and those too large to prepare in one piece."""

import dataclasses
import struct
from functools import partial

import numpy as np
import pytest

from engine import TEXTURED, Camera, Feature, Material
from engine.gpu.raw import GL, address
from engine.gpu.textures import mipmaps
from engine.scene.textures.texture import as_texture
from tests.support.gl import assert_color, headless, quad, scene_of, shoot
from tests.support.image_files import dds
from tests.support.tools import unavailable

RED, GREEN, BLUE = 0xF800, 0x07E0, 0x001F
IS_COMPRESSED = 0x86A1


def block(color):
    return struct.pack("<HHI", color, 0, 0)


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setenv("SHADEWRIGHT_DRIVER", "gpu")
    with headless() as renderer:
        if "GL_EXT_texture_compression_s3tc" not in renderer.ctx.extensions:
            unavailable("this driver has no S3TC")
        yield renderer
        assert renderer.ctx.error == "GL_NO_ERROR"


def compressed_flags(renderer):
    """What GL says of each of the materials' textures."""
    import ctypes

    gl, flags = renderer._device.gl, []
    ask = gl.function("GetTexLevelParameteriv", ctypes.c_uint, ctypes.c_int, ctypes.c_uint, ctypes.c_void_p)
    for texture in renderer._resources.textures._textures.values():
        gl.BindTexture(GL.TEXTURE_2D, texture.name)
        ask(GL.TEXTURE_2D, 0, IS_COMPRESSED, address(flag := np.zeros(1, np.int32)))
        flags.append(bool(flag[0]))
    return flags


@pytest.mark.parametrize("as_map", [False, True])
def test_a_dds_stays_compressed_upright_and_with_its_own_mipmaps(gpu, tmp_path, as_map):
    path = tmp_path / "flag.dds"
    path.write_bytes(dds(8, 8, 2 * block(RED) + 2 * block(GREEN) + 3 * block(BLUE), fourcc=b"DXT1", mipmaps=4))
    glow = Material(Feature(0), color=(0, 0, 0), emissive=(1, 1, 1), emissive_map=path)
    scene = scene_of((quad(), glow if as_map else Material(TEXTURED, texture=path)))
    assert_color(shoot(gpu, scene)[[16, 48], 32], [(255, 0, 0), (0, 255, 0)])
    assert_color(shoot(gpu, scene, Camera(eye=(0, 0, 20), target=(0, 0, 0), fov=90))[32, 32], (0, 0, 255))
    assert compressed_flags(gpu) == [True]


def test_a_dds_without_mipmaps_is_decoded_and_gets_some(gpu, tmp_path):
    (path := tmp_path / "flag.dds").write_bytes(dds(4, 8, block(RED) + block(GREEN), fourcc=b"DXT1"))
    assert_color(shoot(gpu, scene_of((quad(), Material(TEXTURED, texture=path))))[16, 32], (255, 0, 0))
    assert compressed_flags(gpu) == [False]


@pytest.mark.parametrize("shape", [(64, 64), (75, 41)])
def test_bands_give_every_row_of_every_level(monkeypatch, shape):
    monkeypatch.setattr(mipmaps, "BAND_TEXELS", 1024)
    pixels = np.empty((*shape, 4), np.uint8)
    pixels[:] = np.linspace(0, 255, shape[0])[:, None, None]
    chain_of = partial(mipmaps.mipmap_chain, srgb=True, transparent=False, cutoff=None)
    bands = list(mipmaps.banded_chain(pixels, chain_of))
    for level, whole in enumerate(chain_of(pixels)):
        rows = [(first, band) for at, first, band in bands if at == level]
        assert [first for first, _ in rows] == np.cumsum([0] + [len(band) for _, band in rows[:-1]]).tolist()
        error = np.abs(np.concatenate([band for _, band in rows]).astype(int) - whole).max()
        assert error <= (1 if shape == (64, 64) else 255 / len(whole))  # at odd sizes, each may be half a texel off


@pytest.mark.parametrize("shape", [(16, 16), (11, 6)])
def test_layers_get_the_same_mipmaps_together_as_alone(shape):
    layers = np.random.default_rng(0).integers(0, 256, (3, *shape, 4), np.uint8)
    layers[0, :, :5, 3] = layers[1, ..., 3] = 0  # partly clear, and wholly
    chain_of = partial(mipmaps.mipmap_chain, srgb=True, transparent=True, cutoff=0.5)
    together = list(mipmaps.stacked_chain(layers, chain_of))
    for index, layer in enumerate(layers):
        assert all((alone == level[index]).all() for alone, level in zip(chain_of(layer), together, strict=True))
    assert (together[0][1] == layers[1]).all() and together[-1][1, ..., :3].min() > 100


def test_a_texture_sent_in_bands_arrives_texel_for_texel(renderer, monkeypatch):
    monkeypatch.setattr(mipmaps, "BAND_TEXELS", 1024)
    texels = np.random.default_rng(1).integers(0, 256, (64, 64, 3), np.uint8)
    picture = dataclasses.replace(as_texture(texels), filter="nearest")
    assert (shoot(renderer, scene_of((quad(), Material(TEXTURED, texture=picture)))) == texels).all()
