"""Shader stages from text, the reference compiler, and a view in which pixels are easy to work out."""

import math
import subprocess
import textwrap
from pathlib import Path

from engine.scene.camera import Camera
from engine.shading.stage import load_stage
from tests.support.tools import require_tool

OLD_SHADERS = Path(__file__).parents[1] / "shading" / "old_shaders"
# From 2 away, it sees exactly -1 to 1 of the plane z = 0.
SQUARE_ON = Camera(eye=(0, 0, 2), target=(0, 0, 0), fov=math.degrees(2 * math.atan(0.5)))


def at(pixels, x=0.0, y=0.0):
    """The colour at a point of that plane."""
    height, width, _ = pixels.shape
    return tuple(pixels[int((1 - y) / 2 * height), int((1 + x) / 2 * width), :3].tolist())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).removeprefix("\n"), encoding="utf-8")
    return path


def stage_of(path):
    return load_stage(path, "vertex" if path.suffix == ".vs" else "fragment")


def glslang(source, folder):
    """Compiles and links both stages with the reference compiler, which is stricter than Mesa."""
    paths = [write(folder / "linked.vert", source.vertex), write(folder / "linked.frag", source.fragment)]
    return subprocess.run([require_tool("glslangValidator"), "-l", *paths], capture_output=True, text=True, check=False)
