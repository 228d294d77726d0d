"""Which texture each of a material's samplers gets, and how it is sampled."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from engine.core.material_schema import ATTRIBUTES, MAPS
from engine.gpu.program import SamplerSlot
from engine.gpu.textures.cache import Timeline, Upload
from engine.gpu.textures.compressed import gl_format
from engine.render.materials.flags import MaterialFlags, shader_of
from engine.render.materials.packing import is_on_other_uvs, main_texture, uniform_error
from engine.scene.animation.flipbook import Animation
from engine.scene.material import Material
from engine.scene.textures.texture import Image, SamplerKind, Texture

# White, for a sampler that nothing fills. Not 1x1, for which drivers compile another shader.
_FLAT, _CUBE = (Image(np.full((layers, 2, 2, 4), 255, np.uint8)) for layers in (1, 6))
_BLANKS = {kind: _CUBE if kind == "samplerCube" else _FLAT for kind in get_args(SamplerKind)}


class Samplers:
    """Gives each sampler of a material's programs its key in the texture cache."""

    def __init__(
        self, material: Material, flags: MaterialFlags, high_quality: bool, compressed_formats: Collection[str]
    ) -> None:
        self._material, self._flags, self._high_quality = material, flags, high_quality
        self._shader, self._texture = shader_of(material), main_texture(material)
        self._animation = material.flipbook
        self._compressed_formats = compressed_formats
        self._built_in = {name: self._map_upload(name) for name in MAPS if getattr(material, name)}
        if self._texture and not self._animation:
            self._built_in["main_texture"] = self._kept_compressed(
                self._as_color(self._upload(self._texture.as_kind("sampler2D")))
            )
        self.top_first = {name for name, upload in self._built_in.items() if upload.compressed}

    def key(self, slot: SamplerSlot, name: str) -> Upload | Timeline:
        material = self._material
        if name == "sw_timeline" and self._animation:
            return Timeline(self._animation, material.animation_mode)
        if name.startswith("sw_") and name[3:] in self._built_in:
            return self._built_in[name[3:]]
        if name == "sw_main_texture":
            return self._as_color(self._main_upload(slot))
        if slot.kind not in get_args(SamplerKind) and not (name == "texture" and self._animation):
            raise uniform_error(material, name, f"a material cannot fill a {slot.kind}")
        kind: Any = slot.kind
        is_given = name in material.uniforms and kind != "sampler2DArray"
        try:
            if is_given:
                upload = self._upload(material.uniforms.texture(name, kind))
            elif name == "texture" or kind == "sampler2D":
                # An unset sampler reads unit 0 in plain OpenGL, where old shaders expect the main texture.
                upload = self._main_upload(slot)
            else:
                upload = self._upload(Texture(_BLANKS[kind], kind))
        except ValueError as error:
            raise uniform_error(material, name, str(error)) from None
        stages = self._shader.stages
        texture = material.uniforms.texture(name, kind) if is_given else self._texture if name == "texture" else None
        decodes = (texture and texture.srgb) or any(name in stage.srgb_samplers for stage in stages)
        in_whole_stage = any(not stage.is_hook and stage.mentions(name) for stage in stages)
        if name == "texture" and not in_whole_stage:
            return replace(self._as_color(upload), decoded_by_sampler=True)
        if not in_whole_stage and self._shader.fragment and self._shader.fragment.mentions("alpha"):
            upload = self._with_transparency(upload)
        return replace(upload, is_color=True, decoded_by_sampler=True) if decodes else upload

    def _map_upload(self, name: str) -> Upload:
        material, is_color = self._material, ATTRIBUTES[name].is_color
        texture = getattr(material, name)
        image = texture.image if is_color else texture.image.as_data
        upload = replace(self._upload(texture), source=image, is_color=is_color, decoded_by_sampler=is_color)
        if material.frames and material.plays_sheet:
            is_sheet = not is_on_other_uvs(material, name) and np.less_equal(material.frames, image.size).all()
            frames = Animation.of_sheet(image, material.frames if is_sheet else (1, 1))
            return replace(upload, source=frames, kind="sampler2DArray")
        return self._kept_compressed(upload, name == "normal_map")

    def _kept_compressed(self, upload: Upload, is_normal_map: bool = False) -> Upload:
        """The same as the file's blocks, where the driver takes them and they show the same picture."""
        blocks = upload.source.compressed if isinstance(upload.source, Image) else None
        if (
            not blocks
            or blocks.format not in self._compressed_formats
            or not gl_format(blocks, upload.decoded_by_sampler)
        ):
            return upload
        if (len(blocks.levels) == 1 and upload.mip_filter != "none") or (blocks.format == "bc5" and not is_normal_map):
            return upload
        return replace(upload, compressed=True, is_color=False, transparent=False, cutoff=None)

    def _main_upload(self, slot: SamplerSlot) -> Upload:
        kind: Any = slot.kind
        if self._animation and kind == "sampler2DArray":
            sampling = self._upload(self._texture or Texture(self._animation.frames[0]))
            return replace(sampling, source=self._animation, kind=kind)
        return self._upload(self._texture.as_kind(kind) if self._texture else Texture(_BLANKS[kind], kind))

    def _upload(self, texture: Texture) -> Upload:
        sampling = texture.filter or self._material.filter or "linear"
        return Upload(
            texture.image,
            texture.kind,
            sampling,
            self._material.wrap_of(texture),
            high_quality=self._high_quality,
            min_filter=texture.min_filter,
            mip_filter=texture.mip_filter,
        )

    def _as_color(self, upload: Upload) -> Upload:
        return replace(self._with_transparency(upload), is_color=True)

    def _with_transparency(self, upload: Upload) -> Upload:
        if self._flags.coverage == "opaque" or upload.source.alpha_mode == "opaque":
            return upload
        # In steps, so that dragging the cutoff does not send the texture again each frame.
        cutoff = round(min(self._material.alpha_cutoff, 1) * 20) / 20 if self._flags.coverage == "mask" else None
        return replace(upload, transparent=True, cutoff=cutoff)
