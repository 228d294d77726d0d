"""The shadows of large area lamps, which lie close to a window or over thick furniture."""

import math

import numpy as np
import pytest

from engine import Camera, PointLight, Renderer
from engine.scene.transforms import placements
from tests.support.gl import cube, encoded, pixel_of, quad, shader_files
from tests.support.rooms import dark_scene, matte

ABOVE = Camera(eye=(0, 0.9, 0), target=(0, 0, 0), up=(0, 0, -1), fov=90)


def under_lamp(side, height):
    """A floor of albedo 0.5. A point whose whole sky is this lamp shows as 1."""
    scene = dark_scene()
    scene.add(quad((-6, 6), (-6, 6)), matte(0.5), placements((0, 0, 0), (-90, 0, 0)))
    intensity = 2 * side**2 / math.pi
    scene.lights = [PointLight((0, height, 0), intensity=intensity, range=200, direction=(0, -1, 0), size=(side, side))]
    return scene


def add_box(scene, low, high, **attributes):
    transform = np.diag([*np.subtract(high, low), 1.0])
    transform[3, :3] = np.add(low, high) / 2
    return scene.add(cube(), matte(0, specular=0, **attributes), transform[None])


def add_roof_with_hole(scene, height, thickness):
    """The hole is a square of side 2."""
    for x, z in ((-6, -1), (-6, 6)), ((1, 6), (-6, 6)), ((-1, 1), (-6, -1)), ((-1, 1), (1, 6)):
        add_box(scene, (x[0], height, z[0]), (x[1], height + thickness, z[1]))


def picture_of(scene, camera=ABOVE, samples=8, size=96):
    with Renderer.headless(size, size, quality="high") as renderer:
        renderer.render(scene, camera, samples=samples)
        return renderer.read()[..., 1].astype(int)


@pytest.mark.parametrize("side", [3, 6])
def test_a_window_lets_in_its_own_form_factor_of_a_larger_lamp(side):
    """A square of side 2 at a height of 2 has a form factor of 0.239."""
    scene = under_lamp(side, 2.2)
    add_roof_with_hole(scene, 1.8, 0.2)
    assert np.abs(picture_of(scene)[44:52, 44:52] - encoded(0.239)).max() <= 4


def test_a_glazing_bar_over_a_lamp_s_centre_takes_only_its_own_share_in_a_moving_picture():
    """It covers a twentieth of the lamp."""
    scene = under_lamp(2, 2)
    add_box(scene, (-0.05, 1.9, -1), (0.05, 1.97, 1))
    assert np.abs(picture_of(scene, samples=1)[44:52, 44:52] - encoded(0.95 * 0.239)).max() <= 8


def room_with_window():
    """Its wall is 0.2 thick, and a lamp that is larger than the window lies 0.3 outside."""
    scene = dark_scene()
    scene.add(quad((-2.2, 2.2), (-2, 2.2)), matte(0.05), placements((0, 0, 0), (-90, 0, 0)))
    scene.add(quad((-2, 2.2), (0, 2.7)), matte(0.05), placements((-2, 0, 0), (0, 90, 0)))
    for x, y in ((-4, -1.2), (-1, 4)), ((0.4, 4), (-1, 4)), ((-1.2, 0.4), (-1, 0.9)), ((-1.2, 0.4), (2.3, 4)):
        add_box(scene, (x[0], y[0], -2.2), (x[1], y[1], -2))
    scene.lights = [PointLight((-0.4, 1.6, -2.5), intensity=300, range=200, direction=(0, 0, 1), size=(3, 2.5))]
    return scene


def test_a_deep_cupboard_hides_all_of_the_window_from_the_wall_beside_it():
    scene, camera = room_with_window(), Camera(eye=(1, 1.4, 1.7), target=(-2, 1, 0.6))
    add_box(scene, (-2, 0, -0.2), (-1.6, 1.6, 0.6))
    picture = picture_of(scene, camera, size=160)
    assert picture[pixel_of((-2, 2.3, 1), camera, (160, 160))] > 30
    assert picture[pixel_of((-2, 0.8, 0.9), camera, (160, 160))] < 10


@pytest.mark.parametrize("samples", [1, 8])
def test_no_line_of_light_runs_along_the_foot_of_the_window_s_wall(samples):
    camera = Camera(eye=(1.7, 1.4, 1.7), target=(0.5, 0, -2), fov=50)
    picture = picture_of(room_with_window(), camera, samples, 240)
    for x in np.linspace(0.5, 1.7, 20):
        row, column = pixel_of((x, 0, -2), camera, (240, 240))
        assert picture[row - 1 : row + 2, column].max() <= picture[row + 6, column] + 6


def test_a_caster_that_its_vertex_shader_moves_shades_where_it_is_drawn(tmp_path):
    scene = under_lamp(1, 3)
    hook = shader_files(tmp_path, vs="void vertex(inout Vertex v) { v.position.x -= 3.0; }")
    add_box(scene, (5, 1, -1), (7, 1.1, 1), shader=hook)
    assert picture_of(scene)[48, 48] < 10
