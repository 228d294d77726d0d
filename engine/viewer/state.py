"""The small parts of a session: its clock, its messages, which panels are open, and what is selected."""

import sys
import time
from dataclasses import dataclass
from typing import Literal

from engine.core.arrays import Floats
from engine.core.diagnostics import Diagnostic, InputError, printable
from engine.loading.level import Level
from engine.scene.collision.collider import Pick
from engine.scene.material import Material
from engine.scene.transforms import box_corners, transform_points

Page = Literal["Materials", "Scene", "Navmesh", "Statistics", "Warnings"]
Part = Literal["panels", "keys", "source", "list", "quit"]


class Clock:
    """The level's time, in seconds."""

    def __init__(self) -> None:
        self.time, self.paused = 0.0, False

    def advance(self, seconds: float) -> None:
        self.time += 0 if self.paused else min(seconds, 1)

    def toggle(self) -> None:
        self.paused = not self.paused

    def seek(self, seconds: float, *, pause: bool = False) -> None:
        self.time, self.paused = seconds, self.paused or pause


class Messages:
    """A `notice` shows for a few seconds. The `failures` of a save or a screenshot stay until they are dismissed."""

    def __init__(self) -> None:
        self.notice, self._until = "", 0.0
        self.failures: tuple[Diagnostic, ...] = ()

    def say(self, text: str, seconds: float = 4) -> None:
        self.notice, self._until = printable(text), time.monotonic() + seconds

    def fail(self, error: InputError) -> None:
        self.failures = error.diagnostics
        print(error, file=sys.stderr, flush=True)

    def clear_failures(self) -> None:
        self.failures = ()

    def expire(self) -> bool:
        """Returns whether the notice has just gone."""
        if expired := bool(self.notice) and self._until < time.monotonic():
            self.notice = ""
        return expired


class OpenPanels:
    """The side panel's page, and the other parts of the interface that are `shown`."""

    def __init__(self, panels: bool) -> None:
        self.page: Page | None = None
        self.shown: set[Part] = {"panels"} if panels else set()

    def show(self, part: Part, shown: bool | None = None) -> None:
        """None toggles it."""
        self.shown = self.shown ^ {part} if shown is None else self.shown | {part} if shown else self.shown - {part}

    def open(self, page: Page | None) -> None:
        self.page = page

    def toggle_page(self, page: Page) -> None:
        self.page = None if self.page == page and "panels" in self.shown else page
        self.shown |= {"panels", "list"} if self.page == "Materials" else {"panels"}

    def close_dialogs(self) -> bool:
        """Returns whether one was open."""
        before, self.shown = self.shown, self.shown - {"keys", "source", "quit"}
        return before != self.shown


@dataclass(frozen=True, eq=False)
class Spot:
    """Where a surface was clicked. It holds no part of the scene, which a reload replaces."""

    point: Floats
    object_name: str
    level: int
    levels: int
    corners: Floats  # of the box round the clicked part

    @classmethod
    def of(cls, pick: Pick) -> "Spot":
        group = pick.shape.group
        corners = transform_points(box_corners(pick.shape.mesh.bounds), group.transforms[pick.instance])
        return cls(pick.hit.point, group.name, pick.level, len(group.levels), corners)


class Selection:
    """The material in the inspector, and the spot that was clicked to choose it."""

    def __init__(self) -> None:
        self.choose(None)

    def choose(self, material: Material | None, spot: Spot | None = None) -> None:
        self.material, self.spot = material, spot

    def follow(self, before: Level, after: Level) -> None:
        """Select the material of a reloaded level that is most like the selected one."""
        if self.material:
            old = before.provenance[self.material]
            likeness = {
                material: 2 * (new.model_name == old.model_name and new.model == old.model) + (new.name == old.name)
                for material, new in after.provenance.items()
            }
            best = max(likeness, key=likeness.__getitem__, default=None)
            self.material = best if best and likeness[best] else None
