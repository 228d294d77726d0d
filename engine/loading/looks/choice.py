"""Which looks a level has, and the one that a load is asked for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from engine.core.diagnostics import InputError, did_you_mean
from engine.formats.level.looks import NO_LOOK
from engine.formats.level.reader import LevelFile
from engine.formats.models.model import Model
from engine.formats.text.xml_document import shortened
from engine.loading.context import Context


def look_names(file: LevelFile, models: Iterable[Model], context: Context) -> tuple[str, ...]:
    """The level file's looks and then the models' variants. A viewpoint that names another is an error."""
    names = tuple(dict.fromkeys((*file.looks, *(name for model in models for name in model.variants))))
    for entry in file.all("viewpoint"):
        with context.tolerating():
            checked_look(entry.values.get("look"), names, file.path, entry.line)
    return names


def checked_look(wanted: str | None, names: Sequence[str], level: Path, line: int | None = None) -> str | None:
    """None for the level as it is. Raises InputError for a name that no look has."""
    if wanted in names:
        return wanted
    if wanted and wanted != NO_LOOK:
        hint = did_you_mean(wanted, names) or f"; it has {shortened(', '.join(names)) or 'none'}"
        raise InputError(level, line, f"the level has no look '{shortened(wanted)}'{hint}")
    return None
