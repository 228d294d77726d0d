import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine import CASTS_SHADOW, LIT, SHADOWED, TEXTURED, Feature, Material, ShaderLibrary
from engine.gpu.blocks import block_layout
from engine.render.drawing.effect import Effect
from engine.render.pass_list import PASSES
from engine.shading.assemble import assemble
from engine.shading.features import Option
from engine.shading.variant import Variant
from tests.support.gl import quad, scene_of
from tests.support.glsl import glslang
from tests.support.tools import require_tool

EFFECTS = {v.shader: v for each in PASSES for v in vars(sys.modules[each.__module__]).values() if isinstance(v, Effect)}
LIGHT = "VOLUMES", "FULL_LIGHT", "LAMP_SHADOWS", "LAMP_WALLS", "SIZED_LAMPS", "TINTED_LIGHT"
NEEDED = {"image": ["SW_SKY_IMAGE"], "scatter": ["LIT", "SHADOWED", *(f"SW_{name}" for name in LIGHT)]}
OPTIONAL = [
    *(("light/shadow_mask.frag", f"LIT SHADOWED {lights}") for lights in ("SW_WIDE_SUN", "SW_LAMP_SHADOWS")),
    ("light/shadow_mask.frag", "LIT SHADOWED SW_WIDE_SUN SW_LAMP_SHADOWS SW_HIGH_QUALITY"),
    ("resolve.frag", "MIRROR"),
    ("resolve.frag", "MIRROR OVERLAY"),
]


def test_each_key_is_built_once_and_casting_is_no_part_of_it(renderer):
    library = ShaderLibrary(renderer.ctx)
    assert not library.exists(LIT | TEXTURED)
    program = library.get(LIT | TEXTURED)
    assert library.get(LIT | TEXTURED | CASTS_SHADOW) is program
    assert library.get(LIT | SHADOWED) is not program
    assert library.exists(TEXTURED | LIT | CASTS_SHADOW)
    assert (library.hits, library.misses) == (1, 2)


def test_materials_share_programs_and_a_program_handed_out_is_never_freed(renderer):
    kept = renderer.shaders.get(SHADOWED)
    renderer.render(scene_of(*((quad(), Material(LIT, color=(n / 50, 0, 0))) for n in range(50))))
    assert (renderer.shaders.hits, renderer.shaders.misses) == (49, 2)
    renderer.render(scene_of())
    assert not renderer.shaders.exists(LIT)
    assert renderer.shaders.get(SHADOWED) is kept


@pytest.mark.parametrize(
    ("piece", "block", "rows"), [("frame.glsl", "SwFrame", 1), ("material.glsl", "SwMaterials", 78)]
)
def test_block_layouts_have_the_drivers_size(renderer, piece, block, rows):
    assert renderer.shaders.get(LIT)[block].size == rows * block_layout(piece).itemsize <= 16_384


def every_kind_of_variant():
    """Each set of features with no option, each option alone, each pair of options, and all of them."""
    features = [Feature(bits) for bits in range(8)]
    options = [*Option, ~Option(0)]
    yield from (Variant(feature, option) for feature in features for option in (Option(0), *options))
    yield from (Variant(features[-1], first | second) for first, second in itertools.combinations(Option, 2))


def test_every_variant_passes_glslang(tmp_path):
    validator, files = require_tool("glslangValidator"), []
    for index, source in enumerate(map(assemble, every_kind_of_variant())):
        for suffix, text in (("vert", source.vertex), ("frag", source.fragment)):
            files.append(f"{index}.{suffix}")
            (tmp_path / files[-1]).write_text(text, encoding="utf-8")
    for start in range(0, len(files), 200):
        done = subprocess.run([validator, *files[start : start + 200]], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, [line for line in done.stdout.splitlines() if "ERROR" in line]


@pytest.mark.parametrize("switches", ["", "AUTO_EXPOSURE BLOOM OVERLAY", "UNLIT ENCODED"])
@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("shader", EFFECTS, ids=lambda shader: Path(shader).name)
def test_every_effect_passes_glslang(tmp_path, shader, samples, switches):
    needed = [define for word, defines in NEEDED.items() if word in Path(shader).name for define in defines]
    source = EFFECTS[shader].source((f"SAMPLES {samples}", *switches.split(), *needed))
    done = glslang(source, tmp_path)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(("shader", "switches"), OPTIONAL)
def test_an_effects_own_switches_pass_glslang(tmp_path, shader, switches):
    done = glslang(EFFECTS[shader].source(("SAMPLES 1", *switches.split())), tmp_path)
    assert done.returncode == 0, done.stdout


def test_a_minified_checker_is_averaged_in_linear_light(renderer):
    checker = (np.indices((512, 512)).sum(axis=0) % 2).astype(float)
    renderer.render(scene_of((quad(), Material(TEXTURED, texture=checker))))
    assert renderer.read()[32, 32, :3].tolist() == [188] * 3
