"""Reads single elements of the level document as the loader reads them, and keeps the document a valid level."""

from collections.abc import Iterator
from typing import Any

from engine.core.diagnostics import InputError, Report
from engine.editing.history import Command, SetPresent
from engine.editing.layers import Layers, Stack, element_of, every_look, look_of
from engine.editing.matching import twin_of
from engine.editing.merge import reverting, reverting_attributes
from engine.editing.xml_tree import Attributes, Node
from engine.formats.level.looks import LAYERED
from engine.formats.level.models import Instance, model_name, read_instance
from engine.formats.level.schema import ELEMENTS


def values_of(node: Node, attributes: Attributes | None = None) -> dict[str, Any]:
    """Raises InputError where the loader would."""
    return ELEMENTS[node.tag].read(element_of(node, attributes), Report())


def placement_of(node: Node) -> Instance:
    """Where an <instance> stands, or a <model> that has none."""
    base = placement_of(node.parent) if node.tag == "instance" and node.parent else Instance()
    return read_instance(element_of(node), base, Report())


def is_placement(node: Node) -> bool:
    return node.tag == "instance" or (node.tag == "model" and not (node.first("instance") or node.first("scatter")))


def name_of_model(node: Node) -> str:
    return model_name(node.get("name"), node.get("file") or "")


def check(node: Node, root: Node) -> None:
    """Raises InputError if the loader would refuse this element, or what a look makes of it.

    It reads no other, so a large level costs no more.
    """
    node = node.parent if node.tag == "uniform" and node.parent else node
    if node.tag not in ELEMENTS or not node.exists:
        return
    look = look_of(node)
    if look is None:
        values_of(node)
    elif node is look:
        element_of(node).require("name")
    for layers in [Layers(root, look)] if look else every_look(root):
        if node.tag in (*LAYERED, "level", "look"):
            layers.entry(layers.stack_of(root if node is look else node))
    if ELEMENTS[node.tag].has_unique_name and twin_of(node):
        raise element_of(node).unfit("name", f"is taken by another {node.tag}")


def missing_grounds(root: Node) -> set[str]:
    """The names that scatters stand on, and that no model with a fixed place has."""
    models = root.all("model")
    if not (wanted := {scatter.get("on") or "" for model in models for scatter in model.all("scatter")}):
        return wanted
    return wanted - {name_of_model(model) for model in models if model.first("instance") or is_placement(model)}


def clashes(root: Node) -> Iterator[Command]:
    """After a merge, yields what takes back each edit that was sound alone but is not beside the file's changes.

    Apply each command before asking for the next.
    """
    for node in root.children:
        if not (node.present and node.saved is not None and node.has_edits and node.tag in ELEMENTS):
            continue
        if (
            node.tag != "look" and not _is_valid(node, node.attributes) and _is_valid(node, node.saved)
        ):  # such as a fog's start and its end
            yield from list(reverting_attributes(node))
        instances = [child for child in node.saved_children if child.tag == "instance"]
        if instances and is_placement(node):  # with no instance left, the model would stand at its own position
            yield from (SetPresent(each, True) for each in (node, *instances))
    for layers in every_look(root):
        for stack in [stack for tag in LAYERED for stack in _faulty(layers, tag)]:
            yield from [command for node in stack for command in reverting(node)]
        for node in root.saved_children if any(_faulty(layers, tag) for tag in LAYERED) else ():
            if not node.present and any(
                stack[0].get("name") == node.get("name") for stack in _faulty(layers, node.tag)
            ):
                yield SetPresent(node, True)  # the file's look has begun to change what was removed here
    missing = missing_grounds(root)
    for node in root.saved_children if missing else ():
        if node.tag == "model" and name_of_model(node) in missing:
            yield from [command for command in reverting(node) if isinstance(command, SetPresent) and command.present]


def _faulty(layers: Layers, tag: str) -> list[Stack]:
    """What the look changes or adds, and the loader would refuse."""
    faulty = []
    for stack in layers.stacks(tag) if tag in LAYERED and layers.look and layers.look.first(tag) else ():
        try:
            if stack[-1].parent is layers.look:
                layers.entry(stack)
        except InputError:
            faulty.append(stack)
    return faulty


def _is_valid(node: Node, attributes: Attributes) -> bool:
    try:
        values_of(node, attributes)
    except InputError:
        return False
    return True
