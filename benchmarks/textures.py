"""The peak memory and the time of drawing one very large texture, each kind in a process of its own.

Run: python benchmarks/textures.py [SIDE]. The target at the default side of 8,192 is a peak under 900 MB.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

KINDS = {"photo.jpg": "map_Kd", "opaque.png": "map_Kd", "cut_out.png": "map_Kd", "normals.png": "norm"}
WALL = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl it\nf 1/1 2/2 3/3 4/4\n"


def write_level(folder, name, side):
    ramp = (np.arange(side) // 4 % 256).astype(np.uint8)
    pixels = np.full((side, side, 4 if name == "cut_out.png" else 3), 255, np.uint8)
    pixels[..., 0], pixels[..., 1] = ramp, ramp[:, None]
    if name == "cut_out.png":
        pixels[:, ramp < 100, 3] = 0
    Image.fromarray(pixels).save(folder / name, compress_level=1)
    (folder / "wall.mtl").write_text(f"newmtl it\n{KINDS[name]} {name}\n", "utf-8")
    (folder / "wall.obj").write_text(f"mtllib wall.mtl\n{WALL}", "utf-8")
    return folder / "wall.obj"


def draw(level):
    from engine import Camera, Renderer, load_level
    from engine.bench.memory import peak_megabytes

    start = time.process_time()
    with Renderer.headless(320, 180) as renderer:
        renderer.render(load_level(level), Camera(eye=(0, 0, 2), target=(0, 0, 0)))
        renderer.read()
    print(f"peak {peak_megabytes():.0f} MB, {time.process_time() - start:.1f} s of CPU")


def main(side="8192"):
    for name in KINDS:
        with tempfile.TemporaryDirectory() as folder:
            level = write_level(Path(folder), name, int(side))
            print(f"{name}, {side}x{side}:", end=" ", flush=True)
            subprocess.run([sys.executable, __file__, "--draw", level], check=True)


if __name__ == "__main__":
    draw(sys.argv[2]) if sys.argv[1:2] == ["--draw"] else main(*sys.argv[1:])
