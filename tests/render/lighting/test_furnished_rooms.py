"""What an artist would point at in a room with things in it: leaks, lines, blotches and misplaced reflections."""

import numpy as np
import pytest

from engine import Camera, Material, Mesh, PointLight
from engine.scene.transforms import placements
from tests.support.gl import assert_color, cube, encoded, headless, joined, pixel_of, quad, shoot
from tests.support.rooms import SOLID, dark_scene, even_sky, matte, room, srgb

FLOOR = placements((0, 0, 0), (-90, 0, 0))


def settled(scene, camera, size):
    with headless(*size, quality="high") as renderer:
        renderer.render(scene, camera, samples=8)
        return renderer.read()[..., :3].astype(int)


def polished(roughness):
    return Material(SOLID, color=(1, 1, 1), metallic=1, roughness=roughness)


def room_with_a_window(floor, sky):
    """It is 4 by 3 by 6, with its floor at 0. The window is in the wall at -Z, 2 wide and from 1 to 2.6 high."""
    scene, shell = dark_scene(), room((4, 3, 6))
    scene.sky = even_sky(sky)
    facing = shell.normals[shell.triangles[:, 0]]
    walls = Mesh(
        shell.positions + np.array([0, 1.5, 0]), shell.triangles[facing[:, 1:].max(axis=1) < 0.5], uvs=shell.uvs
    )
    frame = [quad(x, y, -3) for x, y in (((-2, -1), (0, 3)), ((1, 2), (0, 3)), ((-1, 1), (0, 1)), ((-1, 1), (2.6, 3)))]
    scene.add(joined(walls, *frame), matte(0.3, two_sided=True))
    scene.add(quad((-2, 2), (-3, 3)), floor, FLOOR)
    return scene


@pytest.mark.parametrize("quality", ["fast", "high"])
@pytest.mark.parametrize("depth", [3.9, 4, 4.1, 4.2])
def test_no_daylight_gets_under_a_sofa_that_buries_the_probes_by_its_wall(depth, quality):
    scene = dark_scene()
    scene.sky = even_sky(1)
    scene.add(room((5, 3, depth)), matte(0.7, two_sided=True))
    scene.add(cube(), matte(0.7, two_sided=True), placements((0, -0.95, 0.47 - depth / 2), scales=(3, 0.95, 0.9)))
    with headless(256, 256, quality=quality) as renderer:
        assert shoot(renderer, scene, Camera(eye=(0.3, -1.45, 0), target=(0, -1.5, -depth / 2), fov=30)).max() <= 4


def test_a_floor_under_a_window_mirrors_the_wall_below_it(renderer):
    """The camera sees only floor, so the reflection is a probe's. The window's middle shows at z = 0.8."""
    scene, renderer.quality = room_with_a_window(polished(0.31), 0.7), "high"
    eye = (0, 0.8, 2.5)
    wall, window = (shoot(renderer, scene, Camera(eye, (0, 0, z), fov=4)).mean() for z in (-2.4, 0.8))
    assert window > 160 and wall < 0.5 * window


def test_a_polished_floor_mirrors_a_screen_without_streaks():
    scene, camera = dark_scene(), Camera(eye=(0, 1, 3), target=(0, 0.3, 0), fov=60)
    scene.add(room((6, 6, 18)), matte(0.2))
    scene.add(quad((-3, 3), (-9, 9)), polished(0.1), FLOOR)
    scene.add(quad((-0.5, 0.5), (0.5, 1.5), -1), matte(0, emissive=srgb(0.5)))
    with headless(*(size := (720, 720)), quality="high") as renderer:
        picture = shoot(renderer, scene, camera)[..., 0]
    (top, left), (bottom, right) = (pixel_of(point, camera, size) for point in ((-0.35, -0.7, -1), (0.35, -1.3, -1)))
    assert_color(picture[top:bottom, left:right], encoded(0.5), 2)


def test_a_settled_floor_mirrors_the_highlight_on_a_wall():
    scene, camera = dark_scene(), Camera(eye=(0, 1, 3), target=(0, -1, 0), fov=12)
    scene.add(quad((-4, 4), (-4, 4)), polished(0.2), FLOOR)
    scene.add(quad((-3, 3), (0, 3)), Material(SOLID, color=(0, 0, 0), roughness=0.35))
    # The mirrored eye is at (0, -1, 3), so the wall's highlight for it is at a height of 1.
    scene.lights.append(PointLight((0, 3, 3), intensity=8, range=50))
    picture = settled(scene, camera, (64, 64))[..., 0]
    assert picture[32, 32] > 90


def test_a_settled_wall_has_no_terraces():
    picture = settled(room_with_a_window(matte(0.5), 4), Camera((-1, 1.5, 0), (2, 1.5, 0), fov=60), (320, 320))
    tiles = picture.mean(axis=2).reshape(40, 8, 40, 8).mean(axis=(1, 3))[8:-8, 8:-8]
    assert np.ptp(tiles) > 30
    assert max(np.abs(np.diff(tiles, 2, axis)).max() for axis in (0, 1)) < 1


def test_a_moulding_finer_than_the_gather_shows_all_along_its_length():
    scene = room_with_a_window(matte(0.5), 4)
    scene.add(cube(), matte(0.3), placements((2, 1.5, -1.5), (1, 0, 0), (0.016, 3, 0.002)))
    wall = settled(scene, Camera((0, 1.5, -1), (2, 1.5, -1), fov=40), (900, 900)).mean(axis=2)[200:700, 100:200]
    assert np.abs(wall - np.median(wall, axis=1, keepdims=True)).max(axis=1).min() > 15


def test_a_groove_finer_than_the_gather_is_no_line_of_light():
    scene = room_with_a_window(matte(0.5), 4)
    panels = placements([(1.9, 1.5, -1.5 + side * 0.503) for side in (-1, 1)], (1, 0, 0), (0.03, 2.8, 1))
    scene.add(cube(), matte(0.5), panels)
    scene.add(cube(), matte(0.5), placements((1.91, 1.5, -1.5), (1, 0, 0), (0.03, 2.8, 0.5)))
    wall = settled(scene, Camera((0.2, 1.5, -2.7), (1.885, 1.5, -1.5), fov=60), (900, 900)).mean(axis=2)[
        200:700, 420:480
    ]
    assert (wall.max(axis=1) - np.median(wall, axis=1)).max() < 8 < (np.median(wall, axis=1) - wall.min(axis=1)).mean()


def test_metal_in_a_room_does_not_mirror_the_sky_of_the_metal_outside_its_window(renderer):
    """There is enough outside to take every reflection probe."""
    scene, metal = room_with_a_window(matte(0.3), 1), polished(0.3)
    scene.add(quad((-30, 30), (-30, 30)), matte(0.5), placements((0, -0.01, 0), (-90, 0, 0)))
    outside = [(x, 1.5, -5) for x in (-1.5, 0, 1.5)] + [(x, 0.5, z) for x in range(-20, 21, 4) for z in (-10, -14, -18)]
    scene.add(cube(), metal, placements(outside))
    scene.add(cube(), metal, placements((0, 0.85, -1.5), scales=0.3))
    assert shoot(renderer, scene, Camera(eye=(0.5, 2, -1.5), target=(0, 1, -1.5), fov=2)).max() < 100
