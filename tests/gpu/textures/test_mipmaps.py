import numpy as np
import pytest

from engine.gpu.textures.mipmaps import plain_chain


def test_plain_mipmaps_match_the_drivers(renderer):
    pixels = np.random.default_rng(0).integers(0, 256, (8, 32, 4), np.uint8)
    texture = renderer.ctx.texture((32, 8), 4, pixels)
    texture.build_mipmaps()
    chain = plain_chain(pixels[None], volume=False)
    assert [level.shape[1:3] for level in chain] == [(8, 32), (4, 16), (2, 8), (1, 4), (1, 2), (1, 1)]
    for number, level in enumerate(chain):
        drivers = np.frombuffer(texture.read(number), np.uint8).reshape(level.shape)
        assert np.abs(drivers.astype(int) - level).max() <= number
    texture.release()


@pytest.mark.parametrize(("volume", "smallest"), [(True, [60]), (False, [0, 40, 80, 120])])
def test_only_a_volume_is_averaged_across_its_layers(volume, smallest):
    texels = np.broadcast_to(np.array([0, 40, 80, 120], np.uint8)[:, None, None, None], (4, 2, 2, 4))
    assert plain_chain(texels, volume=volume)[-1][..., 0].ravel().tolist() == smallest
