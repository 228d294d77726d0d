"""FRONT sees the plane z = 0 from -1 to 1, so a unit is 32 pixels."""

import numpy as np
import pytest

from engine import LIT, TEXTURED, Camera, Feature, Material, Mesh, Particles, PointLight, Sun
from engine.formats.level.schema import ELEMENTS
from engine.scene.dressing.particles import PRESETS
from engine.scene.transforms import placements
from tests.support.gl import assert_color, cube, encoded, quad, scene_of

SQUARE = np.full((4, 4, 3), 255, np.uint8)
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def one(position=(0, 0, 0), **values):
    """A plain white square, 8 pixels wide."""
    plain = {"material": Material(TEXTURED, texture=SQUARE), "count": 1, "particle_size": 0.25, "fade": 0}
    return Particles(position, **plain | values)


def with_particles(*emitters, scene=None):
    scene = scene or scene_of()
    scene.particles = list(emitters)
    return scene


def covered(picture):
    rows, columns = (picture.max(axis=2) > 200).nonzero()
    return rows.min(), rows.max(), columns.min(), columns.max()


@pytest.mark.parametrize("time", [0.5, 2.5, 2e6 + 0.5, -1.5])
def test_its_place_follows_from_the_time(draw, time):
    """After 0.5 s: x = -0.5 + 2 * 0.5 = 0.5, and y = 0.25 + 1 * 0.5 - 8 * 0.25 / 2 = -0.25."""
    picture = draw(with_particles(one((-0.5, 0.25, 0), velocity=(2, 1, 0), gravity=8, life=2)), time)
    assert covered(picture) == (36, 43, 44, 51)
    assert_color(picture[37:43, 45:51], WHITE)


@pytest.mark.parametrize("x", [-40, 3e6])
def test_it_shows_wherever_the_camera_stands(draw, x):
    camera = Camera((x, 9, 1), (x, 9, 0), fov=90)
    assert covered(draw(with_particles(one((x + 0.5, 9, 0)), one()), camera=camera)) == (28, 35, 44, 51)


def test_they_are_born_in_turn(draw):
    picture = draw(with_particles(one((-0.75, 0, 0), velocity=(1, 0, 0), count=4, life=2)))
    assert (picture[32, :, 0] > 200).nonzero()[0].tolist() == [x + n for x in (4, 20, 36, 52) for n in range(8)]


def test_size_colour_and_fade_follow_the_age(draw):
    scene = with_particles(one(life=1, particle_size=(0, 0.5), color=(1, 0, 0), end_color=(1, 1, 0), fade=(0, 0.5)))
    picture = draw(scene, 0.5)
    assert covered(picture) == (28, 35, 28, 35)
    assert_color(picture[32, 32], (255, 128, 0))
    assert_color(draw(scene, 0.75)[32, 32, 0], encoded(0.5))


def test_stretch_draws_it_out_along_its_way(draw):
    assert covered(draw(with_particles(one(velocity=(0.5, 0, 0), stretch=0.5)))) == (28, 35, 24, 39)


def test_one_thinner_than_a_pixel_keeps_its_light(draw):
    """Each covers a quarter of a pixel, and they lie apart."""
    scene = with_particles(one(size=(1.8, 1.8, 0), count=100, particle_size=1 / 64, glow=0.4))
    light = ((draw(scene)[..., 0] / 255 + 0.055) / 1.055) ** 2.4
    assert light[light > 0.002].sum() == pytest.approx(100 * 0.25 * 0.4, rel=0.25)


def test_they_fill_their_box_and_the_seed_chooses_how(draw):
    scene = with_particles(one(size=(1, 0.5, 0), count=3000, particle_size=1 / 16))
    assert covered(draw(scene)) == pytest.approx((23, 40, 15, 48), abs=1)
    scene.particles[0].count = 20
    first = draw(scene, 0.3)
    assert (draw(scene, 7) != first).any()
    assert (draw(scene, 0.3) == first).all()
    scene.particles[0].seed = 1
    assert (draw(scene, 0.3) != first).any()


def test_a_sheet_plays_once_in_a_life(draw):
    sheet = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8).repeat(4, 0).repeat(4, 1)
    scene = with_particles(one(life=4, material=Material(TEXTURED, texture=sheet, frames=(2, 2))))
    assert_color([draw(scene, time + 0.5)[32, 32] for time in range(5)], [RED, GREEN, BLUE, WHITE, RED])
    assert_color(draw(scene, 1.25)[32, 32], (64, 191, 0))  # the frames blend


def test_a_sprite_on_black_leaves_no_black_square(draw):
    sprite = Material(TEXTURED, texture=np.pad(SQUARE, ((4, 4), (4, 4), (0, 0))))
    picture = draw(with_particles(one(material=sprite, particle_size=1), scene=scene_of(background=(0, 0, 1))))
    assert_color(picture[32, [18, 32]], [BLUE, WHITE])


@pytest.mark.parametrize(("gap", "share"), [(-0.05, 0), (0.03125, 0.25), (0.2, 1)])
def test_it_fades_into_a_surface_over_half_its_width(draw, gap, share):
    scene = with_particles(one(), scene=scene_of((quad(z=-gap), Material(Feature(0), color=(0, 0, 0)))))
    assert_color(draw(scene)[32, 32], encoded([share] * 3))


