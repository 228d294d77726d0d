import numpy as np
import pytest

from engine import Camera, Material, Scene
from engine.baking.lod.live import recipe
from engine.bench import nature
from engine.scene.transforms import placements
from engine.shading.features import Feature
from tests.support.gl import headless, shoot

HILLS = nature.terrain(18_000)
FULL = len(HILLS.triangles)
EDGE = Camera(eye=(0, 70, 495), target=(0, 0, 200))


@pytest.fixture(autouse=True)
def small_meshes_are_cut(monkeypatch):
    monkeypatch.setattr(recipe, "CUT_FROM", 10_000)
    monkeypatch.setattr(recipe, "_ALWAYS_CUT_FROM", 10_000)


def hills(material=None, auto_lod=1, transforms=None):
    scene = Scene(background=(0, 0, 0))
    scene.auto_lod = auto_lod
    scene.add(HILLS, material or Material(Feature(0), two_sided=True), transforms)
    return scene


def test_a_terrain_is_fine_near_the_camera_coarse_far_off_and_has_no_crack():
    with headless(200, 200) as renderer:
        stats = renderer.render(hills(), EDGE)
        is_ground = renderer.read()[..., 0] > 0
        true = shoot(renderer, hills(auto_lod=0), EDGE)[..., 0] > 0
        afar = renderer.render(hills(), Camera(eye=(0, 9_000, 9_000), target=(0, 0, 0)))
    assert stats.objects_drawn == afar.objects_drawn == 1 and stats.draw_calls == 1
    assert np.argmax(stats.lod_counts) < 2 < np.argmax(afar.lod_counts)
    assert afar.triangles < FULL / 15 and afar.triangles < stats.triangles < FULL / 3
    assert is_ground[-1].all() and (is_ground[1:] >= is_ground[:-1]).all()  # no sky under any ground
    assert np.abs(is_ground.sum(axis=0) - true.sum(axis=0)).max() <= 1


def test_lit_and_shadowed_it_looks_like_the_source():
    with headless(320, 180) as renderer:
        ours, true = (shoot(renderer, hills(Material(), pixels), EDGE) for pixels in (1, 0))
    assert np.abs(ours - true).mean() < 1


def test_a_clear_one_is_blended_once_everywhere():
    above = Camera(eye=(0, 300, 400), target=(0, 0, 300))
    with headless(200, 200) as renderer:
        stats = renderer.render(hills(Material(Feature(0), opacity=0.5)), above)
        shades = renderer.read()[:150, :, 0]
    assert stats.triangles < FULL / 3 and np.ptp(shades) <= 1 and shades.min() > 100


def test_each_copy_has_its_own_levels_and_follows_its_moves_and_its_scale():
    with headless(200, 200) as renderer:
        near = renderer.render(scene := hills(), EDGE).triangles
        second = scene.add(HILLS, scene.materials[0], placements((0, 0, -9_000)))
        assert near < renderer.render(scene, EDGE).triangles < near + FULL / 15
        second.transforms = placements((0, 0, 0))
        assert renderer.render(scene, EDGE).triangles == 2 * near
        scene.remove(second)
        assert renderer.render(scene, EDGE).triangles == near
        small = hills(transforms=placements((0, 0, 0), scales=1 / 64))
        assert renderer.render(small, Camera(np.divide(EDGE.eye, 64), np.divide(EDGE.target, 64))).triangles == near


def test_many_copies_switch_whole_and_share_their_draws():
    scene = hills(transforms=placements([(1_000 * column, 0, -20_000) for column in range(-6, 6)]))
    with headless(200, 200) as renderer:
        stats = renderer.render(scene, EDGE)
    assert stats.objects_drawn == 12 and stats.draw_calls == 1 and stats.triangles < FULL


def test_the_debug_view_colours_the_levels_of_one_mesh():
    with headless(200, 200, debug="lod") as renderer:
        stats = renderer.render(hills(), EDGE)
        pixels = renderer.read()[100:, :, :3].reshape(-1, 3)
        renderer.debug = None
        assert renderer.render(hills(), EDGE).triangles == stats.triangles
    assert stats.draw_calls >= 3 and len(set(pixels.argmax(axis=1).tolist())) >= 2


def test_an_orthographic_view_chooses_clusters_by_its_height_alone(renderer):
    scene = hills()
    small, far_back, large = (
        renderer.render(scene, Camera((0, eye, 0), (0, 0, 0), ortho=height))
        for eye, height in ((500, 200), (50_000, 200), (500, 1500))
    )
    assert small.triangles == far_back.triangles < FULL
    assert np.argmax(small.lod_counts) == np.argmax(far_back.lod_counts) < np.argmax(large.lod_counts)
