"""Which viewpoints `render` draws, and the names of the files that it writes for them or for frames."""

import re
from collections.abc import Sequence
from pathlib import Path

import typer

from engine.core.diagnostics import InputError, did_you_mean, printable
from engine.loading.records import Viewpoint

VIEWPOINT_FIELD = "{viewpoint}"
FRAME_FIELD = re.compile(r"\{frame\}|%0?([1-9]?)d|(#{2,9})")
_HOW_TO_ADD = "add <viewpoint> to a level file, put cameras in the model, or press B in `view` and save"


def chosen_viewpoints(level: Path, viewpoints: Sequence[Viewpoint], names: Sequence[str]) -> list[Viewpoint]:
    """In the order of `names`, where `all` stands for every one, unless a viewpoint has that name."""
    by_name = {viewpoint.name: viewpoint for viewpoint in viewpoints}
    chosen = []
    for name in names:
        if name in by_name:
            chosen.append(by_name[name])
        elif name != "all":
            hint = did_you_mean(name, by_name) or f"; it has {', '.join(by_name) or 'none'}"
            raise typer.BadParameter(printable(f"the level has no viewpoint '{name}'{hint}"), param_hint="--viewpoint")
        elif not viewpoints:
            raise InputError(level, None, f"the level has no viewpoints; {_HOW_TO_ADD}")
        else:
            chosen += viewpoints
    return chosen


def check_tour(level: Path, viewpoints: Sequence[Viewpoint]) -> None:
    if len(viewpoints) < 2:
        raise InputError(level, None, f"a tour needs two viewpoints or more, and this has one; {_HOW_TO_ADD}")


def viewpoint_files(output: Path, viewpoints: Sequence[Viewpoint]) -> list[Path]:
    """A name from a file cannot leave the folder, or meet another that differs in letter case alone."""
    taken: set[str] = set()
    paths = []
    for viewpoint in viewpoints:
        name = stem = re.sub(r"[^\w\-. ]", "_", viewpoint.name).strip(". ")[:50] or "viewpoint"
        copies = 1
        while name.casefold() in taken:
            copies += 1
            name = f"{stem}_{copies}"
        taken.add(name.casefold())
        paths.append(output.with_name(output.name.replace(VIEWPOINT_FIELD, name)))
    return paths


def frame_files(output: Path, count: int) -> list[Path]:
    """Numbered from 1. `{frame}` is padded to four digits or more, and `%03d` and `###` as they say."""
    field = FRAME_FIELD.search(output.name)
    assert field
    digits = max(4, len(str(count))) if field[0] == "{frame}" else len(field[2] or "") or int(field[1] or 1)
    return [output.with_name(FRAME_FIELD.sub(f"{n:0{digits}}", output.name)) for n in range(1, count + 1)]
