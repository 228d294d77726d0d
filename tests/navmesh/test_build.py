"""Hand-made levels, for the default agent: radius 0.4, height 1.8, step 0.45 and slope 45."""

import math
from pathlib import Path

import numpy as np
import pytest

from engine import load_level
from engine.navmesh.build.agent import Agent
from engine.navmesh.build.pipeline import build_floor
from engine.navmesh.build.surfaces import BuildError, Surfaces
from engine.navmesh.materials import KINDS
from engine.navmesh.rules import check
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.scene import Scene
from tests.support.blockouts import box, doorway, ground, quad, ramp

YARD = ground((0, 10), (-3, 3))
WEST, EAST = (1, 0, 0), (9, 0, 0)


@pytest.fixture
def build(tmp_path):
    def run(text, agent=Agent(), turn=0, **keywords):  # noqa: B008
        (tmp_path / "level.obj").write_text(text)
        scene = load_level(tmp_path / "level.obj")
        for group in scene.objects:
            group.transforms = group.transforms @ _turned(turn)
        return checked(build_floor(Surfaces.of(scene), agent, **keywords))

    return run


def _turned(degrees):
    c, s = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[c, 0, s, 0], [0, 1, 0, 0], [-s, 0, c, 0], [0, 0, 0, 1]])


def checked(floor):
    assert {problem.rule for problem in check(floor.as_navmesh(Path("Infantry.obj"))).problems} <= {"islands"}
    a, b, c = floor.positions[floor.triangles].swapaxes(0, 1)
    assert (np.cross(b - a, c - a)[:, 1] > 0).all()
    return floor


def joins(floor, one, other):
    return floor.foothold(one).island == floor.foothold(other).island


def area(floor, kind):
    return floor.areas[floor.kinds == KINDS.index(kind)].sum()


def test_a_plain_floor_shrinks_by_the_radius_and_takes_two_triangles(build):
    floor = build(YARD)
    assert len(floor.triangles) == 2
    assert floor.areas.sum() == pytest.approx(9.2 * 5.2, rel=0.02)
    assert floor.positions.min(axis=0) == pytest.approx([0.4, 0, -2.6], abs=0.05)


@pytest.mark.parametrize(("centre", "turn"), [(0, 0), (0.03, 0), (0.07, 0), (0, 30), (0.04, 45)])
@pytest.mark.parametrize(("width", "is_open"), [(0.9, True), (0.74, False)])
def test_a_door_just_wide_enough_and_one_too_narrow(build, width, is_open, centre, turn):
    floor = build(YARD + doorway(width, centre=centre), turn=turn)
    assert joins(floor, WEST @ _turned(turn)[:3, :3], EAST @ _turned(turn)[:3, :3]) == is_open


@pytest.mark.parametrize(("underside", "is_open"), [(1.8, True), (1.78, False)])
def test_a_low_beam(build, underside, is_open):
    assert joins(build(YARD + box((4.98, 5.02), (underside, 2), (-3, 3))), WEST, EAST) == is_open


@pytest.mark.parametrize(("rise", "is_open"), [(0.45, True), (0.47, False)])
def test_a_step_just_too_high(build, rise, is_open):
    assert joins(build(YARD + box((5, 10), (0, rise), (-3, 3))), WEST, (9, rise, 0)) == is_open


@pytest.mark.parametrize("under", ["", YARD])
@pytest.mark.parametrize(("degrees", "is_open"), [(45, True), (47, False), (80, False)])
def test_a_ramp_too_steep(build, degrees, is_open, under):
    top = 4 + 1.5 / math.tan(math.radians(degrees))
    text = under + ground((0, 4), (-3, 3)) + ramp((4, top), (0, 1.5), (-3, 3)) + ground((top, 10), (-3, 3), 1.5)
    assert joins(build(text), WEST, (9, 1.5, 0)) == is_open


def test_a_bevelled_kerb_is_a_step(build):
    text = ground((0, 5), (-3, 3)) + ramp((5, 5.25), (0, 0.35), (-3, 3)) + ground((5.25, 10), (-3, 3), 0.35)
    assert joins(build(text), WEST, (9, 0.35, 0))


def test_a_bridge_over_a_path_keeps_both(build):
    deck = ramp((2, 8), (0, 3), (-1.5, 1.5)) + ground((8, 14), (-1.5, 1.5), 3) + ramp((14, 20), (3, 0), (-1.5, 1.5))
    floor = build(ground((0, 22), (-6, 6)) + deck)
    assert len(floor.islands) == 1
    assert floor.foothold((11, 1.7, 0)).position == pytest.approx([11, 0, 0], abs=0.13)
    assert floor.foothold((11, 4.7, 0)).position == pytest.approx([11, 3, 0], abs=0.13)
    assert floor.foothold((5, 3, 0)).position == pytest.approx([5, 1.5, 0], abs=0.13)


