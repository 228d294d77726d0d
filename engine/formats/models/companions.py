"""Finds a file that a model names, such as its material library, whichever system wrote the name."""

import os
import unicodedata
from pathlib import Path


def find_companion(folder: Path, written: str) -> tuple[Path | None, list[Path]]:
    """The file, if any, and every place that was tried: the path as written, then its base name in `folder`."""
    name = written.replace("\\ ", " ").replace("\\", "/").replace("\0", "")
    candidates = [folder / name.rpartition("/")[2].rpartition(":")[2]]
    # Windows would fetch //server/share/file over the network.
    if not name.startswith("//") and (":" not in name or Path(name).is_absolute()):
        candidates.insert(0, folder / name)
    tried = list(dict.fromkeys(candidates))
    for candidate in tried:
        if found := _in_any_case(candidate):
            return found, list(dict.fromkeys([*tried[: tried.index(candidate) + 1], found]))
    return None, tried


def _in_any_case(path: Path) -> Path | None:
    if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return None if path.is_dir() else path
    found = Path(path.anchor)
    try:
        for part in path.parts[bool(path.anchor) :]:
            if not (found / part).exists():
                part = min(entry.name for entry in found.iterdir() if _folded(entry.name) == _folded(part))
            found /= part
        return None if found.is_dir() else found
    except (OSError, ValueError):
        return None


def _folded(name: str) -> str:
    """macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", name).casefold()
