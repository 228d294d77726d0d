"""glTF materials, textures and samplers."""

import math
from collections.abc import Sequence
from dataclasses import replace

from engine.core.arrays import Vec3, linear_to_srgb
from engine.core.diagnostics import Report
from engine.formats.models.gltf.buffers import Buffers, embedded_bytes, is_network_address, local_name
from engine.formats.models.gltf.document import Entry
from engine.formats.models.model import NO_UV_TRANSFORM, AlphaMode, ImageReference, ModelMaterial, UvTransform, Wrap

_ALPHA_MODES: dict[str, AlphaMode] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
_NEAREST = 9728
_CLEAR_GLASS_OPACITY = 0.2


class Materials:
    """Reads a material when a primitive first uses it."""

    def __init__(self, document: Entry, buffers: Buffers, report: Report) -> None:
        self._buffers, self._report = buffers, report
        self._materials, self._textures = document.children("materials"), document.children("textures")
        self._images, self._samplers = document.children("images"), document.children("samplers")
        self._numbers: dict[int | None, tuple[int, int]] = {}
        self._references: dict[int, ImageReference | None] = {}
        self.used: list[ModelMaterial] = []

    def of(self, primitive: Entry) -> tuple[int, int]:
        """The material's place in `used`, and the set of texture coordinates that it reads."""
        index = primitive.index("material", self._materials) if "material" in primitive else None
        if index not in self._numbers:
            if index is None:
                material, uv_set = ModelMaterial(f"material_{len(self._materials)}", two_sided=False), 0
            else:
                material, uv_set = self._read(self._materials[index], f"material_{index}")
            self._numbers[index] = len(self.used), uv_set
            self.used.append(material)
        return self._numbers[index]

    def _read(self, entry: Entry, unnamed: str) -> tuple[ModelMaterial, int]:
        name, uv_sets = entry.text("name") or unnamed, []

        def texture(owner: Entry, key: str) -> ImageReference | None:
            if key not in owner:
                return None
            use = owner.child(key)
            moved = use.extension("KHR_texture_transform")
            uv_sets.append((moved or use).integer("texCoord", use.integer("texCoord", 0)))
            if uv_sets[-1] != uv_sets[0]:
                self._report.warn(entry.path, None, f"'{name}' has its {key} on a second set of UVs; it is left out")
                return None
            image = self._texture(self._textures[use.index("index", self._textures)])
            return image and replace(image, transform=_uv_transform(moved) if moved else NO_UV_TRANSFORM)

        pbr, glossy = entry.child("pbrMetallicRoughness"), entry.extension("KHR_materials_pbrSpecularGlossiness")
        base, prefix = (glossy, "diffuse") if glossy else (pbr, "baseColor")
        *color, opacity = base.numbers(f"{prefix}Factor", (1, 1, 1, 1))
        alpha = _ALPHA_MODES.get(entry.text("alphaMode", "OPAQUE").upper())
        strength = _factor(entry, "KHR_materials_emissive_strength", "emissiveStrength")
        emissive = [
            value * (1 if strength is None else strength) for value in entry.numbers("emissiveFactor", (0,) * 3)
        ]
        specular = _factor(entry, "KHR_materials_specular", "specularFactor")
        material = ModelMaterial(
            name,
            color=_srgb([_unit(value) for value in color]) if f"{prefix}Factor" in base else None,
            opacity=None if alpha == "opaque" else _unit(opacity),
            alpha=alpha or entry.fail("should be OPAQUE, MASK or BLEND", "alphaMode"),
            alpha_cutoff=_unit(entry.number("alphaCutoff", 0.5)) if alpha == "mask" else None,
            two_sided=entry.flag("doubleSided"),
            lit=False if entry.extension("KHR_materials_unlit") else None,
            roughness=_unit(1 - glossy.number("glossinessFactor", 1) if glossy else pbr.number("roughnessFactor", 1)),
            metallic=0.0 if glossy else _unit(pbr.number("metallicFactor", 1)),
            specular=None if specular is None else _unit(specular),
            emissive=_srgb(emissive) if max(emissive) > 0 else None,
            normal_scale=entry.child("normalTexture").number("scale", 1),
            occlusion_strength=_unit(entry.child("occlusionTexture").number("strength", 1)),
            texture=texture(base, f"{prefix}Texture"),
            emissive_map=texture(entry, "emissiveTexture") if max(emissive) > 0 else None,
            normal_map=texture(entry, "normalTexture"),
            metallic_roughness_map=texture(base, "metallicRoughnessTexture"),
            occlusion_map=texture(entry, "occlusionTexture"),
        )
        if glossy and "specularGlossinessTexture" in glossy:  # the factor alone would make a mirror of everything
            material = replace(material, roughness=0.6)
        glass = entry.extension("KHR_materials_transmission")
        if glass and "transmissionTexture" not in glass and (passed := _unit(glass.number("transmissionFactor", 0))):
            material = replace(material, alpha="blend", opacity=1 - passed * (1 - _CLEAR_GLASS_OPACITY))
        return material, uv_sets[0] if uv_sets else 0

    def _texture(self, texture: Entry) -> ImageReference | None:
        source = texture if "source" in texture else texture.extension("EXT_texture_webp") or texture
        source = source if "source" in source else texture.extension("MSFT_texture_dds") or texture
        if "source" not in source:
            self._report.warn(texture.path, None, f"{texture.place} has no image that can be read; it is left out")
            return None
        index = source.index("source", self._images)
        if index not in self._references:
            self._references[index] = self._image(self._images[index])
        image = self._references[index]
        if image is None or "sampler" not in texture:
            return image
        sampler = self._samplers[texture.index("sampler", self._samplers)]
        wrap_s, wrap_t = (_WRAPS.get(sampler.integer(key, 0), "repeat") for key in ("wrapS", "wrapT"))
        image = replace(image, wrap=(wrap_s, wrap_t))
        if "magFilter" not in sampler:
            return image
        return replace(image, filter="nearest" if sampler.integer("magFilter") == _NEAREST else "linear")

    def _image(self, image: Entry) -> ImageReference | None:
        uri, path = image.text("uri"), image.path
        if "bufferView" in image:
            view = self._buffers.view(image)[0]
            self._buffers.spend(len(view), image)
            return ImageReference(image.text("name"), path, data=bytes(view))
        if is_network_address(uri):
            problem = f"is at the network address '{uri[:100]}'; download it and name it by its path"
        elif not uri:
            problem = "has neither a uri nor a buffer view; it is left out"
        else:
            try:
                data = embedded_bytes(uri)
                name = local_name(uri, path.parent) if data is None else image.text("name")
                return ImageReference(name, path, data=data)
            except ValueError:
                problem = "is not valid base64; it is left out"
        self._report.warn(path, None, f"{image.place} {problem}")
        return None


def _unit(value: float) -> float:
    return float(min(max(value, 0), 1))


def _srgb(linear: Sequence[float]) -> Vec3:
    red, green, blue = linear_to_srgb(linear).round(7).tolist()
    return red, green, blue


def _factor(material: Entry, extension: str, key: str) -> float | None:
    values = material.extension(extension)
    return values.number(key, 1) if values else None


def _uv_transform(moved: Entry) -> UvTransform:
    """glTF scales, turns and then shifts UVs whose v runs down. Ours runs up, before the transform and after it."""
    (shift_u, shift_v), (scale_u, scale_v) = moved.numbers("offset", (0, 0)), moved.numbers("scale", (1, 1))
    cos, sin = math.cos(moved.number("rotation", 0)), math.sin(moved.number("rotation", 0))
    a, b, d, e = cos * scale_u, sin * scale_v, -sin * scale_u, cos * scale_v
    return a, -b, b + shift_u, -d, e, 1 - e - shift_v
