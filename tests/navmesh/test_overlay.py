import numpy as np
import pytest
from PIL import Image

from engine import Camera, Feature, Material, Mesh, Scene
from engine.navmesh.overlay import NavmeshOverlay
from tests.support.gl import assert_color, headless, shoot
from tests.support.navmeshes import plan, with_bridge

GREEN, YELLOW, BLUE, RED = (26, 166, 26), (242, 230, 26), (26, 51, 230), (217, 26, 26)
MAGENTA, WHITE, BLACK = (255, 0, 255), (255, 255, 255), (0, 0, 0)
SIDE = 256
# Straight down on the square from (0, 0) to (4, 4): X runs right, Z down, and a unit is 64 pixels.
ABOVE = Camera(eye=(2, 2, 2), target=(2, 0, 2), up=(0, 0, -1), fov=90)


@pytest.fixture(scope="module", params=["fast", "high"])
def renderer(request):
    with headless(SIDE, SIDE, quality=request.param) as renderer:
        yield renderer


def shown(path, *, alone, floor=None):
    """A scene with the overlay and, given its (height, half width), a white floor."""
    scene, overlay = Scene(background=BLACK), NavmeshOverlay(path, alone=alone)
    if floor:
        y, reach = floor
        corners = [(-reach, y, -reach), (-reach, y, reach), (reach, y, reach), (reach, y, -reach)]
        scene.add(Mesh(corners, [0, 1, 3, 1, 2, 3]), Material(Feature(0)))
    overlay.attach(scene)
    return scene, overlay


def at(picture, x, z):
    return picture[int(z * 64), int(x * 64)]


def test_alone_it_has_the_four_colours_and_dark_edges(renderer, tmp_path):
    picture = shoot(renderer, shown(plan("gwdl").save(tmp_path), alone=True)[0], ABOVE)
    for x, color in enumerate([GREEN, YELLOW, BLUE, RED]):
        assert_color(at(picture, x + 0.85, 0.6), color)
    assert at(picture, 0.5, 0.5)[1] < 80
    assert_color(at(picture, 2, 2), BLACK)


@pytest.mark.parametrize(
    "camera",
    [
        Camera(eye=(300, 1.7, -500), target=(301, 0, -500), fov=40),
        Camera(eye=(300, 1.7, -500), target=(330, 0, -500), fov=4),
        Camera(eye=(-6000, 2000, -500), target=(300, 0, -500), fov=0.5),
    ],
    ids=["near", "grazing", "far"],
)
def test_over_a_floor_in_the_same_plane_every_pixel_is_tinted(renderer, tmp_path, camera):
    path = plan("g", lambda x, z: (x * 1800 - 900, 0, z * 1800 - 900)).save(tmp_path)
    picture = shoot(renderer, shown(path, alone=False, floor=(0, 1000))[0], camera)
    assert_color(picture, np.add(GREEN, WHITE) / 2, tolerance=2)


@pytest.mark.parametrize("height", [3, 3000])
def test_a_marker_keeps_its_size_and_shows_through_a_roof(renderer, tmp_path, height):
    draft = plan("g")
    draft.vertex((2, 0, 2))
    scene, _ = shown(draft.save(tmp_path), alone=False, floor=(1, 5000))
    picture = shoot(renderer, scene, Camera(eye=(2, height, 2), target=(2, 0, 2), up=(0, 0, -1)))
    assert_color(picture[127:129, 127:129], MAGENTA)
    assert 20 <= (picture != 255).any(axis=2).sum() <= 60


def test_the_route_is_drawn_and_passes_under_a_deck(renderer, tmp_path):
    draft = plan(["gggg"] * 4)
    draft.quad((0, 1, 1.8), (0, 1, 2.2), (4, 1, 2.2), (4, 1, 1.8), "water")
    scene, overlay = shown(draft.save(tmp_path), alone=True)
    overlay.show_route((1.51, 0, 0.2), (1.51, 0, 3.8))
    picture = shoot(renderer, scene, ABOVE)
    assert at(picture, 1.51, 0.8).min() > 200
    assert_color(at(picture, 1.51, 2.25), YELLOW)
    overlay.clear_route()
    assert_color(at(shoot(renderer, scene, ABOVE), 1.51, 0.8), GREEN)


def test_render_shows_a_navmesh_alone_and_over_a_level(cli, tmp_path):
    with headless():  # skips where there is no OpenGL
        pass
    path, floor, png = plan("gw").save(tmp_path), tmp_path / "floor.obj", tmp_path / "a.png"
    floor.write_text("v 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nf 1 2 3 4\n")
    view = ["--size", "256x256", "--eye", "2,2,2.0001", "--target", "2,0,2", "--fov", "90", "--unlit", "-o", png]
    for arguments, color in [([path], YELLOW), ([floor, "--navmesh", path], np.add(YELLOW, WHITE) / 2)]:
        assert cli("render", *arguments, *view).status == 0
        with Image.open(png) as image:
            assert_color(at(np.asarray(image)[..., :3], 1.7, 0.3), color, tolerance=2)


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


def test_the_route_keeps_its_width_from_behind_the_camera_to_the_distance(renderer, tmp_path):
    scene, overlay = shown(plan("g", lambda x, z: (x * 40, 0, z * 900)).save(tmp_path), alone=True)
    overlay.show_route((20, 0, 0), (20, 0, 900))
    picture = shoot(renderer, scene, Camera(eye=(20, 2, 30), target=(20, 2, 40)))
    assert picture[140:, 127:129].min() > 200
    assert picture[140:, [124, 131], 0].max() < 60