def test_the_sun_and_the_lamps_light_it_and_shadows_fall_on_it(draw):
    """Light from the side gives 0.55 of itself. The lamp's is 0.25 / 0.5 squared."""
    scene = scene_of((quad(z=-9), Material(color=(0, 0, 0))), ambient=(0, 0, 0))
    with_particles(one(material=None, image=SQUARE, color=(0.5, 0.5, 0.5)), scene=scene).sun = Sun((1, 0, 0), (1, 1, 1))
    assert_color(draw(scene)[31:33, 31:33].mean(), encoded(0.214 * 0.55))
    scene.add(cube(), Material(), placements((3, 0, 0)))
    assert_color(draw(scene)[32, 32], (0, 0, 0))
    scene.lights = [PointLight((-0.5, 0, 0), intensity=0.25, range=100)]
    assert_color(draw(scene)[31:33, 31:33].mean(), encoded(0.214 * 0.55), 2)


@pytest.mark.parametrize(("z", "color"), [(-0.5, encoded((0.5, 0, 0))), (0.3, RED)])
def test_glass_dims_only_what_is_behind_it(draw, z, color):
    glass = Material(LIT, color=(0, 0, 0), opacity=0.5)
    scene = with_particles(one((0, 0, z), color=(1, 0, 0)), scene=scene_of((quad(), glass)))
    assert_color(draw(scene)[32, 32], color, 8)


def test_a_mirror_shows_them(draw):
    mirror = Material(LIT, metallic=1, roughness=0, reflection="planar")
    scene = with_particles(one((0, 0, 2), color=(1, 0, 0), particle_size=1), scene=scene_of((quad(), mirror)))
    red, green, _ = draw(scene)[32, 32]
    assert red > 200 and green < 60


@pytest.mark.parametrize("roof", [Material(Feature(0)), Material(LIT, opacity=0.1)], ids=["solid", "glass"])
def test_rain_stops_at_a_roof_and_falls_again_when_that_goes(draw, roof):
    scene = scene_of()
    slab = scene.add(cube(), roof, placements((-1, 1.3, 0), scales=(2, 0.1, 0.2)))
    rain = one((0, 2, 0), preset="rain", size=(2, 0, 0), count=9000, velocity=(0, -3, 0), spread=0, particle_size=0.05)
    picture = draw(with_particles(rain, scene=scene))
    assert not picture[:, :30].any()
    assert picture[:, 34:62].any(axis=2).mean() > 0.8
    slab.transforms = placements((1, 5, 0), scales=(2, 0.1, 1))  # above the emitter
    picture = draw(scene)
    assert picture[:, 2:30].any(axis=2).mean() > 0.8
    assert not picture[:, 34:].any()
    rain.roofs = False
    assert draw(scene)[:, 2:62].any(axis=2).mean() > 0.8


def test_weather_follows_the_camera_keeps_its_place_and_still_stops_at_roofs(draw):
    scene = scene_of((cube(), Material(Feature(0)), placements((99, 1.3, 0), scales=(2, 0.1, 0.2))))
    rain = one((0, 2, 0), preset="rain", size=(8, 0, 0), count=900, velocity=(0, -3, 0), spread=0, particle_size=0.05)
    with_particles(rain, scene=scene)
    here, there = (Camera((x, 0, 1), (x, 0, 0), fov=90) for x in (100, 100.5))
    assert not draw(scene, camera=here).any()
    rain.follow = True
    picture = draw(scene, camera=here)
    assert picture[:, 34:].any() and not picture[:, :30].any()
    assert_color(draw(scene, camera=there)[:, :48], picture[:, 16:], 3)


def test_a_sky_box_is_no_roof(draw):
    inside_out = Mesh(-cube().positions, cube().triangles)
    scene = scene_of((quad(z=-1), Material(Feature(0), color=(0, 0, 0))))
    scene.add(
        inside_out, Material(Feature(0), color=(0, 0, 0), two_sided=True), placements((0, 0, 0), scales=(900,) * 3)
    )
    assert scene.backdrops()
    assert covered(draw(with_particles(one(roofs=True), scene=scene))) == (28, 35, 28, 35)


def test_a_drop_splashes_where_it_lands(draw):
    """It lands at the origin after 1 s."""
    scene = scene_of((cube(), Material(Feature(0), color=(0, 0, 0)), placements((0, -0.5, 0), scales=(4, 1, 4))))
    with_particles(one((0, 2, 0), velocity=(0, -2, 0), roofs=True, splash=0.2, particle_size=0.01), scene=scene)
    camera = Camera((0, 1, 2), (0, 0, 0), fov=15)
    rows, columns = draw(scene, 1.1, camera)[..., 0].nonzero()
    assert abs(columns.mean() - 31.5) < 2 and np.ptp(columns) > 8 and 24 < rows.mean() < 33
    assert not draw(scene, 1.3, camera).any()


@pytest.mark.parametrize("preset", ELEMENTS["particles"].by_name["preset"].choices)
def test_a_preset_needs_no_file(draw, preset):
    scene = with_particles(Particles((0, 0, 0), preset), scene=scene_of(ambient=(1, 1, 1)))
    assert (draw(scene, 3, Camera((0, 0, 3), (0, 0, 0))).max(axis=2) > 20).sum() > 20


def test_python_checks_its_values():
    assert set(PRESETS) == set(ELEMENTS["particles"].by_name["preset"].choices)
    assert Particles(preset="fire", color=(0, 0, 1)).emission.end_color is None
    for wrong in {"preset": "hail"}, {"count": 2_000_001}, {"count": 1.5}, {"life": 0}, {"size": (1, 2)}:
        with pytest.raises(ValueError, match=next(iter(wrong))):
            Particles(**wrong)
