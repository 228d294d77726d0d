"""Finding a name in a folder as Windows and macOS would: with either slash, and in any letter case."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path


def base_name(written: str) -> str:
    """The last part of a path from any operating system."""
    return re.split(r"[\\/]|^[A-Za-z]:", written)[-1]


def parent_of(folder: Path) -> Path:
    """The folder above. A relative path stays relative, so that messages stay short."""
    return folder / ".." if folder.name == ".." or folder == Path() else folder.parent


def folded(name: str) -> str:
    # macOS stores an accent as a character of its own.
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


class _Listing:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.prefix = os.path.join(folder, "")  # noqa: PTH118
        try:
            self.names: set[str] | None = set(os.listdir(folder))  # noqa: PTH208
        except PermissionError:  # it may still let a known name be opened
            self.names = None
        except (OSError, ValueError):
            self.names = set()

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {folded(name): name for name in sorted(self.names or (), reverse=True)}

    def spelling(self, name: str) -> str | None:
        if self.names is None:
            return name if os.path.exists(self.prefix + name) else None  # noqa: PTH110
        return name if name in self.names else self._by_folded.get(folded(name))


class Folders:
    """Finds files by name. It lists each folder once, so make one for each load. `watch` gets every path tried."""

    def __init__(self, watch: Callable[[str], None] = lambda path: None) -> None:
        self._watch = watch
        self._listings: dict[tuple[Path, str], _Listing] = {}

    def find(self, folder: Path, written: str, suffixes: Sequence[str] = ("",)) -> Path | None:
        """The first of `written` plus a suffix that is there and is no folder. It may be a device or a pipe."""
        written = written.replace("\\", "/")
        if written.startswith("//") or "://" in written or not written.replace("\xa0", " ").isprintable():
            return None  # a network address is never opened
        inner, slash, name = written.rpartition("/")
        listing = self._listing(folder, inner + slash)
        for suffix in suffixes:
            self._watch(listing.prefix + name + suffix)
            if spelled := listing.spelling(name + suffix):
                path = listing.folder / spelled
                self._watch(str(path))
                if not os.path.isdir(path):  # noqa: PTH112
                    return path
        return None

    def subfolder(self, folder: Path, inner: str) -> Path:
        """With the letter case that it has on disk, if it exists."""
        return self._listing(folder, inner).folder

    def names_in(self, folder: Path, inner: str) -> set[str]:
        return self._listing(folder, inner).names or set()

    def _listing(self, folder: Path, inner: str) -> _Listing:
        key = (folder, inner)
        if key not in self._listings:
            self._listings[key] = self._listing(self._descend(folder, inner), "") if inner else _Listing(folder)
        return self._listings[key]

    def _descend(self, folder: Path, inner: str) -> Path:
        path = Path(inner[:4096])
        if path.anchor:
            folder = Path(path.anchor)
        for part in path.parts[bool(path.anchor) :]:
            if part != "..":
                folder /= self._listing(folder, "").spelling(part) or part
            else:  # `link/..` is the parent of the link's target
                folder = parent_of(Path(os.path.realpath(folder)) if os.path.islink(folder) else folder)  # noqa: PTH114
        return folder
