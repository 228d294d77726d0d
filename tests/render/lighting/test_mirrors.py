"""Flat, polished metal is a true mirror in full light, with no attribute."""

import numpy as np
import pytest

from engine import Camera, Material, PointLight, Renderer, Sun
from engine.scene.transforms import placements
from tests.support.gl import assert_color, cube, encoded, pixel_of, quad, shoot
from tests.support.rooms import SOLID, dark_scene, even_sky, matte, room, srgb

CAMERA = Camera(eye=(0, 0, 2), target=(0, 0, 0))


def silver(**attributes):
    return Material(SOLID, **{"metallic": 1, "roughness": 0.05} | attributes)


def glowing(light):
    return matte(0, specular=0, emissive=srgb(light))


def with_a_stripe_behind_the_eye(mirror):
    """Its image is at (1, 0, -6), and far narrower than a reflection probe's texel."""
    scene = dark_scene()
    scene.add(quad((-1, 1), (-1, 1)), mirror)
    scene.add(quad((-0.25, 0.25), (-2, 2)), glowing((0.5, 0, 0)), placements((1, 0, 6), (0, 180, 0)))
    return scene


@pytest.mark.parametrize("quality", ["fast", "high"])
def test_a_wall_mirror_shows_what_is_behind_the_eye(quality):
    with Renderer.headless(192, 192, quality=quality) as renderer:
        picture = shoot(renderer, with_a_stripe_behind_the_eye(silver()), CAMERA)
    for x, light in (0.6, 0), (0.9, 0.5), (1.1, 0.5), (1.4, 0):
        assert_color(picture[pixel_of((x, 0, -6), CAMERA, (192, 192))], encoded((light, 0, 0)), 3)


def test_polishing_a_material_makes_it_a_mirror_at_once(renderer):
    scene = with_a_stripe_behind_the_eye(metal := silver(roughness=0.5))
    assert shoot(renderer, scene, CAMERA).max() < 150
    metal.roughness = 0.05
    polished = shoot(renderer, scene, CAMERA)
    assert polished.max() > 150
    assert_color(polished, shoot(renderer, with_a_stripe_behind_the_eye(silver()), CAMERA))


@pytest.mark.parametrize(
    ("mesh", "attributes", "mode", "is_mirror"),
    [
        (quad(), {}, "full", True),
        (cube(), {}, "full", False),
        (quad(), {"reflection": "level"}, "full", False),
        (quad(), {"metallic": 0}, "full", False),
        (quad(), {}, "direct", False),
    ],
)
def test_only_a_flat_mirror_costs_a_second_view(renderer, mesh, attributes, mode, is_mirror):
    scene = dark_scene()
    scene.lighting.mode = mode
    scene.add(mesh, material := silver(**attributes))
    assert ("PLANAR_MIRROR" in {option.name for option in renderer.variant(scene, material).options}) == is_mirror


def test_a_mirror_shows_in_another(renderer):
    scene = dark_scene()
    scene.add(quad((-1, 1), (-1, 1)), silver())
    scene.add(quad((-1, 1), (-1, 1)), silver(emissive=srgb((0, 0.4, 0))), placements((0, 0, 3), (0, 180, 0)))
    assert shoot(renderer, scene, CAMERA)[32, 32, 1] >= encoded(0.39)


@pytest.mark.parametrize("quality", ["fast", "high"])
def test_no_daylight_shows_where_a_wall_meets_a_mirror(quality):
    scene = dark_scene()
    scene.sky, scene.sun = even_sky(1), Sun((0.3, 1, 0.2))
    scene.add(room(), matte(0.8, two_sided=True))
    scene.add(quad((-2, 2), (-2, 2)), silver(), placements((0, -1.47, 0), (-90, 0, 0)))
    with Renderer.headless(192, 192, quality=quality) as renderer:
        picture = shoot(renderer, scene, Camera(eye=(1, 0, 1), target=(-1.5, -1.5, -2)))
    assert np.count_nonzero(picture.max(axis=2) > 30) == 0


def test_a_mirror_shows_the_part_of_an_area_lamp_that_nothing_hides(renderer):
    """The lamp's radiance is its intensity over its area, and a board hides its left half."""
    scene = dark_scene()
    scene.add(quad((-1, 1), (-1, 1)), silver())
    scene.add(quad((-3, 0), (-3, 3)), matte(0, specular=0, two_sided=True), placements((0, 0, 3)))
    scene.lights = [PointLight((0, 0, 4), intensity=16 * 0.5 / np.pi, range=100, direction=(0, 0, -1), size=(4, 4))]
    picture = shoot(renderer, scene, CAMERA)
    assert_color(picture[pixel_of((1, 0, -4), CAMERA)], encoded([0.5] * 3), 6)
    assert_color(picture[pixel_of((-1, 0, -4), CAMERA)], (0, 0, 0), 6)
