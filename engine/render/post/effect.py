"""Full-screen passes: a shader, textures in and a texture out."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path

import moderngl

from engine.core.paths import POST_SHADERS
from engine.gpu.blocks import bind_blocks
from engine.gpu.context import Device
from engine.gpu.program import SCRATCH_UNIT
from engine.gpu.raw import GL
from engine.gpu.state import DrawState
from engine.gpu.targets import RGBA8, ColorFormat, Size, Target, TargetPool
from engine.render.submit import Submitter
from engine.render.view_uniforms import ViewUniforms
from engine.shading.assemble import assemble_effect

Inputs = Mapping[str, moderngl.Texture | None]  # by the name of the sampler
MULTISAMPLE = POST_SHADERS / "multisample.glsl"
_OVERWRITE = DrawState(depth_func=GL.ALWAYS)


@dataclass(frozen=True)
class PostEffect:
    shader: str  # in shaders/post/
    pieces: tuple[str | Path, ...] = ()  # that come before it
    color: ColorFormat = RGBA8  # of its output
    reduction: int = 1  # its output is this many times smaller than the picture
    state: DrawState = _OVERWRITE

    def output_size(self, picture: Size) -> Size:
        return -(-picture[0] // self.reduction), -(-picture[1] // self.reduction)


RESOLVE = PostEffect("resolve.frag", (MULTISAMPLE,))


class EffectRunner:
    """Builds each effect's program when it is first needed, and draws with it."""

    def __init__(self, device: Device, submitter: Submitter) -> None:
        self._ctx, self._submitter = device.ctx, submitter
        self._arrays: dict[tuple[PostEffect, int], moderngl.VertexArray] = {}

    def run(self, effect: PostEffect, inputs: Inputs, pool: TargetPool, size: Size, view: ViewUniforms) -> Target:
        """Draw into the effect's own target of the pool."""
        output = pool.get(effect, effect.output_size(size), effect.color)
        self.draw(effect, inputs, output.framebuffer, view)
        return output

    def draw(self, effect: PostEffect, inputs: Inputs, framebuffer: moderngl.Framebuffer, view: ViewUniforms) -> None:
        textures = {name: texture for name, texture in inputs.items() if texture}
        key = effect, max([1, *(texture.samples for texture in textures.values())])
        if key not in self._arrays:
            source = assemble_effect((*effect.pieces, POST_SHADERS / effect.shader), [f"SAMPLES {key[1]}"])
            self._arrays[key] = self._ctx.vertex_array(self._ctx.program(source.vertex, source.fragment), [])
            bind_blocks(self._arrays[key].program)
        array = self._arrays[key]
        for unit, (name, texture) in enumerate(textures.items(), SCRATCH_UNIT):
            texture.use(unit)
            array.program[name] = unit
        self._submitter.begin(framebuffer, view)
        self._submitter.note_use((key, _format_of(framebuffer)))
        self._submitter.set_state(effect.state)
        array.render(moderngl.TRIANGLES, vertices=3)

    def release(self) -> None:
        for array in self._arrays.values():
            array.program.release()
            array.release()


def _format_of(framebuffer: moderngl.Framebuffer) -> Hashable:
    colors = framebuffer.color_attachments or ()  # None for a window's own
    return framebuffer.samples, framebuffer.depth_attachment is None, *((c.components, c.dtype) for c in colors)
