"""Shows edits in a loaded scene without loading it again, which is what makes a drag cheap."""

import dataclasses
from collections.abc import Iterable

from engine.core.diagnostics import InputError, Report
from engine.editing.contents import Contents, Elements
from engine.editing.history import Command, SetAttribute
from engine.editing.layers import Stack, element_of, is_in_level, look_of
from engine.editing.level_nodes import placement_of
from engine.editing.material_preview import show_material_edit
from engine.editing.xml_tree import Node
from engine.formats.level.models import PLACEMENT, Instance, ModelEntry, read_instance
from engine.formats.level.reader import Entry, upgraded
from engine.loading.records import LevelOptions


class Preview:
    """For one load of a level. It reads the edited elements again, and has the loader's own `apply` show the result.

    It always shows a node's present state, so a command can be shown twice.
    """

    def __init__(self, contents: Contents) -> None:
        self._contents, self._level = contents, contents.level
        elements, file = contents.elements, contents.level.applied.file
        # What was read from each element that has not been edited since.
        self._entries: dict[str, dict[Stack, Entry]] = {
            tag: dict(zip(stacks, file.all(tag), strict=False))  # an upgrade may have added an entry
            for tag, stacks in elements.others.items()
        }
        self._read: dict[Node, Instance] = {}
        for instances, model in zip(elements.models.values(), file.models, strict=True):
            self._read.update(zip(instances, model.instances, strict=False))

    def show(self, commands: Iterable[Command], options: LevelOptions) -> bool:
        """Returns whether the scene is now just what a load would give. If not, it is near enough for a moment."""
        shown, is_exact = self._contents.elements.layers.look, True
        changes = dict.fromkeys((c.node, c.name if isinstance(c, SetAttribute) else None) for c in commands)
        in_level, in_materials = [], []
        for node, name in changes:
            owner, look = node.parent if node.tag == "uniform" and node.parent else node, look_of(node)
            if node is look and name in (None, "name"):  # the level has other looks now
                is_exact = False
            elif look not in (None, shown):
                continue
            elif owner.tag == "material" or not is_in_level(node):
                in_materials.append((node, name))
                is_exact &= look is shown  # or the look may cover what material.xml says
            else:
                in_level.append((owner, name))
        try:
            is_exact &= not in_level or self._show_level(in_level, options)
            for node, name in in_materials:
                is_exact &= show_material_edit(self._level, node, name)
        except (InputError, ValueError):  # a load reports it
            return False
        return is_exact

    def _show_level(self, changes: list[tuple[Node, str | None]], options: LevelOptions) -> bool:
        """A name of None means that the node came, went or changed places."""
        contents, is_exact = self._contents, True
        file, layers = contents.applied.file, contents.elements.layers
        models = dict(zip(contents.elements.models, file.models, strict=True))
        instances, others, entries = dict(contents.elements.models), dict(contents.elements.others), dict(file.entries)
        edited = {node: "level" if node.tag == "look" else node.tag for node, _ in changes}
        for node in edited:
            self._read.pop(node, None)
        for tag in others.keys() & edited.values():
            known = {stack: entry for stack, entry in self._entries[tag].items() if edited.keys().isdisjoint(stack)}
            self._entries[tag], others[tag] = known, layers.shown(tag)
            self._entries[tag] = {stack: known.get(stack) or layers.entry(stack) for stack in others[tag]}
            entries[tag] = tuple(self._entries[tag].values())
        moved: dict[Node, bool] = {}  # models, and whether their own placement has changed
        for node, name in changes:
            model = node.parent if node.tag == "instance" else node
            if model in models and model.exists and (node is not model or name in PLACEMENT):
                moved[model] = moved.get(model, False) or node is model
            else:
                is_exact &= edited[node] in others and name not in ("version", "look")
        for model, is_rebased in moved.items():
            instances[model] = model.all("instance")
            models[model] = self._model(model, models[model], instances[model], is_rebased)
        file = upgraded(dataclasses.replace(file, models=tuple(models.values()), entries=entries))
        contents.follow(self._level.apply(file, options), Elements(layers, instances, others))
        return is_exact and contents.applied.is_exact

    def _model(self, node: Node, entry: ModelEntry, instances: list[Node], is_rebased: bool) -> ModelEntry:
        base = placement_of(node) if is_rebased else entry.base
        for instance in instances if is_rebased else [each for each in instances if each not in self._read]:
            self._read[instance] = read_instance(element_of(instance), base, Report())
        listed = tuple(map(self._read.__getitem__, instances))
        return dataclasses.replace(entry, base=base, instances=listed if listed or entry.scatters else (base,))
