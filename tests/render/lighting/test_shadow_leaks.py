"""A shadow's filter must not reach through a wall, and must not lose the light that does get in."""

import numpy as np
import pytest

from engine import Camera, PointLight, Sun
from engine.scene.transforms import placements
from tests.support.gl import cube, headless, joined, pixel_of, quad, shoot
from tests.support.rooms import dark_scene, matte, room

SIZE = 320, 240
CORNERS = [Camera(eye=(0, 0, 0), target=corner, fov=70) for corner in ((2, -1.5, 2), (-2, -1.5, -2), (2, 1, -2))]


@pytest.fixture(scope="module", params=["fast", "high"])
def renderer(request):
    with headless(*SIZE, quality=request.param) as renderer:
        yield renderer


def level_at(height):
    return placements((0, height, 0), (-90, 0, 0))


def sealed_room(thickness=0.0):
    scene = dark_scene()
    scene.add(room(), matte(0.8, two_sided=True))
    if thickness:
        scene.add(cube(), matte(0.8), placements((0, 0, 0), scales=np.add((4, 3, 4), 2 * thickness)))
    scene.add(quad((-9, 9), (-9, 9)), matte(0.5), level_at(-1.502))
    return scene


def brightest(renderer, scene):
    return max(shoot(renderer, scene, camera).max() for camera in CORNERS)


@pytest.mark.parametrize("direction", [(0.3, 0.5, -1), (1, 0.6, 0.4), (0, 1, 0), (1, 1, 0), (1, 1, 0.05)])
def test_the_sun_draws_no_line_in_the_corners_of_a_sealed_room(renderer, direction):
    scene = sealed_room()
    scene.sun = Sun(direction, intensity=4)
    assert brightest(renderer, scene) <= 20


@pytest.mark.parametrize("thickness", [0, 0.1])
def test_a_wide_sun_stays_out_of_a_sealed_room(renderer, thickness):
    scene = sealed_room(thickness)
    for direction in (0, 1, 0), (1, 1, -0.02), (1, 0.6, 0.4):
        scene.sun = Sun(direction, intensity=4, angle=11)
        assert brightest(renderer, scene) <= 20


@pytest.mark.parametrize(
    ("position", "shape"),
    [
        ((4, 3, 1), {}),
        ((4, 1, 2), {"radius": 0.1}),
        ((0, 1.8, 0), {"radius": 0.25}),
        ((4, 1, 2), {"size": (2, 2), "direction": (-1, 0, 0)}),
    ],
)
def test_a_lamp_stays_out_of_a_sealed_room(renderer, position, shape):
    scene = sealed_room()
    scene.lights.append(PointLight(position, intensity=30, range=30, **shape))
    assert brightest(renderer, scene) <= 20


def test_a_crack_of_sun_that_the_bake_can_miss_is_unbroken(renderer):
    scene, camera = dark_scene(), Camera(eye=(0, 1, 0), target=(0, 0, 0), up=(0, 0, -1), fov=90)
    scene.sun = Sun((0, 1, 0), intensity=4, angle=0)
    scene.add(quad((-3, 3), (-3, 3)), matte(0.5), level_at(0))
    scene.add(joined(quad((-3, -0.005), (-3, 3)), quad((0.005, 3), (-3, 3))), matte(0, two_sided=True), level_at(2))
    assert shoot(renderer, scene, camera)[:, 150:170].max(axis=(1, 2)).min() > 100


def test_a_far_edge_does_not_wash_out_a_near_shadow(renderer):
    """The roof's penumbra is 1 wide on the floor, and the plate's is 0.05."""
    scene, camera = dark_scene(), Camera(eye=(0.5, 0.2, 1.5), target=(0.5, 0, 0), fov=30)
    scene.sun, black = Sun((0, 1, 0), (1, 1, 1), 1, angle=11), matte(0, specular=0, two_sided=True)
    scene.add(quad((-6, 6), (-6, 6)), matte(0.5), level_at(0))
    scene.add(quad((-6, 0.2), (-6, 6)), black, level_at(5.2))
    scene.add(quad((0.35, 0.65), (-0.4, 0.4)), black, level_at(0.25))
    picture = shoot(renderer, scene, camera)
    under, beside = (picture[pixel_of((x, 0, 0), camera, SIZE)].max() for x in (0.5, 0.9))
    assert under < 10 and beside > 160
