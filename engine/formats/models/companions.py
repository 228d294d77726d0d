"""Finds a file that a model names, such as its material library, whichever system wrote the name."""

from pathlib import Path

from engine.core.folders import Folders, base_name


def find_companion(folder: Path, written: str) -> tuple[Path | None, list[Path]]:
    """The file, if any, and every place that was tried: the path as written, then its base name in `folder`."""
    tried: list[str] = []
    folders, name = Folders(tried.append), written.replace("\\ ", " ").replace("\0", "")
    as_written = folders.find(folder, name) if ":" not in name or Path(name).is_absolute() else None
    return as_written or folders.find(folder, base_name(name)), list(dict.fromkeys(map(Path, tried)))
