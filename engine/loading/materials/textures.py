"""A material's main texture and its other maps."""

import dataclasses
from typing import Any, cast

from engine.core.material_schema import MAPS
from engine.formats.material_xml import SAMPLER_TYPES, MaterialEntry, UniformEntry
from engine.formats.models.model import ImageReference, ModelMaterial
from engine.loading.assets.images import Images, texture_of_kind
from engine.loading.assets.search import BUNDLED_FALLBACK_IMAGE, suffix_of
from engine.loading.context import Context
from engine.loading.materials import maps
from engine.loading.materials.provenance import MaterialProvenance, TextureSource, UniformResolution
from engine.loading.materials.uniforms import choose_type, declaration, reference_of
from engine.scene.animation.flipbook import Animation
from engine.scene.shader import Shader
from engine.scene.textures.texture import Image, SamplerKind, Texture

_SOLID_KINDS = ("sampler3D", "samplerCube")


class Textures:
    """For one material. It notes in `provenance` what it chose."""

    def __init__(self, model: ModelMaterial, provenance: MaterialProvenance, images: Images, context: Context) -> None:
        self._model, self._provenance, self._images, self._context = model, provenance, images, context
        self._entry, self._default = provenance.entry, provenance.default_entry

    def main(self, shader: Shader, animation: Animation | None) -> Texture | None:
        uniform = self._texture_uniform(self._entry)
        uniform = uniform or (None if self._model.texture else self._texture_uniform(self._default))
        kind, uniform = self._kind(uniform, shader)
        image, source = (animation.frames[0], "animation") if animation else self._main_image(uniform, kind, shader)
        self._provenance.texture, self._provenance.texture_source = image.path if image else None, source
        if kind == "sampler2D" and not animation:
            image = self._with_opacity(image)
        if image is None:
            return None
        texture = self._sampled(image, self._model.texture or self._model.opacity_map)
        place = self._model.texture or ImageReference("", self._provenance.model)
        if self._entry:
            place = ImageReference("", self._entry.path, self._entry.line)
        if uniform:
            place = reference_of(uniform)
            texture = dataclasses.replace(
                texture, filter=place.filter or texture.filter, wrap=place.wrap or texture.wrap, srgb=uniform.srgb
            )
            if place.filter:
                texture = dataclasses.replace(texture, min_filter=None, mip_filter=None)
            noted = self._provenance.uniforms["texture"]
            self._provenance.uniforms["texture"] = dataclasses.replace(noted, value=self._provenance.texture)
        return texture if animation else texture_of_kind(texture, kind, place)

    def others(self, listed: dict[str, ImageReference]) -> dict[str, Any]:
        """`Material`'s keywords. `listed` holds the maps that material.xml names."""
        model, load, derive = self._model, self._images.load, self._context.cache.derive
        found = {name: self._map(listed.get(name) or getattr(model, name)) for name in MAPS}
        for name in listed:
            if (texture := found[name]) and name == "light_map":
                found[name] = dataclasses.replace(texture, uv_set=1)
            elif texture and model.texture:  # it lies on the surface as the main texture does
                found[name] = self._sampled(texture.image, model.texture)
        if not found["normal_map"] and (bump := load(model.bump_map)):
            found["normal_map"] = self._sampled(
                derive(("bump", bump), lambda: maps.as_normal_map(bump)), model.bump_map
            )
        gloss = load(model.glossiness_map)
        rough = derive(("inverted", gloss), lambda: maps.inverted(gloss)) if gloss else None
        if not found["metallic_roughness_map"] and any(
            pair := (rough or load(model.roughness_map), load(model.metallic_map))
        ):
            image = derive(("packed", pair), lambda: maps.packed(*pair))
            found["metallic_roughness_map"] = self._sampled(
                image, model.glossiness_map or model.roughness_map or model.metallic_map
            )
        if model.specular_glossiness and (both := load(model.specular_glossiness_map)):
            glossiness = model.specular_glossiness[3]
            image = derive(("glossiness", both, glossiness), lambda: maps.from_glossiness(both, glossiness))
            for name, made in (("specular_color_map", both), ("metallic_roughness_map", image)):
                found[name] = found[name] or self._sampled(made, model.specular_glossiness_map)
        return found

    @staticmethod
    def _texture_uniform(entry: MaterialEntry | None) -> UniformEntry | None:
        return entry.uniforms.get("texture") if entry else None

    def _kind(self, uniform: UniformEntry | None, shader: Shader) -> tuple[SamplerKind, UniformEntry | None]:
        declared = declaration(shader, "texture")
        kind = declared.type if declared and declared.type in SAMPLER_TYPES else "sampler2D"
        if uniform is None:
            return cast(SamplerKind, kind), None
        typing = choose_type(uniform, declared, self._context)
        source: Any = "entry" if uniform is self._texture_uniform(self._entry) else "default"
        noted = UniformResolution(typing.type or kind, None, uniform.line, source, True, typing.conflict)
        self._provenance.uniforms["texture"] = noted
        if typing.type in SAMPLER_TYPES:
            return cast(SamplerKind, kind), uniform
        if not typing.conflict:
            self._context.report.warn(uniform.path, uniform.line, "'texture' is the main sampler; name an image for it")
        return cast(SamplerKind, kind), None

    def _main_image(
        self, uniform: UniformEntry | None, kind: SamplerKind, shader: Shader
    ) -> tuple[Image | None, TextureSource]:
        images, entry, own = self._images, self._provenance.named_entry, self._model.texture
        if uniform and (image := images.load_for(kind, reference_of(uniform))):
            return image, "uniform"
        if uniform and kind in _SOLID_KINDS:  # it has been warned of, and a face's picture is no stand-in
            return None, "none"
        if entry is None:
            return (image := images.load(own, "the faces are drawn without it")), "model" if image else "none"
        named = ImageReference(entry.name, entry.path, entry.line)
        # The image with the name `default` is the fallback, and no picture for every plain face.
        if entry is not self._default or own:
            if kind == "samplerCube" and (image := images.cube_from_faces(named)):
                return image, "name"
            path = self._context.search.image_by_stem(entry.name, entry.path, suffix_of(own.name) if own else "")
            is_own = own and own.data is None and path and path == images.find(own)
            if path and (image := images.read(path, own if own and is_own else named)):
                return image, "name"
        if image := images.load(own, "default.rgb is shown", quiet=not self._is_seen(shader)):
            return image, "model"
        if (own or uniform) and kind not in _SOLID_KINDS and (image := images.fallback(named)):
            return image, "bundled default" if image.path == BUNDLED_FALLBACK_IMAGE else "root default"
        return None, "none"

    def _is_seen(self, shader: Shader) -> bool:
        """A whole fragment stage may bring all of its own images. The model's then only names the material."""
        stages, listed = shader.stages, self._entry.uniforms if self._entry else {}
        if not any(stage.kind == "fragment" and not stage.is_hook for stage in stages):
            return True
        samplers = {name for stage in stages for name, found in stage.uniforms.items() if found.type in SAMPLER_TYPES}
        return not samplers or not samplers <= set(listed) or any(stage.mentions("texture") for stage in stages)

    def _with_opacity(self, image: Image | None) -> Image | None:
        own, reference = self._model.texture, self._model.opacity_map
        if reference is None:
            return image
        if (
            own
            and not reference.swizzle
            and (reference.data or self._images.find(reference) or reference.name)
            == (own.data or self._images.find(own) or own.name)
        ):
            return image
        if (opacity := self._images.load(reference)) is None:
            return image
        return self._context.cache.derive(("opacity", image, opacity), lambda: maps.with_opacity(image, opacity))

    def _map(self, reference: ImageReference | None) -> Texture | None:
        image = self._images.load(reference)
        return self._sampled(image, reference) if image else None

    def _sampled(self, image: Image, reference: ImageReference | None) -> Texture:
        """`Material.filter` and `wrap` hold what material.xml says. The model's word yields to the entry's alone."""
        reference = reference or ImageReference("", self._provenance.model)
        written = self._entry.attributes if self._entry else {}
        if "filter" in written:
            reference = dataclasses.replace(reference, filter=None, min_filter=None, mip_filter=None)
        left, bottom, width, height = image.uv_area
        a, b, c, d, e, f = reference.transform
        return Texture(
            image,
            filter=reference.filter,
            wrap=None if "wrap" in written else reference.wrap,
            transform=(a / width, b / width, (c - left) / width, d / height, e / height, (f - bottom) / height),
            uv_set=reference.uv_set,
            min_filter=reference.min_filter,
            mip_filter=reference.mip_filter,
        )
