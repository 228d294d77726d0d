"""What can be done to a level document. Each method is one step of the history."""

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Vec3
from engine.core.diagnostics import InputError
from engine.editing.document import relative_name, unused_name
from engine.editing.history import Swap
from engine.editing.layers import every_look
from engine.editing.level_nodes import check, is_placement, missing_grounds
from engine.editing.workspace import Workspace
from engine.editing.xml_tree import Node
from engine.formats.level.looks import LAYERED, SWITCH, identity_of
from engine.formats.level.schema import ELEMENTS
from engine.formats.models.reader import MODEL_SUFFIXES
from engine.formats.text.decoding import parse_bool
from engine.loading.authored.rules import has_wildcards
from engine.scene.camera import Camera
from engine.scene.environment import PointLight


def rounded(values: ArrayLike, digits: int = 4) -> tuple[float, ...]:
    """Short enough to read in the file."""
    return tuple(round(value, digits) + 0.0 for value in np.asarray(values, np.float64).tolist())


class LevelEdits:
    """An edit that would make the level file invalid raises InputError and changes nothing.

    While the workspace has a look, edits go into that, but for those of models and viewpoints.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._document, self._history = workspace, workspace.level, workspace.history

    def set(self, node: Node, values: Mapping[str, Any], label: str) -> None:
        """A value of None removes its attribute."""
        with self.step(label):
            for name, value in values.items():
                if name == identity_of(node.tag) and node.tag in (*LAYERED, "look"):
                    self._rename(node, name, value)
                    continue
                *below, top = self._writable(node)
                hides = value is None and any(each.get(name) for each in below)
                self._document.set(top, name, "" if hides else value)

    def reset(self, node: Node, name: str) -> None:
        """Take an attribute out of the element that gives it last, and so bring back the value from below."""
        *below, top = self._workspace.layers.stack_of(node)
        with self.step(f"resetting {name}"):
            self._document.set(top, name, None)
            is_in_look = top.parent is not None and top.parent.tag == "look"
            only_changes = is_in_look and (below or ELEMENTS[top.tag].is_single)
            only_changes = only_changes or (top.tag == "light" and not top.get("position"))
            left = {key for key, each in top.attributes.items() if each} - {identity_of(top.tag), "model"}
            if only_changes and not (left or top.first("uniform")):
                self._document.remove(top)

    def set_surroundings(self, tag: str, values: Mapping[str, Any], initial: Mapping[str, Any] | None = None) -> None:
        """Edit an element that a level has once. One that the file lacks is added, with the `initial` values."""
        label = f"changing the {tag}'s {' and '.join(values)}"
        with self.step(label):
            node = self._workspace.layers.single(tag)
            self.set(node or self._document.add(self._workspace.container(), tag, initial or {}), values, label)

    def set_uniform(self, effect: Node, name: str, value: Any) -> None:
        """None removes it."""
        with self.step(f"changing {name} of {effect.get('shader')}"):
            top = self._writable(effect)[-1]
            if own := next((each for each in top.all("uniform") if each.get("name") == name), None):
                self._document.remove(own) if value is None else self._document.set(own, "value", value)
            elif value is not None:
                self._document.add(top, "uniform", {"name": name, "value": value})

    def add(self, tag: str, values: Mapping[str, Any], label: str) -> Node:
        """A repeated element. Its name, if it has one, is made unique."""
        named = {"name": self._unused(tag, values["name"])} if "name" in values else {}
        with self.step(label):
            return self._document.add(self._workspace.container(), tag, {**values, **named})

    def add_look(self, name: str, taken: Collection[str]) -> Node:
        with self.step(f"adding the look {name}"):
            return self._document.add(self._document.root, "look", {"name": self._unused("look", name, taken)})

    def place(self, node: Node, label: str, **parts: ArrayLike) -> None:
        """Set the `position`, `rotation` or `scale` of a placement."""
        self.set(node, placement_values(**parts), label)

    def add_lamp(self, lamp: PointLight, label: str = "adding a lamp") -> Node:
        values: dict[str, Any] = {"name": lamp.name or "Lamp", "position": rounded(lamp.position)}
        values |= {"color": rounded(lamp.color, 3), "intensity": short(lamp.intensity), "range": short(lamp.range)}
        values |= {name: rounded(value) for name in ("direction", "cone", "size") if (value := getattr(lamp, name))}
        return self.add("light", values, label)

    def lamp_change(self, name: str, model: str | None) -> Node | None:
        """The <light> that changes a model's lamps of just this name."""
        nodes = (stack[0] for stack in reversed(self._workspace.layers.stacks("light")))
        same = (node for node in nodes if (node.get("name"), node.get("model")) == (name, model))
        return next((node for node in same if not node.get("position")), None)

    def change_lamp(self, name: str, model: str | None, values: Mapping[str, Any], label: str) -> None:
        """Write only these values of a model's lamp, so that the rest still come from the model."""
        target = {"name": name} | ({"model": model} if model else {})
        with self.step(label):
            node = self.lamp_change(name, model) or self._document.add(self._workspace.container(), "light", target)
            self.set(node, values, label)

    def add_model(self, path: Path, position: ArrayLike) -> Node:
        """A model that the level already has gets one more instance."""
        if path.suffix.lower() not in MODEL_SUFFIXES or not path.is_file():
            raise InputError(path, None, f"this is not a model file; use one of {', '.join(MODEL_SUFFIXES)}")
        root, file = self._document.root, relative_name(path, self._document.path.parent)
        same = (model for model in root.all("model") if model.get("file") == file and not is_placement(model))
        with self.step(f"placing {path.name}"):
            if model := next(same, None):
                return self._document.add(model, "instance", {"position": rounded(position)})
            return self._document.add(root, "model", {"file": file, "position": rounded(position)})

    def duplicate(self, node: Node, changes: Mapping[str, Any]) -> Node:
        """A copy of a placement or a repeated element as the look has it, but for `changes`."""
        with self.step("duplicating"):
            parent = self._workspace.container() if node.tag in LAYERED else node.parent or self._document.root
            _, *above = self._workspace.layers.stack_of(node)
            copy = self._document.copy(node, parent)
            for name, attribute in [pair for each in above for pair in each.attributes.items() if pair[1]]:
                self._document.set(copy, name, (attribute and attribute.value) or None)
            for name, value in changes.items():
                self._document.set(copy, name, value)
            if node.tag in LAYERED and (own_name := node.get("name")):
                self._document.set(copy, "name", self._unused(node.tag, own_name))
            return copy

    def remove(self, node: Node, label: str) -> None:
        """In a look, an element of the level is only switched off."""
        root = self._document.root
        missing = missing_grounds(root)
        with self.step(label):
            if len(stack := self._writable(node)) > 1 and node is stack[0]:
                self._document.set(stack[-1], SWITCH, False)
                return
            for each in (node, *self._changes_to(node)):
                self._document.remove(each)
            for view in self._views_in(node):
                self._document.set(view, "look", None)
            # A model with no instance left would stand once, at its own position.
            if node.tag == "instance" and node.parent and is_placement(node.parent):
                self._document.remove(node.parent)
            if grounds := missing_grounds(root) - missing:
                raise InputError(None, None, f"That cannot be done: a <scatter> stands on '{min(grounds)}'")

    def set_rule(self, name: str, attribute: str, value: bool, model: str | None = None) -> None:
        """Set `visible`, `collide` or `cast_shadows` for what has just this name, or lies below what has it.

        With a `model`, objects of that name in other models are left as they are.
        """
        target: dict[str, Any] = {"name": name, "exact": has_wildcards(name), "model": model}
        target = {key: each for key, each in target.items() if each}
        verb = ("showing" if value else "hiding") if attribute == "visible" else f"switching {attribute} of"
        with self.step(f"{verb} {name}"):
            rules = (root := self._workspace.container()).all("object")
            own = next((rule for rule in reversed(rules) if _target_of(rule) == target), None)
            # The last rule that matches wins, so a later one must not hide this edit.
            if own and not any(rule.get(attribute) for rule in rules[rules.index(own) + 1 :]):
                self._document.set(own, attribute, value)
                return
            if own:
                self._document.set(own, attribute, None)
                if not any(each for key, each in own.attributes.items() if key not in target):
                    self._document.remove(own)
            self._document.add(root, "object", target | {attribute: value})

    def keep_viewpoint(self, camera: Camera, taken: Collection[str] = (), sun: Vec3 | None = None) -> Node:
        """`taken` holds the names of the models' cameras."""
        name = self._unused("viewpoint", "View 1", taken)
        values = {"name": name, **camera_values(camera)} | ({"look": look} if (look := self._workspace.look) else {})
        with self.step(f"keeping {name}"):
            return self._document.add(self._document.root, "viewpoint", values | ({"sun": rounded(sun)} if sun else {}))

    def reorder(self, node: Node, step: int) -> None:
        """Move an element one place earlier (-1) or later (1) among those of its kind."""
        siblings = node.parent.all(node.tag) if node.parent else [node]
        if 0 <= (index := siblings.index(node) + step) < len(siblings):
            with self.step(f"moving {node.get(identity_of(node.tag))} in the list"):
                self._history.run(Swap(node, siblings[index]))

    def _unused(self, tag: str, name: str, taken: Collection[str] = ()) -> str:
        parents = (root := self._document.root), *root.all("look")
        return unused_name(name, {*taken, *(node.get("name") for parent in parents for node in parent.all(tag))})

    def _writable(self, node: Node) -> Sequence[Node]:
        """The node's stack, whose last element takes the edits. In a look that is the look's, made if need be."""
        document, root, identity = self._document, self._document.root, identity_of(node.tag)
        is_layered = node.parent is root and node.tag in LAYERED and node.tag not in ("viewpoint", "object")
        if not (self._workspace.look and (is_layered or node is root)):
            return self._workspace.layers.stack_of(node)
        look = self._workspace.container()
        if len(stack := self._workspace.layers.stack_of(node)) > 1:
            return stack
        target: dict[str, Any] = {}
        if not ELEMENTS[node.tag].is_single:
            namesakes = [each for each in root.all(node.tag) if each.get(identity) == node.get(identity)]
            is_change = node.tag == "light" and not node.get("position")
            if identity == "name" and not is_change and (len(namesakes) > 1 or not node.get("name")):
                # A look finds it by its name, so it needs one of its own.
                document.set(node, "name", self._unused(node.tag, node.get("name") or node.tag.title()))
            target = {key: node.get(key) for key in (identity, "model") if node.get(key)}
        return node, document.add(look, node.tag, target)

    def _rename(self, node: Node, attribute: str, name: str | None) -> None:
        """What finds the node by its name follows."""
        changes = self._changes_to(node)
        if changes and not name:
            raise InputError(None, None, "That cannot be done: a look finds it by its name")
        for view in self._views_in(node):
            self._document.set(view, "look", name)
        for each in (node, *changes):
            self._document.set(each, attribute, name)

    def _changes_to(self, node: Node) -> list[Node]:
        """The looks' elements that change this one, and no other."""
        root, found = self._document.root, list[Node]()
        for layers in every_look(root) if node.parent is root and node.tag in LAYERED else ():
            stacks = layers.stacks(node.tag)
            shared = {each for stack in stacks if stack[0] is not node for each in stack}
            found += [each for stack in stacks if stack[0] is node for each in stack[1:] if each not in shared]
        return found

    def _views_in(self, look: Node) -> list[Node]:
        views = self._document.root.all("viewpoint") if look.tag == "look" else []
        return [view for view in views if view.get("look") == look.get("name")]

    @contextlib.contextmanager
    def step(self, label: str) -> Iterator[None]:
        """The edits inside are one step. Afterwards each element that they touched is read as the loader would."""
        with self._history.step(label) as commands:
            yield
            try:
                for node in dict.fromkeys(command.node for command in commands):
                    check(node, self._document.root)
            except InputError as error:
                raise InputError(None, None, f"That cannot be done: {error.diagnostics[0].message}") from None


