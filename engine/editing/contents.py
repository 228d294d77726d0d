"""Ties what a load put in the scene to the elements of the level document that it came from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.editing.layers import Layers, Stack
from engine.editing.xml_tree import Node
from engine.formats.level.looks import LAYERED
from engine.loading.origins import Origin
from engine.loading.records import Applied, Level, Marker, Viewpoint
from engine.scene.environment import PointLight
from engine.scene.instances import InstanceGroup
from engine.scene.transforms import transform_bounds

# model, collection, object, instance, lamp, viewpoint, marker, rule, or the tag of another repeated element
Kind = str
Rows = list[tuple[InstanceGroup, Ints]]


@dataclass(frozen=True)
class Item:
    """Something that can be selected. It holds no part of a scene, so it outlives a reload.

    `node` is its element, or for an object or a collection that of its model. A model's own lamp, camera or marker has
    none, and `number` tells it from others of the same name. For an object, `number` is one row of a scatter.
    """

    kind: Kind
    name: str = ""
    node: Node | None = None
    parents: tuple[str, ...] = ()
    number: int | None = None


@dataclass(frozen=True)
class Elements:
    """The document's elements that a scene shows, in the order of their records. The document may be ahead of it."""

    layers: Layers
    models: dict[Node, list[Node]]  # and the instances of each
    others: dict[str, list[Stack]]  # by tag

    @classmethod
    def of(cls, root: Node, look: str | None = None) -> "Elements":
        layers = Layers.of(root, look)
        others = {tag: layers.shown(tag) for tag in ("level", *LAYERED)}
        return cls(layers, {model: model.all("instance") for model in root.all("model")}, others)


