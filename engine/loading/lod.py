"""Finds a model's levels of detail, and the switch radii of each of its objects."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from engine.core.diagnostics import InputError
from engine.formats.settings.groups import LodGroup, read_lod_groups
from engine.formats.text.xml_document import shortened
from engine.loading.context import Context


def sibling_lods(model: Path, context: Context) -> list[Path]:
    """`town_lod1.obj`, `town_lod2.obj` and so on, for `town.obj`."""

    def sibling(number: int) -> Path | None:
        return context.search.folders.find(model.parent, f"{model.stem}_lod{number}{model.suffix}")

    found = list(filter(None, itertools.takewhile(bool, map(sibling, itertools.count(1)))))
    if stray := sibling(len(found) + 2):
        missing = f"{model.stem}_lod{len(found) + 1}{model.suffix}"
        context.report.warn(stray, None, f"this file is not used, since there is no {missing}; leave no gap")
    return found


def read_radii(path: Path, context: Context) -> tuple[LodGroup, ...]:
    return context.cache.read("radii", path, context.report, lambda report, _: read_lod_groups(path, report))


def match_groups(groups: Sequence[LodGroup], names: Sequence[str]) -> Mapping[str, LodGroup]:
    """For each name that a group matches, the one with the fewest `?`, and of those the earliest."""
    exact = {group.pattern: group for group in groups if "?" not in group.pattern}
    wild = [(_matcher(group), group) for group in sorted(groups, key=_wildcards) if "?" in group.pattern]
    found = {name: exact.get(name) or next((group for fits, group in wild if fits(name)), None) for name in names}
    return {name: group for name, group in found.items() if group}


def matches_any(group: LodGroup, names: Sequence[str]) -> bool:
    return any(map(_matcher(group), names))


def check_count(group: LodGroup, model: Path, lod_count: int) -> None:
    count = len(group.radii)
    if count != lod_count:
        subject = f"[{shortened(group.pattern)}]" if group.pattern else "the list"
        place = "" if group.offset is None else f"byte {group.offset}: "
        cause = f"{subject} has {count} radi{'us' if count == 1 else 'i'}, but {model.name} has {lod_count} level"
        advice = "give one radius for each level, with a last 0 to never vanish"
        if count > lod_count:
            advice += f", or add the missing levels (by name, the next is {model.stem}_lod{lod_count}{model.suffix})"
        raise InputError(group.path, group.line, f"{place}{cause}{'s' * (lod_count != 1)} of detail; {advice}")


def _wildcards(group: LodGroup) -> int:
    return group.pattern.count("?")


def _matcher(group: LodGroup) -> Callable[[str], object]:
    return re.compile(".".join(map(re.escape, group.pattern.split("?"))), re.DOTALL).fullmatch