def test_stairs_become_a_ramp_of_few_triangles(build):
    treads = "".join(box((3 + 0.3 * n, 10), (0.2 * n, 0.2 * n + 0.2), (-3, 3)) for n in range(8))
    floor = build(YARD + treads)
    assert joins(floor, WEST, (9, 1.6, 0))
    assert len(floor.triangles) <= 16
    assert floor.foothold((4.05, 2, 0)).position[1] == pytest.approx(0.8, abs=0.15)


def test_a_spiral_of_three_storeys_is_one_island(build):
    def at(n, radius):
        return radius * math.cos(n * math.pi / 12), n / 8, radius * math.sin(n * math.pi / 12)

    floor = build("".join(quad(at(n, 2), at(n + 1, 2), at(n + 1, 5), at(n, 5)) for n in range(72)))
    assert len(floor.islands) == 1
    assert floor.areas.sum() == pytest.approx(3 * math.pi * (4.6**2 - 2.4**2), rel=0.06)


def test_planks_with_gaps_between_them_carry(build):
    planks = "".join(box((3 + 0.25 * n, 3.2 + 0.25 * n), (-0.1, 0), (-1, 1)) for n in range(16))
    assert joins(build(ground((0, 3), (-3, 3)) + planks + ground((7, 10), (-3, 3))), WEST, EAST)


@pytest.mark.parametrize("collide", ["true", "false"])
def test_a_pond_is_water_and_then_deep_water(build, tmp_path, collide):
    entry = f'<material name="pond" water_surface="true" collide="{collide}"/>'
    (tmp_path / "material.xml").write_text(f"<matlist>{entry}</matlist>")
    bed = ground((0, 4), (-3, 3), 1) + ramp((4, 16), (1, -3), (-3, 3)) + ground((16, 20), (-3, 3), -3)
    cellar = ground((8, 14), (-2, 2), -8)
    floor = build(bed + cellar + "usemtl pond\n" + ground((0, 20), (-3, 3)))
    slant = math.hypot(1, 1 / 3)
    assert area(floor, "water") == pytest.approx(5.4 * slant * 5.2, rel=0.05)  # from x = 7 to 12.4
    assert area(floor, "deepwater") == pytest.approx((3.6 * slant + 3.6) * 5.2, rel=0.05)
    assert area(floor, "ground") == pytest.approx((3.6 + 3 * slant) * 5.2 + 5.2 * 3.2, rel=0.05)
    assert joins(floor, (1, 1, 0), (19, -3, 0))


def test_the_back_of_a_ceiling_is_no_floor_unless_an_agent_stands_there(build):
    room = box((0, 10), (0, 3), (-3, 3))  # its faces point outwards, so the one under the room faces down
    assert set(build(room).positions[:, 1].round(2)) == {3}
    assert set(build(room, visited=[WEST]).positions[:, 1].round(2)) == {0, 3}
    assert len(build(ground((10, 0), (-3, 3))).triangles) == 2


@pytest.mark.parametrize("seed", range(3))
def test_rough_ground_is_followed_by_well_shaped_triangles(seed):
    def height(x, z):
        return np.sin(x / 2.5 + seed) * np.cos(z / 3) * 1.2

    x, z = np.mgrid[0:20:41j, 0:20:41j]
    cells = (np.arange(40)[:, None] * 41 + np.arange(40)).ravel()
    scene = Scene()
    positions = np.stack([x, height(x, z), z], axis=-1).reshape(-1, 3)
    scene.add(Mesh(positions, (cells[:, None] + (0, 1, 42, 0, 42, 41)).reshape(-1, 3)), Material())
    for x, z in np.random.default_rng(seed).uniform(1, 19, (12, 2)):
        scene.add(Mesh([(x, -2, z), (x + 1, -2, z + seed), (x, 9, z)], [0, 1, 2]), Material())
    floor = checked(build_floor(Surfaces.of(scene), Agent()))
    corners = floor.positions[floor.triangles]
    points = np.concatenate([corners.mean(axis=1), floor.positions])
    assert np.abs(points[:, 1] - height(points[:, 0], points[:, 2])).max() < 0.2
    sides = np.sort(np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2), axis=1)
    smallest = np.degrees(np.arcsin(2 * floor.areas / sides[:, 1] / sides[:, 2]))
    assert (smallest > 10).mean() > 0.95
    assert len(floor.triangles) < 600  # the ground has 3,200


def test_far_from_the_origin_and_in_other_units(build):
    text = ground((500_000, 501_000), (-300, 300)) + box((500_400, 500_600), (0, 100), (-100, 100))
    floor = build(text, Agent(40, 180, 45))
    assert sorted(floor.islands.areas) == pytest.approx([120**2, 920 * 520 - 280**2 + 1370], rel=0.05)


def test_no_floor_and_too_many_cells(build):
    with pytest.raises(BuildError, match="no walkable floor for radius 4,"):
        build(YARD, Agent(radius=4))
    with pytest.raises(BuildError, match="over the limit of 20,000,000 cells"):
        build(YARD, cell=0.001)
    with pytest.raises(BuildError, match="nothing in the level collides"):
        build_floor(Surfaces.of(Scene()), Agent())
