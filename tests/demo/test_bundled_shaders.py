"""`ocean` and `vegetation` on a user's own faces."""

import numpy as np
import pytest
from PIL import Image

from engine import Camera, load_level
from tests.support.gl import assert_color, shoot

WALL = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl it\nf 1/1 2/2 3/3 4/4\n"
POND = "v -9 0 9\nv 9 0 9\nv 9 0 -9\nv -9 0 -9\nusemtl it\nf 1 2 3 4\n"
FOLIAGE = '<uniform name="foliage_texture" value="leaf" type="sampler2D"/>'
GREEN = '<uniform name="color" value="0,1,0" type="vec3"/>'


def level(folder, model, entry):
    (folder / "level.obj").write_text(model, "utf-8")
    (folder / "material.xml").write_text(f'<matlist><material name="it" {entry}</material></matlist>', "utf-8")
    scene = load_level(folder / "level.obj")
    scene.background = (0, 0, 0)
    return scene


@pytest.mark.parametrize(
    ("main_texture", "uniforms", "left", "right"),
    [
        (True, "", (40, 80, 160), (40, 80, 160)),
        (True, FOLIAGE, (200, 120, 60), (0, 0, 0)),
        (True, FOLIAGE + GREEN, (0, 120, 0), (0, 0, 0)),
        (False, FOLIAGE, (200, 120, 60), (0, 0, 0)),
        (False, GREEN, (0, 255, 0), (0, 255, 0)),
    ],
)
def test_vegetation_takes_its_picture_and_tint_or_else_the_main_texture(
    renderer, tmp_path, main_texture, uniforms, left, right
):
    if main_texture:
        Image.new("RGB", (8, 8), (40, 80, 160)).save(tmp_path / "it.png")
    leaf = Image.new("RGBA", (8, 8))
    leaf.paste((200, 120, 60, 255), (0, 0, 4, 8))
    leaf.save(tmp_path / "leaf.png")
    renderer.unlit = True
    picture = shoot(renderer, level(tmp_path, WALL, f'shader="vegetation">{uniforms}'))
    assert_color(picture[32, 16], left, 3)
    assert_color(picture[32, 48], right, 3)


def test_the_wind_does_not_jump_when_the_clock_wraps(renderer, tmp_path):
    scene = level(tmp_path, WALL, 'shader="vegetation"><uniform name="sway" value="2"/>')
    before, after, later = (shoot(renderer, scene, time=time) for time in (3599.999, 3600.001, 3601))
    assert (before != after).mean() < 0.01 < (after != later).mean()


def test_the_ocean_is_blue_and_ripples_with_no_uniform_set(renderer, tmp_path):
    scene, camera = level(tmp_path, POND, 'shader="ocean">'), Camera(eye=(0, 5, 3), target=(0, 0, 0))
    first, later = shoot(renderer, scene, camera), shoot(renderer, scene, camera, 1)
    assert (first[..., 2] > first[..., 0] + 40).mean() > 0.95
    assert (np.abs(first - later).max(axis=2) > 2).mean() > 0.1
