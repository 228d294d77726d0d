"""Users' full-screen effects: those of the linear stage, and those that run on the finished picture."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple, get_args
from weakref import WeakKeyDictionary

import moderngl
import numpy as np

from engine.core.diagnostics import InputError
from engine.core.paths import FINISH_SHADERS
from engine.gpu.context import Device
from engine.gpu.drawing.recording import Command, Pipeline
from engine.gpu.program import Program, SamplerSlot
from engine.gpu.raw import GL
from engine.gpu.shader_library import ShaderLibrary
from engine.gpu.state import state_bindings
from engine.gpu.targets import R32F, RGBA16F, Target
from engine.gpu.textures.cache import TextureCache, Upload
from engine.render.drawing.effect import COLOR_ONLY, ONE_SAMPLE, Effect
from engine.render.frame import Frame, Pass
from engine.render.materials.packing import IS_SET
from engine.render.passes.post.lens import Lens
from engine.render.passes.post.linear import Linear
from engine.render.passes.post.surface_data import SurfaceData
from engine.scene.post.effect import PostEffect
from engine.scene.textures.texture import Image, SamplerKind, Texture
from engine.shading.effects import assemble_user_effect
from engine.shading.variant import Variant

VIEW_DEPTH = Effect(FINISH_SHADERS / "view_depth.frag")
_INPUT = "sw_effect_"  # how the names of the engine's uniforms begin, but for u_resolution
_WHITE = Texture(Image(np.full((1, 2, 2, 4), 255, np.uint8)))


class _Built(NamedTuple):
    revision: int
    variant: Variant
    outcome: Pipeline | InputError
    textures: Sequence[Upload] = ()
    units: Sequence[tuple[str, int]] = ()  # of the engine's inputs that it reads
    values: Sequence[tuple[str, Any]] = ()


class EffectPrograms:
    """The program, textures and values of each living effect. A broken one has its error instead."""

    def __init__(self, device: Device) -> None:
        self._device, self._shaders = device, ShaderLibrary(device, assemble_user_effect)
        self._textures = TextureCache(device)
        (self._no_vertices,) = device.gl.new_names("VertexArrays", 1)
        self._built: WeakKeyDictionary[PostEffect, _Built] = WeakKeyDictionary()

    def is_current(self, effect: PostEffect) -> bool:
        return effect in self._built and self._built[effect].revision == effect.revision

    def get(self, effect: PostEffect) -> _Built:
        if not self.is_current(effect):
            variant = Variant(fragment=effect.shader)
            try:
                self._built[effect] = self._build(effect, variant)
            except InputError as error:  # made anew, since its traceback would keep the effect alive
                self._built[effect] = _Built(effect.revision, variant, InputError.of(error.diagnostics))
        return self._built[effect]

    def sweep(self) -> None:
        """Frees what only dead or edited effects used."""
        self._shaders.keep_only(built.variant for built in self._built.values())
        self._textures.keep_only(key for built in self._built.values() for key in built.textures)

    def release(self) -> None:
        self._built.clear()
        self.sweep()
        self._device.gl.delete_names("VertexArrays", [self._no_vertices])

    def _build(self, effect: PostEffect, variant: Variant) -> _Built:
        program, source = self._shaders.build(variant)
        users_names = {glsl: name for name, glsl in source.glsl_names.items()}
        bindings: dict[Hashable, tuple[Command, ...]] = {
            "program": (("UseProgram", program.linked.glo),),
            "vertices": (("BindVertexArray", self._no_vertices),),
            **state_bindings(COLOR_ONLY),
        }
        own = [slot for slot in program.samplers if not slot.name.startswith(_INPUT)]
        keys = [_upload(effect, slot, users_names.get(slot.name, slot.name)) for slot in own]
        for slot, key in zip(own, keys, strict=True):
            texture = self._textures.get(key)
            bindings[slot.unit] = ("ActiveTexture", GL.TEXTURE0 + slot.unit), ("BindTexture", *texture[:2])
        bindings |= {uniform: ((uniform.write, data),) for uniform, data in _values(effect, program, users_names)}
        units = [(slot.name, slot.unit) for slot in program.samplers if slot not in own]
        values = [(name, slot.uniform) for name, slot in program.values.items() if _is_input(name)]
        return _Built(effect.revision, variant, Pipeline(bindings), keys, units, values)


def _is_input(name: str) -> bool:
    return name.startswith(_INPUT) or name == "u_resolution"


def _values(effect: PostEffect, program: Program, users_names: dict[str, str]) -> Iterable[tuple[Any, bytes]]:
    for glsl_name, slot in program.values.items():
        if _is_input(name := users_names.get(glsl_name, glsl_name)):
            continue
        declared, values = effect.shader.uniforms.get(name), dict(effect.uniforms)
        if (sampler := name.removesuffix(IS_SET)) != name and sampler in effect.shader.uniforms:
            values.setdefault(name, sampler in values)
        is_array = slot.uniform.array_length > 1 or bool(declared and declared.array_size)
        try:
            yield slot.uniform, slot.encode(name, values, is_array)
        except ValueError as error:
            raise _uniform_error(effect, name, str(error)) from None


def _upload(effect: PostEffect, slot: SamplerSlot, name: str) -> Upload:
    kind: Any = slot.kind
    if kind not in get_args(SamplerKind) or (kind != "sampler2D" and name not in effect.uniforms):
        raise _uniform_error(effect, name, f"it is a {kind}, and no image of that kind is given")
    try:
        texture = effect.uniforms.texture(name, kind) if name in effect.uniforms else _WHITE
    except ValueError as error:
        raise _uniform_error(effect, name, str(error)) from None
    decodes = texture.srgb or name in effect.shader.srgb_samplers
    wrap = texture.wrap or (("repeat", "repeat") if kind == "sampler2D" else ("clamp", "clamp"))
    return Upload(texture.image, kind, texture.filter or "linear", wrap, is_color=decodes, decoded_by_sampler=decodes)


def _uniform_error(effect: PostEffect, name: str, cause: str) -> InputError:
    declared = effect.shader.uniforms.get(name)
    path, line = (declared.path, declared.line) if declared else (effect.shader.path, None)
    return InputError(path, line, f"cannot set uniform '{name}': {cause}")


class LinearEffects(Pass[Linear]):
    """It also runs the effects of the finished picture, for the pass that follows tone mapping."""

    name = "linear effects"

    def set_up(self) -> None:
        self._programs: EffectPrograms | None = None
        self._surfaces: dict[str, object] = {}

    def run(self, frame: Frame) -> Linear:
        picture, effects = frame.of(Lens), frame.render_scene.effects
        if not effects:
            return picture
        self._find_surfaces(frame, effects)
        if not frame.render_scene.has_linear_effects:
            return picture
        spare = [frame.viewport.targets.get(("linear effect", n), frame.viewport.size, RGBA16F) for n in range(2)]
        result = self.apply(frame, "linear", picture.colors, spare)
        return picture._replace(colors=result.color) if result else picture

    def errors(self, effects: Sequence[PostEffect]) -> list[InputError]:
        return [built.outcome for built in self._build(effects) if isinstance(built.outcome, InputError)]

    def apply(self, frame: Frame, stage: str, colors: moderngl.Texture | None, spare: list[Target]) -> Target | None:
        """Runs one stage's effects, each into the other of two spare targets. Returns the last, if any ran."""
        effects, submitter, result = (
            [each for each in frame.render_scene.effects if each.stage == stage],
            self.submitter,
            None,
        )
        x, y, *whole = frame.tile
        inputs: dict[str, Any] = {
            **self._surfaces,
            "sw_effect_is_linear": stage == "linear",
            "sw_effect_tile": (x, y, *frame.viewport.size),
            "u_resolution": whole,
        }
        for built in self._build(effects, warns=True):
            if isinstance(built.outcome, Pipeline):
                inputs["sw_effect_colors"], result = result.color if result else colors, spare[result is spare[0]]
                submitter.use_target(result)
                submitter.forget_pipeline()  # a pipeline's textures may have been replaced since it was last set
                submitter.use_pipeline(built.outcome)
                for name, unit in built.units:  # a driver may keep a sampler that the effect never reads
                    (inputs[name] or inputs["sw_effect_colors"]).use(unit)
                for name, uniform in built.values:
                    uniform.value = inputs[name]
                submitter.in_driver(self.device.gl.DrawArrays, moderngl.TRIANGLES, 0, 3)
        return result

    def release(self) -> None:
        if self._programs:
            self._programs.release()

    def _build(self, effects: Sequence[PostEffect], warns: bool = False) -> list[_Built]:
        """With `warns`, an error that nobody has asked for is a Python warning."""
        if not effects:
            return []
        programs = self._programs = self._programs or EffectPrograms(self.device)
        stale = [effect for effect in effects if not programs.is_current(effect)]
        built = [programs.get(effect) for effect in effects]
        if stale:
            programs.sweep()
        for outcome in (programs.get(effect).outcome for effect in stale if warns):
            if isinstance(outcome, InputError):
                warnings.warn(f"an effect is left out: {outcome}", stacklevel=1)
        return built

    def _find_surfaces(self, frame: Frame, effects: Sequence[PostEffect]) -> None:
        """Where there are normals, the depths come from the same draw, so that their edges agree."""
        data, depths = frame.of(SurfaceData), None
        if any(effect.shader.mentions("scene_depth") for effect in effects):
            depths = frame.viewport.targets.get("view depth", frame.viewport.size, R32F)
            source, defines = (data, ONE_SAMPLE) if data else (frame.picture, frame.defines[:1])
            self.effects.draw(VIEW_DEPTH, depths, defines, depths=source.depth)
        self._surfaces = {"sw_effect_depths": depths and depths.color, "sw_effect_normals": data and data.color}
