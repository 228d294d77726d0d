"""Relayed uniforms are plain GLSL, so these run on every driver."""

from dataclasses import replace

import numpy as np
import pytest

from engine import Camera, Material, Scene, Sun
from engine.scene.transforms import placements
from engine.shading.features import Option
from tests.support.gl import cube, headless, shader_files, shoot

CAMERA = Camera(eye=(1, 3, 7), target=(0, 0, 0))
HOOK = "void surface(inout Surface s) { s.color = s.color.bgr; s.emissive *= 2.0; }"
WHOLE_VERTEX_STAGE = """#version 120
void main() { gl_Position = gl_ModelViewProjectionMatrix * (gl_Vertex + vec4(0.0, 0.3, 0.0, 0.0)); }
"""


def renderer_that(relays, **options):
    renderer = headless(160, 120, **options)
    renderer._device.profile = replace(renderer._device.profile, relay_uniforms=relays)
    return renderer


@pytest.mark.parametrize("quality", ["fast", "high"])
def test_the_picture_is_the_same_before_and_after_an_edit(tmp_path, quality):
    (tmp_path / "whole").mkdir()
    shaders = None, shader_files(tmp_path, fs=HOOK), shader_files(tmp_path / "whole", vs=WHOLE_VERTEX_STAGE)
    pictures = []
    for relays in (True, False):
        scene, ground = Scene(), Material(color=(0.5, 0.7, 0.4))
        scene.auto_lod = 1
        scene.add(cube(), ground, placements((0, -1, 0), scales=(200, 1, 200)))
        for x, shader in zip((-2, 0, 2), shaders, strict=True):
            scene.add(
                cube(), Material(color=(0.9, 0.5, 0.2), emissive=(0, 0.1, 0.3), shader=shader), placements((x, 0, 0))
            )
        with renderer_that(relays, quality=quality) as renderer:
            pictures.append(shoot(renderer, scene, CAMERA))
            ground.color, scene.sun = (0.8, 0.3, 0.3), Sun(direction=(-1, 1, 0), color=(1, 0.8, 0.5))
            pictures.append(shoot(renderer, scene, CAMERA))
            for material in scene.materials:
                assert ("sw_relayed_color" in renderer.program_source(scene, material).fragment) == relays
    relayed, loaded = np.array(pictures[:2]), np.array(pictures[2:])
    assert np.abs(relayed[0] - relayed[1]).mean() > 10
    assert np.abs(relayed - loaded).max() <= 1


def test_a_scene_at_full_detail_keeps_its_vertices_light():
    scene, material = Scene(), Material()
    scene.add(cube(), material)
    with renderer_that(True) as renderer:
        for auto_lod in (0, 1, 0):
            scene.auto_lod = auto_lod
            renderer.render(scene, CAMERA)
            assert (Option.RELAYED_UNIFORMS in renderer.variant(scene, material).options) == bool(auto_lod)
