import gc
import weakref

import numpy as np
import pytest

from engine.scene.collision.index import triangle_tree
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.scene import Scene
from engine.scene.transforms import placements
from engine.shading.features import TEXTURED

DOWN = (0, -1, 0)


def floor(y=0.0, half=1.0):
    corners = [(-half, y, half), (half, y, half), (half, y, -half), (-half, y, -half)]
    return Mesh(corners, [0, 1, 2, 0, 2, 3], uvs=[(0, 0), (1, 0), (1, 1), (0, 1)])


def test_a_hit_says_where_and_what():
    scene, stone = Scene(), Material()
    scene.add(floor(), stone, placements((10, 2, 0), (0, 0, 45), (3, 3, 3)), name="ramp")
    hit = scene.raycast((11, 10, 0), (0, -5, 0))
    assert hit.point == pytest.approx((11, 3, 0), abs=1e-5)
    assert hit.distance == pytest.approx(7, abs=1e-5)
    assert hit.normal == pytest.approx((-(0.5**0.5), 0.5**0.5, 0), abs=1e-6)
    assert (hit.material, hit.object_name) == (stone, "ramp")
    assert scene.raycast((11, 0, 0), (0, 1, 0)).normal[1] < 0
    assert scene.raycast((11, 10, 0), (0, 1, 0)) is None
    assert Scene().raycast((0, 0, 0), DOWN) is None


def test_flags_and_visibility_count_at_once():
    scene, water = Scene(), Material(collide=False, water_surface=True)
    scene.add(floor(2), Material(collide=False))
    scene.add(floor(1), water)
    bed = scene.add(floor(0), Material())
    assert [scene.raycast((0, 5, 0), DOWN, floating).distance for floating in (False, True)] == [5, 4]
    bed.visible = False
    assert scene.raycast((0, 5, 0), DOWN) is None
    water.collide = True
    assert scene.raycast((0, 5, 0), DOWN).distance == 4


def test_rays_follow_moves_additions_and_removals():
    scene = Scene()
    scene.add(floor(-9), Material())
    lift, other = scene.add(floor(), Material()), scene.add(floor(-5), Material())
    for group, height, expected in ((lift, 0, 5), (lift, 1, 4), (other, 7, 3), (lift, 3, 2), (lift, -20, 3)):
        group.transforms = placements((0, height, 0))
        assert scene.raycast((0, 5, 0), DOWN).distance == expected
    scene.remove(other)
    assert scene.raycast((0, 5, 0), DOWN).distance == 14
    lift.transforms = placements([(9, 0, 0), (0, 4, 0)])
    assert scene.raycast((0, 5, 0), DOWN).distance == 1


@pytest.mark.parametrize(("triangles", "instances"), [(5000, 1), (200, 40), (3, 3000)])
def test_agrees_with_solving_for_every_triangle(triangles, instances):
    random = np.random.default_rng(triangles)
    soup = (random.uniform(-1, 1, (triangles, 1, 3)) + random.normal(0, 0.15, (triangles, 3, 3))).astype(np.float32)
    shape = (instances, 3)
    matrices = placements(random.uniform(-1, 1, shape), random.uniform(0, 360, shape), random.uniform(-2, 2, shape))
    scene = Scene()
    scene.add(Mesh(soup.reshape(-1, 3), np.arange(triangles * 3)), Material(), matrices)
    world = (soup.astype(float)[None] @ matrices[:, None, :3, :3] + matrices[:, None, 3:, :3]).reshape(-1, 3, 3)
    hits = 0
    for origin in random.normal(0, 3, (30, 3)):
        direction = random.normal(0, 0.7, 3) - origin
        direction /= np.linalg.norm(direction)
        columns = [world[:, 1] - world[:, 0], world[:, 2] - world[:, 0], np.tile(-direction, (len(world), 1))]
        u, v, t = np.linalg.solve(np.stack(columns, axis=2), (origin - world[:, 0])[..., None])[..., 0].T
        expected = t[(u >= 0) & (v >= 0) & (u + v <= 1) & (t >= 0)].min(initial=np.inf)
        hit = scene.raycast(origin, direction)
        assert (hit.distance if hit else np.inf) == pytest.approx(expected)
        hits += hit is not None
    assert hits > 8


def test_edges_corners_and_flattened_objects_are_hit():
    scene = Scene()
    scene.add(
        floor(), Material(), placements([(0, 0, 0), (5, 0, 0), (9, 0, 0)], scales=[(1, 1, 1), (1, 0, 1), (0, 0, 0)])
    )
    for x, z in ((0, 0), (1, 1), (-1, -1), (1, 0), (5.5, 0.5)):
        assert scene.raycast((x, 3, z), DOWN).distance == pytest.approx(3)
    assert scene.raycast((9.5, 3, 0), DOWN) is None


def test_a_pick_meets_the_level_being_drawn_and_a_ray_the_first():
    scene = Scene()
    scene.add([floor(0), floor(1)], Material(), placements([(9, 0, 0), (0, 0, 0)]), radii=[10, 20])
    picks = [scene.collider.pick((0, y, 0), DOWN) for y in (5, 15, 25)]
    assert [(pick.lod, pick.instance, pick.hit.point[1]) for pick in picks[:2]] == [(0, 1, 0), (1, 1, 1)]
    assert picks[2] is None
    assert scene.raycast((0, 25, 0), DOWN).distance == 25


def test_a_pick_sees_through_clear_texels_and_back_faces():
    pixels = np.full((2, 2, 4), 255, np.uint8)
    pixels[0, 0, 3] = 0  # the top left, which lies at -x, -z
    scene = Scene()
    scene.add(floor(1), Material(TEXTURED, texture=pixels, collide=False), name="leaf")
    scene.add(floor(0), Material(), name="ground")
    names = [scene.collider.pick((x, 5, z), DOWN).hit.object_name for x in (-0.5, 0.5) for z in (-0.5, 0.5)]
    assert names == ["ground", "leaf", "leaf", "leaf"]
    assert scene.collider.pick((0.5, -5, 0.5), (0, 1, 0)) is None


def test_a_tree_is_kept_with_its_mesh_and_goes_with_it():
    mesh = floor()
    tree = weakref.ref(triangle_tree(mesh))
    assert triangle_tree(mesh) is tree()
    del mesh
    gc.collect()
    assert tree() is None
