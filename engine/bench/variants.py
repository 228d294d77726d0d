"""Materials that between them need 48 different programs, and a scene that shows them all."""

import itertools
import math
from typing import Any

import numpy as np

from engine.bench.scenes import BACKGROUND
from engine.bench.shapes import checks, shape_levels
from engine.scene.animation.flipbook import Animation
from engine.scene.camera import Camera
from engine.scene.material import Material
from engine.scene.scene import Scene
from engine.scene.textures.texture import as_texture
from engine.scene.transforms import placements
from engine.shading.features import LIT, SHADOWED, TEXTURED, Feature

VARIANT_COUNT = 48


def variant_materials(count: int) -> list[Material]:
    """Four ways to shade, by four sources of colour, by three kinds of alpha, over and over in other colours.

    None casts a shadow, so with sorted transparency each needs one program and there are exactly 48 programs.
    """
    holed = checks(2).copy()
    holed[::4, :, 3] = holed[1::4, :, 3] = 0
    picture, glow = as_texture(holed), as_texture(checks(10) // 3)
    bumps = as_texture(np.where(checks(0)[..., :1] > 200, (160, 128, 250), (96, 128, 250)))
    shadings: list[tuple[Feature, dict[str, Any]]] = [
        (Feature(0), {}),
        (LIT, {}),
        (LIT | SHADOWED, {"roughness": 0.3}),
        (LIT | SHADOWED, {"normal_map": bumps}),
    ]
    sources: list[tuple[Feature, dict[str, Any]]] = [
        (Feature(0), {}),
        (TEXTURED, {"texture": picture}),
        (TEXTURED, {"animation": Animation([picture, checks(6)], 200)}),
        (TEXTURED, {"texture": picture, "emissive_map": glow, "emissive": (1, 1, 1)}),
    ]
    alphas: list[dict[str, Any]] = [{"alpha": "opaque"}, {"alpha": "mask"}, {"alpha": "blend", "opacity": 0.6}]
    recipes = itertools.cycle(itertools.product(shadings, sources, alphas))
    colors = np.random.default_rng(3).uniform(0.5, 1, (count, 3))
    return [
        Material(shading[0] | source[0], color=color, **shading[1], **source[1], **alpha)
        for color, (shading, source, alpha) in zip(colors, recipes, strict=False)
    ]


def gallery(materials: int = VARIANT_COUNT) -> Scene:
    """One object for each material, in a wall that fills the view of the scene's camera. Nothing is behind it."""
    scene, mesh = Scene(background=BACKGROUND), shape_levels(2)[0]
    rows = math.ceil(math.sqrt(materials / 2))
    columns = math.ceil(materials / rows)
    for index, material in enumerate(variant_materials(materials)):
        row, column = divmod(index, columns)
        scene.add(mesh, material, placements((1.2 * (column - (columns - 1) / 2), 1.2 * (row - rows / 2), 0)))
    scene.camera = Camera(eye=(0, 0, 1.25 * rows), target=(0, 0, 0))
    return scene
