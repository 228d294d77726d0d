"""Finds the commands, runs one, and turns what goes wrong into a message and an exit status."""

import contextlib
import importlib
import io
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from engine.cli import commands
from engine.cli.interrupts import Unwinding
from engine.cli.output import print_diagnostics
from engine.core.diagnostics import InputError


@contextlib.contextmanager
def _plain_messages() -> Iterator[None]:
    try:
        yield
    except typer.BadParameter as error:
        error.message = error.message.removeprefix("Value error, ")  # from the library that Typer validates with
        raise


class PlainCommand(TyperCommand):
    """For an application with a single command."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _plain_messages():
            return super().parse_args(ctx, args)


class _PlainGroup(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with _plain_messages():
            return super().invoke(ctx)


def new_app() -> typer.Typer:
    return typer.Typer(
        cls=_PlainGroup,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        try:
            print(f"shadewright {metadata.version('shadewright')}")
        except metadata.PackageNotFoundError:
            print("shadewright, from a checkout that is not installed")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Preview levels as a game would draw them."""


def run(app: typer.Typer, arguments: Sequence[str] | None, name: str) -> None:
    """Run a command, turning bad input into its message and exit status 1."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows pipe cannot encode every name
    try:
        with Unwinding():
            app(arguments, prog_name=name)
    except InputError as error:
        print_diagnostics(error.diagnostics)
        sys.exit(1)
    except OSError as error:  # such as a full disk behind a redirected stdout
        path = Path(error.filename) if isinstance(error.filename, str) else None
        print_diagnostics(InputError(path, None, error.strerror or str(error)).diagnostics)
        sys.exit(1)
    except MemoryError:
        print_diagnostics(InputError(None, None, "out of memory; close other programs or split the level").diagnostics)
        sys.exit(1)


def run_command(arguments: Sequence[str]) -> None:
    app = new_app()
    app.callback(no_args_is_help=True)(_program)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    # Importing only the command that was asked for keeps the start quick.
    for name in [arguments[0]] if arguments and arguments[0] in names else names:
        importlib.import_module(f"{commands.__name__}.{name}").register(app)
    run(app, arguments, "shadewright")
