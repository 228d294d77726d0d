"""What the person at the window can do. Keys and panels both act through a `Session`."""

from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from engine.core.arrays import Floats
from engine.core.diagnostics import InputError
from engine.loading.level import Level
from engine.navmesh.overlay import Problem
from engine.render.renderer import Renderer
from engine.render.settings import DebugView
from engine.scene.camera import Camera
from engine.scene.collision.collider import Pick
from engine.viewer.controls import Controls, Mode
from engine.viewer.live_level import LiveLevel
from engine.viewer.options import ViewerOptions
from engine.viewer.state import Clock, Messages, OpenPanels, Selection, Spot

Request = Literal["screenshot", "reload", "close"]
DEBUG_VIEWS: tuple[DebugView | None, ...] = (None, *get_args(DebugView))


class Session:
    """Holds the parts of the window's state, and the actions that involve more than one of them."""

    def __init__(self, path: Path, options: ViewerOptions, renderer: Renderer) -> None:
        self.renderer = renderer
        self.live = LiveLevel(path, options, renderer)
        self.live.navmesh.show(options.show_navmesh)
        self.controls = Controls(Camera())
        self.clock, self.messages, self.selection = Clock(), Messages(), Selection()
        self.panels = OpenPanels(options.panels)
        self._requests: set[Request] = set()
        self._staging = options.staging

    def request(self, what: Request) -> None:
        """Ask the window's loop for something that only it can do."""
        self._requests.add(what)

    def take_request(self, what: Request) -> bool:
        requested, self._requests = what in self._requests, self._requests - {what}
        return requested

    def reload(self, *, afresh: bool = False) -> None:
        before = self.live.level
        self.live.reload(afresh=afresh)
        self._catch_up(before)

    def _catch_up(self, before: Level | None) -> None:
        live = self.live
        bounds = live.scene.bounds()
        self.controls.fit(live.scene, bounds)
        if self.controls.home is None and bounds is not None:
            self.controls.start_at(self._staging.camera(live.scene, self.controls.aspect, live.viewpoints))
            self.panels.open("Navmesh" if live.navmesh.is_alone else self.panels.page)
        if before and live.level:
            self.selection.follow(before, live.level)
        if live.dropped_edits:
            names = ", ".join(f"{setting.name} of {setting.entry}" for setting in live.dropped_edits)
            self.messages.say(f"The files now differ, so these unsaved edits gave way: {names}", 10)

    def click(self, x: float, y: float) -> None:
        """At a point of the picture, from (0, 0) to (1, 1)."""
        navmesh, ray = self.live.navmesh, self.controls.ray(x, y)
        if navmesh.overlay and (navmesh.routing or navmesh.is_alone):
            if (point := navmesh.overlay.pick(*ray)) is not None:
                navmesh.add_end(point)
                self.live.touch()
                self.messages.say(navmesh.route_report or "Now click where the route ends.", 8)
        elif "panels" in self.panels.shown:
            pick = self._pick(ray)
            self.selection.choose(pick.hit.material if pick else None, Spot.of(pick) if pick else None)
            self.panels.open("Materials" if pick else self.panels.page)

    def orbit_round(self, x: float, y: float) -> None:
        ray, navmesh = self.controls.ray(x, y), self.live.navmesh
        pick = self._pick(ray)
        point = pick.hit.point if pick else navmesh.overlay.pick(*ray) if navmesh.overlay else None
        if point is not None:
            self.controls.look_at(point)

    def _pick(self, ray: tuple[Floats, Floats]) -> Pick | None:
        own = self.live.level.provenance if self.live.level else {}
        return self.live.scene.collider.nearest(*ray, lambda shape: shape.material in own, as_drawn=True)

    def set_mode(self, mode: Mode) -> None:
        if not self.controls.set_mode(mode, self.live.scene):
            self.messages.say("There is no ground here to stand on.")

    def visit(self, number: int) -> None:
        if number < len(self.live.viewpoints):
            self.controls.visit(self.live.viewpoints[number])

    def visit_problem(self, problem: Problem) -> None:
        self.live.navmesh.choose(problem)
        self.show_navmesh(True)
        size = self.controls.level_size
        self.controls.look_at(np.array(problem.position), min(size / 3, max(size / 60, 15)))

    def show_navmesh(self, visible: bool) -> None:
        if self.live.navmesh.overlay is None:
            self.messages.say("This level has no navmesh; name one with --navmesh.")
        self.live.navmesh.show(visible)
        self.live.touch()

    def set_routing(self, on: bool) -> None:
        self.show_navmesh(on or self.live.navmesh.visible)
        self.live.navmesh.set_routing(on)
        if self.live.navmesh.routing:
            self.messages.say("Click where the route starts.", 8)

    def configure(self, name: str, value: Any) -> None:
        """Set one of the renderer's options."""
        setattr(self.renderer, name, value)
        self.live.touch()

    def next_debug_view(self) -> None:
        self.configure("debug", DEBUG_VIEWS[(DEBUG_VIEWS.index(self.renderer.debug) + 1) % len(DEBUG_VIEWS)])

    def dismiss(self) -> None:
        """Close the dialogs, or where none is open the side panel, and deselect."""
        if self.panels.close_dialogs() or self.messages.failures:
            self.messages.clear_failures()
            return
        self.panels.open(None)
        self.selection.choose(None)
        self.controls.visit(None)
        self.messages.say("")
        self.live.navmesh.choose(None)
        if self.live.navmesh.routing or self.live.navmesh.ends:
            self.set_routing(False)

    def save(self) -> bool:
        self.messages.clear_failures()
        if not self.live.edits.pending:
            self.messages.say("There are no edits to save.")
            return True
        before = self.live.level
        try:
            path = self.live.save()
        except InputError as error:
            self.messages.fail(error)
            return False
        self._catch_up(before)
        self.messages.say(f"Saved {path}")
        return True

    def quit(self) -> None:
        """With unsaved edits it asks first, and a second request is the answer."""
        if "quit" in self.panels.shown or not self.live.edits.pending:
            self.request("close")
        self.panels.show("quit", True)