class Contents:
    """One loaded level, by `Item`. Making it visits every group, so do that where the level was loaded."""

    def __init__(self, level: Level, elements: Elements) -> None:
        self.level = level
        self._models = list(elements.models)
        self.objects: dict[Node, dict[Item, list[InstanceGroup]]] = {model: {} for model in self._models}
        for group, origin in level.origins.items():
            item = self._object(origin)
            self.objects[self._models[origin.index or 0]].setdefault(item, []).append(group)

        self.markers: dict[Item, Marker] = {}
        counts: dict[str, int] = defaultdict(int)
        for marker in level.markers:
            self.markers[Item("marker", marker.name, number=counts[marker.name])] = marker
            counts[marker.name] += 1
        self.follow(level.applied, elements)

    def follow(self, applied: Applied, elements: Elements) -> None:
        """Call it after each `Level.apply`."""
        self.applied, self.elements = applied, elements
        counts: dict[str, int] = defaultdict(int)
        items = []
        for origin in applied.lamp_origins:
            if origin.model is None and origin.index is not None:
                items.append(Item("lamp", node=elements.others["light"][origin.index][0]))
            else:
                items.append(Item("lamp", origin.name, None, origin.parents, counts[origin.name]))
                counts[origin.name] += 1
        self.lamps: dict[Item, PointLight] = dict(zip(items, self.level.scene.lights, strict=True))
        self.lamp_origins: dict[Item, Origin] = dict(zip(items, applied.lamp_origins, strict=True))
        # The other repeated elements, such as decals, each with what it became in the scene.
        self.things: dict[Item, Any] = {
            Item(tag, node=stack[0]): made
            for tag, row in LAYERED.items()
            if tag in applied.made and tag != "light" and not row.is_single
            for stack, made in zip(elements.others[tag], applied.made[tag], strict=True)
        }

        own = [Item("viewpoint", node=stack[0]) for stack in elements.others["viewpoint"]]
        cameras = [Item("viewpoint", viewpoint.name) for viewpoint in applied.viewpoints[len(own) :]]
        self.viewpoints: dict[Item, Viewpoint] = dict(zip([*own, *cameras], applied.viewpoints, strict=True))

    def scope_of(self, item: Item, name: str) -> str | None:
        """The model that a rule for `name` must be kept to, where something outside the item's model has that name."""
        origin = self.lamp_origins.get(item)
        model = item.node.parent if item.node and item.kind == "instance" else item.node
        index = origin.index if origin else self._models.index(model) if model in self.objects else None
        origins = (*self.level.origins.values(), *self.applied.lamp_origins)
        namesakes = (each for each in origins if name == each.name or name in each.parents)
        if index is None or all(each.model and each.index == index for each in namesakes):
            return None
        return self.applied.file.models[index].name

    def has(self, item: Item) -> bool:
        """An element that was just added counts, although it has not been loaded yet."""
        if item.node and not item.node.exists:
            return False
        if item.node and item.node.tag in LAYERED and item.kind != "rule":
            layers = self.elements.layers
            return item.node.parent in (layers.root, layers.look) and not layers.is_off(layers.stack_of(item.node))
        if item.kind in ("object", "collection"):
            return bool(self.rows(item))
        return item.node is not None or item in self.lamps or item in self.viewpoints or item in self.markers

    def item_at(self, group: InstanceGroup, row: int) -> Item:
        """What a click on an object selects: the whole prop if the level file placed it as one, else that object."""
        origin = self.level.origins[group]
        item, placement = self._object(origin), origin.placement(row)
        model = self._models[origin.index or 0]
        if placement and placement.tag == "scatter":
            return Item("object", item.name, model, item.parents, row)
        if placement and self.elements.models[model]:
            return Item("instance", node=self.elements.models[model][placement.number])
        # The level's main model is not a prop: Delete on its ceiling must not remove the whole building.
        is_prop = model is not self._models[0] and (model.get("position") or len(self.objects[model]) == 1)
        return Item("model", node=model) if is_prop else item

    def rows(self, item: Item) -> Rows:
        """The objects that an item stands for."""
        if item.node and item.kind in ("instance", "model"):
            return self.rows_placed_by(item.node)
        objects = self.objects.get(item.node, {}) if item.node else {}
        if item.kind == "object":
            groups = objects.get(Item("object", item.name, item.node, item.parents), [])
            if item.number is not None:
                return [(group, np.array([item.number])) for group in groups if item.number < len(group.transforms)]
        else:
            path = (*item.parents, item.name)
            inside = (own for each, own in objects.items() if (*each.parents, each.name)[: len(path)] == path)
            groups = [group for own in inside for group in own]
        return _all_rows(groups)

    def rows_placed_by(self, node: Node) -> Rows:
        model = node.parent if node.tag == "instance" else node
        if model not in self.elements.models or (node is not model and node not in self.elements.models[model]):
            return []
        if node is model:
            return _all_rows(self._groups(model))
        number = self.elements.models[model].index(node)
        origins = ((group, self.level.origins[group]) for group in self._groups(model))
        found = [(g, np.flatnonzero(np.repeat(o.sources == number, o.rows_per_placement))) for g, o in origins]
        return [(group, rows) for group, rows in found if len(rows)]

    def _groups(self, model: Node) -> Iterator[InstanceGroup]:
        return (group for groups in self.objects[model].values() for group in groups)

    def _object(self, origin: Origin) -> Item:
        return Item("object", origin.name, self._models[origin.index or 0], origin.parents)


def _all_rows(groups: Iterable[InstanceGroup]) -> Rows:
    """A preview can leave a group empty until the next load."""
    return [(group, np.arange(len(group.transforms))) for group in groups if len(group.transforms)]


def bounds_of_rows(rows: Rows, time: float | None = None) -> Floats | None:
    """`[min, max]` in the world."""
    corners = []
    for group, which in rows:
        centres, halves = transform_bounds(group.bounds.astype(np.float64), group.transforms_at(time)[which])
        corners += [(centres - halves).min(axis=0), (centres + halves).max(axis=0)]
    return np.array([np.min(corners, axis=0), np.max(corners, axis=0)]) if corners else None
