import numpy as np

from engine import Camera, Feature, Material
from engine.render.culling import Cells, inside
from engine.render.view import camera_view
from engine.scene.transforms import placements
from tests.support.gl import FRONT, quad, scene_of


def test_cells_find_the_same_boxes_as_testing_each():
    random = np.random.default_rng(0)
    parts = random.uniform(-99, 99, (3, 9001)), random.uniform(0, 2, (3, 9001)), np.ones((1, 9001))
    boxes = np.concatenate(parts).astype(np.float32)
    cells = Cells(boxes, boxes[:3])
    for _ in range(20):
        camera = Camera(eye=random.uniform(-70, 70, 3), target=(0, 0, 0), near=1, far=150)
        planes = camera_view(camera, (16, 9), None, bounds_are_sure=True).planes
        expected = inside(boxes, planes)
        assert 0 < expected.sum() < 9001
        rows, distances = cells.find(planes, np.array(camera.eye))
        assert sorted(rows) == np.flatnonzero(expected).tolist()
        assert np.allclose(distances, ((boxes[:3, rows].T - camera.eye) ** 2).sum(axis=1), rtol=1e-4)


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
