"""The groups that a level's models became, and moving them when their instances are edited."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from engine.formats.level.models import ModelEntry
from engine.loading.authored.backdrops import paint_backdrops
from engine.loading.authored.rules import Rules
from engine.loading.authored.views import marker_nodes
from engine.loading.context import Context
from engine.loading.materials.provenance import MaterialProvenance
from engine.loading.origins import Origin
from engine.loading.placement.groups import groups_of, place_again
from engine.loading.placement.placer import PlacedModel, Placer
from engine.loading.props import Prop
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material
from engine.scene.scene import Scene


class Layout:
    """Making one fills the scene. `models` and `origins` then follow every `move`."""

    def __init__(
        self,
        scene: Scene,
        placer: Placer,
        rules: Rules,
        provenance: dict[Material, MaterialProvenance],
        context: Context,
    ) -> None:
        self.models = list(placer.place(context))
        self.origins: dict[InstanceGroup, Origin] = {}
        self.has_moved = False
        self._placer, self._is_exact = placer, True
        props: dict[Origin, Prop] = {}
        for placed in self.models:
            for group, prop, origin in groups_of(placed, rules, context):
                self.origins[scene.insert(group)], props[origin] = origin, prop
        self._has_backdrop = paint_backdrops(scene, self.origins, provenance)  # which may replace some groups
        self._groups: list[list[tuple[InstanceGroup, Prop]]] = [[] for _ in self.models]
        for group, origin in self.origins.items():
            self._groups[origin.index or 0].append((group, props[origin]))

    def groups_in(self, placed: PlacedModel) -> Sequence[tuple[InstanceGroup, Prop]]:
        return self._groups[placed.source.index]

    def move(self, entries: Sequence[ModelEntry]) -> bool:
        """Gives each model the listed instances of its entry. Returns whether a load would give just these groups.

        `entries` are the models that were loaded, in their order.
        """
        for index, (before, entry) in enumerate(zip(self.models, entries, strict=True)):
            if entry is not before.source.entry:
                self.has_moved, self.models[index] = True, self._placer.moved(before, entry)
                self._is_exact &= self._follow(before, self.models[index])
        return self._is_exact

    def _follow(self, before: PlacedModel, placed: PlacedModel) -> bool:
        groups = self._groups[placed.source.index]
        for group, prop in groups:
            rows = placed.floating == group.floating
            place_again(group, placed, prop, placed.matrices[rows])
            origin = self.origins[group]
            self.origins[group] = dataclasses.replace(origin, entry=placed.source.entry, sources=placed.sources[rows])
        return not (
            (before.floating.any() or placed.floating.any())  # a load says which of them found no water
            or not (len(before.matrices) and len(placed.matrices))  # a model that stands nowhere has no groups
            or self._has_backdrop  # which is one only while it stands round everything
            or not np.allclose(
                _largest_scales(before), _largest_scales(placed)
            )  # which sets radii, or makes a backdrop
            or (placed.source.entry.scatters and placed.source.entry.base is not before.source.entry.base)
            or self._placer.carries_others(placed.source)
            or any(node.lamp for node in placed.model.nodes)
            or marker_nodes(placed.model)
        )


def _largest_scales(placed: PlacedModel) -> list[float]:
    return list(np.linalg.norm(placed.matrices[:, :3, :3], axis=2).max(axis=0, initial=0))
