"""Decides which element of a changed file is which element of ours.

A wrong pair puts an edit on another object, and nobody sees it. A missed pair is only a conflict, which is reported
and can be undone. So two elements are paired on evidence alone, never for being the last ones left.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable

from engine.editing.xml_tree import Attributes, Node, value_of
from engine.formats.level.rows import ElementRow
from engine.formats.level.schema import ELEMENTS

_ROWS = {
    **ELEMENTS,
    "matlist": ElementRow("matlist", (), is_single=True),
    **{tag: ElementRow(tag, (), keys=(("name",),), has_unique_name=True) for tag in ("material", "uniform")},
}
_UNKNOWN = ElementRow("", (), keys=(("name",),))
_MOST_KEYS = max(len(row.keys) for row in _ROWS.values())

Pairs = dict[Node, Node]  # our node, by theirs


def match_children(ours: Node, theirs: Node, known: Pairs | None = None) -> Pairs:
    """`known` lists every changed element, where that is known. Nothing else that differs is then paired."""
    matching = _Matching(ours, theirs, known or {})
    matching.pair(ours.saved_children, lambda node: node.saved_body)
    if known is None:
        matching.pair(ours.saved_children, lambda node: (node.tag, _values(node), _inside(node)))
        matching.pair_where_unique(lambda node: (node.tag, _values(node)))
        for rank in range(_MOST_KEYS):
            matching.pair_where_unique(lambda node, rank=rank: _key(node, rank))  # type: ignore[misc]
        matching.pair_replacements()
        # Both sides may have added the same thing: a <sun>, an entry for one material, or a lamp that was restored.
        added = [node for node in ours.children if node.saved is None and node.present]
        matching.pair(added, lambda node: _key(node, 0))
    return matching.pairs


def twin_of(node: Node) -> Node | None:
    """Another element in whose presence this one would be an error, or be ignored."""
    row = _ROWS.get(node.tag, _UNKNOWN)
    siblings = node.parent.all(node.tag) if node.parent and (row.is_single or row.has_unique_name) else []
    others = (other for other in siblings if other is not node)
    return next((other for other in others if row.is_single or other.get("name") == node.get("name")), None)


class _Matching:
    def __init__(self, ours: Node, theirs: Node, known: Pairs) -> None:
        self.pairs = dict(known)
        self._old, self._new = ours.saved_children, theirs.children

    def pair(self, candidates: Iterable[Node], key: Callable[[Node], Hashable]) -> None:
        """Elements with equal keys are paired in their order. A key of None pairs nothing."""
        waiting: dict[Hashable, deque[Node]] = defaultdict(deque)
        taken = set(self.pairs.values())
        for node in candidates:
            if node not in taken:
                waiting[key(node)].append(node)
        waiting.pop(None, None)
        for new in self._new if waiting else ():
            if new not in self.pairs and (found := waiting.get(key(new))):
                self.pairs[new] = found.popleft()

    def pair_where_unique(self, key: Callable[[Node], Hashable]) -> None:
        """A key that several siblings have, on either side, identifies none of them."""
        if len(self.pairs) < min(len(self._old), len(self._new)):
            keys = {node: key(node) for node in (*self._old, *self._new)}
            old, new = (Counter(keys[node] for node in side) for side in (self._old, self._new))
            self.pair((node for node in self._old if old[keys[node]] == new[keys[node]] == 1), keys.__getitem__)

    def pair_replacements(self) -> None:
        """Pairs an element with the only one of its tag that now stands between the same neighbours."""
        old_gaps = _by_gap(self._old, {node: node for node in self.pairs.values()})
        for gap, news in _by_gap(self._new, self.pairs).items():
            olds = old_gaps.get(gap, [])
            if len(olds) == len(news) == 1 and _may_be_same(olds[0], news[0]):
                self.pairs[news[0]] = olds[0]


def _by_gap(nodes: list[Node], pairs: Pairs) -> dict[tuple[Node | None, str], list[Node]]:
    """Groups the unpaired nodes by their tag and by the pair that comes before them."""
    gaps, anchor = defaultdict(list), None
    for node in nodes:
        if node in pairs:
            anchor = pairs[node]
        else:
            gaps[anchor, node.tag].append(node)
    return gaps


def _may_be_same(old: Node, new: Node) -> bool:
    """An element that holds an edit needs more than its place: one value has changed, and there are others."""
    differing = {name for name, _ in _values(old) ^ _values(new)}
    if "name" in differing:
        return False
    is_alike = bool(_values(old) & _values(new)) or (bool(new.children) and _inside(old) == _inside(new))
    return not old.has_edits or (len(differing) <= 1 and is_alike)


def _in_file(node: Node) -> Attributes:
    return node.attributes if node.saved is None else node.saved


def _values(node: Node) -> frozenset[tuple[str, str]]:
    return frozenset((name, attribute.value) for name, attribute in _in_file(node).items() if attribute)


def _inside(node: Node) -> Hashable:
    return tuple((child.tag, _values(child)) for child in node.saved_children)


def _key(node: Node, rank: int) -> Hashable:
    row = _ROWS.get(node.tag, _UNKNOWN)
    if row.is_single:
        return node.tag
    values = [value_of(_in_file(node).get(name)) for name in row.keys[rank]] if rank < len(row.keys) else []
    return (node.tag, *values) if any(values) else None
