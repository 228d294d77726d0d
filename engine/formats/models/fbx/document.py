"""The objects of an FBX file, with their properties and the connections between them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from engine.core.arrays import Vec3
from engine.formats.limits import MAX_COORDINATE
from engine.formats.models.fbx.records import Record


class FbxObject:
    """A node (its `kind` is Model), a material, a texture, a curve and so on."""

    def __init__(self, record: Record, template: Record | None = None) -> None:
        self.record, self._template = record, template
        self.kind, self.subkind = record.name, record.text(2)
        written = record.text(1)  # `Name\0\1Kind` in a binary file, and `Kind::Name` in text
        self.name = written.partition("\0")[0] if "\0" in written else written.split("::", 1)[-1]
        self.inputs: list[tuple[str, FbxObject]] = []  # what is connected to it, and to which property
        self.outputs: list[tuple[str, FbxObject]] = []

    def connected(self, kind: str, subkind: str | None = None) -> list["FbxObject"]:
        return [item for _, item in self.inputs if item.kind == kind and subkind in (None, item.subkind)]

    @cached_property
    def own(self) -> dict[str, list[Any]]:
        """The values of the properties that it sets itself."""
        return {row.text(): row.values[4:] for row in _rows(self.record)}

    @cached_property
    def _properties(self) -> dict[str, list[Any]]:
        return {row.text(): row.values[4:] for row in _rows(self._template)} | self.own if self._template else self.own

    def numbers(self, name: str) -> list[float]:
        return [float(value) for value in self._properties.get(name, ()) if _is_number(value)]

    def number(self, name: str, default: float) -> float:
        return next(iter(self.numbers(name)), default)

    def vector(self, name: str, default: float = 0.0) -> Vec3:
        values = self.numbers(name)
        return (values[0], values[1], values[2]) if len(values) >= 3 else (default, default, default)

    def text(self, name: str) -> str:
        return next((value for value in self._properties.get(name, ()) if isinstance(value, str)), "")

    def custom_properties(self) -> dict[str, Any]:
        found = {}
        for row in _rows(self.record):
            values = [value for value in row.values[4:] if isinstance(value, str) or _is_number(value)]
            if "U" in row.text(3) and values:
                is_vector = row.text(1).startswith(("Vector", "Color"))
                found[row.text()] = values if is_vector else values[0]
        return found


def _rows(record: Record) -> Iterator[Record]:
    return record.child("Properties70").each("P")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) <= MAX_COORDINATE


class Document:
    def __init__(self, root: Record) -> None:
        templates: dict[str, dict[str, Record]] = defaultdict(dict)
        for definition in root.child("Definitions").each("ObjectType"):
            for template in definition.each("PropertyTemplate"):
                templates[definition.text()][template.text()] = template
        self.root = FbxObject(Record("Model"))
        self._by_id = {0: self.root}
        for record in root.child("Objects").children:
            if record.values and isinstance(record.values[0], int):
                known = templates[record.name]
                # A light and a camera are both a NodeAttribute, and the file has the defaults of only one of them.
                own = (
                    known.get(f"Fbx{record.text(2)}")
                    if record.name == "NodeAttribute"
                    else next(iter(known.values()), None)
                )
                self._by_id.setdefault(record.values[0], FbxObject(record, own))
        for row in root.child("Connections").each("C"):
            ends = [self._by_id.get(number) for number in row.values[1:3] if isinstance(number, int)]
            if len(ends) == 2 and ends[0] and ends[1]:
                ends[1].inputs.append((row.text(3), ends[0]))
                ends[0].outputs.append((row.text(3), ends[1]))
        creator = root.child("Creator").text() + root.child("FBXHeaderExtension").child("Creator").text()
        self.from_blender = "Blender" in creator
        self.metres = FbxObject(root.child("GlobalSettings")).number("UnitScaleFactor", 1) / 100  # in one unit

    def each(self, kind: str) -> list[FbxObject]:
        return [item for item in self._by_id.values() if item.kind == kind]
