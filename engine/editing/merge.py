"""A three-way merge of XML trees: what the file held, the edits made here, and what the file holds now."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

from engine.editing.history import Command, SetAttribute, SetPresent, Swap
from engine.editing.xml_tree import Attributes, Node, value_of

_ONE_OF_A_KIND = frozenset({"level", "matlist", "sun", "sky", "fog", "lighting", "camera", "navmesh", "budget"})
_NUMBERED = ("light", "viewpoint")  # we name these ourselves, so the same name is no sign of the same thing
_MOST_COMPARISONS = 250_000


def merge(ours: Node, theirs: Node, *, is_file: bool = True) -> list[Command]:
    """Bring into `ours` whatever `theirs` has changed since `ours` was saved, keeping our nodes and our edits.

    Where both changed the same thing `theirs` wins. The commands returned are those changes, so undoing them brings
    our edits back. With `is_file` false, `theirs` is a draft, and what it brings counts as unsaved.
    """
    conflicts = _merge_attributes(ours, theirs)
    pairs = _match(ours, theirs)
    our_order = _reordered(ours)
    children = []
    for new in theirs.children:
        if old := pairs.get(new):
            conflicts += merge(old, new, is_file=is_file)
        else:
            new.parent = ours
            new.mark_saved(is_file)
        children.append(old or new)
    if is_file:
        ours.saved, ours.saved_children = dict(theirs.attributes), list(children)
    tail = theirs.spacing.tail if theirs.spacing.closing is not None or not ours.tag else ours.spacing.tail
    ours.spacing = replace(theirs.spacing, tail=tail)

    matched = set(pairs.values())
    following: dict[Node | None, list[Node]] = defaultdict(list)  # ours alone, by the matched node before them
    anchor = None
    for old in ours.children:
        if old in matched:
            anchor = old
            continue
        following[anchor].append(old)
        old.spacing.above = old.spacing.remark = ""  # `theirs` has these comments elsewhere, or has dropped them
        if old.saved is not None:
            conflicts += [SetPresent(old, False)] * (old.present and any(reverting(old)))
            old.present = False
            if is_file:
                old.mark_saved(False)
    at_end = following.pop(anchor, [])  # what we appended also comes after what they appended
    ours.children = following[None] + [node for child in children for node in (child, *following[child])] + at_end
    for swap in _swaps(ours.children, [node for node in our_order if node in matched]):
        swap.apply()
    return conflicts


def reverting(node: Node) -> Iterator[Command]:
    """The commands that take back every unsaved edit at and below a node."""
    if node.present != (node.saved is not None):
        yield SetPresent(node, not node.present)
    if node.saved is None:
        return
    for name in {**node.attributes, **node.saved}:
        if node.attributes.get(name) != node.saved.get(name):
            yield SetAttribute(node, name, node.attributes.get(name), node.saved.get(name))
    yield from _swaps(node.children, node.saved_children)
    for child in node.children:
        yield from reverting(child)


def _merge_attributes(ours: Node, theirs: Node) -> list[Command]:
    conflicts: list[Command] = []
    merged: Attributes = {}
    for name in {**theirs.attributes, **ours.attributes}:
        mine, new, old = ours.attributes.get(name), theirs.attributes.get(name), (ours.saved or {}).get(name)
        merged[name] = new
        if mine != old and value_of(mine) not in (value_of(old), value_of(new)):
            if value_of(new) == value_of(old):
                merged[name] = mine
            else:
                conflicts.append(SetAttribute(ours, name, mine, new))
    ours.attributes = merged
    return conflicts


def _reordered(parent: Node) -> list[Node]:
    """Our order of the saved children whose kind we have put in another order."""
    saved = set(parent.saved_children)
    now = [child for child in parent.children if child in saved]
    moved = {one.tag for one, other in zip(now, parent.saved_children, strict=True) if one is not other}
    return [child for child in now if child.tag in moved]


def _swaps(children: list[Node], wanted: list[Node]) -> list[Swap]:
    """What puts the `wanted` children in that order, within the places that they have now."""
    chosen = set(wanted)
    order = [child for child in children if child in chosen]
    swaps = []
    for index, node in enumerate(wanted):
        if order[index] is not node:
            swaps.append(Swap(order[index], node))
            order[order.index(node)], order[index] = order[index], node
    return swaps


def _match(ours: Node, theirs: Node) -> dict[Node, Node]:
    """Our child for each of theirs: first the unchanged, then those with the same name, then the most alike."""
    pairs: dict[Node, Node] = {}
    # Both sides may have added the same thing, such as a <sun> or an entry for one material.
    added = [node for node in ours.children if node.saved is None and node.present and node.tag not in _NUMBERED]
    left = list(ours.saved_children)

    def pair_by(key: Callable[[Node], Hashable], candidates: list[Node]) -> list[Node]:
        waiting: dict[Hashable, deque[Node]] = defaultdict(deque)
        for node in candidates:
            waiting[key(node)].append(node)
        for new in theirs.children:
            if new not in pairs and (found := key(new)) and waiting.get(found):
                pairs[new] = waiting[found].popleft()
        taken = set(pairs.values())
        return [node for node in candidates if node not in taken]

    left = pair_by(_name, pair_by(lambda node: (node.tag, _values(node)), left))
    pair_by(_unique_name, added)
    unnamed = [new for new in theirs.children if new not in pairs]
    if len(left) * len(unnamed) <= _MOST_COMPARISONS:
        values = {node: _values(node) for node in (*left, *unnamed)}
        scores = [
            (len(values[old] & values[new]), old, new)
            for old in left
            for new in unnamed
            if old.tag == new.tag and not (_name(old) and _name(new))
        ]
        unpaired = set(left)
        for _, old, new in sorted(scores, key=lambda score: -score[0]):
            if old in unpaired and new not in pairs:
                pairs[new] = old
                unpaired.remove(old)
    return pairs


def _in_file(node: Node) -> Attributes:
    return node.attributes if node.saved is None else node.saved


def _values(node: Node) -> frozenset[tuple[str, str]]:
    return frozenset((name, attribute.value) for name, attribute in _in_file(node).items() if attribute)


def _unique_name(node: Node) -> Hashable:
    if node.tag in _ONE_OF_A_KIND:
        return node.tag
    return (name := value_of(_in_file(node).get("name"))) and (node.tag, name)


def _name(node: Node) -> Hashable:
    return _unique_name(node) or ((file := value_of(_in_file(node).get("file"))) and (node.tag, file))
