"""Lights with a size, tinted glass and lit air, against values worked out by hand."""

import math

import numpy as np
import pytest

from engine import Camera, Material, Mesh, PointLight, Renderer, Sun, Volume
from engine.scene.transforms import placements
from tests.support.gl import assert_color, cube, encoded, pixel_of, quad, scene_of, shoot
from tests.support.rooms import SOLID, dark_scene, matte, srgb

FLOOR = placements((0, 0, 0), (-90, 0, 0))
DOWN = Camera(eye=(0, 0.5, 0), target=(0, 0, 0), up=(0, 0, -1), fov=90)  # it sees the floor from -0.5 to 0.5


def floor(albedo=0.5):
    scene = dark_scene()
    scene.add(quad((-6, 6), (-6, 6)), matte(albedo), FLOOR)
    return scene


def level_at(height):
    return placements((0, height, 0), (-90, 0, 0))


def settled(renderer, scene, camera, samples):
    renderer.quality = "high"
    renderer.render(scene, camera, samples=samples)
    return renderer.read()[..., :3].astype(int)


@pytest.mark.parametrize("samples", [1, 16])
@pytest.mark.parametrize("light", ["sun", "lamp"])
@pytest.mark.parametrize("height", [2, 4])
def test_a_penumbra_is_as_wide_as_the_light_seen_past_the_edge(renderer, light, height, samples):
    """An edge that is 0.404 radii from a disc's centre hides a quarter of it."""
    scene = floor()
    scene.add(quad((-6, 0), (-6, 6)), matte(0, specular=0, two_sided=True), level_at(height))
    if light == "sun":
        scene.sun, radius = Sun((0, 1, 0), (1, 1, 1), 1, angle=10), height * math.tan(math.radians(5))
    else:
        scene.lights, radius = [PointLight((0, 2 * height, 0), intensity=4 * height**2, range=200, radius=0.3)], 0.3
    row = settled(renderer, scene, DOWN, samples)[24:40, :, 1].mean(axis=0)
    quarter, three_quarters = np.interp(encoded([0.125, 0.375]), np.maximum.accumulate(row), np.arange(64) / 64)
    assert three_quarters - quarter == pytest.approx(2 * 0.404 * radius, rel=0.25)
    assert row[0] < 10 and abs(row[-1] - encoded(0.5)) < 5


@pytest.mark.parametrize("mode", ["direct", "full"])
def test_a_far_caster_leaves_no_outline_in_a_near_ones_shadow(renderer, mode):
    scene, black = floor(), matte(0, specular=0, two_sided=True)
    scene.lighting.mode = mode
    scene.add(quad((-6, 6), (-6, 6)), black, level_at(0.2))
    scene.add(quad((-0.5, 0.5), (-0.5, 0.5)), black, level_at(12))
    scene.sun = Sun((0, 1, 0), (1, 1, 1), 1)
    assert settled(renderer, scene, Camera(eye=(0, 0.19, 2), target=(0, 0, 0), fov=12), 1)[16:].max() < 10


@pytest.mark.parametrize("mode", ["direct", "full"])
def test_the_light_under_a_square_lamp(renderer, mode):
    """A square of side 2 at a height of 1 has a form factor of 0.554."""
    scene = floor()
    scene.lighting.mode = mode
    scene.lights = [PointLight((0, 1, 0), intensity=2, range=100, direction=(0, -1, 0), size=(2, 2))]
    assert_color(shoot(renderer, scene, DOWN)[32, 32], encoded(0.5 * 2 / 4 * math.pi * 0.554), 2)


def test_an_area_lamp_is_dark_behind(renderer):
    scene = floor()
    scene.lights = [PointLight((0, 1, 0), intensity=2, range=100, direction=(0, 1, 0), size=(2, 2))]
    assert shoot(renderer, scene, DOWN).max() <= 1


@pytest.mark.parametrize("light", ["sun", "lamp"])
def test_a_pane_tints_the_light_on_the_floor(renderer, light):
    scene, tint = floor(), np.array([0.9, 0.3, 0.05])
    pane = Material(SOLID, color=srgb(tint), transmission=1, roughness=0, specular=0, two_sided=True)
    scene.add(quad((-3, 0), (-3, 3)), pane, level_at(2))
    if light == "sun":
        scene.sun = Sun((0, 1, 0), (1, 1, 1), 1)
    else:
        scene.lights = [PointLight((0, 4, 0), intensity=16, range=200)]
    picture = settled(renderer, scene, DOWN, 1)
    assert_color(picture[32, 12], encoded(0.5 * tint), 6)
    assert_color(picture[32, 52], encoded([0.5] * 3), 4)


def test_a_pane_that_is_painted_in_its_vertices_tints_the_sun_and_the_bounce(renderer):
    scene, tint, plain = floor(), np.array([0.9, 0.3, 0.05]), quad((-9, 9), (-9, 9))
    pane = Mesh(plain.positions, plain.triangles, colors=[srgb(tint)] * len(plain.positions))
    scene.add(pane, Material(SOLID, transmission=1, roughness=0, specular=0, two_sided=True), level_at(2))
    scene.add(quad((1, 1.5), (-0.25, 0.25)), matte(0.8, two_sided=True), level_at(0.6))
    scene.sun = Sun((0, 1, 0), (1, 1, 1), 1)
    assert_color(settled(renderer, scene, DOWN, 1)[32, 32], encoded(0.5 * tint), 6)
    underside = settled(renderer, scene, Camera(eye=(1.25, 0.3, 0), target=(1.25, 1, 0), up=(0, 0, 1), fov=20), 1)
    assert_color(underside[32, 32], encoded(0.8 * 0.5 * tint * 0.85), 16)


