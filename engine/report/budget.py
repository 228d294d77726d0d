"""What a level costs, by object, material and texture. It needs no OpenGL."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args

from engine.core.material_schema import MAPS
from engine.loading.records import Level
from engine.scene.animation.flipbook import Animation
from engine.scene.material import Material
from engine.scene.textures.budget import Sampled
from engine.scene.textures.texture import SamplerKind
from engine.shading.features import TEXTURED

MEGABYTE = 1 << 20
_LISTED_OBJECTS = 100


@dataclass(frozen=True)
class ObjectCost:
    name: str
    triangles: int  # of all its instances
    instances: int


@dataclass(frozen=True)
class MaterialCost:
    name: str
    material: Material
    triangles: int
    textures: dict[str, Sampled]  # by the attribute or uniform that names each

    @property
    def texture_bytes(self) -> int:
        return sum(texture.byte_count for texture in set(self.textures.values()))


@dataclass(frozen=True)
class TextureCost:
    name: str
    texture: Sampled
    materials: tuple[str, ...]


@dataclass(frozen=True)
class Costs:
    """Of what is drawn. Triangles are those of the most detailed level. Each list has its heaviest first."""

    objects: list[ObjectCost]
    materials: list[MaterialCost]
    textures: list[TextureCost]

    @classmethod
    def of(cls, level: Level) -> "Costs":
        triangles, instances, by_material = Counter[str](), Counter[str](), Counter[Material]()
        for group in level.scene.objects:
            if not group.drawn:
                continue
            name = group.name or "(unnamed)"
            instances[name] += len(group.transforms)
            for lod, parts in enumerate(group.all_lods):
                for mesh, material in parts:
                    count = 0 if lod else len(mesh.triangles) * len(group.transforms)
                    triangles[name] += count
                    by_material[material] += count
        materials = [
            MaterialCost(_material_name(level, material), material, count, dict(_textures(material)))
            for material, count in by_material.most_common()
        ]
        objects = [ObjectCost(name, count, instances[name]) for name, count in triangles.most_common()]
        return cls(objects, materials, _texture_costs(level, materials))

    @property
    def triangles(self) -> int:
        return sum(cost.triangles for cost in self.objects)

    @property
    def texture_bytes(self) -> int:
        return sum(cost.texture.byte_count for cost in self.textures)

    def as_json(self) -> dict[str, Any]:
        return {
            "triangles": self.triangles,
            "texture_bytes": self.texture_bytes,
            "heaviest": [vars(cost) for cost in self.objects[:_LISTED_OBJECTS]],
            "materials": [
                {"name": cost.name, "triangles": cost.triangles, "texture_bytes": cost.texture_bytes}
                for cost in self.materials
            ],
            "textures": [
                {"name": cost.name, "bytes": cost.texture.byte_count, "materials": list(cost.materials)}
                | dict(zip(("layers", "height", "width"), cost.texture.shape, strict=True))
                for cost in self.textures
            ],
        }


def _material_name(level: Level, material: Material) -> str:
    return level.provenance[material].name if material in level.provenance else material.name


def _textures(material: Material) -> Iterator[tuple[str, Sampled]]:
    found = {name: getattr(material, name) for name in MAPS}
    if TEXTURED in material.features:
        if material.animation:
            yield "animation", Sampled(material.animation, "sampler2DArray")
        else:
            found = {"texture": material.texture} | found
    for stage in material.shader.stages:
        for name, declared in stage.uniforms.items():
            kind: Any = declared.type
            if kind in get_args(SamplerKind) and name in material.uniforms:
                try:
                    found[name] = material.uniforms.texture(name, kind)
                except ValueError:
                    continue  # it does not fit its sampler, which `check` reports
    yield from ((name, Sampled(texture.image, texture.kind)) for name, texture in found.items() if texture)


def _texture_costs(level: Level, materials: list[MaterialCost]) -> list[TextureCost]:
    users: dict[Sampled, dict[str, str]] = {}
    for cost in materials:
        for slot, texture in cost.textures.items():
            users.setdefault(texture, {}).setdefault(cost.name, slot)
    models = {provenance.model for provenance in level.provenance.values()}
    costs = []
    for texture, slots in users.items():
        path, (material, slot) = texture.image.path, next(iter(slots.items()))
        embedded_name = material if slot == "texture" else f"{material}: {slot}"
        name = path.name if path and path not in models else embedded_name
        if isinstance(texture.source, Animation):
            name = texture.source.name or name
        costs.append(TextureCost(name, texture, tuple(slots)))
    return sorted(costs, key=lambda cost: -cost.texture.byte_count)
