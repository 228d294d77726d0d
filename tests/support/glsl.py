"""Shader stages from text, and the two judges of what is assembled from them: the driver and glslangValidator."""

import subprocess
import textwrap
from pathlib import Path

from engine.shading.stage import load_stage
from tests.support.tools import require_tool

OLD_SHADERS = Path(__file__).parents[1] / "shading" / "old_shaders"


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
