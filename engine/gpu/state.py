"""Fixed-function state, set only where it changes and put back afterwards."""

import contextlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

from engine.gpu.program import SCRATCH_UNIT
from engine.gpu.raw import GL, RawGL

Blend = Literal["blend", "add", "filter", "screen", "nearest"]

# The picture stays opaque, so blending leaves alpha as it is.
_BLENDING = {
    "blend": (GL.FUNC_ADD, GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA),
    "add": (GL.FUNC_ADD, GL.SRC_ALPHA, GL.ONE),
    "filter": (GL.FUNC_ADD, GL.ONE, GL.SRC1_COLOR),  # the second output is what passes through, in each channel
    "screen": (GL.FUNC_ADD, GL.ONE, GL.ONE_MINUS_SRC_COLOR),
    "nearest": (GL.MIN, GL.ONE, GL.ONE),
}
_SWITCHES = (
    *(GL.DEPTH_TEST, GL.BLEND, GL.CULL_FACE, GL.POLYGON_OFFSET_FILL, GL.SAMPLE_ALPHA_TO_COVERAGE, GL.DEPTH_CLAMP),
    *(GL.STENCIL_TEST, GL.FRAMEBUFFER_SRGB, GL.MULTISAMPLE, GL.TEXTURE_CUBE_MAP_SEAMLESS, GL.PROGRAM_POINT_SIZE),
)
_ON_AT_FIRST = {GL.DEPTH_TEST, GL.MULTISAMPLE, GL.TEXTURE_CUBE_MAP_SEAMLESS, GL.PROGRAM_POINT_SIZE}
_TEXTURE_UNITS = SCRATCH_UNIT + 16  # a material may have sixteen
_BLEND_FACTORS = (GL.BLEND_SRC_RGB, GL.BLEND_DST_RGB, GL.BLEND_SRC_ALPHA, GL.BLEND_DST_ALPHA)


class DrawState(NamedTuple):
    blend: Blend | None = None
    cull_back: bool = False
    color_write: bool = True
    depth_write: bool = True
    depth_func: int = GL.LEQUAL
    depth_offset: float = 0.0  # towards the camera
    depth_clamp: bool = False
    alpha_to_coverage: bool = False
    lines: bool = False


def apply_state(gl: RawGL, state: DrawState, current: DrawState | None) -> None:
    """`current` is None when it is not known."""
    if current is None or state.blend != current.blend:
        gl.switch(GL.BLEND, state.blend is not None)
        if state.blend:
            equation, source, destination = _BLENDING[state.blend]
            gl.BlendEquationSeparate(equation, equation)
            gl.BlendFuncSeparate(source, destination, GL.ZERO, GL.ONE)
    if current is None or state.cull_back != current.cull_back:
        gl.switch(GL.CULL_FACE, state.cull_back)
    if current is None or state[2:] != current[2:]:
        gl.ColorMask(*[state.color_write] * 4)
        gl.DepthMask(state.depth_write)
        gl.DepthFunc(state.depth_func)
        gl.switch(GL.POLYGON_OFFSET_FILL, state.depth_offset != 0)
        gl.PolygonOffset(-state.depth_offset, -4 * state.depth_offset)
        gl.switch(GL.DEPTH_CLAMP, state.depth_clamp)
        gl.switch(GL.SAMPLE_ALPHA_TO_COVERAGE, state.alpha_to_coverage)
        gl.PolygonMode(GL.FRONT_AND_BACK, GL.LINE if state.lines else GL.FILL)


@contextlib.contextmanager
def borrowed_state(gl: RawGL) -> Iterator[None]:
    """Start from what every pass assumes, and give the caller's switches and functions back at the end."""
    switches = [gl.IsEnabled(switch) for switch in _SWITCHES]
    depth_func, front_face, cull_face = map(gl.integer, (GL.DEPTH_FUNC, GL.FRONT_FACE, GL.CULL_FACE_MODE))
    equations = gl.integer(GL.BLEND_EQUATION_RGB), gl.integer(GL.BLEND_EQUATION_ALPHA)
    factors = list(map(gl.integer, _BLEND_FACTORS))
    for switch, on in zip(_SWITCHES, switches, strict=True):
        if on != (switch in _ON_AT_FIRST):
            gl.switch(switch, not on)
    gl.CullFace(GL.BACK)
    for unit in range(_TEXTURE_UNITS):
        gl.BindSampler(unit, 0)  # a caller's sampler object would overrule our textures' filters
    try:
        yield
    finally:
        for switch, on in zip(_SWITCHES, switches, strict=True):
            gl.switch(switch, on)
        gl.DepthFunc(depth_func)
        gl.FrontFace(front_face)
        gl.CullFace(cull_face)
        gl.BlendEquationSeparate(*equations)
        gl.BlendFuncSeparate(*factors)
        gl.PolygonMode(GL.FRONT_AND_BACK, GL.FILL)
        gl.PolygonOffset(0, 0)
        gl.UseProgram(0)
        gl.BindVertexArray(0)
