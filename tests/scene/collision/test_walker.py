import numpy as np
import pytest

from engine.scene.collision.walker import RADIUS, Walker, height_for
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.scene import Scene
from engine.scene.transforms import placements


def world(*profiles, scale=1.0):
    """Each profile is (x, y) points, drawn out along z, with material attributes last."""
    scene = Scene()
    for *points, attributes in profiles:
        corners = [(x, y, z) for x, y in points for z in (-50, 50)]
        strip = [(i, i + 1, i + 2) for i in range(len(corners) - 2)]
        scene.add(Mesh(corners, strip), Material(**attributes), placements((0, 0, 0), scales=(scale,) * 3))
    return scene


GROUND = ((-50, 0), (50, 0), {})


def walk(scene, walker, velocity, seconds, frame=0.05):
    for _ in range(round(seconds / frame)):
        walker.advance(scene.collider, velocity, frame)
    return walker.position


def test_falls_from_any_height_and_lands():
    walker = Walker((0, 200, 0))
    assert walk(world(GROUND), walker, (0, 0, 0), 7, frame=1) == pytest.approx((0, 0, 0), abs=1e-6)
    assert walker.grounded


@pytest.mark.parametrize("scale", [0.02, 1, 20])
def test_slides_along_a_wall(scale):
    scene = world(GROUND, ((1, 0), (1, 5), {}), scale=scale)
    end = walk(scene, Walker((0, 0, 0), 1.8 * scale), np.array([2, 0, 2]) * scale, 1.5) / scale
    assert end == pytest.approx((1 - RADIUS * 1.8, 0, 3), abs=0.01)


@pytest.mark.parametrize(("height", "passes"), [(0.4, True), (0.5, False), (3, False)])
def test_only_a_low_thin_wall_is_passed_at_any_speed(height, passes):
    end = walk(world(GROUND, ((1, 0), (1, height), {})), Walker((0, 0, 0)), (100, 0, 0), 0.05)
    assert (end[0] > 1) == passes


def test_climbs_stairs_and_comes_down_without_leaving_them():
    steps = [(1 + 0.28 * (i // 2), 0.2 * ((i + 1) // 2)) for i in range(20)]
    scene, walker = world(GROUND, (*steps, (20, 2), {})), Walker((0, 0, 0))
    assert walk(scene, walker, (3, 0, 0), 2) == pytest.approx((6, 2, 0), abs=0.01)
    for _ in range(40):
        walker.advance(scene.collider, (-3, 0, 0), 0.05)
        assert walker.grounded
    assert walker.position[1] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("degrees", "climbs"), [(35, True), (70, False)])
def test_slopes(degrees, climbs):
    scene = world(GROUND, ((1, 0), (11, 10 * np.tan(np.radians(degrees))), {}))
    assert (walk(scene, Walker((0, 0, 0)), (3, 0, 0), 2)[1] > 1) == climbs


def test_a_beam_stops_the_head_and_a_ceiling_stops_a_jump():
    assert walk(world(GROUND, ((1, 1.5), (9, 1.5), {})), Walker((0, 0, 0)), (3, 0, 0), 1)[0] < 1
    for ceiling, expected in ((2.0, 0.2), (9, 1.0)):
        scene, walker = world(GROUND, ((-9, ceiling), (9, ceiling), {})), Walker((0, 0, 0))
        walk(scene, walker, (0, 0, 0), 0.05)
        walker.jump()
        assert max(walk(scene, walker, (0, 0, 0), 0.05)[1] for _ in range(20)) == pytest.approx(expected, abs=0.07)


def test_is_not_squeezed_through_a_sharp_corner():
    scene = world(GROUND)
    scene.add(
        Mesh(
            [(0, 0, -1), (0, 0, 1), (6, 0, 0), (6, 9, 0), (0, 9, -1), (0, 9, 1)], [0, 2, 3, 0, 3, 4, 1, 2, 3, 1, 3, 5]
        ),
        Material(),
    )
    x, _, z = walk(scene, Walker((0, 0, 0.1)), (8, 0, 0), 1.5)
    assert 3.5 < x < 4.4
    assert abs(z) < 0.1


@pytest.mark.parametrize(("floating", "rests_at"), [(False, 0), (True, 3)])
def test_passes_leaves_and_sinks_unless_it_floats(floating, rests_at):
    water = ((-50, 3), (50, 3), {"collide": False, "water_surface": True})
    scene = world(GROUND, water, ((1, 0), (1, 9), {"collide": False}))
    assert walk(scene, Walker((0, 4, 0), floating=floating), (2, 0, 0), 1.5) == pytest.approx(
        (3, rests_at, 0), abs=1e-4
    )


@pytest.mark.parametrize(("width", "wall", "height"), [(2, 2, 1 / 3), (60, 3, 1.8), (2000, 3, 2), (2000, 64, 64)])
def test_size_follows_the_level(width, wall, height):
    scene = world(((-50, 0), (50, 0), (50, wall * 100 / width), {}), scale=width / 100)
    assert height_for(scene) == pytest.approx(height)
