import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Mesh
from engine.baking.lod import rounds
from engine.baking.lod.cells import NO_CELL
from engine.baking.lod.hierarchy import hierarchy_of
from engine.bench import nature
from engine.scene.geometry.distance import distances_to
from engine.scene.geometry.joining import join_meshes
from tests.support.meshes import corners_of, open_edges

HILLS = nature.terrain(8_000)


def surface_of(made, refined):
    """With these cells refined, and all that replace their clusters."""
    refined = set(refined) | {NO_CELL}
    while more := set(made.replaced_by[np.isin(made.made_by, list(refined - {NO_CELL}))].tolist()) - refined:
        refined |= more
    is_drawn = np.isin(made.replaced_by, list(refined)) & ~np.isin(made.made_by, list(refined - {NO_CELL}))
    counts = np.diff(made.starts, append=len(made.mesh.triangles))
    return made.mesh.with_triangles(made.mesh.triangles[is_drawn.repeat(counts)])


def as_set(mesh):
    return set(map(tuple, mesh.triangles.tolist()))


@pytest.mark.parametrize("source", [HILLS, nature.rock(8_000)], ids=["open", "closed, with a seam"])
def test_any_choice_of_cells_has_no_crack(source):
    made, random = hierarchy_of(source), np.random.default_rng(0)
    cells = np.arange(made.made_by.max() + 1)
    surfaces = [surface_of(made, random.choice(cells, count).tolist()) for count in (0, 1, 3, 8)]
    assert len({len(surface.triangles) for surface in surfaces}) == 4
    assert all(open_edges(surface) == open_edges(source) for surface in surfaces)
    assert as_set(surface_of(made, cells.tolist())) == as_set(source)
    assert len(surfaces[0].triangles) < len(source.triangles) / 10


def test_the_errors_bound_how_far_the_source_lies_from_each_level():
    levels = hierarchy_of(HILLS).whole_levels()
    assert len(levels) >= 3
    for (mesh,), error, _ in levels:
        farthest = distances_to(corners_of(mesh), HILLS.positions).max()
        assert 0.8 * farthest <= error <= 2 * farthest and open_edges(mesh) == open_edges(HILLS)


def test_a_dome_keeps_its_height_where_chords_alone_would_sink_under_it():
    def mean_height(mesh):
        a, b, c = corners_of(mesh).astype(float).transpose(1, 0, 2)
        return np.average((a + b + c)[:, 1] / 3, weights=np.cross(b - a, c - a)[:, 1])

    points = HILLS.positions.copy()
    points[:, 1] = -(points[:, 0] ** 2 + points[:, 2] ** 2) / 2_000
    (mesh,), error, _ = hierarchy_of(dome := Mesh(points, HILLS.triangles)).whole_levels()[1]
    assert abs(mean_height(mesh) - mean_height(dome)) < 0.15 * error


def test_what_does_not_simplify_is_kept_once_beside_what_does():
    leaves = nature.tree(500)[1]
    assert hierarchy_of(leaves) is None
    places = np.tile(np.eye(4, dtype=np.float32), (2, 1, 1))
    places[1, 3, 0] = 2_000
    made = hierarchy_of(join_meshes([HILLS, leaves], places))
    coarsest = surface_of(made, ())
    assert (corners_of(coarsest)[:, 0, 0] > 1_500).sum() == len(leaves.triangles) > len(coarsest.triangles) / 3


def test_it_comes_back_from_the_cache(monkeypatch):
    made = hierarchy_of(HILLS)
    monkeypatch.setattr(rounds, "collapse", lambda *_: pytest.fail("simplified again"))
    again = hierarchy_of(nature.terrain(8_000))
    assert made.mesh.same_arrays(again.mesh) and all(map(np.array_equal, made[1:], again[1:]))


@pytest.mark.filterwarnings("error")
@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 1e-12, 1, 1e12]), st.floats(0, 1) | st.just(0.02))
def test_any_damaged_mesh_gives_a_sound_hierarchy_or_none(seed, scale, damage):
    random, whole = np.random.default_rng(seed), nature.rock(1_600)
    triangles = whole.triangles.copy()
    broken = random.random(triangles.shape) < damage / 4
    triangles[broken] = random.integers(0, len(whole.positions), broken.sum())
    normals = whole.normals * (random.random((len(whole.normals), 1)) > damage)
    source = Mesh(
        whole.positions * scale, triangles, normals, colors=random.random(normals.shape) if seed % 2 else None
    )
    if made := hierarchy_of(source):
        assert np.isfinite([made.errors, made.spacings]).all()
        assert as_set(surface_of(made, range(made.made_by.max() + 1))) == as_set(source)
