"""Edits to a large scene keep its table, and draw what a new table would."""

import gc
import weakref

import numpy as np
import pytest

from engine import CASTS_SHADOW, LIT, SHADOWED, Camera, Feature, Material, Sun
from engine.render.geometry.cluster_table import ClusterTable
from engine.scene.transforms import placements
from tests.support.gl import FRONT, cube, headless, live_gl_objects, pixel_of, quad, scene_of, shadow_triangles, shoot
from tests.support.rigs import arm, slide


def table_of(renderer, scene):
    return renderer._scenes.of(scene).table


def tile(size=1 / 32):
    return quad((0, size), (0, size))


def crowd(count=400):
    """Tiles of one pixel in three materials, each a mesh of its own, on every third column and row."""
    scene, materials = scene_of(), [Material(Feature(0), color=color) for color in np.eye(3)]
    for n in range(count):
        scene.add(tile(), materials[n % 3], placements((n % 20 * 3 / 32 - 1, n // 20 * 3 / 32 - 1, 0)))
    return scene


def test_random_edits_in_place_draw_what_a_fresh_renderer_draws(renderer):
    scene, random, shared = crowd(), np.random.default_rng(3), tile(1 / 16)
    materials = [*scene.materials, Material(Feature(0), opacity=0.5), Material(Feature(0), color=(1, 1, 0))]
    depths = iter(np.arange(1, 999) * 1e-5)

    def anywhere(count=1):
        return placements([(*random.integers(-30, 30, 2) / 32, next(depths)) for _ in range(2)])[:count]

    def any_of(things):
        return things[random.integers(len(things))]

    edits = [
        lambda: scene.add(any_of([shared, tile(1 / 8)]), any_of(materials), anywhere(random.integers(1, 3))),
        lambda: scene.add([tile(), tile(1 / 16), shared], any_of(materials), anywhere(), radii=[0.5, 1.2, 0]),
        lambda: scene.insert(slide(shared, any_of(materials), (0.25, 0, 0), anywhere())),
        lambda: scene.remove(any_of(scene.objects[-12:] + scene.objects[:12])),
        lambda: setattr(any_of(scene.objects[-12:] + scene.objects[:12]), "transforms", anywhere(random.integers(3))),
        lambda: setattr(any_of(scene.objects[-12:]), "visible", bool(random.integers(2))),
    ]
    camera = Camera(eye=(0, 0, 1), target=(0, 0, 0), fov=90, near=0.9, far=1.1)
    shoot(renderer, scene, camera)
    table = table_of(renderer, scene)
    for step in range(6):
        for _ in range(4):
            for _ in range(random.integers(1, 3)):
                any_of(edits)()
            stats = renderer.render(scene, camera, step / 4)
        with headless() as fresh:
            expected, picture = fresh.render(scene, camera, step / 4), fresh.read()
        assert (renderer.read() == picture).all()
        assert (stats.objects_drawn, stats.triangles) == (expected.objects_drawn, expected.triangles)
    assert table_of(renderer, scene) is table


def test_endless_edits_leave_nothing_behind(renderer):
    scene = crowd(120)
    material, counts = scene.materials[0], []
    first = weakref.ref(group := scene.add(tile(), material))
    for _ in range(120):
        scene.remove(group)
        group = scene.add(tile(), material)
        renderer.render(scene, FRONT)
        counts.append(len(table_of(renderer, scene).instances))
    gc.collect()
    assert first() is None
    assert 121 < max(counts) < 160
    assert live_gl_objects(renderer)["Buffer"] < 80


def test_a_removed_objects_material_may_break(renderer, tmp_path):
    scene = crowd()
    group = scene.add(tile(), material := Material(Feature(0)))
    renderer.render(scene, FRONT)
    scene.remove(group)
    (tmp_path / "bad.fs").write_text("void main() { nonsense = 1; }")
    material.shader = tmp_path / "bad"
    renderer.prepare(scene)
    assert renderer.render(scene, FRONT).objects_drawn == 400


def test_the_frame_after_an_interrupted_edit_is_right(renderer, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    scene = crowd()
    renderer.render(scene, FRONT)
    scene.remove(scene.objects[0])
    scene.add(tile(), scene.materials[0], placements([(0.9, 0.9, 0), (0.9, 0.8, 0)]))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ClusterTable, "extend", interrupt)
        renderer.render(scene, FRONT)
    assert shoot(renderer, scene).any(axis=2).sum() == 401


def test_one_object_leaves_a_grid_without_ending_it(renderer):
    material = Material(Feature(0))
    scene = scene_of((quad(), material, placements([(10 + x, y, 0) for x in range(200) for y in range(200)])))
    single = scene.add(quad(), material, placements((50, 50, 1)))
    assert renderer.render(scene, FRONT).objects_drawn == 0
    grid = table_of(renderer, scene).grid
    single.transforms = np.eye(4)
    scene.add([quad(), quad()], material, radii=[0.5, 0])
    assert renderer.render(scene, FRONT).lod_counts == [1, 1]
    assert renderer.render(scene, Camera(eye=(110, 100, 300), target=(110, 100, 0))).lod_counts == [40_001, 1]
    assert table_of(renderer, scene).grid is grid is not None


def test_the_table_tells_what_moves_and_where_it_changed(renderer):
    scene = crowd()
    scene.insert(arm(scene.materials[0], placements((0, 0, -5))))
    renderer.render(scene, FRONT, 1.0)
    table, crate = table_of(renderer, scene), scene.objects[0]

    def changes(time=1.5):
        before = table.edit_count, table.version, table.static_version
        renderer.render(scene, FRONT, time)
        depths = {round(z) for edit in table.edits_since(before[0]) for z in edit.boxes[2].tolist()}
        return depths, table.version != before[1], table.static_version is not before[2]

    assert changes() == (set(), False, False)  # the arm holds its pose
    crate.transforms = placements((0, 0, -2))
    assert changes() == ({0, -2}, True, True)
    crate.transforms = placements((0, 0, -3))
    assert changes() == ({-2, -3}, True, False)
    assert changes(0.5) == (set(), True, False)
    assert np.count_nonzero(table.dynamic & table.visible) == 2


@pytest.mark.parametrize(("features", "override", "dark"), [(LIT | CASTS_SHADOW, False, False), (LIT, True, True)])
def test_a_group_overrides_its_materials_shadow(renderer, features, override, dark):
    scene = scene_of((quad((-3, 3), (-3, 3)), Material(LIT | SHADOWED)), ambient=(0, 0, 0))
    scene.sun, material = Sun(direction=(-1, 0, 1)), Material(features)
    told, _ = (scene.add(cube(), material, placements((-2, y, 2), scales=(0.4,) * 3)) for y in (0.5, -0.5))
    shoot(renderer, scene)
    told.cast_shadows = override
    picture = shoot(renderer, scene)
    assert [picture[pixel_of((0, y, 0), FRONT)].max() < 30 for y in (0.5, -0.5)] == [dark, not dark]


@pytest.mark.parametrize("radii", [None, [40, 0]], ids=["one level", "two levels"])
def test_an_added_object_redraws_only_dynamic_shadows_and_every_edit_leaves_them_right(renderer, monkeypatch, radii):
    scene, random, solid = scene_of(), np.random.default_rng(5), Material()
    scene.add(cube(), solid, placements((0, -1, 0), scales=(50, 1, 50)))
    scene.add(cube(), solid, placements((0, 4, 0)))  # so that no edit changes the level's height
    camera = Camera(eye=(0, 14, 24), target=(0, 0, 0))

    def anywhere():
        return placements((random.uniform(-18, 18), random.uniform(0, 2), random.uniform(-18, 18)))

    def add():
        groups.append(scene.add([cube(), cube()] if radii else cube(), solid, anywhere(), radii))

    groups = []
    for _ in range(600):
        add()
    shoot(renderer, scene, camera)
    edits = [add, lambda: scene.remove(groups.pop(0)), lambda: setattr(groups[-9], "transforms", anywhere())]
    edits += [lambda: setattr(groups[random.integers(500)], "visible", False)]
    drawn = shadow_triangles(renderer, monkeypatch)
    for step in range(16):
        edits[step % 4]()
        picture = shoot(renderer, scene, camera)
        if step == 0:
            assert 0 < drawn() < 12 * 600 / 2
        with headless() as fresh:
            assert (picture == shoot(fresh, scene, camera)).all(), step
