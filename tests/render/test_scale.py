"""Depth and shadows in levels that are very wide."""

import numpy as np
import pytest

from engine import CASTS_SHADOW, LIT, SHADOWED, Camera, Feature, Material, Mesh, Sun
from engine.scene.transforms import placements
from tests.support.gl import assert_color, cube, pixel_of, quad, scene_of, shoot

SOLID = LIT | SHADOWED | CASTS_SHADOW


def flat(color):
    return Material(Feature(0), color=color)


def ground(half, height=0.0):
    return quad((-half, half), (-half, half)), placements((0, height, 0), (-90, 0, 0))


@pytest.mark.parametrize("reach", [1, 3, 5000])
def test_a_wide_sea_cuts_nothing_off(renderer, reach):
    mesh, level = ground(100_000)
    scene = scene_of((mesh, flat((0, 0, 1)), level), (cube(), flat((1, 0, 0)), placements((0, 1.7, -3))))
    picture = shoot(renderer, scene, Camera(eye=(0, 1.7, 0), target=(0, 1.7, -reach)))
    assert_color(picture[32, 32], (255, 0, 0))
    assert_color(picture[63], (0, 0, 255))


@pytest.mark.parametrize("eye", [(0, 100, 0), (0, 20, 0)])
def test_paint_shows_on_a_distant_road(renderer, eye):
    (road, level), (paint, raised) = ground(1000), ground(400, 0.005)
    scene = scene_of((road, flat((0, 0, 0)), level), (paint, flat((1, 1, 1)), raised))
    scene.add(cube(), flat((1, 0, 0)), placements((500, 150, 500), scales=(20, 300, 20)))  # the eye is inside the level
    assert_color(shoot(renderer, scene, Camera(eye=eye, target=(0, 0, -300), fov=1)), 255)


@pytest.mark.parametrize("quality", ["fast", "high"])
@pytest.mark.parametrize("half", [20, 5000, 50_000])
def test_a_crate_keeps_a_sharp_shadow_on_any_ground(renderer, quality, half):
    renderer.quality, (mesh, level), white = quality, ground(half), Material(SOLID, roughness=1)
    scene = scene_of((mesh, white, level), (cube(), white, placements((0, 0.5, 0))), ambient=(0, 0, 0))
    scene.sun = Sun((-1, 1, 0), (1, 1, 1))
    camera = Camera(eye=(1, 4, 1), target=(1, 0, 0), fov=40)
    picture = shoot(renderer, scene, camera)[..., 0]
    assert picture[pixel_of((1.1, 0, 0), camera)] < 10
    assert min(picture[pixel_of(point, camera)] for point in ((1.8, 0, 0), (1, 0, 0.8))) > 205


def test_a_sunlit_crease_has_no_line_of_shade(renderer):
    renderer.quality, white = "high", Material(SOLID, roughness=1, two_sided=True)
    mesh, level = ground(30)
    scene = scene_of((mesh, white, level), (quad((-30, 30), (0, 3)), white), ambient=(0, 0, 0))
    scene.sun = Sun((0.3, 1, 1), (1, 1, 1), 0.7)
    picture = shoot(renderer, scene, Camera(eye=(0, 0.2, 0.2), target=(0, 0, 0), fov=30))[..., 0]
    assert picture.max() - picture.min() <= 3


def test_a_smooth_valley_has_no_specks(renderer):
    renderer.quality, (x, z) = "high", np.meshgrid(*[np.linspace(-20, 20, 13)] * 2)
    first = np.arange(13 * 13).reshape(13, 13)[:-1, :-1].reshape(-1, 1, 1)
    points = np.column_stack([x.ravel(), 0.006 * (x**2 + z**2).ravel(), z.ravel()])
    valley = Mesh(points, np.add(first, [(0, 13, 14), (0, 14, 1)]).reshape(-1, 3))
    camera, pictures = Camera(eye=(6, 22, 34), target=(0, 0, 0), fov=20), []
    for features in (SOLID, LIT):
        scene = scene_of((valley, Material(features, roughness=1, two_sided=True)))
        scene.sun = Sun((0.05, 1, 0.05))
        pictures.append(shoot(renderer, scene, camera))
    assert_color(*pictures, 2)
