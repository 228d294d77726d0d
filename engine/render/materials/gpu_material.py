"""A material made ready for GL: for each pass a program, its textures, its values and its state."""

import math
import struct
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np

from engine.core.arrays import srgb_to_linear
from engine.core.diagnostics import InputError
from engine.formats.models.model import NO_UV_TRANSFORM
from engine.gpu.blocks import MATERIAL_BINDING, Block
from engine.gpu.program import Program, SamplerSlot
from engine.gpu.raw import GL
from engine.gpu.state import Blend, DrawState
from engine.gpu.textures import Timeline, Upload
from engine.render.materials.flags import MaterialFlags, Pass, VariantContext, passes_of, shader_of, variant_of
from engine.render.resources import Resources
from engine.scene.animation.flipbook import cycle_position
from engine.scene.material import Material
from engine.scene.texture import SamplerKind, Texture
from engine.shading.assemble import ProgramSource
from engine.shading.features import TEXTURED, Option
from engine.shading.stage import ENGINE_UNIFORMS
from engine.shading.variant import Variant

# In the order of `map_uv_rows`.
_MAPS = ("normal_map", "metallic_roughness_map", "occlusion_map", "emissive_map")
# Texels of its own slope, away from the sun. Without it, two taps leave a saw-toothed line of shade in a sunlit inside
# corner. It lets light in under a wall with no thickness, so a two-sided face, which may be one, goes without.
_FAST_CASTER_OFFSET = -0.75
_ENGINE_UNIFORM_TYPES = {
    "u_time": "float",
    **dict.fromkeys(("u_view", "u_projection"), "mat4"),
    **dict.fromkeys(("u_camera_position", "u_sun_direction", "u_sun_color"), "vec3"),
}


@dataclass(eq=False)
class Pipeline:
    variant: Variant
    source: ProgramSource
    program: Program
    state: DrawState
    texture_keys: list[Upload | Timeline]
    textures: list[tuple[int, int, int]]  # unit, target, name
    values: list[tuple[Any, bytes]]
    signature: Hashable  # pipelines that share one cost the driver one compile
    warm: bool = False


