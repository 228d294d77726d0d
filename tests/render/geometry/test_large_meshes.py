"""Meshes that are too large to upload between two frames."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine import TEXTURED, Camera, Material, Mesh
from engine.scene.transforms import placements
from tests.support.gl import FRONT, assert_color, live_gl_objects, quad, scene_of, shoot

FROM_AFAR = Camera(eye=(0, 0, 2), target=(0, 0, 0), fov=90)


def fine_quad(side=400, shuffled=False):
    """The surface of `quad()`, with `side` vertices along each edge."""
    uvs = np.stack(np.meshgrid(*[np.linspace(0, 1, side)] * 2), axis=-1).reshape(-1, 2)
    corner = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).ravel()[:, None]
    triangles = (corner + np.array([0, 1, side + 1, 0, side + 1, side])).reshape(-1, 3)
    if shuffled:
        triangles = np.random.default_rng(0).permutation(triangles)
    return Mesh(np.pad(2 * uvs - 1, ((0, 0), (0, 1))), triangles, uvs=uvs)


def patchwork():
    return Material(TEXTURED, texture=np.random.default_rng(1).uniform(0.2, 1, (4, 4, 3)))


def preload(renderer, scene, between=lambda: None):
    with ThreadPoolExecutor(1) as thread:
        for work in renderer.preload(scene):
            job = thread.submit(work) if work else None
            between()
            if job:
                job.result()


@pytest.mark.parametrize("shuffled", [False, True], ids=["in rows", "shuffled"])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1)], ids=["moved", "mirrored"])
def test_a_large_mesh_is_drawn_whole_and_hides_as_one(renderer, shuffled, scale):
    mesh, material, place = fine_quad(shuffled=shuffled), patchwork(), placements((0.5, 0.25, 0), scales=scale)
    scene = scene_of()
    placed = scene.add(mesh, material, place)
    expected = shoot(renderer, scene_of((quad(), material, place)), FROM_AFAR)
    assert_color(shoot(renderer, scene, FROM_AFAR), expected, tolerance=2)
    stats = renderer.render(scene, FROM_AFAR)
    assert (stats.objects_drawn, stats.triangles) == (1, len(mesh.triangles))
    placed.visible = False
    assert_color(shoot(renderer, scene, FROM_AFAR), 0)


def test_a_preloaded_scene_uploads_no_mesh_in_its_first_frame(renderer):
    material = patchwork()
    shown, coming = scene_of((quad(), material)), scene_of((fine_quad(), material))
    expected = shoot(renderer, shown)
    before = live_gl_objects(renderer)["Buffer"]
    preload(renderer, coming, between=lambda: assert_color(shoot(renderer, shown), expected, tolerance=0))
    preloaded = live_gl_objects(renderer)["Buffer"]
    assert preloaded > before
    renderer.render(coming, FRONT)
    assert live_gl_objects(renderer)["Buffer"] == preloaded + 1  # its material's uniforms
    assert_color(renderer.read()[..., :3], expected, tolerance=2)
