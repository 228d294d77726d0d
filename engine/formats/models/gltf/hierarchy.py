"""Which of a glTF file's nodes are in its scene, in what order, and where."""

from collections.abc import Iterable

import numpy as np

from engine.core.arrays import Floats
from engine.formats.limits import MAX_HIERARCHY_DEPTH, MAX_PLACED_PRIMITIVES, is_placeable
from engine.formats.models.geometry.transforms import compose
from engine.formats.models.gltf.buffers import Buffers
from engine.formats.models.gltf.document import Entry

INSTANCING_EXTENSION = "EXT_mesh_gpu_instancing"
_IDENTITY = tuple(np.eye(4).ravel().tolist())
_PARTS = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}


class Hierarchy:
    """Gives each node of the scene a place, parents first. Joints from outside the scene follow."""

    def __init__(self, document: Entry) -> None:
        self.entries = document.children("nodes")
        self.places: dict[int, int] = {}  # by number in the file
        self.parents: list[int | None] = []  # by place
        self._children = [self._numbers(entry, "children") for entry in self.entries]
        self._above = self._check_trees()
        roots = list(range(len(self.entries)))
        if scenes := document.children("scenes"):
            roots = self._numbers(scenes[document.index("scene", scenes) if "scene" in document else 0], "nodes")
        listed = set(roots)  # some exporters list every node in the scene, children too
        self._walk(root for root in roots if self._above.get(root) not in listed)
        self.in_scene = len(self.places)
        for skin in document.children("skins"):
            self._walk(self._top(joint) for joint in self._numbers(skin, "joints") if joint not in self.places)

    def _top(self, number: int) -> int:
        while number in self._above:
            number = self._above[number]
        return number

    def _walk(self, roots: Iterable[int]) -> None:
        for root in roots:
            pending: list[tuple[int, int | None, int]] = [(root, None, 1)]
            while pending:
                number, parent, depth = pending.pop()
                if depth > MAX_HIERARCHY_DEPTH:
                    self.entries[number].fail(f"is nested deeper than the limit of {MAX_HIERARCHY_DEPTH:,}")
                if number not in self.places:
                    self.places[number] = len(self.parents)
                    self.parents.append(parent)
                    pending += [(child, self.places[number], depth + 1) for child in reversed(self._children[number])]

    def _numbers(self, owner: Entry, key: str) -> list[int]:
        numbers = owner.integers(key)
        if numbers and max(numbers) >= len(self.entries):
            owner.fail(f"names node {max(numbers)}, and there are only {len(self.entries)}", key)
        return numbers

    def _check_trees(self) -> dict[int, int]:
        """Each child's parent. Fails unless the nodes form trees."""
        above: dict[int, int] = {}
        for parent, numbers in enumerate(self._children):
            for child in numbers:
                if above.setdefault(child, parent) != parent:
                    self.entries[child].fail("has two parents, or is part of a cycle; the nodes should form a tree")
        reached = [number for number in range(len(self.entries)) if number not in above]
        for number in reached:
            reached += set(self._children[number])
        if missed := set(range(len(self.entries))) - set(reached):
            self.entries[min(missed)].fail("is part of a cycle; the nodes should form a tree")
        return above


def parts_of(node: Entry) -> dict[str, tuple[float, ...]]:
    """Translation, rotation and scale, by those names."""
    return {key: node.numbers(key, default) for key, default in _PARTS.items()}


def local_transforms(nodes: list[Entry], parts: list[dict[str, tuple[float, ...]]]) -> list[Floats | None]:
    """None is the identity."""
    if not nodes:
        return []
    composed = compose(*([part[key] for part in parts] for key in _PARTS))
    return [
        _matrix(node) if "matrix" in node else None if part == _PARTS else matrix
        for node, part, matrix in zip(nodes, parts, composed, strict=True)
    ]


def _matrix(node: Entry) -> Floats:
    """glTF's column-major order, read as rows, is the layout with the translation in the last row."""
    matrix = np.reshape(node.numbers("matrix", _IDENTITY), (4, 4))
    if np.abs(matrix[:3, 3]).max() > 1e-4:
        node.fail("is not affine; it should be column-major, with the translation last", "matrix")
    matrix[:, 3] = 0, 0, 0, 1
    return matrix


def read_instances(node: Entry, buffers: Buffers) -> Floats | None:
    extension = node.extension(INSTANCING_EXTENSION)
    if not extension or not (attributes := extension.child("attributes")):
        return None
    counts = {buffers.count(attributes, key.upper()) for key in _PARTS if key.upper() in attributes}
    if not counts:
        return None
    if len(counts) > 1 or max(counts) > MAX_PLACED_PRIMITIVES:
        attributes.fail(f"should have the same number of each, and at most {MAX_PLACED_PRIMITIVES:,}")
    count, columns = counts.pop(), []
    buffers.spend(64 * count, attributes)
    for key, default in _PARTS.items():
        given = key.upper() in attributes
        columns.append(
            buffers.floats(attributes, key.upper(), (len(default),)) if given else np.tile(default, (count, 1))
        )
        if count and not is_placeable(columns[-1]):
            attributes.fail("has NaN or infinite values", key.upper())
    return compose(*columns)
