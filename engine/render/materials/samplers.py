"""Which texture each of a material's samplers gets, and how it is sampled."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np

from engine.core.material_schema import MAPS
from engine.gpu.program import SamplerSlot
from engine.gpu.textures import Timeline, Upload
from engine.render.materials.flags import MaterialFlags, shader_of
from engine.render.materials.packing import main_texture, uniform_error
from engine.scene.material import Material
from engine.scene.texture import Image, SamplerKind, Texture
from engine.shading.features import TEXTURED

# White, for a sampler that nothing fills. Not 1x1, for which drivers compile another shader.
_FLAT, _CUBE = (Image(np.full((layers, 2, 2, 4), 255, np.uint8)) for layers in (1, 6))
_BLANKS = {kind: _CUBE if kind == "samplerCube" else _FLAT for kind in get_args(SamplerKind)}


class Samplers:
    """Gives each sampler of a material's programs its key in the texture cache."""

    def __init__(self, material: Material, flags: MaterialFlags, high_quality: bool) -> None:
        self._material, self._flags, self._high_quality = material, flags, high_quality
        self._shader, self._texture = shader_of(material), main_texture(material)
        self._animation = material.animation if TEXTURED in material.features else None

    def key(self, slot: SamplerSlot, name: str) -> Upload | Timeline:
        material = self._material
        if name == "sw_timeline" and self._animation:
            return Timeline(self._animation, material.animation_mode)
        if name.removeprefix("sw_") in MAPS and name.startswith("sw_"):
            return replace(self._upload(getattr(material, name[3:])), is_color=name == "sw_emissive_map")
        if name == "sw_main_texture":
            return self._as_color(self._main_upload(slot))
        if slot.kind not in get_args(SamplerKind) and not (name == "texture" and self._animation):
            raise uniform_error(material, name, f"a material cannot fill a {slot.kind}")
        kind: Any = slot.kind
        try:
            if name in material.uniforms and kind != "sampler2DArray":
                upload = self._upload(material.uniforms.texture(name, kind))
            elif name == "texture" or kind == "sampler2D":
                # An unset sampler reads unit 0 in plain OpenGL, where old shaders expect the main texture.
                upload = self._main_upload(slot)
            else:
                upload = self._upload(Texture(_BLANKS[kind], kind))
        except ValueError as error:
            raise uniform_error(material, name, str(error)) from None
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
        return self._upload(self._texture.as_kind(kind) if self._texture else Texture(_BLANKS[kind], kind))

    def _upload(self, texture: Texture) -> Upload:
        sampling = texture.filter or self._material.filter or "linear"
        return Upload(
            texture.image, texture.kind, sampling, wrap_of(self._material, texture), high_quality=self._high_quality
        )

    def _as_color(self, upload: Upload) -> Upload:
        return replace(self._with_transparency(upload), is_color=True)

    def _with_transparency(self, upload: Upload) -> Upload:
        if self._flags.alpha == "opaque" or upload.source.alpha_mode == "opaque":
            return upload
        # In steps, so that dragging the cutoff does not send the texture again each frame.
        cutoff = round(self._material.alpha_cutoff * 20) / 20 if self._flags.alpha == "mask" else None
        return replace(upload, transparent=True, cutoff=cutoff)


def wrap_of(material: Material, texture: Texture | None) -> Any:
    if texture and texture.wrap:
        return texture.wrap
    clamps = texture is not None and texture.kind in ("sampler1D", "sampler1DShadow", "samplerCube")
    return (material.wrap or ("clamp" if clamps else "repeat"),) * 2
