"""Where each group and lamp of a loaded level came from, for the tools that select and edit them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.core.arrays import Ints, frozen
from engine.formats.level.models import ModelEntry

_ONE_PLACEMENT = frozen(np.zeros(1, int))


class Placement(NamedTuple):
    """The element of the level file that placed something, and its index among those of its tag in the `<model>`."""

    tag: Literal["model", "instance", "scatter"]
    number: int
    line: int | None


@dataclass(frozen=True, eq=False)
class Origin:
    """`line` and `index` say which `<model>` or `<light>` of the level file. A bare model's `line` is None."""

    name: str  # as an <object> rule matches it
    model: Path | None = None  # None for a <light>
    line: int | None = None
    index: int | None = None
    parents: tuple[str, ...] = ()  # the collections and nodes above it, outermost first
    properties: Mapping[str, Any] = field(default_factory=dict)
    entry: ModelEntry | None = None
    # For each placement of the model, its index in `entry.instances`, or -1 minus its index in `entry.scatters`.
    sources: Ints = field(default_factory=lambda: _ONE_PLACEMENT)
    rows_per_placement: int = 1
    node: int | None = None  # into the model's nodes; of several, the first

    def placement(self, row: int = 0) -> Placement | None:
        """What placed one row of the group's `transforms`. None for a lamp that is in no model."""
        if self.entry is None:
            return None
        source = int(self.sources[row // self.rows_per_placement])
        if source < 0:
            return Placement("scatter", -1 - source, self.entry.scatters[-1 - source].line)
        instance = self.entry.instances[source]
        return Placement("model" if instance is self.entry.base else "instance", source, instance.line)
