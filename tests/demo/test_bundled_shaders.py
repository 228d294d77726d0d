"""The bundled shaders on a user's own faces."""

import numpy as np
import pytest
from PIL import Image

from engine import LIT, TEXTURED, Camera, Feature, Material, Mesh, Sun, load_level
from tests.support.gl import assert_color, encoded, quad, scene_of, shoot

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


LAYERS = [(200, 0, 0), (0, 150, 0), (0, 0, 100), (90, 90, 90)]


@pytest.mark.parametrize("by_map", [False, True])
@pytest.mark.parametrize(("paint", "layer"), [((0, 0, 0), 0), ((1, 0, 0), 1), ((0, 1, 0), 2), ((0, 0, 1), 3)])
def test_splat_shows_the_layer_that_is_painted(renderer, by_map, paint, layer):
    uniforms = {f"layer{n}": np.full((2, 2, 3), color, np.uint8) for n, color in enumerate(LAYERS)}
    uniforms |= {"splat_map": np.full((2, 2, 3), paint, float)} if by_map else {}
    wall = quad() if by_map else quad(colors=[paint] * 4)
    picture = shoot(renderer, scene_of((wall, Material(Feature(0), shader="splat", uniforms=uniforms))))
    assert_color(picture, LAYERS[layer])


def test_triplanar_needs_no_uvs_and_reads_the_right_way_round_from_each_side(renderer):
    picture = np.array([[LAYERS[0], LAYERS[1]], [LAYERS[2], LAYERS[3]]], np.uint8)
    material = Material(TEXTURED, texture=picture, shader="triplanar", filter="nearest", uniforms={"tile_size": 1})
    for right, eye in (
        ((1, 0, 0), (0, 0, 1)),
        ((-1, 0, 0), (0, 0, -1)),
        ((0, 0, -1), (1, 0, 0)),
        ((0, 0, 1), (-1, 0, 0)),
    ):
        corners = [np.multiply(right, x) + np.array([0, y, 0]) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        scene = scene_of((Mesh(corners, [(0, 1, 2), (0, 2, 3)]), material))
        assert_color(shoot(renderer, scene, Camera(eye=eye, target=(0, 0, 0), fov=90))[8:32:16, 40::16], picture)


@pytest.mark.parametrize(("facing", "band"), [(0.2, 0.5), (0.4, 0.5), (0.6, 1), (0.9, 1), (-0.3, 0)])
def test_toon_lights_in_bands(renderer, facing, band):
    scene = scene_of((quad(), Material(LIT, shader="toon")), ambient=(0, 0, 0))
    scene.sun = Sun((np.sqrt(1 - facing**2), 0, facing), color=(1, 1, 1), intensity=0.5)
    assert_color(shoot(renderer, scene), encoded(0.5 * band))


def test_dissolve_goes_from_untouched_to_gone(renderer):
    material = Material(Feature(0), color=(0, 0, 1), shader="dissolve")
    scene, gone = scene_of((quad(), material), background=(0, 1, 0)), []
    for amount in (0, 0.3, 0.7, 1):
        material.uniforms["amount"] = amount
        picture = shoot(renderer, scene)
        gone.append((picture == (0, 255, 0)).all(axis=2).mean())
        assert (picture[..., 0].max() == 255) == (0 < amount < 1)  # the glowing edge
    assert 0 == gone[0] < gone[1] < gone[2] < gone[3] == 1


def pond(folder, bottom, extra=""):
    """Water at height 0 over a red floor, whose height runs from `bottom[0]` on the left to `bottom[1]`."""
    left, right = bottom
    floor = f"v -9 {left} 9\nv 9 {right} 9\nv 9 {right} -9\nv -9 {left} -9\nusemtl bed\nf -4 -3 -2 -1\n"
    entries = 'shader="water" water_surface="true"></material><material name="bed" color="1 0 0" lit="false">'
    return level(folder, POND + floor + extra, entries)


def test_water_shows_foam_at_the_shore_then_the_bottom_then_its_own_colour(renderer, tmp_path):
    above = Camera(eye=(0, 40, 0), target=(0, 0, 0), up=(0, 0, -1), fov=24)
    renderer.unlit = True
    row = shoot(renderer, pond(tmp_path, (1, -8)), above)[20:44].mean(axis=0)
    shore = np.argmax(row[:, 1] > 100)  # the floor goes under at x = -7, which is column 5.6
    assert (shore in (5, 6), row[shore].min() > 100) == (True, True)
    assert_color(row[1], (255, 0, 0))
    assert row[11, 0] > row[20, 0] > row[60, 0]
    assert_color(row[60], np.multiply((0.02, 0.27, 0.42), 255), 30)


def test_water_mirrors_what_stands_on_the_far_shore(renderer, tmp_path):
    tree = "v 0 0 -9\nv 9 0 -9\nv 9 9 -9\nv 0 9 -9\nusemtl bed\nf -4 -3 -2 -1\n"
    picture = shoot(renderer, pond(tmp_path, (-30, -30), tree), Camera(eye=(0, 1, 8), target=(0, 1, 0), fov=40))
    mirrored, open_water = picture[39:44, 36:].mean(axis=(0, 1)), picture[39:44, :28].mean(axis=(0, 1))
    assert mirrored[0] > 140 > 60 > open_water[0]