def placement_values(**parts: ArrayLike) -> dict[str, Any]:
    """In the shortest form that the file has."""
    values: dict[str, Any] = {name: rounded(part) for name, part in parts.items()}
    if (turn := values.get("rotation")) and not turn[0] and not turn[2]:
        values["rotation"] = turn[1]
    if (scale := values.get("scale")) and len(set(scale)) == 1:
        values["scale"] = scale[0]
    return values


def _target_of(rule: Node) -> dict[str, Any]:
    target = {"name": rule.get("name"), "exact": parse_bool(rule.get("exact") or ""), "model": rule.get("model")}
    return {name: value for name, value in target.items() if value}


def camera_values(camera: Camera) -> dict[str, Any]:
    digits = max(4, 4 - int(np.floor(np.log10(np.linalg.norm(np.subtract(camera.eye, camera.target))))))
    values = {"eye": rounded(camera.eye, digits), "target": rounded(camera.target, digits), "fov": round(camera.fov, 4)}
    lens = {name: getattr(camera, name) for name in ELEMENTS["camera"].by_name if name not in values}
    lens = {name: value for name, value in lens.items() if value != getattr(Camera, name)}
    return values | {name: rounded(value) if np.ndim(value) else float(f"{value:.6g}") for name, value in lens.items()}


def short(number: float) -> float:
    return float(f"{number:.4g}")
