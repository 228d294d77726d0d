"""The three commands that every edit is made of, and the history that undoes and redoes them."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from engine.editing.xml_tree import Attribute, Node


@dataclass(frozen=True)
class SetAttribute:
    """None is an attribute that is not written."""

    node: Node
    name: str
    before: Attribute | None
    after: Attribute | None

    def apply(self) -> None:
        self.node.attributes[self.name] = self.after

    def inverse(self) -> "SetAttribute":
        return replace(self, before=self.after, after=self.before)


@dataclass(frozen=True)
class SetPresent:
    """Adds or removes an element."""

    node: Node
    present: bool

    def apply(self) -> None:
        self.node.present = self.present

    def inverse(self) -> "SetPresent":
        return replace(self, present=not self.present)


@dataclass(frozen=True)
class Swap:
    """Two elements of one parent change places. Blank lines and the comments above them stay where they are."""

    node: Node
    other: Node

    def apply(self) -> None:
        siblings = self.node.parent.children if self.node.parent else []
        here, there = siblings.index(self.node), siblings.index(self.other)
        siblings[here], siblings[there] = self.other, self.node
        one, other = self.node.spacing, self.other.spacing
        one.above, one.lead, other.above, other.lead = other.above, other.lead, one.above, one.lead

    def inverse(self) -> "Swap":
        return self


Command = SetAttribute | SetPresent | Swap


@dataclass
class Step:
    """What one Ctrl+Z takes back."""

    label: str
    commands: list[Command] = field(default_factory=list)

    def add(self, command: Command) -> None:
        """A value that is set again replaces its earlier command, so a long drag stays small."""
        if isinstance(command, SetAttribute):
            for index, old in enumerate(self.commands):
                if isinstance(old, SetAttribute) and (old.node, old.name) == (command.node, command.name):
                    self.commands[index] = replace(command, before=old.before)
                    return
        self.commands.append(command)


class History:
    """Runs commands in steps. `on_change` hears of every command that was applied, by an undo or a redo too.

    While the history is held, as it is during a drag, steps with the same label join into one.
    """

    def __init__(self, on_change: Callable[[Command], None] = lambda _: None) -> None:
        self.is_held = False
        self._on_change = on_change
        self._done: list[Step] = []
        self._undone: list[Step] = []
        self._open: Step | None = None
        self._running: list[Command] | None = None

    @property
    def next_undo(self) -> str | None:
        return self._done[-1].label if self._done else None

    @property
    def next_redo(self) -> str | None:
        return self._undone[-1].label if self._undone else None

    @property
    def is_in_drag(self) -> bool:
        """The last step may still grow."""
        return self._open is not None

    def hold(self, held: bool) -> None:
        self.is_held, self._open = held, self._open if held else None

    @contextlib.contextmanager
    def step(self, label: str) -> Iterator[None]:
        """Everything that is `run` inside is one step. An exception takes it back. An inner step joins the outer."""
        if self._running is not None:
            yield
            return
        commands = self._running = []
        try:
            yield
        except BaseException:
            self._revert(commands)
            raise
        finally:
            self._running = None
        if commands:
            if not (self._open and self._open.label == label):
                self._done.append(Step(label))
            for command in commands:
                self._done[-1].add(command)
            self._undone, self._open = [], self._done[-1] if self.is_held else None

    @contextlib.contextmanager
    def amending(self) -> Iterator[None]:
        """Runs commands that no step undoes. They must only complete an element that a step has added."""
        self._running = []
        try:
            yield
        finally:
            self._running = None

    def run(self, command: Command) -> None:
        if self._running is None:
            raise RuntimeError("a command runs inside a step")
        self._apply(command)
        self._running.append(command)

    def record(self, label: str, commands: Sequence[Command]) -> None:
        """A step for changes that have been made already. What was undone before can still be redone."""
        if commands:
            self._done.append(Step(label, list(commands)))
            self._open = None

    def undo(self) -> str | None:
        """Returns the step's label, or None when there is nothing to undo."""
        if not self._done:
            return None
        self._undone.append(step := self._done.pop())
        self._revert(step.commands)
        self._open = None
        return step.label

    def redo(self) -> str | None:
        if not self._undone:
            return None
        self._done.append(step := self._undone.pop())
        for command in step.commands:
            self._apply(command)
        return step.label

    def _revert(self, commands: Sequence[Command]) -> None:
        for command in reversed(commands):
            self._apply(command.inverse())

    def _apply(self, command: Command) -> None:
        command.apply()
        self._on_change(command)
