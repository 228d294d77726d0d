"""A scene's materials as a model's."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from engine.core.material_schema import ATTRIBUTES, MAPS
from engine.export.tree.images import portable_bytes
from engine.formats.models.model import ImageReference, ModelMaterial
from engine.scene.material import Material
from engine.scene.textures.texture import Image, Texture
from engine.shading.features import TEXTURED

# Other programs draw a collision shape like any mesh, so it gets a material that cannot be seen.
INVISIBLE = ModelMaterial("collision", opacity=0.0, alpha="mask", cast_shadows=False, linear_vertex_colors=True)
_VALUES = [field.name for field in fields(ModelMaterial) if field.name in ATTRIBUTES and field.name not in MAPS]


class BakedMaterial(Material):
    """What a bake made of another material. Its name is that one's name in its model."""


class MaterialRecords:
    """Encodes each image once."""

    def __init__(self) -> None:
        self._files: dict[tuple[Image, bool], bytes] = {}
        self._names: dict[Image, str] = {}

    def record(self, material: Material, name: str, *, collides: bool = True) -> ModelMaterial:
        """`name` is the model's for it. Its own name stays with its texture."""
        values: dict[str, Any] = {each: getattr(material, each) for each in _VALUES}
        values["collide"] &= collides
        values = {each: value for each, value in values.items() if value != ATTRIBUTES[each].default}
        values |= {"alpha": material.coverage, "cast_shadows": None if material.cast_shadows else False}
        if TEXTURED in material.features and (main := _first_frame(material)):
            is_named = material.name != name or _stem(main.image) == name
            image_name = (
                self._names.setdefault(main.image, f"{name}_color")
                if isinstance(material, BakedMaterial)
                else material.name * is_named
            )
            values["texture"] = self._reference(material, main, "texture", image_name)
        for each in MAPS:
            if texture := getattr(material, each):
                values[each] = self._reference(
                    material,
                    texture,
                    each,
                    _stem(texture.image) or self._names.setdefault(texture.image, f"{name}_{each}"),
                )
        is_baked = isinstance(material, BakedMaterial)
        return ModelMaterial(name, **values, unlit_color=material.unlit_color, is_baked=is_baked)

    def _reference(self, material: Material, texture: Texture, slot: str, name: str) -> ImageReference:
        image = texture.image if slot == "texture" or ATTRIBUTES[slot].is_color else texture.image.as_data
        if (key := (image, slot == "normal_map")) not in self._files:
            self._files[key] = portable_bytes(image, is_normal_map=key[1])
        return ImageReference(
            name,
            Path(),
            data=self._files[key],
            filter=texture.filter or material.filter,
            wrap=material.wrap_of(texture),
            transform=texture.transform,
            uv_set=int(slot == "light_map") if texture.uv_set is None else texture.uv_set,
            min_filter=texture.min_filter,
            mip_filter=texture.mip_filter,
        )


def _stem(image: Image) -> str:
    return image.path.stem if image.path and image.path in image.files else ""


def _first_frame(material: Material) -> Texture | None:
    if flipbook := material.flipbook:
        return replace(material.texture or Texture(flipbook.frames[0]), image=flipbook.frames[0])
    return material.texture


def needs_bake(material: Material) -> bool:
    """Whether glTF cannot say it: it has a shader, or UVs that are turned before they are scaled."""
    textures = (getattr(material, name) for name in ("texture", *MAPS))
    transforms = (texture.transform for texture in textures if texture)
    is_sheared = any(abs(a * b + d * e) > 1e-3 * abs(a * e - b * d) for a, b, _, d, e, _ in transforms)
    return bool(material.shader.fragment) or is_sheared
