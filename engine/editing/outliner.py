"""The outliner's tree, and its rows for a search or for the branches that are open."""

import itertools
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.core.folders import base_name, folded
from engine.editing.contents import Contents, Item
from engine.editing.xml_tree import Node
from engine.formats.level.looks import LAYERED, SWITCH
from engine.formats.text.decoding import parse_bool


@dataclass(slots=True, eq=False)
class Branch:
    """`item` is None for a heading. `key` is the same after a reload, so the branch stays open."""

    label: str
    item: Item | None
    key: Hashable
    children: list["Branch"] = field(default_factory=list)


class Row(NamedTuple):
    branch: Branch
    depth: int


def label_of(item: Item) -> str:
    if (node := item.node) is None or item.kind in ("object", "collection"):
        return item.name or "(unnamed)"
    if item.kind == "instance" and node.parent:
        siblings = node.parent.all("instance")
        return f"{label_of(Item('model', node=node.parent))} {siblings.index(node) + 1 if node.present else ''}"
    if item.kind == "rule" and node.tag != "object":  # it changes a lamp, or takes something out of a look
        changed = [name for name, each in node.attributes.items() if each and name not in ("name", "model", "shader")]
        is_off = parse_bool(node.get(SWITCH) or "") is False
        return f"{node.get('name') or node.get('shader') or node.tag}: {'taken out' if is_off else ', '.join(changed)}"
    if item.kind == "rule":
        settings = (f"{name}={each.value}" for name, each in node.attributes.items() if each and name != "name")
        return f"{node.get('name')}: {', '.join(settings)}"
    hints = (node.get(name) for name in ("file", "image", "material", "shader", "preset"))
    return node.get("name") or base_name(next(filter(None, hints), item.kind.title()))


class Outliner:
    """The branches of the models' objects are built once, with the level. The others follow every edit."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._models = [self._model(node) for node in contents.elements.models]
        self._names = [(folded(branch.label), branch) for branch in _below(self._models)]
        self._instances: dict[Node, tuple[list[Node], list[Branch]]] = {}
        self._list_instances()

    def rows(self, search: str, toggled: Collection[Hashable]) -> list[Row]:
        """Headings are open and the rest closed, unless their keys are in `toggled`. A search gives a flat list."""
        others = self._others()
        if words := folded(search).split():
            instances = [heading for _, headings in self._instances.values() for heading in headings]
            names = self._names + [(folded(branch.label), branch) for branch in _below([*instances, *others])]
            for word in words:
                names = [pair for pair in names if word in pair[0]]
            return [Row(branch, 0) for _, branch in names if branch.item]
        rows: list[Row] = []
        stack = [Row(top, 0) for top in reversed(self._tops(others))]
        while stack:
            rows.append(row := stack.pop())
            if row.branch.children and self.is_open(row.branch, toggled):
                stack += [Row(child, row.depth + 1) for child in reversed(row.branch.children)]
        return rows

    def revealing(self, item: Item, toggled: frozenset[Hashable]) -> frozenset[Hashable]:
        """`toggled`, with every branch above the item open."""
        paths: list[tuple[Branch, ...]] = [(top,) for top in self._tops(self._others())]
        while paths:
            *above, branch = paths.pop()
            if branch.item == item:
                return toggled ^ {each.key for each in above if not self.is_open(each, toggled)}
            # Only the item's own model can hold it.
            if not branch.item or not item.node or branch.item.node in (item.node, item.node.parent):
                paths += [(*above, branch, child) for child in branch.children]
        return toggled

    def _tops(self, others: list[Branch]) -> list[Branch]:
        return [top for top in (Branch("Models", None, "Models", self._models), *others) if top.children]

    def _others(self) -> list[Branch]:
        """The headings after the models'."""
        contents, layers = self._contents, self._contents.elements.layers
        self._list_instances()
        kinds: dict[str, Iterable[Item]] = {"Lamps": contents.lamps}
        for tag, items in itertools.groupby(contents.things, lambda item: item.kind):
            kinds[tag.title().removesuffix("s") + "s"] = list(items)
        rules = [node for stack in layers.stacks("object") for node in stack]
        rules += [stack[-1] for stack in layers.stacks("light") if not stack[0].get("position")]
        rules += [stack[-1] for tag in LAYERED if layers.look for stack in layers.stacks(tag) if layers.is_off(stack)]
        kinds |= {"Viewpoints": contents.viewpoints, "Markers": contents.markers}
        kinds["Overrides"] = [Item("rule", node=rule) for rule in dict.fromkeys(rules)]
        return [Branch(name, None, name, [Branch(label_of(i), i, i) for i in items]) for name, items in kinds.items()]

    def is_open(self, branch: Branch, toggled: Collection[Hashable]) -> bool:
        return (isinstance(branch.key, str) or self._models == [branch]) != (branch.key in toggled)

    def _list_instances(self) -> None:
        """Gives each model a first branch that lists its instances, unless it has the right one."""
        for model, (node, instances) in zip(self._models, self._contents.elements.models.items(), strict=True):
            listed, headings = self._instances.get(node, ([], []))
            if instances != listed:
                items = enumerate((Item("instance", node=each) for each in instances), 1)
                rows = [Branch(f"{model.label} {number}", item, item) for number, item in items]
                new = [Branch(f"Instances ({len(rows):,})", None, (node,), rows)] if rows else []
                model.children[: len(headings)] = new
                self._instances[node] = instances, new

    def _model(self, node: Node) -> Branch:
        item = Item("model", node=node)
        model = Branch(label_of(item), item, item)
        branches: dict[tuple[str, ...], Branch] = {(): model}
        for item in self._contents.objects[node]:
            path = (*item.parents, item.name)
            for depth in range(1, len(path) + 1):
                if path[:depth] not in branches:
                    own = item if depth == len(path) else Item("collection", path[depth - 1], node, path[: depth - 1])
                    branches[path[:depth]] = branch = Branch(label_of(own), own, (node, path[:depth]))
                    branches[path[: depth - 1]].children.append(branch)
            branches[path].item = item
        return model


def _below(branches: list[Branch]) -> Iterator[Branch]:
    stack = branches[::-1]
    while stack:
        yield (branch := stack.pop())
        stack += reversed(branch.children)
