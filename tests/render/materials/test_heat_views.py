import numpy as np
import pytest

from engine import TEXTURED, Camera, Material, Mesh, Renderer, Scene
from engine.render.settings import LEGENDS

CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def square(z=0, side=4, repeats=1):
    return Mesh(np.insert((CORNERS - 0.5) * side, 2, z, axis=1), [0, 1, 2, 0, 2, 3], uvs=CORNERS * repeats)


def drawn(scene, debug):
    with Renderer.headless(32, 32, debug=debug) as renderer:
        renderer.render(scene, Camera((0, 0, 9), (0, 0, 0)))
        return renderer.read()[..., :3].astype(int)


def legend_color(debug, label):
    return np.multiply(dict(LEGENDS[debug].entries)[label], 255)


def test_overdraw_counts_hidden_and_blended_layers_over_black():
    scene = Scene()
    for z, opacity in ((0, 1), (-1, 1), (1, 0.3)):
        scene.add(square(z), Material(opacity=opacity))
    pixels = drawn(scene, "overdraw")
    assert pixels[15, 17] == pytest.approx(legend_color("overdraw", "3"), abs=1)
    assert not pixels[0, 0].any()


@pytest.mark.parametrize(
    ("shape", "repeats", "label"), [((128, 128), 1, "32"), ((64, 256), 8, "256"), (None, 1, "none")]
)
def test_texel_density_is_texels_a_unit(shape, repeats, label):
    scene = Scene()
    scene.add(square(repeats=repeats), Material(TEXTURED, texture=np.ones(shape)) if shape else Material())
    expected = legend_color("texel_density", label) * (1 if shape else 0.8)  # with no texture it is shaded
    assert drawn(scene, "texel_density")[16, 16] == pytest.approx(expected, abs=3)
