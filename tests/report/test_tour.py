import itertools
import math

import numpy as np
import pytest

from engine import Camera, load_level
from engine.loading.records import Viewpoint
from engine.report.tour.flight import Tour
from tests.support.blockouts import box, doorway, ground

HALL, VAULT = Camera((1, 1.7, 3), (5, 1, 3), fov=50), Camera((9, 1.2, 3), (9, 1, -3), fov=70)


def fly(tmp_path, text, *cameras, count=400):
    (tmp_path / "level.obj").write_text(text)
    scene = load_level(tmp_path / "level.obj")
    tour = Tour(scene, [Viewpoint(str(n), "", camera) for n, camera in enumerate(cameras)])
    shots = [tour.camera(n / count) for n in range(count + 1)]
    steps = [(np.array(a.eye), np.subtract(b.eye, a.eye)) for a, b in itertools.pairwise(shots) if a.eye != b.eye]
    crossings = [eye for eye, step in steps if (hit := scene.raycast(eye, step)) and hit.distance <= math.hypot(*step)]
    return tour, shots, crossings


def test_it_goes_through_the_door_smoothly(tmp_path):
    tour, shots, crossings = fly(tmp_path, box((0, 10), (0, 3), (-4, 4)) + doorway(0.9, centre=-2), HALL, VAULT)
    assert (tour.shut, crossings) == ([], [])
    assert (shots[0], shots[-1]) == (HALL, VAULT)
    eyes = np.array([shot.eye for shot in shots])
    assert eyes[np.abs(eyes[:, 0] - 5).argmin(), 2] == pytest.approx(-2, abs=0.3)
    assert np.linalg.norm(np.diff(eyes, 2, axis=0), axis=1).max() < 0.01  # at a top speed of 0.05 a step
    views = np.array([shot.view_matrix()[:3, 2] for shot in shots])
    assert np.degrees(np.linalg.norm(np.diff(views, axis=0), axis=1)).max() < 2


def test_it_flies_over_a_wall_in_the_open(tmp_path):
    tour, shots, crossings = fly(tmp_path, ground((0, 10), (-40, 40)) + box((5, 5), (0, 4), (-40, 40)), HALL, VAULT)
    assert (tour.shut, crossings) == ([], [])
    assert 4.2 < max(shot.eye[1] for shot in shots) < 6


def test_it_finds_a_door_far_from_both_ends(tmp_path):
    text = box((0, 10), (0, 3), (-60, 60)) + doorway(0.9, centre=-55, reach=60)
    tour, _, crossings = fly(tmp_path, text, HALL, VAULT)
    assert (tour.shut, crossings) == ([], [])


def test_a_sealed_room_is_named_and_entered_straight(tmp_path):
    tour, shots, crossings = fly(tmp_path, box((6, 10), (0, 3), (-4, 4)), HALL, VAULT)
    assert (tour.shut, len(crossings)) == ([("0", "1")], 1)
    assert {shot.eye[2] for shot in shots} == {3}


def test_it_visits_each_viewpoint_even_one_that_looks_straight_down_or_stays_put(tmp_path):
    above, turned = Camera((5, 9, 0), (5, 0, 0), up=(1, 0, 0)), Camera(VAULT.eye, (0, 1, 3))
    _, shots, _ = fly(tmp_path, ground((0, 10), (-4, 4)), HALL, above, VAULT, turned)
    matrices = np.array([shot.view_matrix() for shot in shots])
    assert np.abs(np.diff(matrices[:, :3, :3], axis=0)).max() < 0.05
    for camera in (above, VAULT):
        assert np.abs(matrices - camera.view_matrix()).max(axis=(1, 2)).min() < 0.01