class GpuMaterial:
    """Raises InputError when a shader does not compile or a value does not fit its uniform."""

    def __init__(
        self, material: Material, traits: MaterialFlags, surroundings: VariantContext, resources: Resources
    ) -> None:
        self.material, self.traits, self.surroundings = material, traits, surroundings
        self.revision = material.changes.value
        self._resources = resources
        self._shader = shader_of(material)
        self._texture = material.texture if TEXTURED in material.features else None
        self._animation = material.animation if TEXTURED in material.features else None
        self._cycle_ms = int(self._animation.timeline(material.animation_mode)[-1, 0]) if self._animation else 1
        self._check_engine_uniforms()
        self.pipelines = {name: self._pipeline(name) for name in passes_of(traits, surroundings)}
        self.block = Block(resources.device.ctx, "material.glsl", MATERIAL_BINDING)
        self.block.write(self._block_values())
        self.plays = bool(self._animation) or any(material.texture_velocity)
        self.motion = {"sw_uv_scroll": bytes(8), "sw_cycle_ms": bytes(4)}
        self.shadow_reads = self._shadow_reads()
        self.variants = [pipeline.variant for name, pipeline in self.pipelines.items() if name != "depth"]
        self.texture_keys = [key for pipeline in self.pipelines.values() for key in pipeline.texture_keys]

    @cached_property
    def shadow_key(self) -> Hashable:
        """Equal for looks that draw the same shadow."""
        if (pipeline := self.pipelines.get("shadow")) is None:
            return None
        variant = pipeline.variant
        reads_attributes = self.traits.alpha != "opaque" or variant.vertex or variant.fragment
        attributes = (self.block.data, self.revision if self.plays else None) if reads_attributes else None
        return variant, pipeline.state, tuple(pipeline.texture_keys), tuple(pipeline.values), attributes

    def advance(self, time: float) -> None:
        """Reduce the material's clock in float64, to what the shader's floats can hold exactly."""
        material = self.material
        elapsed = material.playback.elapsed(time)
        # Two repeats are also one mirrored repeat. A clamped texture never comes round.
        periods = [math.inf if wrap == "clamp" else 2.0 for wrap in self._wrap_of(self._texture)]
        scroll = [
            math.fmod(speed * elapsed, period) for speed, period in zip(material.texture_velocity, periods, strict=True)
        ]
        self.motion = {
            "sw_uv_scroll": np.array(scroll, np.float32).tobytes(),
            "sw_cycle_ms": struct.pack("i", cycle_position(elapsed, self._cycle_ms, material.animation_mode)),
        }

    def release(self) -> None:
        self.block.release()

    def _shadow_reads(self) -> frozenset[str]:
        """What its shadow depends on besides the sun's direction: `u_` uniforms, and `motion` for a playing texture."""
        if "shadow" not in self.pipelines:
            return frozenset()
        active = self.pipelines["shadow"].program.engine_uniforms.keys()
        reads = active & {"u_time", "u_camera_position", "u_sun_color"}
        return frozenset(reads | {"motion"} if self.plays and active & self.motion.keys() else reads)

    def _pipeline(self, drawn_in: Pass) -> Pipeline:
        variant = variant_of(self.material, self.traits, self.surroundings, drawn_in)
        library = self._resources.own_shaders if drawn_in == "depth" else self._resources.shaders
        program, source = library.build(variant)
        users_names = {glsl: name for name, glsl in source.glsl_names.items()}
        keys = [self._texture_key(slot, users_names.get(slot.name, slot.name)) for slot in program.samplers]
        textures = [self._resources.textures.get(key) for key in keys]
        values = []
        for glsl_name, slot in program.values.items():
            name = users_names.get(glsl_name, glsl_name)
            declared = self._declared(name)
            is_array = slot.uniform.array_length > 1 or bool(declared and declared.array_size)
            try:
                values.append((slot.uniform, slot.encode(name, self.material.uniforms, is_array)))
            except ValueError as error:
                raise self._uniform_error(name, error) from None
        state = self._state(drawn_in, variant)
        multisampled = self.surroundings.settings.quality == "high"
        return Pipeline(
            variant,
            source,
            program,
            state,
            keys,
            [(GL.TEXTURE0 + slot.unit, *texture[:2]) for slot, texture in zip(program.samplers, textures, strict=True)],
            values,
            (program, drawn_in, multisampled, state, *(texture.signature for texture in textures)),
        )

    def _state(self, drawn_in: Pass, variant: Variant) -> DrawState:
        if drawn_in == "shadow":  # the clamp keeps what lies nearer the sun than the map reaches
            backs_cast = self.material.two_sided or self.material.two_sided_shadows
            steps_back = self.surroundings.settings.quality == "fast" and not self.material.two_sided
            offset = _FAST_CASTER_OFFSET if steps_back else 0.0
            return DrawState(cull_back=not backs_cast, depth_offset=offset, depth_clamp=True)
        state = DrawState(cull_back=not self.material.two_sided, depth_offset=self.material.depth_offset)
        if drawn_in == "depth":  # just behind the surface, whose own draw must still pass
            return state._replace(color_write=False, depth_offset=-0.5)
        if drawn_in == "peel":
            return state._replace(blend="nearest", depth_write=False)
        if drawn_in == "lines":
            return state._replace(lines=True, depth_write=False)
        if self.surroundings.settings.debug == "wireframe":
            state = state._replace(depth_offset=-1.5)  # lines take no offset, so the faces step back
        if self.traits.blended:
            blend: Blend = "add" if self.traits.alpha == "add" else "blend"
            return state._replace(blend=blend, depth_write=False)
        if self.traits.alpha == "opaque":  # small things come first, so a poster wins over its wall
            return state._replace(depth_func=GL.LESS)
        return state._replace(alpha_to_coverage=Option.ALPHA_MASK | Option.HIGH_QUALITY in variant.options)

    def _texture_key(self, slot: SamplerSlot, name: str) -> Upload | Timeline:
        material, blanks = self.material, self._resources.blanks
        if name == "sw_timeline" and self._animation:
            return Timeline(self._animation, material.animation_mode)
        if name.removeprefix("sw_") in _MAPS and name.startswith("sw_"):
            return replace(self._upload(getattr(material, name[3:])), is_color=name == "sw_emissive_map")
        if name == "sw_main_texture":
            return self._as_color(self._main_upload(slot))
        if slot.kind not in get_args(SamplerKind) and not (name == "texture" and self._animation):
            raise self._uniform_error(name, ValueError(f"a material cannot fill a {slot.kind}"))
        kind: Any = slot.kind
        try:
            if name in material.uniforms and kind != "sampler2DArray":
                upload = self._upload(material.uniforms.texture(name, kind))
            elif name == "texture" or kind == "sampler2D":
                # An unset sampler reads unit 0 in plain OpenGL, where old shaders expect the main texture.
                upload = self._main_upload(slot)
            else:
                upload = self._upload(Texture(blanks[kind], kind))
        except ValueError as error:
            raise self._uniform_error(name, error) from None
        if any(not stage.is_hook and stage.mentions(name) for stage in self._shader.stages):
            return upload  # a whole stage gets the file's values
        if name == "texture":
            return replace(self._as_color(upload), decoded_by_sampler=True)
        cuts_out = self._shader.fragment and self._shader.fragment.mentions("alpha")
        return self._with_transparency(upload) if cuts_out else upload

    def _main_upload(self, slot: SamplerSlot) -> Upload:
        kind: Any = slot.kind
        if self._animation and kind == "sampler2DArray":
            sampling = self._upload(self._texture or Texture(self._animation.frames[0]))
            return replace(sampling, source=self._animation, kind=kind)
        return self._upload(
            self._texture.as_kind(kind) if self._texture else Texture(self._resources.blanks[kind], kind)
        )

    def _upload(self, texture: Texture) -> Upload:
        sampling = texture.filter or self.material.filter or "linear"
        high_quality = self.surroundings.settings.quality == "high"
        return Upload(texture.image, texture.kind, sampling, self._wrap_of(texture), high_quality=high_quality)

    def _wrap_of(self, texture: Texture | None) -> Any:
        if texture and texture.wrap:
            return texture.wrap
        clamps = texture is not None and texture.kind in ("sampler1D", "sampler1DShadow", "samplerCube")
        return (self.material.wrap or ("clamp" if clamps else "repeat"),) * 2

    def _as_color(self, upload: Upload) -> Upload:
        return replace(self._with_transparency(upload), is_color=True)

    def _with_transparency(self, upload: Upload) -> Upload:
        if self.traits.alpha == "opaque" or upload.source.alpha_mode == "opaque":
            return upload
        # In steps, so that dragging the cutoff does not send the texture again each frame.
        cutoff = round(self.material.alpha_cutoff * 20) / 20 if self.traits.alpha == "mask" else None
        return replace(upload, transparent=True, cutoff=cutoff)

    def _block_values(self) -> dict[str, Any]:
        material = self.material
        main = _uv_matrix(self._texture)
        # A degenerate main transform has no inverse, and shows one texel anyway.
        undo = np.linalg.inv(main) if abs(np.linalg.det(main)) > 1e-12 else np.eye(3)
        rows = np.zeros((1 + len(_MAPS), 2, 4))
        rows[..., :3] = [main[:2], *((_uv_matrix(getattr(material, name)) @ undo)[:2] for name in _MAPS)]
        color, emissive = srgb_to_linear([material.color, material.emissive])
        plain = ("opacity", "alpha_cutoff", "roughness", "metallic", "specular", "sky_reflection", "normal_scale")
        return {name: getattr(material, name) for name in (*plain, "occlusion_strength")} | {
            "color": color,
            "emissive": emissive,
            "additive": self.traits.alpha == "add",
            "uv_rows": rows[0],
            "map_uv_rows": rows[1:].reshape(-1, 4),
            "legacy_color": (*material.color, material.opacity),
        }

    def _declared(self, name: str) -> Any:
        return next((stage.uniforms[name] for stage in self._shader.stages if name in stage.uniforms), None)

    def _check_engine_uniforms(self) -> None:
        for name in ENGINE_UNIFORMS:
            declared, wanted = self._declared(name), _ENGINE_UNIFORM_TYPES[name]
            if declared and (declared.type.replace("4x4", "4") != wanted or declared.array_size):
                raise InputError(declared.path, declared.line, f"the engine sets '{name}'; declare it as a {wanted}")

    def _uniform_error(self, name: str, error: ValueError) -> InputError:
        declared, owner = self._declared(name), f" of material '{self.material.name}'" if self.material.name else ""
        path, line = (declared.path, declared.line) if declared else (None, None)
        return InputError(path, line, f"cannot set uniform '{name}'{owner}: {error}")


def _uv_matrix(texture: Texture | None) -> np.typing.NDArray[np.float64]:
    return np.array([*(texture.transform if texture else NO_UV_TRANSFORM), 0, 0, 1]).reshape(3, 3)
