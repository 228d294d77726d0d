"""Fixed-function state: what a draw needs, and what is given back to the caller after a frame."""

import contextlib
from collections.abc import Iterator
from functools import cache
from itertools import repeat
from typing import Literal, NamedTuple

from engine.gpu.drawing.recording import Bindings, Command
from engine.gpu.program import TEXTURE_UNITS
from engine.gpu.raw import GL, RawGL

Blend = Literal[
    "over", "display", "add", "filter", "coverage", "overlay", "overlay_add", "dim", "tint", "nearest", "paint"
]

# The source and destination factors for colour, and then for alpha. shaders/pieces/output.frag says what alpha holds.
_BLEND_FACTORS: dict[Blend, tuple[GL, GL, GL, GL]] = {
    "over": (GL.ONE, GL.ONE_MINUS_SRC_ALPHA, GL.ZERO, GL.ONE_MINUS_SRC_ALPHA),
    "display": (GL.ONE, GL.ONE_MINUS_SRC_ALPHA, GL.ONE, GL.ONE_MINUS_SRC_ALPHA),
    "add": (GL.ONE, GL.ONE, GL.ZERO, GL.ONE_MINUS_SRC_ALPHA),
    "filter": (GL.ONE, GL.SRC1_COLOR, GL.ONE, GL.SRC1_ALPHA),
    "coverage": (GL.ONE, GL.ZERO, GL.SRC1_ALPHA, GL.ZERO),
    "overlay": (GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA, GL.ONE, GL.ONE_MINUS_SRC_ALPHA),
    "overlay_add": (GL.SRC_ALPHA, GL.ONE, GL.ZERO, GL.ONE),
    "dim": (GL.ZERO, GL.ONE_MINUS_SRC_ALPHA, GL.ZERO, GL.ONE_MINUS_SRC_ALPHA),
    "tint": (GL.ZERO, GL.SRC1_COLOR, GL.ZERO, GL.SRC1_ALPHA),
    "paint": (GL.ONE, GL.ONE_MINUS_SRC_ALPHA, GL.ZERO, GL.ONE),
    "nearest": (GL.ONE, GL.ONE, GL.ONE, GL.ONE),
}
# Every pass assumes these values, and a pipeline sets the switches that are None.
_SWITCHES = {
    **dict.fromkeys((GL.DEPTH_TEST, GL.MULTISAMPLE, GL.TEXTURE_CUBE_MAP_SEAMLESS, GL.PROGRAM_POINT_SIZE), True),
    **dict.fromkeys((GL.STENCIL_TEST, GL.FRAMEBUFFER_SRGB, GL.SCISSOR_TEST), False),
    **dict.fromkeys((GL.BLEND, GL.CULL_FACE, GL.POLYGON_OFFSET_FILL, GL.SAMPLE_ALPHA_TO_COVERAGE, GL.DEPTH_CLAMP)),
}
_FUNCTIONS = (
    *(GL.DEPTH_FUNC, GL.FRONT_FACE, GL.CULL_FACE_MODE, GL.BLEND_EQUATION_RGB, GL.BLEND_EQUATION_ALPHA),
    *(GL.BLEND_SRC_RGB, GL.BLEND_DST_RGB, GL.BLEND_SRC_ALPHA, GL.BLEND_DST_ALPHA),
)


class DrawState(NamedTuple):
    blend: Blend | None = None
    cull_back: bool = False
    color_write: bool = True
    depth_write: bool = True
    depth_func: int = GL.LEQUAL
    depth_bias: tuple[float, float] = (0.0, 0.0)  # towards the camera: pixels of slope, and steps of the depth buffer
    depth_clamp: bool = False
    alpha_to_coverage: bool = False
    lines: bool = False


@cache
def state_bindings(state: DrawState) -> Bindings:
    def switch(capability: GL, on: object) -> tuple[Command, ...]:
        return (("Enable" if on else "Disable", capability),)

    blending = switch(GL.BLEND, state.blend)
    if state.blend:
        equation = GL.MIN if state.blend == "nearest" else GL.FUNC_ADD
        blending += ("BlendEquation", equation), ("BlendFuncSeparate", *_BLEND_FACTORS[state.blend])
    slope, steps = state.depth_bias
    return {
        "blend": blending,
        "cull": switch(GL.CULL_FACE, state.cull_back),
        "color mask": (("ColorMask", *[state.color_write] * 4),),
        "depth": (("DepthMask", state.depth_write), ("DepthFunc", state.depth_func)),
        "depth bias": (*switch(GL.POLYGON_OFFSET_FILL, slope or steps), ("PolygonOffset", -slope, -steps)),
        "depth clamp": switch(GL.DEPTH_CLAMP, state.depth_clamp),
        "alpha to coverage": switch(GL.SAMPLE_ALPHA_TO_COVERAGE, state.alpha_to_coverage),
        "polygon mode": (("PolygonMode", GL.FRONT_AND_BACK, GL.LINE if state.lines else GL.FILL),),
    }


@contextlib.contextmanager
def borrowed_state(gl: RawGL) -> Iterator[None]:
    """Starts from what every pass assumes, and gives the caller's switches and functions back at the end."""
    switches = list(map(gl.IsEnabled, _SWITCHES))
    depth_func, front_face, cull_face, *blending = map(gl.integer, _FUNCTIONS)
    for (switch, wanted), on in zip(_SWITCHES.items(), switches, strict=True):
        if wanted is not None and wanted != on:
            (gl.Enable if wanted else gl.Disable)(switch)
    gl.CullFace(GL.BACK)
    list(map(gl.BindSampler, range(TEXTURE_UNITS), repeat(0)))  # a caller's sampler would overrule our filters
    try:
        yield
    finally:
        for switch, on in zip(_SWITCHES, switches, strict=True):
            (gl.Enable if on else gl.Disable)(switch)
        gl.DepthFunc(depth_func)
        gl.FrontFace(front_face)
        gl.CullFace(cull_face)
        gl.BlendEquationSeparate(*blending[:2])
        gl.BlendFuncSeparate(*blending[2:])
        gl.PolygonMode(GL.FRONT_AND_BACK, GL.FILL)
        gl.PolygonOffset(0, 0)
        gl.UseProgram(0)
        gl.BindVertexArray(0)
