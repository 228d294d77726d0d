import numpy as np
import pytest

from engine.formats.models.geometry.welding import merge_equal


@pytest.mark.parametrize(
    ("corners", "vertices", "kinds"),
    [(10, 3, 2), (200_000, 50_000, 3), (200_000, 100, 40)],
    ids=["few", "several chunks", "more kinds than rounds"],
)
def test_equal_corners_share_a_number_in_the_order_of_their_first(corners, vertices, kinds):
    random = np.random.default_rng(0)
    vertex, key = random.integers(0, vertices, corners), random.integers(0, kinds, corners)
    chosen, numbers = merge_equal(vertex, [key])
    _, firsts, same_as = np.unique(vertex * kinds + key, return_index=True, return_inverse=True)
    assert np.array_equal(chosen, np.sort(firsts))
    assert np.array_equal(chosen[numbers], firsts[same_as])
