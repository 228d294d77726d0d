"""Ties what a load put in the scene to the elements of the level document that it came from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.editing.xml_tree import Attributes, Node
from engine.loading.origins import Origin
from engine.loading.records import Level, Marker, Viewpoint
from engine.scene.environment import PointLight
from engine.scene.instances import InstanceGroup
from engine.scene.transforms import transform_bounds

Kind = Literal["model", "collection", "object", "instance", "lamp", "viewpoint", "marker", "rule"]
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
    """The document's elements as they were when a load began, since it can be edited while the load runs."""

    models: dict[Node, list[Node]]  # and the instances of each
    lights: list[Node]
    viewpoints: list[Node]
    attributes: dict[Node, Attributes] = field(repr=False)  # of the models and instances

    @classmethod
    def of(cls, root: Node) -> "Elements":
        models = {model: model.all("instance") for model in root.all("model")}
        attributes = {node: dict(node.attributes) for model, own in models.items() for node in (model, *own)}
        return cls(models, root.all("light"), root.all("viewpoint"), attributes)


class Contents:
    """One loaded level, by `Item`. Making it visits every group, so do that where the level was loaded."""

    def __init__(self, level: Level, elements: Elements) -> None:
        self.level, self.elements = level, elements
        self._models = list(elements.models)
        self.objects: dict[Node, dict[Item, list[InstanceGroup]]] = {model: {} for model in self._models}
        for group, origin in level.origins.items():
            item = self._object(origin)
            self.objects[self._models[origin.index or 0]].setdefault(item, []).append(group)

        self.lamps: dict[Item, PointLight] = {}
        self.lamp_origins: dict[Item, Origin] = {}
        counts: dict[str, int] = defaultdict(int)
        for lamp, origin in zip(level.scene.lights, level.lamp_origins, strict=True):
            if origin.model is None and origin.index is not None:
                item = Item("lamp", node=elements.lights[origin.index])
            else:
                item = Item("lamp", origin.name, None, origin.parents, counts[origin.name])
                counts[origin.name] += 1
            self.lamps[item], self.lamp_origins[item] = lamp, origin

        self.markers: dict[Item, Marker] = {}
        counts.clear()
        for marker in level.markers:
            self.markers[Item("marker", marker.name, number=counts[marker.name])] = marker
            counts[marker.name] += 1

        own = len(elements.viewpoints)
        self._cameras = {Item("viewpoint", viewpoint.name): viewpoint for viewpoint in level.viewpoints[own:]}
        self.replace_viewpoints(dict(zip(elements.viewpoints, level.viewpoints[:own], strict=True)))

    def replace_lamp(self, node: Node, lamp: PointLight | None) -> None:
        item = Item("lamp", node=node)
        if lamp:
            self.lamps[item] = lamp
        else:
            self.lamps.pop(item, None)
        order = {light: index for index, light in enumerate(node.parent.children if node.parent else ())}
        items = sorted(self.lamps, key=lambda each: order[each.node] if each.node else len(order))
        self.lamps = {each: self.lamps[each] for each in items}
        self.level.scene.lights = list(self.lamps.values())

    def replace_viewpoints(self, own: dict[Node, Viewpoint]) -> None:
        names = {viewpoint.name for viewpoint in own.values()}
        self.viewpoints = {Item("viewpoint", node=node): viewpoint for node, viewpoint in own.items()}
        self.viewpoints |= {item: camera for item, camera in self._cameras.items() if item.name not in names}

    def has(self, item: Item) -> bool:
        """An element that was just added counts, although it has not been loaded yet."""
        if item.node and not item.node.exists:
            return False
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
        return [(group, np.arange(len(group.transforms))) for group in groups]

    def rows_placed_by(self, node: Node) -> Rows:
        model = node.parent if node.tag == "instance" else node
        if model is None or node not in self.elements.attributes:
            return []
        if node is model:
            return [(group, np.arange(len(group.transforms))) for group in self._groups(model)]
        number = self.elements.models[model].index(node)
        origins = ((group, self.level.origins[group]) for group in self._groups(model))
        found = [(g, np.flatnonzero(np.repeat(o.sources == number, o.rows_per_placement))) for g, o in origins]
        return [(group, rows) for group, rows in found if len(rows)]

    def carries_others(self, node: Node) -> bool:
        """Whether moving a placement moves more than its objects: a scatter, what floats, a lamp, camera or marker."""
        model = (node.parent if node.tag == "instance" else None) or node
        origin = self.level.origins[next(self._groups(model))]
        grounds = {scatter.get("on") for each in self._models for scatter in each.all("scatter")}
        parts = (part for group in self._groups(model) for part in group.lods[0])
        return (
            bool(origin.entry and origin.entry.name in grounds)
            or any(part.material.water_surface or max(part.material.emissive) > 1 for part in parts)
            or any(lamp.model == origin.model for lamp in self.level.lamp_origins)
            or bool(self._cameras or self.markers)
        )

    def _groups(self, model: Node) -> Iterator[InstanceGroup]:
        return (group for groups in self.objects[model].values() for group in groups)

    def _object(self, origin: Origin) -> Item:
        return Item("object", origin.name, self._models[origin.index or 0], origin.parents)


def bounds_of_rows(rows: Rows, time: float | None = None) -> Floats | None:
    """`[min, max]` in the world."""
    corners = []
    for group, which in rows:
        centres, halves = transform_bounds(group.bounds.astype(np.float64), group.transforms_at(time)[which])
        corners += [(centres - halves).min(axis=0), (centres + halves).max(axis=0)]
    return np.array([np.min(corners, axis=0), np.max(corners, axis=0)]) if corners else None
