import numpy as np
import pytest

from engine import LIT, Camera, Feature, Lines, Material, Points, Scene, Sun, load_level
from tests.support.gl import FRONT, assert_color, headless, quad, scene_of, shoot

RED = Material(Feature(0), color=(1, 0, 0))


@pytest.fixture(scope="module")
def renderer():
    with headless() as made:
        yield made


def covered(picture):
    return (picture[..., 0] > 200) & (picture[..., 1] < 50)


def test_a_point_is_a_disc_of_its_width_and_never_vanishes(renderer):
    points = Points([(-0.5, 0, 0), (0.5, 0, 0)], widths=[0.2, 1e-6])
    shown = covered(shoot(renderer, scene_of((points, RED))))
    assert shown[:, :32].sum() == pytest.approx(np.pi * 3.2**2, rel=0.15)
    assert shown[:, 32:].sum() == 4


def test_lines_and_triangles_share_a_material(renderer):
    row = 1 - 2 * 16.5 / 64
    lines = Lines([(-1, row, 0), (1, row, 0)], [(0, 1)])
    scene = scene_of((lines, RED), (quad(y=(-1, 0)), RED))
    shown = covered(shoot(renderer, scene))
    assert shown.sum(axis=1).tolist() == [0] * 16 + [64] + [0] * 15 + [64] * 32
    assert renderer.render(scene, FRONT).triangles == 2


def test_a_point_is_lit_as_a_face_with_its_normal_is(renderer):
    pictures = []
    for mesh in quad(normals=[(0.6, 0, 0.8)] * 4), Points([(0, 0, 0)], [(-0.6, 0, -0.8)], 0.4):
        scene = scene_of((mesh, Material(LIT, color=(0.5, 0.5, 0.5))), ambient=(0.1, 0.1, 0.1))
        scene.sun = Sun((1, 0, 1), intensity=0.5)
        pictures.append(shoot(renderer, scene)[32, 32])
    assert pictures[0].min() > 60
    assert_color(pictures[1], pictures[0], 2)


def test_a_cloud_closes_up_by_default(renderer):
    x, y = np.meshgrid(*[np.linspace(-2, 2, 200)] * 2)
    cloud = Points(np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()]))
    assert covered(shoot(renderer, scene_of((cloud, RED)), Camera((0, 0, 0.1), (0, 0, 0), 90))).mean() > 0.99


def test_framing_leaves_out_a_scans_stray_points():
    positions = np.random.default_rng(0).random((500, 3))
    positions[0] = 1000
    scene = Scene()
    scene.add(Points(positions), RED)
    assert np.allclose([scene.outline().min(), scene.outline().max()], [0, 1], atol=0.01)
    assert scene.bounds()[1].tolist() == [1000] * 3


def test_loose_geometry_is_drawn_unlit_and_changes_nothing_else(renderer, tmp_path):
    wall = "v -2 -2 0\nv 2 -2 0\nv 2 2 0\nv -2 2 0\nf 1 2 3 4\n"
    (tmp_path / "wall.obj").write_text(wall)
    (tmp_path / "both.obj").write_text(wall + "v -1 .01 .5 1 0 0\nv 1 .01 .5 1 0 0\nv 0 .25 .5 1 0 0\nl 5 6\np 7\n")
    bare, both = (load_level(tmp_path / name) for name in ("wall.obj", "both.obj"))
    before, after = (shoot(renderer, scene, FRONT) for scene in (bare, both))
    changed = np.abs(after - before).max(axis=2) > 10
    assert changed.any(axis=1).nonzero()[0].tolist() == [15, 16, 31]
    assert_color(after[31, 8:-8], (255, 0, 0))
    assert_color(after[33:], before[33:])
    assert both.raycast((0, 0.25, 1), (0, 0, -1)).distance == pytest.approx(1)


def test_bad_arrays_are_named():
    with pytest.raises(ValueError, match="lines names vertex 2"):
        Lines([(0, 0, 0), (1, 0, 0)], [(0, 2)])
    with pytest.raises(ValueError, match="widths must be"):
        Points([(0, 0, 0)], widths=-1)


def test_a_cloud_that_is_drawn_in_parts_looks_the_same(renderer, monkeypatch):
    positions, colors = np.random.default_rng(0).random((2, 301, 3))
    scene = scene_of((Points(positions - 1, colors=colors), Material(Feature(0))), (quad(z=-2), RED))
    whole = shoot(renderer, scene)
    monkeypatch.setattr("engine.gpu.drawing.flushing._MOST_QUEUED_POINTS", 50)
    assert np.array_equal(shoot(renderer, scene), whole)
