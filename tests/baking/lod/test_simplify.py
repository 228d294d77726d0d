import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Mesh
from engine.baking.lod import cells, simplify
from engine.baking.lod.simplify import simplified
from engine.bench import nature
from engine.bench.shapes import block
from engine.scene.geometry.distance import distances_to
from tests.support.meshes import corners_of, open_edges


def sheet(side, **attributes):
    """Flat, from -1 to 1. Each attribute is a function of the positions."""
    hills = nature.terrain(2 * side**2, side=2)
    positions = hills.positions * (1, 0, 1)
    return Mesh(positions, hills.triangles, **{name: make(positions) for name, make in attributes.items()})


@pytest.fixture(scope="module")
def rock():
    mesh = nature.rock(3_000)
    return mesh, simplified([mesh])


def test_a_rock_ends_with_few_triangles_and_stays_closed(rock):
    counts = [len(level.meshes[0].triangles) for level in rock[1]]
    assert len(counts) >= 4 and counts == sorted(counts, reverse=True) and counts[-1] < 60
    assert not any(open_edges(*level.meshes) for level in rock[1])


def test_the_error_bounds_how_far_the_source_lies_from_a_level(rock):
    source, levels = rock
    for level in levels:
        farthest = distances_to(corners_of(*level.meshes), source.positions).max()
        assert 0.999 * farthest <= level.error <= 3 * farthest


def test_no_triangle_reaches_across_the_uv_seam(rock):
    source, levels = rock
    authored = set(map(tuple, np.hstack([source.positions, source.uvs]).tolist()))
    for (mesh,), _, _ in levels[:3]:
        assert set(map(tuple, np.hstack([mesh.positions, mesh.uvs]).tolist())) <= authored
        assert np.ptp(mesh.uvs[mesh.triangles][..., 0], axis=1).max() < 2  # the texture goes round in 4


def test_a_finely_divided_box_keeps_its_hard_edges_and_has_no_error():
    face, box = sheet(8), block(1)
    turns = [np.array([np.roll(normal, 1) * normal.sum(), normal, np.roll(normal, 2)]) for normal in box.normals[::4]]
    positions = np.concatenate([(face.positions + np.array([0, 1, 0])) @ turn for turn in turns])
    triangles = np.concatenate([face.triangles + side * len(face.positions) for side in range(6)])
    (mesh,), error, _ = simplified([Mesh(positions, triangles)])[-1]
    assert len(mesh.triangles) < 48 and error < 1e-4 and not open_edges(mesh)
    a, b, c = corners_of(mesh).transpose(1, 0, 2)
    faces = np.cross(b - a, c - a)
    assert np.allclose(
        mesh.normals[mesh.triangles], (faces / np.linalg.norm(faces, axis=1)[:, None])[:, None], atol=1e-4
    )


def test_two_materials_still_meet_along_their_border():
    whole = nature.rock(3_000)
    is_mossy = corners_of(whole).mean(axis=1)[:, 1] > 0.6
    parts = [whole.subset(*cells.compacted(whole.triangles[chosen])) for chosen in (is_mossy, ~is_mossy)]
    border = {start for start, _ in open_edges(parts[0])}
    levels = simplified(parts)
    for moss, stone in (level.meshes for level in levels):
        assert not open_edges(moss, stone)
        assert {start for start, _ in open_edges(moss)} <= border
    assert len(open_edges(levels[-1].meshes[0])) < len(border) / 3


def test_a_painted_stripe_on_flat_ground_stays_where_it_is():
    ground = sheet(40, colors=lambda points: np.abs(points[:, :1] - 0.3).repeat(3, axis=1) < 0.11)
    (mesh,), error, _ = simplified([ground])[0]
    a, b, c = corners_of(mesh).transpose(1, 0, 2)
    white = np.cross(b - a, c - a)[:, 1] / 2 @ mesh.colors[mesh.triangles][..., 0].mean(axis=1)
    assert white == pytest.approx(2 * 0.25, rel=0.01) and error < 0.01  # five columns of vertices, 0.05 apart


def test_the_vertices_where_a_skin_bends_are_kept_with_their_weights():
    def weights(points):
        share = np.clip(5 * points[:, :1] + 0.5, 0, 1)
        return np.hstack([1 - share, share, 0 * share, 0 * share])

    limb = sheet(40, joints=lambda points: np.tile((3, 7, 0, 0), (len(points), 1)), weights=weights)
    (mesh,), _, _ = simplified([limb])[1]
    assert (mesh.joints == (3, 7, 0, 0)).all() and np.allclose(mesh.weights, weights(mesh.positions), atol=1e-6)
    assert np.allclose(mesh.weights[mesh.triangles].mean(axis=1), weights(corners_of(mesh).mean(axis=1)), atol=0.02)


def test_a_bump_that_only_a_morph_target_raises_is_kept():
    def bump(points):
        return np.maximum(0.2 - np.abs(points).sum(axis=1), 0)[None, :, None] * (0, 1, 0)

    (mesh,), _, _ = simplified([sheet(40, morph_positions=bump)])[1]
    assert mesh.morph_positions[0, :, 1].max() == pytest.approx(0.2)


def test_a_model_far_from_zero_simplifies_as_well(rock):
    source, levels = rock
    far = simplified([Mesh(source.positions + 2_000, source.triangles, source.normals, source.uvs)])
    assert far[1].error == pytest.approx(levels[1].error, rel=0.5)


def test_leaf_cards_do_not_simplify():
    assert simplified([nature.tree(200)[1]]) == []


def test_levels_come_back_from_the_cache_until_the_mesh_changes(rock, monkeypatch):
    source, levels = rock
    monkeypatch.setattr(simplify, "collapse", lambda *_: pytest.fail("simplified again"))
    again = simplified([nature.rock(3_000)])
    assert [level.error for level in again] == [level.error for level in levels]
    assert all(old.meshes[0].same_arrays(new.meshes[0]) for old, new in zip(levels, again, strict=True))
    with pytest.raises(pytest.fail.Exception):
        simplified([Mesh(source.positions, source.triangles, source.normals, source.uvs * 2)])


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 1e-12, 1, 1e12]), st.floats(0, 1) | st.just(0.02))
def test_any_damaged_mesh_gives_sound_levels_or_none(seed, scale, damage):
    """Triangles that are doubled, flipped, missing or of no area, and normals of no length."""
    random, whole = np.random.default_rng(seed), nature.rock(200)
    triangles = np.concatenate(
        [whole.triangles, whole.triangles[random.random(len(whole.triangles)) < damage / 4, ::-1]]
    )
    broken = random.random(triangles.shape) < damage / 4
    triangles[broken] = random.integers(0, len(whole.positions), broken.sum())
    normals = whole.normals * (random.random((len(whole.normals), 1)) > damage)
    for level in simplified([Mesh(whole.positions * scale, triangles, normals, whole.uvs * (seed % 2))]):
        assert np.isfinite([level.error, level.spacing]).all()
        assert 0 < len(level.meshes[0].triangles) < len(triangles)


def test_small_turns_never_add_up_to_a_triangle_that_faces_inwards():
    for (mesh,), _, _ in simplified([nature.rock(20_000)]):
        a, b, c = corners_of(mesh).transpose(1, 0, 2)
        assert (np.einsum("ti,tci->t", np.cross(b - a, c - a), mesh.normals[mesh.triangles]) > 0).all()
