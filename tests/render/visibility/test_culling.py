import numpy as np
import pytest

from engine import Camera, Feature, Material, Scene
from engine.render.geometry.batch_table import BatchTable
from engine.render.geometry.merge import MergeCache
from engine.render.geometry.render_groups import render_groups
from engine.render.materials.flags import flags_of
from engine.render.settings import Settings
from engine.render.visibility.cull import Items, cull
from engine.render.visibility.depth_range import camera_view
from engine.render.visibility.grid import Grid
from engine.render.visibility.order import front_to_back
from engine.scene.transforms import placements
from tests.support.gl import FRONT, quad, scene_of


def scattered_table(count, lod_fade=False):
    """Groups that never switch, switch twice, and vanish; one has its first level off the centre of its box."""
    random, scene, material = np.random.default_rng(0), Scene(), Material(Feature(0))
    small, aside = quad(), quad(x=(5, 7))
    for meshes, radii in (([small], [0]), ([aside, small, quad()], [15, 40, 0]), ([small, quad()], [10, 30])):
        scene.add(meshes, material, placements(random.uniform(-99, 99, (count, 3)) * (1, 0.05, 1)), radii)
    flags = {material: flags_of(material, Settings("fast", "sorted", False, None))}
    return BatchTable([each for group in scene.objects for each in render_groups(group)], flags, MergeCache(), lod_fade)


@pytest.mark.parametrize("lod_fade", [0, 0.3])
def test_cells_choose_what_testing_each_object_does(lod_fade):
    table, random, settled = scattered_table(3001, lod_fade > 0), np.random.default_rng(1), 0
    cells = Grid(table.instances, table.lods, np.arange(table.instances.count) % 3001 < 2900)
    for eye in [*random.uniform(-70, 70, (20, 3)) * (1, 0.2, 1), np.array([0, 400.0, 1])]:
        view = camera_view(Camera(eye=eye, target=(0, 0, 0), near=1, far=900), (16, 9), None, bounds_are_sure=True)
        chosen = []
        for table.grid in (None, cells):
            items = (selection := cull(table, view.planes, eye, lod_fade)).items
            fades = items.fades if lod_fade else np.ones(len(items))
            chosen.append(sorted(zip(items.boxes.tolist(), items.batches.tolist(), fades.tolist(), strict=True)))
        assert chosen[0] == chosen[1] != []
        exact = np.linalg.norm(table.instances.lod_points[:, items.boxes].T - eye, axis=1)
        settled += np.count_nonzero(np.abs(np.sqrt(selection.distances_squared) - exact) > 0.01)
    assert settled > 10_000


@pytest.mark.parametrize("batch_count", [4, 100_000], ids=["32-bit keys", "64-bit keys"])
def test_items_sort_by_batch_and_then_near_to_far(batch_count):
    table, last = scattered_table(3001), batch_count - 1
    table.batches.by_id = [None] * batch_count
    items = Items(np.array([9002, 7, 8, 5, 6], np.int32), np.array([last, last, 0, last, 0], np.int32))
    ordered = front_to_back(table, items, np.array([0, 900, 4, 40, 5000], np.float32))
    assert (ordered.boxes.tolist(), ordered.batches.tolist()) == ([8, 6, 9002, 5, 7], [0, 0, last, last, last])


def test_an_object_that_leaves_its_cell_is_still_found(renderer):
    places = placements([(10 + x, y, 0) for x in range(200) for y in range(200)])
    scene = scene_of((quad(), Material(Feature(0)), places))
    assert renderer.render(scene, FRONT).objects_drawn == 0
    everything = Camera(eye=(110, 100, 300), target=(110, 100, 0))
    for visible, count in ((False, 0), (True, 40_000)):
        scene.objects[0].visible = visible
        assert renderer.render(scene, everything).objects_drawn == count
    places[-1, 3, :3] = 0
    scene.objects[0].transforms = places
    assert renderer.render(scene, FRONT).objects_drawn == 1
