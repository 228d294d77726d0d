"""How the elements of a `<look>` lie over the level's own. The loader and the window's editor both pair them here."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from engine.formats.level.rows import ElementRow
from engine.formats.level.schema import LEVEL
from engine.formats.text.xml_document import Element

T = TypeVar("T")

NO_LOOK = "none"  # as a choice, unless a look has this name
SWITCH = "enabled"  # any element of a look may have it
LAYERED = {row.tag: row for row in LEVEL.children if row.tag not in ("model", "look")}
# The attribute by which a look's element finds the level's, where that is not its name. Rules only add up.
_IDENTITY = {"effect": "shader", "animations": "file", "object": ""}


def identity_of(tag: str) -> str:
    return _IDENTITY.get(tag, "name")


def stacked(row: ElementRow, own: Sequence[T], look: Sequence[T], get: Callable[[T, str], str | None]) -> list[list[T]]:
    """Each of the level's `own` elements with the look's that change it, and then those that the look adds."""
    stacks = [[each] for each in own]
    if row.is_single:
        return [[*own[:1], *look]] if look else stacks
    named, identity = defaultdict(list), identity_of(row.tag)
    for stack in stacks if look else ():
        named[get(stack[0], identity) or None, get(stack[0], "model")].append(stack)
    for each in look:
        changed = named.get((get(each, identity) or "", get(each, "model")), [])
        for stack in changed:
            stack.append(each)
        stacks += [] if changed else [[each]]
    return stacks


def flattened(row: ElementRow, stack: Sequence[Element]) -> Element | None:
    """One element with the attributes and children of all, at the line of the last. None if it is switched off.

    The last is a look's. An empty value there takes the attribute away.
    """
    *below, top = stack
    attributes = {name: text for each in below for name, text in each.attributes.items() if name in row.by_name}
    attributes = {name: text for name, text in (attributes | top.attributes).items() if text and name != SWITCH}
    if row.tag == "sun" and not below:  # it changes the model's, as it would the level's
        attributes.setdefault("inherit", "true")
    if top.boolean(SWITCH) is False:
        # Without its element there would be the default sun, or the model's lamp as it was.
        if not (row.tag == "sun" or (row.tag == "light" and "position" not in attributes)):
            return None
        attributes["intensity"] = "0"
    children = {(child.tag, child.text("name")): child for each in stack for child in each.children}
    return replace(top, attributes=attributes, children=list(children.values()))


def settings_of(level: Element, look: Element) -> Element:
    """The attributes of `<level>`, under those that `<look>` gives."""
    own = {name: text for name, text in look.attributes.items() if name in LEVEL.by_name and name != "version"}
    attributes = {name: text for name, text in (level.attributes | own).items() if text and name in LEVEL.by_name}
    return replace(look, attributes=attributes, children=[])
