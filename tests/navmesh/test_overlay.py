import pytest

from engine.navmesh.overlay import NavmeshOverlay
from engine.scene.scene import Scene
from tests.support.navmeshes import plan, with_bridge


def test_it_hides_and_leaves_with_its_route_and_markers(tmp_path):
    overlay, scene = NavmeshOverlay(plan("ggg.w").save(tmp_path), alone=False), Scene()
    overlay.attach(scene)
    overlay.visible = False
    assert overlay.show_route((0, 0, 0), (3, 0, 0)).length == 3
    assert [objects.visible for objects in scene.objects] == [False] * 4
    assert overlay.show_route((0, 0, 0), (5, 0, 0)) is None
    assert "island 2" in overlay.route_failure
    overlay.clear_route()
    assert [objects.name for objects in scene.objects] == ["navmesh", "navmesh problems"]
    overlay.show_route((0, 0, 0), (3, 0, 0))
    overlay.detach()
    assert scene.objects == ()


def test_it_can_be_picked_but_stops_no_ray_of_the_scene(tmp_path):
    overlay, scene = NavmeshOverlay(with_bridge().save(tmp_path), alone=True), Scene()
    overlay.attach(scene)
    assert overlay.pick((1.2, 9, 2.5), (0, -1, 0)) == pytest.approx((1.2, 2, 2.5))
    assert overlay.pick((1.2, 1, 2.5), (0, -1, 0)) == pytest.approx((1.2, 0, 2.5))
    assert overlay.pick((1.2, 9, 2.5), (0, 1, 0)) is None
    assert scene.raycast((1.2, 9, 2.5), (0, -1, 0)) is None


def test_a_file_with_z_up_gives_world_positions(tmp_path):
    draft = plan("g", lambda x, z: (x, z, 0))
    draft.vertex((1, 2, 3))
    (problem,) = NavmeshOverlay(draft.save(tmp_path), alone=True, up="z").problems
    assert problem.position == (1, 3, -2)
