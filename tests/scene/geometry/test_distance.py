import numpy as np
import pytest

from engine import Mesh
from engine.scene.geometry.distance import distances_to, lod_error

SQUARE = np.array([(0, 0, 0), (0, 0, 2), (2, 0, 2), (2, 0, 0)], float)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_distances_to_a_face_an_edge_and_a_corner(offset):
    corners = SQUARE[[(0, 1, 2), (0, 2, 3)],] + offset
    points = np.array([(0.5, 3, 1), (1, 3, -4), (5, 0, 6), (1, 0, 1)]) + offset
    assert distances_to(corners, points) == pytest.approx([3, 5, 5, 0])


def test_a_long_triangle_is_found_though_a_small_one_has_the_nearer_centre():
    corners = np.array([[(0, 0, 0), (100, 0, 0), (100, 0, 1)], [(0, 3, 0), (0, 3, 0), (0, 3, 0)]], float)
    assert distances_to(corners, np.array([(0.0, 1, 0)])) == pytest.approx([1])


def test_the_error_between_a_pyramid_and_its_floor_is_its_height():
    pyramid = Mesh([*SQUARE, (1, 0.7, 1)], [(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)])
    floor = Mesh(SQUARE, [(0, 1, 2), (0, 2, 3)])
    assert lod_error([pyramid], [floor]) == lod_error([floor], [pyramid]) == pytest.approx(0.7)
    assert lod_error([floor], [floor]) == pytest.approx(0, abs=1e-9)
    assert lod_error([floor], []) == pytest.approx(8**0.5)
