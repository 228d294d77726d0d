"""Level files: models, where they stand, and the light and air round them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.core.diagnostics import Report
from engine.formats.level.looks import LAYERED, flattened, settings_of, stacked
from engine.formats.level.models import ModelEntry, read_models
from engine.formats.level.rows import ElementRow, Values
from engine.formats.level.schema import ELEMENTS, LEVEL, VERSION
from engine.formats.material_xml import MaterialEntry, read_entries
from engine.formats.text.decoding import read_text
from engine.formats.text.xml_document import Element, parse_xml


@dataclass(frozen=True, eq=False)
class Entry:
    """One element, as read. `line` is None for one that no file holds."""

    values: Values
    line: int | None = None
    children: tuple["Entry", ...] = ()
    tag: str = ""


Entries = Mapping[str, tuple[Entry, ...]]


@dataclass(frozen=True, eq=False)
class Look:
    """`entries` has the tags that it changes, each with the level's own entries and the look's together."""

    entries: Entries
    materials: Mapping[str, MaterialEntry]


@dataclass(frozen=True, eq=False)
class LevelFile:
    """`entries` holds every element but the models, by tag and in file order. The root is under `level`."""

    path: Path
    models: tuple[ModelEntry, ...]
    entries: Entries = field(default_factory=dict)
    looks: Mapping[str, Look] = field(default_factory=dict)

    def in_look(self, name: str | None) -> "LevelFile":
        look = self.looks.get(name or "")
        return upgraded(replace(self, entries={**self.entries, **look.entries})) if look else self

    def all(self, tag: str) -> tuple[Entry, ...]:
        return self.entries.get(tag, ())

    def values(self, tag: str) -> Values:
        """Of an element that a level has at most once. They are empty where it has none."""
        return next((entry.values for entry in self.all(tag)), {})


def read_level_file(path: Path, report: Report) -> LevelFile:
    return parse_level_file(read_text(path), path, report)


def parse_level_file(text: str, path: Path, report: Report) -> LevelFile:
    root = parse_xml(text, path, "level")
    if (version := root.number("version", low=1) or VERSION) > VERSION:
        raise root.error(f"this file has version {version:g} and this program reads {VERSION}; upgrade Shadewright")
    entries: dict[str, tuple[Entry, ...]] = {"level": (Entry(LEVEL.read(root, report), root.line),)}
    for tag, row in LAYERED.items():
        _check_repeats(row, elements := list(root.all(tag)), "level")
        entries[tag] = tuple(read_entry(row, element, report) for element in elements)
    _check_repeats(ELEMENTS["look"], root.all("look"), "level")
    looks = {element.text("name") or "": _look(element, root, entries, report) for element in root.all("look")}
    return upgraded(LevelFile(path, read_models(root, report), entries, looks))


def read_entry(row: ElementRow, element: Element, report: Report) -> Entry:
    values, rows = row.read(element, report), {each.tag: each for each in row.children}
    children = tuple(read_entry(rows[child.tag], child, report) for child in element.children if child.tag in rows)
    return Entry(values, element.line, children, row.tag)


def upgraded(file: LevelFile) -> LevelFile:
    """Spells out what an older version left unsaid, so that nothing else needs to know a file's version.

    Version 1 had direct light and no generated levels of detail, and took nothing from a model but its faces.
    A file that has been upgraded comes back the same.
    """
    if file.values("level").get("version", VERSION) >= 2:
        return file
    entries = dict(file.entries)
    for tag, unsaid in ("level", {"auto_lod": 0.0, "expects_lights": None}), ("lighting", {"mode": "direct"}):
        [entry] = file.all(tag) or [Entry({})]
        if not unsaid.keys() <= entry.values.keys():
            entries[tag] = (replace(entry, values={**unsaid, **entry.values}),)
    models = tuple(
        replace(model, lights=bool(model.lights), cameras=bool(model.cameras), clip=model.clip or "")
        if None in (model.lights, model.cameras, model.clip)
        else model
        for model in file.models
    )
    return replace(file, models=models, entries=entries)


def _look(look: Element, root: Element, own: Entries, report: Report) -> Look:
    look.require("name")
    look.expect(ELEMENTS["look"].by_name, (*LAYERED, "material"), report)
    entries = {"level": (Entry(LEVEL.read(settings_of(root, look), report), look.line),)}
    layered: dict[str, tuple[Entry, ...]] = {}
    for tag, row in LAYERED.items():
        if elements := list(look.all(tag)):
            _check_repeats(row, elements, "look")
            layered[tag] = _layered(row, dict(zip(root.all(tag), own[tag], strict=True)), elements, report)
    return Look(entries | layered, read_entries(look, report))


def _layered(
    row: ElementRow, own: Mapping[Element, Entry], look: Sequence[Element], report: Report
) -> tuple[Entry, ...]:
    entries = []
    for stack in stacked(row, list(own), look, Element.text):
        if stack[-1] in own:
            entries.append(own[stack[-1]])
        elif element := flattened(row, stack):
            entries.append(read_entry(row, element, report))
    return tuple(entries)


def _check_repeats(row: ElementRow, elements: Iterable[Element], owner: str) -> None:
    seen: dict[str | None, Element] = {}
    for element in elements if row.is_single or row.has_unique_name else ():
        first = seen.setdefault(None if row.is_single else element.text("name"), element)
        if first is not element and row.is_single:
            raise element.error(f"a {owner} has one <{row.tag}>, and line {first.line} has it already")
        if first is not element and element.text("name"):
            raise element.unfit("name", f"is taken by an earlier {row.tag}")
