"""Full-screen passes: a shader of shaders/post/, with textures and numbers in and a target out."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import moderngl

from engine.core.paths import POST_SHADERS
from engine.gpu.context import Device
from engine.gpu.drawing.recording import Bindings, Pipeline
from engine.gpu.program import Program
from engine.gpu.raw import GL
from engine.gpu.shader_library import link
from engine.gpu.state import DrawState, state_bindings
from engine.gpu.targets import Target
from engine.render.drawing.submit import Submitter
from engine.shading.assemble import ProgramSource, assemble_effect

COLOR_ONLY, WITH_DEPTH = DrawState(depth_func=GL.ALWAYS, depth_write=False), DrawState(depth_func=GL.ALWAYS)
ONE_SAMPLE = ("SAMPLES 1",)
_COMMON = POST_SHADERS / "multisample.glsl", "frame.glsl", "color.glsl", POST_SHADERS / "exposure.glsl"


@dataclass(frozen=True, eq=False)
class Effect:
    shader: str | Path
    pieces: tuple[str | Path, ...] = ()  # that come before it
    state: DrawState = COLOR_ONLY

    def source(self, defines: tuple[str, ...]) -> ProgramSource:
        """`defines` includes `SAMPLES n`, for the inputs that are declared as `SampledImage`."""
        fragment = *_COMMON, *self.pieces, POST_SHADERS / self.shader
        return assemble_effect(("frame.glsl", POST_SHADERS / "cover.vert"), fragment, defines)


class _Built(NamedTuple):
    pipeline: Pipeline
    units: dict[str, int]
    uniforms: dict[str, Any]


class Effects:
    """Builds each effect's program when it is first needed, and draws with it."""

    def __init__(self, device: Device, submitter: Submitter) -> None:
        self._device, self._submitter = device, submitter
        (self._no_vertices,) = device.gl.new_names("VertexArrays", 1)
        self._programs: dict[Hashable, Program] = {}
        self._built: dict[Hashable, _Built] = {}

    def draw(self, effect: Effect, target: Target, defines: tuple[str, ...], **inputs: Any) -> None:
        """Covers the whole target. `inputs` are textures and numbers, by the names of their uniforms."""
        self._submitter.use_target(target)
        self.draw_in_place(effect, target.format, defines, inputs)

    def draw_in_place(self, effect: Effect, format: Hashable, defines: tuple[str, ...], inputs: dict[str, Any]) -> None:
        """Covers the viewport of whatever framebuffer is bound, which has this format."""
        key = effect, defines, format
        pipeline, units, uniforms = self._built.get(key) or self._build(*key)
        self._submitter.use_pipeline(pipeline)
        for name, value in inputs.items():
            if name in units:
                value.use(units[name])
            elif name in uniforms:
                uniforms[name].value = value
        self._submitter.in_driver(self._device.gl.DrawArrays, moderngl.TRIANGLES, 0, 3)

    def release(self) -> None:
        self._device.gl.delete_names("VertexArrays", [self._no_vertices])
        for program in self._programs.values():
            program.linked.release()

    def _build(self, effect: Effect, defines: tuple[str, ...], format: Hashable) -> _Built:
        if (effect, defines) not in self._programs:
            self._programs[effect, defines] = Program(self._device, link(self._device.ctx, effect.source(defines)))
            self._submitter.forget_pipeline()
        program, key = self._programs[effect, defines], (effect, defines, format)
        own: Bindings = {
            "program": (("UseProgram", program.linked.glo),),
            "vertices": (("BindVertexArray", self._no_vertices),),
        }
        self._built[key] = _Built(
            Pipeline({**own, **state_bindings(effect.state)}, key),
            {slot.name: slot.unit for slot in program.samplers},
            {name: slot.uniform for name, slot in program.values.items()},
        )
        return self._built[key]
