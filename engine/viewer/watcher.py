"""Notices when any of a set of files changes, appears or goes."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import watchfiles

from engine.core.folders import folded

_QUIET_MS = 15  # a save is several events: wait for them to end
_LONGEST_WAIT_MS = 150
_CLOCK_SLACK_NS = 20_000_000  # files are stamped from a coarser clock than ours


@dataclass(frozen=True)
class _Interest:
    """Folders are watched, not files, since an editor saves by replacing the file. All paths are free of links."""

    folders: frozenset[Path]
    files: frozenset[str]
    ways: frozenset[str]  # the folders that lead to the files, whether they exist or not

    @classmethod
    def of(cls, paths: Collection[Path]) -> "_Interest":
        names: dict[Path, set[str]] = {}
        for path in paths:
            names.setdefault(path.parent, set()).add(folded(path.name))
        for parent in list(names):
            with contextlib.suppress(OSError, ValueError), os.scandir(parent) as entries:
                for link in [entry for entry in entries if entry.is_symlink() and folded(entry.name) in names[parent]]:
                    target = Path(os.path.realpath(link.path))
                    names.setdefault(target.parent, set()).add(folded(target.name))
        folders, files, ways = set(), set[str](), set[str]()
        for parent, inside in names.items():
            real = Path(os.path.realpath(parent))
            prefix = folded(str(real)).rstrip(os.sep) + os.sep
            files.update(prefix + name for name in inside)
            ways.update(folded(str(way)) for way in (real, *real.parents))
            folders.update([way for way in (real, *real.parents) if os.path.isdir(way)][:1])  # noqa: PTH112
        return cls(frozenset(folders), frozenset(files), frozenset(ways))

    def changed_since(self, when_ns: int) -> bool:
        for folder in self.folders:
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if folded(entry.path) in self.files:
                        status = entry.stat()
                        if when_ns <= max(status.st_mtime_ns, status.st_ctime_ns) <= time.time_ns():
                            return True
        return False


class Watcher:
    """`wake` is called from another thread whenever `take_change` has become true."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._changed, self._stop = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None
        self._paths: Collection[Path] = ()
        self._interest = _Interest.of(())
        self._folders_moved = False

    def follow(self, paths: Collection[Path], read_at_ns: int) -> None:
        """Watch these absolute paths. A change after `read_at_ns` counts, even if it came before this call."""
        if paths == self._paths and not self._folders_moved:
            return
        self.close()
        self._paths, self._folders_moved = paths, False
        self._interest = _Interest.of(paths)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(read_at_ns,), name="watcher", daemon=True)
        self._thread.start()

    def take_change(self) -> bool:
        changed = self._changed.is_set()
        if changed:
            self._changed.clear()
        return changed

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def _run(self, since_ns: int) -> None:
        try:
            self._watch(since_ns, polling=None)
        except FileNotFoundError:  # a folder went before the watch began
            self._folders_moved = True
            self._signal()
        except (OSError, RuntimeError):  # the system is out of watches, or this file system has none
            with contextlib.suppress(FileNotFoundError):
                self._watch(since_ns, polling=True)

    def _watch(self, since_ns: int, polling: bool | None) -> None:
        batches = watchfiles.watch(
            *self._interest.folders,
            watch_filter=self._matters,
            debounce=_LONGEST_WAIT_MS,
            step=_QUIET_MS,
            stop_event=self._stop,
            rust_timeout=_LONGEST_WAIT_MS,
            yield_on_timeout=True,
            recursive=False,
            force_polling=polling,
            ignore_permission_denied=True,
        )
        for number, changes in enumerate(batches):
            # The first batch, empty or not, shows that the watch has begun.
            if changes or (number == 0 and self._missed_a_change(since_ns)):
                self._signal()

    def _missed_a_change(self, since_ns: int) -> bool:
        self._folders_moved |= _Interest.of(self._paths) != self._interest
        return self._folders_moved or self._interest.changed_since(since_ns - _CLOCK_SLACK_NS)

    def _matters(self, change: watchfiles.Change, path: str) -> bool:
        name = folded(path)
        if name in self._interest.ways and change != watchfiles.Change.modified:
            self._folders_moved = True  # a folder that was made again needs a new watch
            return True
        return name in self._interest.files

    def _signal(self) -> None:
        self._changed.set()
        self._wake()
