"""The entry point of `shadewright` and `python -m engine`."""

import sys
from collections.abc import Sequence

from engine.cli.process import start_process


def main(arguments: Sequence[str] | None = None) -> None:
    """With no `arguments` it is the whole process: it reads `sys.argv`, and handles Ctrl+C."""
    if arguments is None:
        start_process()
    from engine.cli.app import run_command

    run_command(sys.argv[1:] if arguments is None else arguments)
