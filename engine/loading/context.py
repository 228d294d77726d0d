"""What every step of one load shares."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from engine.core.diagnostics import InputError, Report, did_you_mean
from engine.core.folders import base_name
from engine.formats.level.rows import FileName
from engine.formats.settings.groups import dat_matches_source
from engine.formats.text.misread_names import encoding_hint
from engine.formats.text.xml_document import shortened
from engine.loading.assets.cache import AssetCache
from engine.loading.assets.search import Search

Progress = Callable[[str, float], None]


@dataclass
class Context:
    """The cache, search paths and diagnostics of one load."""

    cache: AssetCache
    search: Search
    tolerant: bool
    report: Report = field(default_factory=Report)
    errors: Report = field(default_factory=Report)
    progress: Progress = lambda label, fraction: None

    def fail(self, error: InputError) -> None:
        """Raise it, unless the load is tolerant."""
        if not self.tolerant:
            raise error
        self.errors.extend(error.diagnostics)

    @contextlib.contextmanager
    def tolerating(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.fail(error)

    def named_file(self, file: FileName, level: Path) -> Path:
        """Find a file that the level file names, or raise InputError."""
        if found := self.search.file(file.name, level):
            return found
        inner = file.name.replace("\\", "/").rpartition("/")[0]
        homes = () if inner.startswith("/") else (level.parent, self.search.root)
        wanted = Path(base_name(file.name))
        names = (name for home in homes for name in self.search.folders.names_in(home, inner))
        # A shared suffix alone makes any two short names look alike.
        near = (name for name in names if did_you_mean(wanted.stem, [Path(name).stem]))
        hint = did_you_mean(wanted.name, near) or "; a path is relative to this file, or to the root"
        raise InputError(
            level, file.line, f"cannot find '{shortened(file.name)}'{encoding_hint(file.name, level) or hint}"
        )

    def settings_file(self, folder: Path, stem: str) -> Path | None:
        """`stem.ini`, else `stem.dat`. It warns when the second is not what the first compiles to."""
        source, compiled = (self.search.folders.find(folder, stem + suffix) for suffix in (".ini", ".dat"))
        if source and compiled:

            def compare(report: Report, others: set[Path]) -> None:
                others.add(compiled)
                with contextlib.suppress(InputError):  # reading the source reports it
                    if not dat_matches_source(compiled, source):
                        cause = f"it differs from {source.name}, which is used instead"
                        report.warn(compiled, None, f"{cause}; run 'shadewright inicomp {source}'")

            self.cache.read(("compiled as", compiled), source, self.report, compare)
        return source or compiled
