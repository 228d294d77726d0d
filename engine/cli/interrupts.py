"""Ctrl+C ends a command with status 130 and no traceback, at any moment.

This module is imported before anything slow, so it uses only the standard library's lightest modules.
"""

import os
import signal
import sys

EXIT_STATUS = 130


def exit_at_once(*_: object) -> None:
    """Without waiting for background threads, or unloading a driver that may be half started."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(EXIT_STATUS)


def guard_start() -> None:
    """While modules load there is nothing to clean up, and an exception could come out as any error."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a shell's background job ignores it
        signal.signal(signal.SIGINT, exit_at_once)


class Unwinding:
    """Within it, the first Ctrl+C raises KeyboardInterrupt, so that temporary files go. A second one exits at once.

    It does nothing unless `guard_start` was called, so a program that calls `main` itself keeps its own handling.
    """

    def __init__(self) -> None:
        self._is_guarded = signal.getsignal(signal.SIGINT) is exit_at_once
        self._was_interrupted = False

    def __enter__(self) -> None:
        if self._is_guarded:
            sys.unraisablehook = self._on_unraisable
            signal.signal(signal.SIGINT, self._interrupt)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._is_guarded:
            signal.signal(signal.SIGINT, exit_at_once)
            # Whatever else was raised: a C extension that is interrupted while it loads raises ImportError.
            if self._was_interrupted or kind is KeyboardInterrupt:
                exit_at_once()

    def _interrupt(self, *_: object) -> None:
        if self._was_interrupted:
            exit_at_once()
        self._was_interrupted = True
        raise KeyboardInterrupt

    def _on_unraisable(self, unraisable: "sys.UnraisableHookArgs") -> None:
        """Python would print an interrupt that lands in a finaliser, and carry on."""
        if self._was_interrupted:
            exit_at_once()
        sys.__unraisablehook__(unraisable)
