"""The files of shaders/pieces/ that make each stage, in order."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from engine.core.paths import PIECES
from engine.shading.features import Option
from engine.shading.glsl.tokens import Line, Origin


@dataclass(frozen=True)
class Recipe:
    common: tuple[str, ...]  # every stage begins with these
    interface: str  # then its inputs and outputs
    outputs: tuple[str, ...]  # and the functions that write those, after which a whole stage's own code follows
    built_in: tuple[str, ...]  # or else these, a hook's code if there is one, and `main`
    main: str
    hook_define: str


RECIPES = {
    "vertex": Recipe(
        common=("frame.glsl", "material.glsl", "instance.glsl", "vertex_common.vert"),
        interface="vertex_interface.vert",
        outputs=(),
        built_in=(),
        main="main.vert",
        hook_define="SW_VERTEX_HOOK",
    ),
    "fragment": Recipe(
        common=("frame.glsl", "material.glsl", "color.glsl", "texels/view.frag", "fragment_common.frag", "behind.glsl"),
        interface="fragment_interface.frag",
        outputs=("output.frag",),
        built_in=(
            *(
                f"light/{name}.glsl"
                for name in ("tints", "sun_map", "lamp_table", "lamp_shadows", "penumbra", "shadow_mask", "volumes")
            ),
            "light/soft_shadows.frag",
            "sky.glsl",
            "shadow_calculation.frag",
            "mirror.frag",
            "maps.frag",
            "normals.frag",
            "anisotropy.frag",
            "iridescence.frag",
            "surface.frag",
            "brdf.frag",
            "light/sized_lamps.frag",
            "lamps.frag",
            "light/probe_table.glsl",
            "probes.frag",
            "reflections.frag",
            "light/gathered.frag",
            "light/screen_reflections.frag",
            "indirect.frag",
            "lighting.frag",
            "translucency.frag",
            "transmission.frag",
            "shade.frag",
            "debug.frag",
            "surface_data.frag",
            "texels/write.frag",
        ),
        main="main.frag",
        hook_define="SW_SURFACE_HOOK",
    ),
}
# Pieces that are left out of a variant with none of their options.
OPTIONAL_PIECES = {
    "behind.glsl": Option.BEHIND,
    "translucency.frag": Option.TRANSLUCENCY,
    "transmission.frag": Option.TRANSMISSION,
    "surface_data.frag": Option.SURFACE_PASS,
    "texels/view.frag": Option.TEXTURE_SPACE,
    "texels/write.frag": Option.TEXTURE_SPACE,
    "anisotropy.frag": Option.ANISOTROPY,
    "iridescence.frag": Option.IRIDESCENCE,
    "light/tints.glsl": Option.TINTED_LIGHT | Option.TINT_PASS,
    "light/lamp_shadows.glsl": Option.LAMP_SHADOWS,
    "light/penumbra.glsl": Option.HIGH_QUALITY | Option.WIDE_SUN | Option.SIZED_LAMPS,
    "light/soft_shadows.frag": Option.HIGH_QUALITY | Option.WIDE_SUN | Option.SIZED_LAMPS,
    "light/shadow_mask.glsl": Option.WIDE_SUN | Option.SIZED_LAMPS,
    "light/volumes.glsl": Option.VOLUMES,
    "light/sized_lamps.frag": Option.WIDE_SUN | Option.SIZED_LAMPS,
    "light/probe_table.glsl": Option.FULL_LIGHT,
    "light/gathered.frag": Option.AMBIENT_OCCLUSION,
    "light/screen_reflections.frag": Option.SCREEN_REFLECTIONS,
    "probes.frag": Option.FULL_LIGHT,
    "reflections.frag": Option.FULL_LIGHT,
}


@cache
def piece_lines(name: str | Path) -> tuple[Line, ...]:
    path = PIECES / name
    lines = path.read_text("utf-8").removesuffix("\n").split("\n")
    return tuple((text, Origin(path, number)) for number, text in enumerate(lines, 1))


@cache
def piece_constant(piece: str | Path, name: str) -> tuple[float, ...]:
    """The numbers of a `const`, so that Python and GLSL share one definition."""
    (value,) = re.findall(rf"const \w+ {name} = (?:\w+\()?([^);]+)", (PIECES / piece).read_text("utf-8"))
    return tuple(map(float, value.split(",")))
