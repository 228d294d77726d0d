"""What every step of one load shares."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from engine.core.diagnostics import InputError, Report
from engine.formats.settings.groups import dat_matches_source
from engine.loading.assets.cache import AssetCache
from engine.loading.assets.search import Search


@dataclass
class Context:
    """The cache, search paths and diagnostics of one load."""

    cache: AssetCache
    search: Search
    tolerant: bool
    report: Report = field(default_factory=Report)
    errors: Report = field(default_factory=Report)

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
