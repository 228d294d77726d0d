"""Recorded GL calls. A pipeline is plain data, and the calls between two pipelines are worked out once."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any

from engine.gpu.program import Program
from engine.gpu.raw import RawGL

Call = Callable[[], object]
Command = tuple[Any, ...]  # the name of a GL function, or a callable, and then its arguments
Bindings = Mapping[Hashable, tuple[Command, ...]]  # for each piece of GL state, the commands that set it

_MOST_TRANSITIONS = 1 << 14


@dataclass(frozen=True, eq=False)
class Pipeline:
    """All the GL state of a draw. Pipelines that share a `signature` cost the driver one compile."""

    bindings: Bindings
    signature: Hashable = None
    program: Program | None = None


class Recorder:
    """Turns a change of pipeline into the fewest calls, and counts the compiles that come after the warm-up."""

    def __init__(self, gl: RawGL) -> None:
        self._gl = gl
        self._transitions: dict[tuple[Pipeline | None, Pipeline], list[Call]] = {}
        self._warmed: dict[Hashable, Program | None] = {None: None}
        self.is_warming = False
        self.late_compiles = 0

    def transition(self, old: Pipeline | None, new: Pipeline) -> list[Call]:
        """`old` is None when the state is not known."""
        calls = self._transitions.get((old, new))
        if calls is None:
            if len(self._transitions) >= _MOST_TRANSITIONS:
                self._transitions.clear()
            held = old.bindings if old else {}
            changed = (
                each for slot, commands in new.bindings.items() if held.get(slot) != commands for each in commands
            )
            calls = self._transitions[old, new] = list(map(self._bound, changed))
            if not self.is_warm(new):
                self._warmed[new.signature] = new.program
                self.late_compiles += not self.is_warming
        return calls

    def is_warm(self, pipeline: Pipeline) -> bool:
        return pipeline.signature in self._warmed

    def keep_only(self, programs: set[Program]) -> None:
        self._transitions.clear()
        self._warmed = {key: program for key, program in self._warmed.items() if not program or program in programs}

    def _bound(self, command: Command) -> Call:
        function, *arguments = command
        return partial(getattr(self._gl, function) if isinstance(function, str) else function, *arguments)


def replay(calls: Iterable[Call]) -> None:
    """No Python runs between the calls."""
    deque(map(call, calls), 0)
