"""Full-screen passes: a shader, textures in and a texture out."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import moderngl
import numpy as np

from engine.core.arrays import Floats
from engine.core.paths import POST_SHADERS
from engine.gpu.blocks import bind_blocks
from engine.gpu.context import Device
from engine.gpu.program import SCRATCH_UNIT
from engine.gpu.raw import GL
from engine.gpu.shader_library import link
from engine.gpu.state import DrawState
from engine.gpu.targets import RGBA8, ColorFormat, Size, Target, TargetPool
from engine.render.submit import Submitter
from engine.render.view_uniforms import ViewUniforms
from engine.shading.assemble import ProgramSource, assemble_effect
from engine.shading.pieces import piece_constant

Inputs = Mapping[str, moderngl.Texture | float | None]  # by the name of the uniform
MULTISAMPLE = POST_SHADERS / "multisample.glsl"
_COVER = "frame.glsl", POST_SHADERS / "cover.vert"
_OVERWRITE = DrawState(depth_func=GL.ALWAYS)


@dataclass(frozen=True)
class PostEffect:
    shader: str  # in shaders/post/
    pieces: tuple[str | Path, ...] = ()  # that come before it
    color: ColorFormat = RGBA8  # of its output
    reduction: int = 1  # its output is this many times smaller than the picture
    state: DrawState = _OVERWRITE
    defines: tuple[str, ...] = ()
    tiles: str | None = None  # a vertex stage that covers chosen tiles with points, in place of the whole picture

    def source(self, samples: int) -> ProgramSource:
        vertex = (*self.pieces, POST_SHADERS / self.tiles) if self.tiles else _COVER
        return assemble_effect(
            vertex, (*self.pieces, POST_SHADERS / self.shader), (f"SAMPLES {samples}", *self.defines)
        )

    def primitives(self, picture: Size) -> tuple[int, int]:
        """Their kind, and how many vertices they have."""
        if not self.tiles:
            return moderngl.TRIANGLES, 3
        side = piece_constant(POST_SHADERS / self.tiles, "tile_side")[0]
        return moderngl.POINTS, math.ceil(picture[0] / side) * math.ceil(picture[1] / side)

    def output_size(self, picture: Size) -> Size:
        return -(-picture[0] // self.reduction), -(-picture[1] // self.reduction)


RESOLVE = PostEffect("resolve.frag", (MULTISAMPLE,))


class EffectRunner:
    """Builds each effect's program when it is first needed, and draws with it."""

    def __init__(self, device: Device, submitter: Submitter) -> None:
        self._ctx, self._submitter = device.ctx, submitter
        self._arrays: dict[Hashable, moderngl.VertexArray] = {}

    def run(
        self, effects: Sequence[PostEffect], inputs: Inputs, pool: TargetPool, size: Size, view: ViewUniforms
    ) -> Target:
        """Run a chain, each effect into a target of the pool, and return the last one.

        Besides `inputs`, an effect may read `previous`, the output of the one before it, and `same_size`, the latest
        earlier output of its own size.
        """
        outputs: dict[Size, moderngl.Texture | None] = {}
        previous = None
        for effect in effects:
            output = pool.get(effect, effect.output_size(size), effect.color)
            chained = {"previous": previous, "same_size": outputs.get(output.size)}
            self.draw(effect, {**inputs, **chained}, output.framebuffer, view)
            previous = outputs[output.size] = output.color
        self._submitter.end_pass()
        return output

    def draw(self, effect: PostEffect, inputs: Inputs, framebuffer: moderngl.Framebuffer, view: ViewUniforms) -> None:
        textures = {name: value for name, value in inputs.items() if isinstance(value, moderngl.Texture)}
        key = effect.shader, effect.defines, max([1, *(texture.samples for texture in textures.values())])
        if key not in self._arrays:
            source = effect.source(samples=key[2])
            self._arrays[key] = self._ctx.vertex_array(link(self._ctx, source), [])
            bind_blocks(self._arrays[key].program)
        array, unit = self._arrays[key], SCRATCH_UNIT
        for name in filter(inputs.__contains__, array.program):
            if name in textures:
                textures[name].use(unit)
                array.program[name], unit = unit, unit + 1
            else:
                array.program[name] = inputs[name]
        self._submitter.begin(framebuffer, view)
        self._submitter.note_use((key, effect.state, _format_of(framebuffer)))
        self._submitter.set_state(effect.state)
        with self._submitter.in_driver():
            array.render(*effect.primitives(framebuffer.size))

    def read(self, target: Target) -> Floats:
        """The rows of a single-channel float target, bottom first. It waits for the GPU."""
        with self._submitter.in_driver():
            data = target.framebuffer.read(components=1, dtype="f4")
        return np.frombuffer(data, np.float32).reshape(target.size[::-1])

    def release(self) -> None:
        for array in self._arrays.values():
            array.program.release()
            array.release()


def _format_of(framebuffer: moderngl.Framebuffer) -> Hashable:
    colors = framebuffer.color_attachments or ()  # None for a window's own
    return framebuffer.samples, framebuffer.depth_attachment is None, *((c.components, c.dtype) for c in colors)
