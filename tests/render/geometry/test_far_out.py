"""At 5,000,000 neighbouring float32 values are half a unit apart."""

import numpy as np
import pytest

from engine import Camera, Feature, Material, PointLight, Sun
from engine.scene.origin import render_origin
from engine.scene.transforms import placements
from tests.support.gl import assert_color, cube, quad, scene_of, shader_files, shoot
from tests.support.rigs import arm

FAR = np.array([512_340.3, 700.1, -5_403_120.2])


def yard(at, scene=None):
    """One of each way of drawing: merged, instanced, blended, moved and skinned, under the sun and a lamp."""
    scene, stone = scene or scene_of(ambient=(0.1, 0.1, 0.1)), Material(color=(0.8, 0.6, 0.4), roughness=0.4)
    scene.sun = Sun(direction=(1, 2, 1))
    scene.lights = [PointLight(position=at + np.array([-1, 0.5, 1]), color=(1, 0.2, 0.2), range=3)]
    scene.add(quad((-3, 3), (-3, 3)), stone, placements(at, (-90, 0, 0)))
    scene.add(cube(), stone, placements(at + [(0.3 * n - 1, 0.1, 0.71) for n in range(8)], scales=(0.15,) * 3))
    for z in (0.2, 0.25):
        scene.add(
            quad((0, 0.5), (0, 0.5)), Material(color=(0, 4 * z, 0.5), opacity=0.5), placements(at + np.array([z, 0, z]))
        )
    scene.add(cube(), stone).transforms = placements(at + np.array([-0.83, 0.2, -0.4]), scales=(0.4,) * 3)
    scene.insert(arm(Material(), at=tuple(at + np.array([0.1, 0.6, 0]))))
    return scene, Camera(eye=at + np.array([0.4, 1.5, 2.5]), target=at)


def test_a_level_at_map_coordinates_looks_as_it_does_at_the_origin(renderer):
    near, far = (shoot(renderer, *yard(at), time=0.7) for at in (np.zeros(3), FAR))
    assert near.std() > 30
    assert np.abs(near - far).mean() < 1


def test_two_places_far_apart_are_both_precise_in_one_scene(renderer):
    scene = scene_of()
    line = quad((0, 1 / 32), (-1, 1)), Material(Feature(0))
    for at in (np.zeros(3), FAR):
        scene.add(*line, placements(at + np.array([0.25, 0, 0])))
    for at in (np.zeros(3), FAR, np.zeros(3)):
        camera = Camera(eye=at + np.array([0, 0, 1]), target=at, fov=90, far=10)
        assert np.flatnonzero(shoot(renderer, scene, camera)[32, :, 0]).tolist() == [40]
    assert scene.raycast(FAR + np.array([0.26, 0, 1]), (0, 0, -1)).distance == pytest.approx(1)
    assert scene.raycast(FAR + np.array([0.24, 0, 1]), (0, 0, -1)) is None


def test_shaders_see_world_coordinates(renderer, tmp_path):
    shader = shader_files(
        tmp_path,
        vs="out float x; void vertex(inout Vertex v) { x = model_matrix()[3].x; }",
        fs="in float x; void surface(inout Surface s) { s.color = vec3(x > 5e5, s.position.z < -5e6, 0); }",
    )
    scene = scene_of((quad(), Material(Feature(0), shader=shader), placements(FAR)))
    assert_color(shoot(renderer, scene, Camera(eye=FAR + np.array([0, 0, 1]), target=FAR)), (255, 255, 0))


def test_the_origin_is_0_in_an_ordinary_level_and_for_a_camera_that_looks_far():
    assert not render_origin((4000, -4000, 0), (4000, -4000, 1)).any()
    assert not render_origin((300_000, 200_000, 0), (0, 0, 0)).any()
    assert np.abs(render_origin(FAR, FAR + 1) - FAR).max() <= 4096
