"""What one load keeps for the next: files by their stat signature, and what was made from them."""

import contextlib
import os
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from engine.diagnostics import InputError, Report

T = TypeVar("T")
Signature = tuple[int, ...] | None
_NEVER_CURRENT = (0, 0)


def signature(path: Path) -> Signature:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


@dataclass
class _Reading:
    value: Any
    signatures: dict[Path, Signature]
    warnings: Report


class Store:
    """Whatever a load does not ask for is dropped when it ends well."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Any] = {}
        self._used: dict[Hashable, Any] = {}
        # Text, since a load can try thousands of names and a Path costs ten times as much.
        self._names: set[str] = set()
        self._watched: tuple[set[str], frozenset[Path]] = (set(), frozenset())

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        before, self._names = self._names, set()
        try:
            yield
        except BaseException:
            self._names |= before  # the load stopped early, and the cause may lie in a file it did not reach
            self._used = self._kept | self._used
            raise
        finally:
            self._kept, self._used = self._used, {}

    @property
    def watched(self) -> frozenset[Path]:
        if self._watched[0] != self._names:
            self._watched = (set(self._names), frozenset(Path(os.path.abspath(name)) for name in self._names))  # noqa: PTH100
        return self._watched[1]

    def watch(self, names: Iterable[str | Path]) -> None:
        self._names.update(map(str, names))

    def watch_name(self, name: str) -> None:
        self._names.add(name)

    def read(self, kind: Hashable, path: Path, report: Report, reader: Callable[[Report, set[Path]], T]) -> T:
        """What `reader` gives for `path`. It adds to its set the other files on which the result depends."""
        key = (kind, path)
        reading = self._used.get(key) or self._current(key) or self._read(path, reader)
        self._used[key] = reading
        self.watch(reading.signatures)
        report.extend(reading.warnings)
        value: T = reading.value
        return value

    def previous(self, kind: Hashable, path: Path) -> Any:
        """What the last load read from `path`, or None."""
        reading = self._kept.get((kind, path))
        return reading and reading.value

    def derive(self, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, unless this load or the last has made it under the same key."""
        if key not in self._used:
            self._used[key] = self._kept[key] if key in self._kept else make()
        value: T = self._used[key]
        return value

    def _current(self, key: Hashable) -> _Reading | None:
        reading: _Reading | None = self._kept.get(key)
        return reading if reading and all(signature(p) == old for p, old in reading.signatures.items()) else None

    def _read(self, path: Path, reader: Callable[[Report, set[Path]], Any]) -> _Reading:
        # The signature is taken first: a save that lands during the reading must count as a change.
        signatures, started = {path: signature(path)}, time.time_ns()
        warnings, others = Report(), set[Path]()
        try:
            value = reader(warnings, others)
        except InputError as error:
            others.update(diagnostic.path for diagnostic in error.diagnostics if diagnostic.path)
            raise
        finally:
            self.watch((path, *others))
        for other in others - {path}:
            now = signature(other)
            signatures[other] = _NEVER_CURRENT if now and started <= now[0] <= time.time_ns() else now
        return _Reading(value, signatures, warnings)
