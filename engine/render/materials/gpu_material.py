"""A material made ready for GL."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from engine.gpu.drawing.recording import Bindings, Command
from engine.gpu.program import Program
from engine.gpu.raw import GL
from engine.gpu.state import DrawState
from engine.gpu.textures.cache import Timeline, Upload
from engine.render.materials.flags import MaterialFlags
from engine.render.materials.keyed import KeyedMaterial
from engine.render.materials.mesh_pass import MESH_PASSES, SHADOW, TINT, MeshPass
from engine.render.materials.packing import block_values, check_engine_uniforms, main_texture, uniform_values
from engine.render.materials.sampler_budget import within_sampler_limit
from engine.render.materials.samplers import Samplers
from engine.render.materials.variants import VariantContext
from engine.render.resources import Resources
from engine.scene.animation.flipbook import cycle_position
from engine.scene.material import Material
from engine.shading.assemble import ProgramSource
from engine.shading.features import Option
from engine.shading.variant import Variant


class MaterialPass(NamedTuple):
    """What a material sets in one pass. Its bucket adds the mesh's and the layer's part."""

    variant: Variant
    source: ProgramSource
    program: Program
    state: DrawState
    texture_keys: tuple[Upload | Timeline, ...]
    bindings: Bindings  # its program, textures and uniforms
    signature: Hashable  # what a driver may compile into the shader, besides the state


class GpuMaterial:
    """`values` are its row of a material page. Raises InputError for a bad shader or uniform value."""

    def __init__(
        self,
        material: Material,
        flags: MaterialFlags,
        context: VariantContext,
        resources: Resources,
        passes: Sequence[MeshPass] = MESH_PASSES,
    ) -> None:
        self.material, self.flags, self.context = material, flags, context
        self.revision = material.changes.value
        check_engine_uniforms(material)
        self._high_quality, profile = context.settings.quality == "high", resources.device.profile
        self._samplers = Samplers(material, flags, self._high_quality, profile.compressed_formats)
        self._keyed = KeyedMaterial(material, self._samplers.top_first) if material.keys else None
        wanted = (each for each in passes if profile.occlusion_culling or not each.is_occluder)
        self.passes = {each: self._pass(each, resources) for each in wanted if each.accepts(flags, context)}
        unlit_color = context.settings.unlit and context.settings.output != "albedo" and material.unlit_color
        shown = material.copy(color=unlit_color) if unlit_color else material
        self.values = block_values(shown, self._samplers.top_first)
        self.variants = [own.variant for own in self.passes.values()]
        self.texture_keys = [key for own in self.passes.values() for key in own.texture_keys]
        self.plays = bool(material.flipbook or material.keys) or any(material.texture_velocity)
        self.shadow_reads = self._shadow_reads()
        if self.plays:
            self._offsets = self.values["uv_rows"][:, 2].tolist()
            flipbook = material.flipbook
            self._cycle_ms = int(flipbook.timeline(material.animation_mode)[-1, 0]) if flipbook else 1
            # Two repeats are also one mirrored repeat. A clamped texture never repeats.
            self._periods = [math.inf if wrap == "clamp" else 2.0 for wrap in material.wrap_of(main_texture(material))]

    @cached_property
    def state(self) -> Hashable:
        """Equal for materials that differ only in their values, and so share a draw."""
        passes = tuple((each, own.state, *own.bindings.values()) for each, own in self.passes.items())
        view = self.context.settings.debug
        shown = (view or self.material.broken) and (view, self.material, self.revision)
        return passes, replace(self.flags, bounds_padding=None), shown

    @cached_property
    def shadow_key(self) -> Hashable:
        """Equal for materials that draw the same shadow."""
        if (own := self.passes.get(SHADOW) or self.passes.get(TINT)) is None:
            return None
        reads_values = self.flags.alpha != "opaque" or own.variant.vertex or own.variant.fragment
        return own.variant, own.state, own.texture_keys, *own.bindings.values(), reads_values and self.values.tobytes()

    def advance(self, time: float) -> None:
        """Scrolling and flipbook time are reduced in float64, to what a shader's floats hold exactly."""
        material = self.material
        elapsed = material.playback.elapsed(time)
        if self._keyed:
            self.values = self._keyed.advance(time)
            self._offsets = self.values["uv_rows"][:, 2].tolist()
        scrolls = zip(self._offsets, material.texture_velocity, self._periods, strict=True)
        self.values["uv_rows"][:, 2] = [start + math.fmod(speed * elapsed, period) for start, speed, period in scrolls]
        rate = 1.0 if material.animation else material.frame_rate  # a sprite sheet's frames last a second each
        self.values["cycle_ms"] = cycle_position(elapsed * rate, self._cycle_ms, material.animation_mode)

    def _shadow_reads(self) -> frozenset[str]:
        """What its shadow may depend on besides the light's place: `u_` uniforms, and `clock` for a playing texture."""
        if (own := self.passes.get(SHADOW) or self.passes.get(TINT)) is None:
            return frozenset()
        stages = [stage for stage in (own.variant.vertex, own.variant.fragment) if stage]
        reads = {name for name in ("u_time", "u_camera_position", "u_sun_color") for s in stages if s.mentions(name)}
        if self._keyed and (stages or self.flags.alpha != "opaque"):
            reads.add("u_time")
        return frozenset(reads | {"clock"} if self.plays and (stages or own.texture_keys) else reads)

    def _pass(self, mesh_pass: MeshPass, resources: Resources) -> MaterialPass:
        inputs, device = (self.material, self.flags, self.context), resources.device
        variant, state = mesh_pass.variant(*inputs), mesh_pass.state(*inputs)
        if self._samplers.top_first and not mesh_pass.is_occluder:
            variant = replace(variant, options=variant.options | Option.COMPRESSED)
        is_multisampled = self._high_quality and mesh_pass.target == "picture" and not mesh_pass.is_occluder
        if is_multisampled and not device.profile.exact_centroid:
            variant = replace(variant, options=variant.options | Option.CORRECTED_CENTROID)
        variant = within_sampler_limit(variant, device.limits["GL_MAX_TEXTURE_IMAGE_UNITS"])
        program, source = (resources.internal_shaders if mesh_pass.is_occluder else resources.shaders).build(variant)
        users_names = {glsl: name for name, glsl in source.glsl_names.items()}
        keys = tuple(self._samplers.key(slot, users_names.get(slot.name, slot.name)) for slot in program.samplers)
        textures = [resources.textures.get(key) for key in keys]
        bindings: dict[Hashable, tuple[Command, ...]] = {"program": (("UseProgram", program.linked.glo),)}
        for slot, texture in zip(program.samplers, textures, strict=True):
            bindings[slot.unit] = ("ActiveTexture", GL.TEXTURE0 + slot.unit), ("BindTexture", *texture[:2])
        for uniform, data in uniform_values(self.material, program, users_names, self._samplers.top_first):
            bindings[uniform] = ((uniform.write, data),)
        if self._keyed:
            bindings |= self._keyed.bindings(program, users_names)
        signature = program, mesh_pass.target, self._high_quality, *(texture.signature for texture in textures)
        return MaterialPass(variant, source, program, state, keys, bindings, signature)
