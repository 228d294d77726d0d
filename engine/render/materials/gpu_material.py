"""A material made ready for GL."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from engine.gpu.blocks import MATERIAL_BINDING, Block
from engine.gpu.program import Program
from engine.gpu.raw import GL
from engine.gpu.state import DrawState
from engine.gpu.textures.cache import Timeline, Upload
from engine.render.materials.clock import MaterialClock
from engine.render.materials.flags import MaterialFlags
from engine.render.materials.mesh_pass import MESH_PASSES, SHADOW, MeshPass
from engine.render.materials.packing import block_values, check_engine_uniforms, uniform_values
from engine.render.materials.sampler_budget import within_sampler_limit
from engine.render.materials.samplers import Samplers
from engine.render.materials.variants import VariantContext
from engine.render.resources import Resources
from engine.scene.material import Material
from engine.shading.assemble import ProgramSource
from engine.shading.features import Option
from engine.shading.variant import Variant

# A pixel that looks up reflections needs all of its probes, and a bumpy one seldom agrees with its neighbours.
_UNSHARED_PROBES = Option.HIGH_QUALITY | Option.POLISHED | Option.NORMAL_MAP


@dataclass(frozen=True, eq=False)
class Pipeline:
    """All that a material sets for one pass."""

    variant: Variant
    source: ProgramSource
    program: Program
    state: DrawState
    texture_keys: list[Upload | Timeline]
    textures: list[tuple[int, int, int]]  # unit, target, name
    values: list[tuple[Any, bytes]]
    signature: Hashable  # pipelines that share one cost the driver one compile

    @cached_property
    def morphs(self) -> bool:
        return Option.MORPHED in self.variant.options


class GpuMaterial:
    """A pipeline for each pass that draws the material. Raises InputError for a bad shader or uniform value."""

    def __init__(self, material: Material, flags: MaterialFlags, context: VariantContext, resources: Resources) -> None:
        self.material, self.flags, self.context = material, flags, context
        self.revision = material.changes.value
        check_engine_uniforms(material)
        self._high_quality = context.settings.quality == "high"
        self._samplers = Samplers(material, flags, self._high_quality, resources.device.profile.compressed_formats)
        passes = (mesh_pass for mesh_pass in MESH_PASSES if mesh_pass.accepts(flags, context))
        self.pipelines = {mesh_pass: self._pipeline(mesh_pass, resources) for mesh_pass in passes}
        self.block = Block(resources.device.ctx, "material.glsl", MATERIAL_BINDING)
        self.block.write(block_values(material, flags, self._samplers.top_first))
        self.clock = MaterialClock(material)
        self.shadow_reads = self._shadow_reads()
        self.variants = [pipeline.variant for pipeline in self.pipelines.values()]
        self.texture_keys = [key for pipeline in self.pipelines.values() for key in pipeline.texture_keys]

    @cached_property
    def shadow_key(self) -> Hashable:
        """Equal for materials that draw the same shadow."""
        if (pipeline := self.pipelines.get(SHADOW)) is None:
            return None
        variant = pipeline.variant
        reads_attributes = self.flags.alpha != "opaque" or variant.vertex or variant.fragment
        attributes = (self.block.data, self.revision if self.clock.plays else None) if reads_attributes else None
        return variant, pipeline.state, tuple(pipeline.texture_keys), tuple(pipeline.values), attributes

    def release(self) -> None:
        self.block.release()

    def _shadow_reads(self) -> frozenset[str]:
        """What its shadow depends on besides the sun's direction: `u_` uniforms, and `clock` for a playing texture."""
        if SHADOW not in self.pipelines:
            return frozenset()
        active = self.pipelines[SHADOW].program.engine_uniforms.keys()
        reads = active & {"u_time", "u_camera_position", "u_sun_color"}
        return frozenset(reads | {"clock"} if self.clock.plays and active & self.clock.uniforms.keys() else reads)

    def _pipeline(self, mesh_pass: MeshPass, resources: Resources) -> Pipeline:
        inputs = self.material, self.flags, self.context
        variant, state = mesh_pass.variant(*inputs), mesh_pass.state(*inputs)
        if self._samplers.top_first and not mesh_pass.internal:
            variant = replace(variant, options=variant.options | Option.COMPRESSED)
        is_multisampled = self._high_quality and mesh_pass.target == "scene" and not mesh_pass.internal
        if is_multisampled and not resources.device.profile.exact_centroid:
            variant = replace(variant, options=variant.options | Option.CORRECTED_CENTROID)
        can_share = Option.FULL_LIGHT in variant.options and not variant.options & _UNSHARED_PROBES
        if resources.device.profile.share_probes and can_share:
            variant = replace(variant, options=variant.options | Option.SHARED_PROBES)
        variant = within_sampler_limit(variant, resources.device.limits["GL_MAX_TEXTURE_IMAGE_UNITS"])
        program, source = (resources.internal_shaders if mesh_pass.internal else resources.shaders).build(variant)
        users_names = {glsl: name for name, glsl in source.glsl_names.items()}
        keys = [self._samplers.key(slot, users_names.get(slot.name, slot.name)) for slot in program.samplers]
        textures = [resources.textures.get(key) for key in keys]
        return Pipeline(
            variant,
            source,
            program,
            state,
            keys,
            [(GL.TEXTURE0 + slot.unit, *texture[:2]) for slot, texture in zip(program.samplers, textures, strict=True)],
            list(uniform_values(self.material, program, users_names)),
            (program, mesh_pass.target, self._high_quality, state, *(texture.signature for texture in textures)),
        )
