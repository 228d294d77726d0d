"""The level document as one look has it: each element under the look's elements that change it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.core.diagnostics import InputError, Report
from engine.editing.xml_tree import Attributes, Node
from engine.formats.level.looks import LAYERED, flattened, settings_of, stacked
from engine.formats.level.reader import Entry, read_entry
from engine.formats.level.schema import ELEMENTS
from engine.formats.text.xml_document import Element

Stack = tuple[Node, ...]  # from the bottom up. Its first node stands for it


def element_of(node: Node, attributes: Attributes | None = None) -> Element:
    """Its line is 0, since unsaved text has no lines yet. The children of a level, look or model are left out."""
    written = node.attributes if attributes is None else attributes
    values = {name: attribute.value for name, attribute in written.items() if attribute}
    children = [element_of(child) for child in node.children if child.present] if node.tag in LAYERED else []
    return Element(node.tag, values, Path(), 0, "", children)


def look_of(node: Node) -> Node | None:
    """The <look> that the node is, or lies in."""
    return node if node.tag == "look" else node.parent and look_of(node.parent)


def is_in_level(node: Node) -> bool:
    """Whether it is part of the level document, and not of material.xml."""
    return node.tag == "level" or (node.parent is not None and is_in_level(node.parent))


@dataclass(frozen=True)
class Layers:
    """`look` is None for the level as it is, and for a model's variant that the level file says nothing of."""

    root: Node
    look: Node | None = None

    @classmethod
    def of(cls, root: Node, name: str | None) -> "Layers":
        return cls(root, next((look for look in root.all("look") if look.get("name") == name), None) if name else None)

    def stacks(self, tag: str) -> list[Stack]:
        """Those that the look takes out are included."""
        if tag == "level":
            return [(self.root, self.look) if self.look else (self.root,)]
        in_look = self.look.all(tag) if self.look else []
        return list(map(tuple, stacked(ELEMENTS[tag], self.root.all(tag), in_look, Node.get)))

    def shown(self, tag: str) -> list[Stack]:
        """One for each entry of the level file in this look, in the same order."""
        return [stack for stack in self.stacks(tag) if not self.is_off(stack)]

    def single(self, tag: str) -> Node | None:
        return next((stack[0] for stack in self.stacks(tag)), None)

    def stack_of(self, node: Node) -> Stack:
        if self.look is None or not (node is self.root or (node.tag in LAYERED and self.look.first(node.tag))):
            return (node,)
        return next((stack for stack in self.stacks(node.tag) if node in stack), (node,))

    def is_off(self, stack: Stack) -> bool:
        try:
            return stack[-1].parent is self.look and self._element(stack) is None
        except InputError:  # a load reports it
            return False

    def entry(self, stack: Stack) -> Entry:
        """As the loader reads it, with no values if the look takes it out. Raises InputError where the loader would."""
        element = self._element(stack)
        return read_entry(ELEMENTS[stack[0].tag], element, Report()) if element else Entry({})

    def values(self, node: Node) -> dict[str, Any]:
        """Nothing where the file has a bad value, which the window's error box shows."""
        try:
            return dict(self.entry(self.stack_of(node)).values)
        except InputError:
            return {}

    def _element(self, stack: Stack) -> Element | None:
        if stack[-1] is self.look:
            return settings_of(*map(element_of, stack))
        if self.look and stack[-1].parent is self.look:
            return flattened(ELEMENTS[stack[0].tag], list(map(element_of, stack)))
        return element_of(stack[0])


def every_look(root: Node) -> list[Layers]:
    return [Layers(root, look) for look in root.all("look")]
