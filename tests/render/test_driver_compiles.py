"""`late_compiles` is the renderer's own opinion. Mesa's disk cache, with a file for each compile, is the driver's."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
import sys
import numpy as np
from engine import TEXTURED, Camera, Material, Scene
from engine.scene.transforms import placements
from tests.support.gl import cube, headless

quality, frames = sys.argv[1], int(sys.argv[2])
random, scene = np.random.default_rng(0), Scene()
leaf = Material(Material().features | TEXTURED, texture=np.eye(4)[..., None] * np.ones(4))
scene.add(cube(), Material(), placements((0, -2, 0), scales=(300, 1, 300)))
for material, count in ((Material(), 900), (leaf, 50), (Material(opacity=0.6), 6)):
    group = scene.add([cube(), cube()], material, radii=[30, 0])
    places = random.uniform(-60, 60, (count, 3)) * (1, 0, 1)
    group.transforms = placements(places, scales=random.choice([-3, 3], (count, 3)))
with headless(quality=quality) as renderer:
    renderer.prepare(scene)
    for step in range(frames):
        renderer.render(scene, Camera(eye=(9 * step - 50, 2, 0), target=(50 * np.cos(step), 0, 50 * np.sin(step))))
        renderer.read()
"""


@pytest.mark.parametrize("quality", ["fast", "high"])
def test_the_driver_compiles_nothing_after_prepare(renderer, tmp_path, quality):
    if "llvmpipe" not in renderer.name:
        pytest.skip("this reads llvmpipe's shader cache")
    environment = os.environ | {"MESA_SHADER_CACHE_DIR": str(tmp_path), "MESA_SHADER_CACHE_DISABLE": "false"}

    def compiled_after(frames):
        command = [sys.executable, "-c", SCRIPT, quality, str(frames)]
        subprocess.run(command, env=environment, cwd=Path(__file__).parents[2], check=True)
        return {path for path in tmp_path.rglob("*") if path.is_file()}

    compiled_after(0)  # a second start can add an entry during `prepare`, for a shader that came from the cache
    prepared = compiled_after(0)
    assert len(prepared) > 10
    assert compiled_after(12) == prepared
