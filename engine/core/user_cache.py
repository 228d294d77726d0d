"""The user's cache folder: where it is, and keeping each part of it within a size."""

import os
from pathlib import Path


def cache_folder(part: str) -> Path:
    """The sub-folder for one kind of entry. It may not exist yet."""
    if chosen := os.environ.get("SHADEWRIGHT_CACHE"):
        return Path(chosen) / part
    import platformdirs

    return platformdirs.user_cache_path("shadewright", appauthor=False) / part


def trim(folder: Path, suffix: str, limit: int) -> None:
    """Delete the entries that were used longest ago, until the rest hold at most `limit` bytes.

    Temporary files that a killed process left behind count as entries, and age out with them.
    """
    entries = [(entry.stat(), entry) for entry in folder.iterdir() if suffix in entry.name]
    kept = 0
    for status, entry in sorted(entries, key=lambda pair: -pair[0].st_mtime_ns):
        if kept + status.st_size > limit:
            entry.unlink(missing_ok=True)
        else:
            kept += status.st_size
