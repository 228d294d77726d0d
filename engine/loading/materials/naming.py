"""Which entry of material.xml a model's material gets, and under which name an edit of it is saved."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from engine.core.folders import folded
from engine.formats.material_xml import MaterialEntry
from engine.formats.models.model import Model, ModelMaterial
from engine.loading.assets.images import root_name
from engine.loading.assets.names import by_name

_NUMBERED = re.compile(r"(material_\d+)?")  # what readers call a material with no name
_NO_MATERIAL = "no_material"


class Selection(NamedTuple):
    name: str  # the texture's, or else the model's own
    entry: MaterialEntry | None  # with what it inherits
    inherits: MaterialEntry | None  # the entry for `name`, unless that is `entry` itself
    entry_name: str  # to save an edit under


class Naming:
    """An entry selects by texture. One whose name is no texture's in the level selects by the model's own name."""

    def __init__(self, table: Mapping[str, MaterialEntry], models: Iterable[Model]) -> None:
        self._entry = by_name(table)
        self._users: dict[str, set[str]] = defaultdict(set)  # of each texture, the materials' own names
        self._lasting_names: dict[tuple[Path, int], str] = {}
        for model in models:
            self._lasting_names |= {(model.path, number): name for number, name in _lasting_names(model).items()}
            for number, material in enumerate(model.materials):
                if material.texture:
                    self._users[folded(root_name(material.texture))].add(self.own_name(material, model.path, number))

    def own_name(self, material: ModelMaterial, path: Path, number: int) -> str:
        """The model's name for a material. A nameless one gets a name that does not depend on its number."""
        return self._lasting_names.get((path, number)) or material.name or f"material_{number}"

    def select(self, material: ModelMaterial, path: Path, number: int) -> Selection:
        texture_name = root_name(material.texture) if material.texture else ""
        name = texture_name or material.name or f"material_{number}"
        general, own_name = self._entry(name), self.own_name(material, path, number)
        if folded(own_name) in (folded(name), "default") or folded(own_name) in self._users:
            return Selection(name, general, None, general.name if general else name)
        if own := self._entry(own_name):
            return Selection(name, _layered(own, general), general, own.name)
        if texture_name and len(self._users.get(folded(texture_name), ())) > 1:
            return Selection(name, general, general, own_name)
        return Selection(name, general, None, general.name if general else texture_name or own_name)


def _layered(own: MaterialEntry, general: MaterialEntry | None) -> MaterialEntry:
    if general is None:
        return own
    return dataclasses.replace(
        own,
        attributes={**general.attributes, **own.attributes},
        lines={**general.lines, **own.lines},
        uniforms={**general.uniforms, **own.uniforms},
        errors=general.errors + own.errors,
    )


def _lasting_names(model: Model) -> dict[int, str]:
    """For nameless materials, whose numbers change when a re-export adds another. Each goes by its first object."""
    nameless = {number for number, material in enumerate(model.materials) if _NUMBERED.fullmatch(material.name)}
    names = {number: _NO_MATERIAL for number in nameless if _is_blank(model.materials[number])}
    for item in sorted(model.objects, key=lambda item: item.name) if nameless else ():
        for place, primitive in enumerate(item.primitives):
            if primitive.material in nameless and item.name:
                names.setdefault(primitive.material, f"material_of_{item.name}" + (f"_{place + 1}" if place else ""))
    return names


def _is_blank(material: ModelMaterial) -> bool:
    """Whether it stands for faces that have no material."""
    blank = ModelMaterial(material.name, two_sided=material.two_sided)
    return dataclasses.replace(material, linear_vertex_colors=False) == blank
