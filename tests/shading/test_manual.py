"""The examples of docs/shaders.md, read from the page and drawn."""

import re
from pathlib import Path

import pytest

from engine import Sun, load_level
from engine.core.diagnostics import InputError
from tests.support.gl import shoot
from tests.support.glsl import SQUARE_ON, at, write

PAGE = (Path(__file__).parents[2] / "docs" / "shaders.md").read_text(encoding="utf-8")
SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl {}\nf 1/1 2/2 3/3 4/4\n"
RED = (255, 0, 0)


@pytest.fixture
def level(tmp_path):
    write(tmp_path / "material.xml", re.search(r"```xml\n(.*?)```", PAGE, re.DOTALL)[1])
    for text, name in re.findall(r"```glsl\n(// (\S+)\n.*?)```", PAGE, re.DOTALL):
        write(tmp_path / name, text)

    def load(material):
        scene = load_level(write(tmp_path / f"{material}.obj", SQUARE.format(material)))
        scene.background, scene.sun = (1, 0, 0), Sun(direction=(0, 0, 1))
        return scene

    return load


def test_reeds(renderer, level):
    scene = level("reeds")
    upright, bent = (shoot(renderer, scene, SQUARE_ON, time=time) for time in (0, 1.5708))
    assert at(upright, -0.8, 0.9) != RED
    assert at(bent, -0.8, 0.9) == RED  # the top has gone 0.5 to the right
    assert at(bent, -0.8, -0.9) != RED


def test_sign(renderer, level):
    scene = level("sign")
    for time, expected in ((0, [0, 255, 0, 255]), (1, [255, 0, 255, 0])):
        pixels = shoot(renderer, scene, SQUARE_ON, time=time)
        assert [at(pixels, x, 0) for x in (-0.75, -0.25, 0.25, 0.75)] == [(0, green, 0) for green in expected]


def test_grid(renderer, level):
    pixels = shoot(renderer, level("grid"), SQUARE_ON)
    assert (at(pixels, 0.25, 0.75), at(pixels, 0.75, 0.75)) == ((51, 153, 255), RED)


def test_cartoon(renderer, level):
    scene = level("cartoon")
    assert at(shoot(renderer, scene, SQUARE_ON)) == (255, 102, 0)
    scene.sun = Sun(direction=(0, 3, 1))
    assert at(shoot(renderer, scene, SQUARE_ON)) == pytest.approx((127.5, 51, 0), abs=0.5)


def test_the_error_message(renderer, level, tmp_path):
    included = tmp_path / "shaders" / "stripes.glsl"
    write(included, included.read_text(encoding="utf-8").replace("x * count", "x * cuont"))
    with pytest.raises(InputError) as raised:
        shoot(renderer, level("sign"), SQUARE_ON)
    place, cause = re.search(r"```text\n(.* error: )(.*)\n", PAGE).groups()
    in_each_drivers_words = (place + cause, f'{place}undefined variable "cuont"')
    assert str(raised.value).replace("\\", "/").endswith(in_each_drivers_words)
