"""What a command sets for its whole process, before the slow imports. A program that imports us sets none of it."""

import gc

from engine.cli.interrupts import guard_start

# At Python's own 700, collecting takes a twentieth of a start, and finds next to nothing.
_OBJECTS_A_COLLECTION = 30_000


def start_process() -> None:
    guard_start()
    gc.set_threshold(_OBJECTS_A_COLLECTION)
