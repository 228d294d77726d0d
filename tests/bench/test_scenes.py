import dataclasses
from pathlib import Path

import numpy as np
import pytest

from engine import Camera, Scene
from engine.bench import flight, scenes, shapes
from tests.support.gl import cull_small_scenes, headless


@pytest.mark.parametrize("shape", range(shapes.SHAPE_COUNT))
def test_shapes_have_the_stated_sizes_and_face_outwards(shape):
    levels = shapes.shape_levels(shape)
    assert [len(mesh.triangles) for mesh in levels] == [100, 36, 12]
    for mesh in (*levels, shapes.block(1)):
        a, b, c = mesh.positions[mesh.triangles].transpose(1, 0, 2)
        assert (np.sum(np.cross(b - a, c - a) * mesh.normals[mesh.triangles].sum(axis=1), axis=1) > 0).all()


def test_a_quarter_of_the_grid_is_in_view_at_three_levels():
    scene = scenes.grid(10_000).scene()
    assert (sum(len(group.transforms) for group in scene.objects), len(scene.materials)) == (10_000, 16)
    with headless(160, 90, occlusion_culling=False) as renderer:
        stats = renderer.render(scene)
    assert 2_300 < stats.objects_drawn < 2_900
    assert len(stats.lod_counts) == 3
    assert all(stats.lod_counts)


def test_the_town_has_7500_objects_in_the_frustum_and_most_are_hidden():
    with headless(1280, 720) as renderer:
        cull_small_scenes(renderer)
        stats = renderer.render(scenes.town().scene())
    in_frustum = stats.objects_drawn + stats.objects_occluded
    assert 7_300 < in_frustum < 7_800
    assert 0.85 < stats.objects_occluded / in_frustum < 0.93


def test_the_camera_and_the_moving_objects_never_rest():
    layout = scenes.grid(200)
    cameras = [scenes.swaying(layout.camera, frame) for frame in range(50)]
    assert cameras[0] == layout.camera
    assert len({camera.eye for camera in cameras}) == 50
    at = scenes.hopping(layout.scene())
    assert (np.concatenate(at(0))[:, 3, 1] != np.concatenate(at(1))[:, 3, 1]).all()


def test_a_flight_meets_its_stops_and_survives_turning_right_round():
    route = [Camera((0, 0, 1), (0, 0, 0)), Camera((0, 0, -1), (0, 0, 0)), Camera((4, 0, 0), (4, 0, 2), fov=30)]
    cameras = flight.flight(flight.stops(Scene(), route, 1), 5)
    assert cameras[::2] == route
    assert all(np.isfinite(camera.view_matrix()).all() for camera in cameras)
    assert cameras[3].fov == 45


def test_the_floor_draws_our_picture_and_the_check_sees_missing_objects(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from comparison.figures import Run
    from comparison.floor import Floor
    from comparison.sides import Ours, same_picture

    layout, run = scenes.grid(400), Run(tmp_path, None, "", quick=True)
    with Ours(layout.scene(), occlusion_culling=False) as ours:
        picture, triangles = ours.picture(), ours.frame(0)["triangles"]
    with Floor(layout) as floor:
        assert same_picture(run, "grid", {"ours": picture, "floor": floor.picture()}, 0.1).met
        assert 0.9 * triangles <= floor.triangles <= triangles
    with Floor(dataclasses.replace(layout, groups=layout.groups[8:])) as floor:
        assert not same_picture(run, "grid", {"ours": picture, "floor": floor.picture()}, 0.1).met