@pytest.mark.parametrize("two_sided", [False, True])
def test_a_solid_absorbs_once(renderer, two_sided):
    inside = {"thickness": 1, "attenuation_distance": 1, "attenuation_color": srgb((0.5, 0.5, 0.5))}
    scene = scene_of(
        (quad((-9, 9), (-9, 9), z=-3), Material(SOLID, color=(0, 0, 0), emissive=srgb((0.6, 0.6, 0.6)))),
        (cube(), Material(SOLID, transmission=1, roughness=0, specular=0, two_sided=two_sided, **inside)),
    )
    assert_color(shoot(renderer, scene)[32, 32], encoded([0.3] * 3), 3)


def test_a_drink_shows_inside_thick_glass(renderer):
    glass = {"transmission": 1, "roughness": 0, "specular": 0}
    scene = scene_of(
        (quad((-9, 9), (-9, 9), z=-3), Material(0, color=(0.8, 0.8, 0.8))),
        (cube(), Material(SOLID, thickness=0.3, **glass), placements((0, 0, -1))),
        (cube(), Material(SOLID, color=(1, 0.1, 0.1), **glass), placements((0, 0, -1), scales=0.5)),
    )
    red, green, _ = shoot(renderer, scene)[32, 32]
    assert red > 180 and green < 60


def test_a_slab_of_smoke_dims_the_sun_by_its_depth(renderer):
    scene = floor()
    scene.sun, scene.volumes = Sun((0, 1, 0), (1, 1, 1), 1), [Volume(0.3, (0, 0, 0), min=(-5, 1, -5), max=(5, 3, 5))]
    assert_color(shoot(renderer, scene, DOWN)[32, 32], encoded(0.5 * math.exp(-0.6)), 2)


@pytest.mark.parametrize("g", [0, 0.5])
def test_a_slab_of_haze_scatters_the_sun_sideways(renderer, g):
    """The sight line passes 4 units of haze, 0.1 under its top. The sun's irradiance is pi."""
    scene = floor(0)
    scene.lighting.single_scattering = True
    scene.sun = Sun((0, 1, 0), (1, 1, 1), 1)
    scene.volumes = [Volume(0.2, anisotropy=g, min=(-5, 1, -5), max=(5, 3.1, -1))]
    phase = (1 - g * g) / (1 + g * g) ** 1.5 / (4 * math.pi)
    camera = Camera(eye=(0, 3, 0), target=(0, 3, -1), fov=1)
    seen = settled(renderer, scene, camera, 1)[pixel_of(camera.target, camera)]
    assert_color(seen, encoded(math.pi * phase * (1 - math.exp(-0.8)) * math.exp(-0.02)), 4)


def test_each_of_400_lamps_lights_the_floor_under_it(renderer):
    scene = dark_scene()
    scene.add(quad((-40, 40), (-40, 40)), matte(0.5), FLOOR)
    places = [(x, 1, z) for x in np.arange(-38, 40, 4.0) for z in np.arange(-38, 40, 4.0)]
    scene.lights = [PointLight(place, range=100) for place in places]
    camera = Camera(eye=(0, 40, 0), target=(0, 0, 0), up=(0, 0, -1), fov=90)
    xs, zs = np.meshgrid(*[(np.arange(64) + 0.5) * 80 / 64 - 40] * 2)
    light = sum(((xs - x) ** 2 + (zs - z) ** 2 + 1) ** -1.5 for x, _, z in places)
    errors = np.abs(settled(renderer, scene, camera, 1)[..., 1] - encoded(0.5 * light))
    assert errors[xs != -zs].max() <= 4  # where the two triangles meet, a pixel is shaded off its centre


def test_a_lamp_with_a_very_long_range_is_as_bright_close_by(renderer):
    scene = floor()
    scene.lighting.mode = "direct"
    scene.lights = [PointLight((0, 0.4, 0), intensity=0.16, range=10_000)]
    assert_color(shoot(renderer, scene, DOWN)[32, 32], encoded(0.5), 2)


@pytest.mark.parametrize("quality", ["fast", "high"])
@pytest.mark.parametrize("lamps", [[], [PointLight((0, 4, 0), intensity=16, range=200, radius=0.5)]])
def test_a_wide_penumbra_has_no_steps_and_no_grain_in_a_moving_picture(quality, lamps):
    """It fills the picture, and its middle rises by under half a byte a pixel."""
    scene = floor()
    scene.add(quad((-6, 0), (-6, 6)), matte(0, specular=0, two_sided=True), level_at(2))
    scene.sun, scene.lights = None if lamps else Sun((0, 1, 0), (1, 1, 1), 1, angle=28), lamps
    with Renderer.headless(480, 480, quality=quality) as renderer:
        middle = shoot(renderer, scene, DOWN)[200:280, 140:340, 1]
    assert middle[:, -1].min() - middle[:, 0].max() > 45
    assert np.abs(np.diff(middle, axis=1)).max() <= 1
    assert np.abs(np.diff(middle, axis=0)).max() <= 1
