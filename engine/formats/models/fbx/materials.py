"""FBX materials and their textures, embedded ones included."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.core.folders import base_name
from engine.formats.models.colors import srgb_of, unit
from engine.formats.models.fbx.document import Document, FbxObject
from engine.formats.models.model import ImageReference, ModelMaterial
from engine.formats.models.phong import roughness_of, with_highlights

# The properties that a texture may be connected to, by their last part: FBX's own, then Maya's and 3ds Max's.
_SLOTS = {
    "texture": ("diffusecolor", "basecolor", "tex_color_map", "base_color_map"),
    "normal_map": ("normalmap", "normalcamera", "tex_normal_map", "norm_map"),
    "bump_map": ("bump", "bump_map"),
    "emissive_map": ("emissivecolor", "emissioncolor", "tex_emissive_map", "emit_color_map"),
    "opacity_map": ("transparentcolor", "transparencyfactor", "opacity", "opacity_map", "cutout_map"),
    "roughness_map": ("specularroughness", "tex_roughness_map", "roughness_map"),
    "metallic_map": ("metalness", "tex_metallic_map", "metalness_map"),
    "occlusion_map": ("tex_ao_map", "ao_map"),
}
_FIELDS = {slot: name for name, slots in _SLOTS.items() for slot in slots}
_BLENDER_FIELDS = {
    "shininessexponent": "roughness_map",
    "shininess": "roughness_map",
    "reflectionfactor": "metallic_map",
}
_WHITE = (1.0, 1.0, 1.0)


class Materials:
    def __init__(self, document: Document, path: Path) -> None:
        self._from_blender, self._path = document.from_blender, path
        self._fields = _FIELDS | _BLENDER_FIELDS if document.from_blender else _FIELDS
        self._contents = {video: video.record.child("Content").blob() for video in document.each("Video")}
        # Of several videos of one file, only the first holds it.
        self._by_file = {_file_name(video): data for video, data in self._contents.items() if data}
        uv_sets = [
            [layer.child("Name").text() for layer in item.record.each("LayerElementUV")]
            for item in document.each("Geometry")
        ]
        self._second_uv_sets = {name for names in uv_sets for name in names[1:2]} - {
            n for names in uv_sets for n in names[:1]
        }

    def read(self, source: FbxObject, unnamed: str) -> ModelMaterial:
        maps = self._maps(source)
        # A texture replaces the colour or the number that it is connected to.
        glow = [
            value * source.number("EmissiveFactor", 1)
            for value in (_WHITE if "emissive_map" in maps else source.vector("EmissiveColor"))
        ]
        color = _pbr(source, "basecolor", "base_color") or source.numbers("DiffuseColor") or source.numbers("Diffuse")
        opacity = 1.0 if "opacity_map" in maps else _opacity(source)
        material = ModelMaterial(
            source.name or unnamed,
            color=None if "texture" in maps or len(color) < 3 else srgb_of([unit(value) for value in color[:3]]),
            opacity=opacity if opacity < 1 else None,
            emissive=srgb_of(glow)
            if max(glow) > 0
            else _WHITE
            if "emissive_map" in maps and not self._from_blender
            else None,
            **maps,
        )
        exponent = max(source.number("Shininess", source.number("ShininessExponent", 20)), 0)
        if self._from_blender:  # it writes the Principled shader's inputs under Phong's names
            roughness, metallic = [1 - math.sqrt(exponent) / 10], [source.number("ReflectionFactor", 0)]
            material = replace(material, specular=unit(4 * source.number("SpecularFactor", 0.25)))
            material = replace(material, normal_scale=source.number("BumpFactor", 1) or 1.0)
        else:
            roughness, metallic = _pbr(source, "specularroughness", "roughness"), _pbr(source, "metalness", "metallic")
        if roughness or metallic or {"roughness_map", "metallic_map"} & maps.keys():
            return replace(
                material,
                roughness=1.0 if "roughness_map" in maps else unit(next(iter(roughness), 0.5)),
                metallic=1.0 if "metallic_map" in maps else unit(next(iter(metallic), 0)),
            )
        if source.record.child("ShadingModel").text().lower() == "lambert":
            return material
        red, green, blue = (
            unit(value * source.number("SpecularFactor", 1)) for value in source.vector("SpecularColor")
        )
        return with_highlights(material, (red, green, blue), roughness_of(exponent))

    def _maps(self, source: FbxObject) -> dict[str, Any]:
        maps: dict[str, ImageReference] = {}
        for slot, item in source.inputs:
            # A layered texture, or a bump node, stands between the material and the image.
            texture = next(
                (
                    found
                    for found in (item, *item.connected("Texture"))
                    if found.kind == "Texture" and _file_name(found)
                ),
                None,
            )
            if texture and (name := self._fields.get(slot.rpartition("|")[2].lower())):
                maps.setdefault(name, self._image(texture))
        main, alpha = maps.get("texture"), maps.get("opacity_map")
        if main and alpha and (main.name, main.data) == (alpha.name, alpha.data):
            maps["opacity_map"] = main
        return maps

    def _image(self, texture: FbxObject) -> ImageReference:
        video = next(iter(texture.connected("Video")), texture)
        data = (
            self._contents.get(video) or self._by_file.get(_file_name(video)) or self._by_file.get(_file_name(texture))
        )
        name = _file_name(texture)
        if not base_name(name).strip("."):  # an image that was packed in Blender has no file name
            name = video.name or name
        elif data:
            name = base_name(name)
        (scale_u, scale_v, _), (shift_u, shift_v, _) = texture.vector("Scaling", 1), texture.vector("Translation")
        clamps = [texture.number(f"WrapMode{axis}", 0) == 1 for axis in "UV"]
        return ImageReference(
            name,
            self._path,
            data=data,
            wrap=("clamp" if clamps[0] else "repeat", "clamp" if clamps[1] else "repeat") if any(clamps) else None,
            transform=(scale_u, 0.0, shift_u, 0.0, scale_v, shift_v),
            uv_set=int(texture.text("UVSet") in self._second_uv_sets),
        )


def _file_name(item: FbxObject) -> str:
    return next(
        filter(None, (item.record.child(key).text() for key in ("RelativeFilename", "FileName", "Filename"))), ""
    )


def _pbr(source: FbxObject, *names: str) -> list[float]:
    """The value of a property that Maya or 3ds Max adds, such as `Maya|baseColor`."""
    found = {name.rpartition("|")[2].lower(): name for name in source.own if "|" in name}
    return next((source.numbers(found[name]) for name in names if name in found), [])


def _opacity(source: FbxObject) -> float:
    """Programs disagree on TransparencyFactor, and agree on Opacity where they write it."""
    if "Opacity" in source.own:
        return unit(source.number("Opacity", 1))
    clear = source.number("TransparencyFactor", 0)
    return 1 - unit(clear if clear < 1 else max(source.vector("TransparentColor"))) or 1.0
