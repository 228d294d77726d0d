"""`inicomp`: INI text to `.dat`, and back."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from engine.cli.output import print_diagnostics
from engine.core.diagnostics import InputError, Report, printable
from engine.core.files import write_bytes
from engine.formats.settings.dump import dump_dat, is_layout
from engine.formats.settings.ini import lint_ini, pack_ini, read_ini

_LAYOUT_HELP = "lod, animation, or a letter for each value (s string, i integer, f float), such as iffs"


def register(app: typer.Typer) -> None:
    app.command()(inicomp)


def inicomp(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="INI sources, or with --dump one .dat.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write. Default: NAME.dat beside each source.")
    ] = None,
    dump: Annotated[bool, typer.Option("--dump", help="Print a .dat as INI text.")] = False,
    layout: Annotated[str | None, typer.Option("--as", metavar="TYPES", help=f"For --dump: {_LAYOUT_HELP}.")] = None,
) -> None:
    """Compile INI text to .dat settings, or print a .dat as INI text."""
    if len(files) > 1 and (dump or output):
        raise typer.BadParameter(f"{'--dump' if dump else '-o'} takes one file, not {len(files)}")
    if dump:
        if layout is None or not is_layout(layout):
            raise typer.BadParameter(f"a .dat does not record its types; give {_LAYOUT_HELP}", param_hint="--as")
        _dump(files[0], layout, output)
    elif layout is not None:
        raise typer.BadParameter("it goes with --dump", param_hint="--as")
    else:
        _compile_all(files, output)


def _compile_all(sources: list[Path], output: Path | None) -> None:
    """One bad source does not hold up the others."""
    written: dict[str, Path] = {}
    failed = False
    for source in sources:
        report = Report()
        try:
            groups = read_ini(source)
            target = output or source.with_suffix(".dat")
            _refuse_to_overwrite(sources, target)
            if target.suffix.lower() == ".ini":
                raise InputError(target, None, "this is the name of a source; end the compiled file's name in .dat")
            earlier = written.setdefault(os.path.realpath(target), source)
            if not earlier.samefile(source):
                raise InputError(source, None, f"'{target}' was just compiled from '{earlier}'; rename one, or use -o")
            lint_ini(groups, source, report)
            print_diagnostics(report)
            data = pack_ini(groups)
            write_bytes(target, data)
            print(printable(f"Wrote {target}: {len(groups)} group{'s' * (len(groups) != 1)}, {len(data):,} bytes"))
        except InputError as error:
            print_diagnostics(error.diagnostics)
            failed = True
    if failed:
        raise typer.Exit(1)


def _dump(source: Path, layout: str, output: Path | None) -> None:
    report = Report()
    text = dump_dat(source, layout, report)
    print_diagnostics(report)
    if output:
        _refuse_to_overwrite([source], output)
        write_bytes(output, text.encode())
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a redirect on Windows would lose what its code page lacks
    sys.stdout.write(text)


def _refuse_to_overwrite(sources: list[Path], target: Path) -> None:
    for source in sources:
        try:
            same = source.samefile(target)
        except (OSError, ValueError):
            continue
        if same:
            raise InputError(source, None, f"writing '{target}' would overwrite this file; name another with -o")
