"""Uniforms that the vertex stage hands to the fragment stage as flat varyings. The picture stays the same.

llvmpipe in Mesa 22.3 loads a uniform apart for each pixel, in 27 instructions a number, where a flat varying takes two.
Each varying makes the vertices dearer, so only the uniforms that nearly every lit pixel reads are relayed.
"""

import re
from collections.abc import Iterable, Iterator

from engine.shading.draft import Draft, WrittenLine

_RELAYED = {
    "sw_material.color": "vec3",
    "sw_material.emissive": "vec3",
    "sw_frame.sun_direction": "vec3",
    "sw_frame.sun_color": "vec3",
    "sw_frame.ambient_base": "vec3",
    "sw_frame.ambient_up": "vec3",
    "sw_frame.ambient_lean": "vec2",
    "sw_frame.cascade_centres": "vec4",
    "sw_frame.cascade_ratio": "float",
    "sw_frame.shadow_depth_scale": "float",
    "sw_frame.shadow_lift": "float",
}
_USE = re.compile(rf"\b(?:{'|'.join(map(re.escape, _RELAYED))})\b")


def prepare_relay(vertex: Draft) -> None:
    for uniform, glsl_type in _RELAYED.items():
        vertex.declarations.append(f"flat out {glsl_type} {_varying(uniform)};")
        vertex.after_main.append(f"{_varying(uniform)} = {uniform};")


def relayed(lines: Iterable[WrittenLine]) -> Iterator[WrittenLine]:
    """The engine's lines of a fragment stage, reading the varyings. The linker drops those that it never needs."""
    for uniform, glsl_type in _RELAYED.items():
        yield f"flat in {glsl_type} {_varying(uniform)};", None
    for text, origin in lines:
        yield _USE.sub(lambda use: _varying(use[0]), text), origin


def _varying(uniform: str) -> str:
    return "sw_relayed_" + uniform.partition(".")[2]
