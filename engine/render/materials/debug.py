"""The colours of the debug views, and of the error pattern."""

import math
import struct

from engine.gpu.drawing.recording import Bindings
from engine.gpu.program import Program
from engine.render.materials.gpu_material import GpuMaterial
from engine.render.materials.mesh_pass import WIREFRAME, MeshPass
from engine.render.settings import (
    LEAST_TEXEL_DENSITY,
    NO_TEXTURE_COLOR,
    OVERDRAW_STEP,
    TEXEL_DENSITY_COLORS,
)
from engine.scene.material import Material
from engine.shading.features import TEXTURED
from engine.shading.pieces import piece_constant

LOD_COLORS = (
    (0.25, 0.8, 0.3),
    (0.95, 0.85, 0.2),
    (0.95, 0.45, 0.15),
    (0.85, 0.2, 0.3),
    (0.55, 0.3, 0.9),
    (0.2, 0.6, 0.95),
)
_GREY, _GREEN, _RED, _BLUE = (0.72, 0.72, 0.72), (0.3, 0.8, 0.35), (0.9, 0.3, 0.25), (0.15, 0.45, 1.0)
_FLAT, _NORMALS, _ERROR, _DENSITY, _SUM, _PROBES = (
    piece_constant("debug.frag", f"sw_debug_{name}")[0]
    for name in ("flat", "normals", "error", "density", "sum", "probes")
)
_RAMP = b"".join(struct.pack("3f", *color) for color in TEXEL_DENSITY_COLORS)


def debug_bindings(program: Program, material: GpuMaterial, mesh_pass: MeshPass, lod: int) -> Bindings:
    if "sw_debug" not in program.values:
        return {}
    values = {"sw_debug": _debug_value(material, mesh_pass, lod), "sw_debug_ramp": _RAMP}
    uniforms = {program.values[name].uniform: data for name, data in values.items() if name in program.values}
    return {uniform: ((uniform.write, data),) for uniform, data in uniforms.items()}


def _debug_value(gpu_material: GpuMaterial, mesh_pass: MeshPass, lod: int) -> bytes:
    material, view = gpu_material.material, gpu_material.context.settings.debug
    color, style = _GREY, 0.0
    if mesh_pass is WIREFRAME:
        color, style = (0.05, 0.07, 0.1), _FLAT
    elif view == "overdraw":
        color, style = OVERDRAW_STEP, _SUM
    elif material.broken:
        color, style = (1.0, 0.0, 1.0), _ERROR
    elif view == "normals":
        style = _NORMALS
    elif view == "probes":
        style = _PROBES
    elif view == "texel_density":
        side = _texture_side(material)
        color, style = ((side / LEAST_TEXEL_DENSITY, 0, 0), _DENSITY) if side else (NO_TEXTURE_COLOR, 0.0)
    elif view == "lod":
        color = LOD_COLORS[lod % len(LOD_COLORS)]
    elif view == "collide":
        color = _GREEN if material.collide else _RED
    elif view == "water" and material.water_surface:
        color = _BLUE
    return struct.pack("4f", *color, style)


def _texture_side(material: Material) -> float:
    """Of a square with as many texels as the main texture, or 0 when there is none."""
    images = material.flipbook.layers if material.flipbook else (material.texture.image,) if material.texture else ()
    sides = (math.sqrt(math.prod(image.size)) for image in images)
    return max(sides, default=0) if TEXTURED in material.features else 0
