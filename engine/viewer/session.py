"""What the person at the window has chosen, and what they can do. Keys and panels both act through it."""

import sys
import time
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from engine.core.arrays import Floats
from engine.core.diagnostics import Diagnostic, InputError, printable
from engine.loading.level import Level, Viewpoint
from engine.navmesh.overlay import Problem
from engine.render.renderer import Renderer
from engine.render.settings import DebugView, Stats
from engine.scene.camera import Camera
from engine.scene.collision.collider import Pick
from engine.scene.material import Material
from engine.scene.transforms import box_corners, transform_points
from engine.viewer.controls import Controls, Mode
from engine.viewer.live_level import LiveLevel
from engine.viewer.options import ViewerOptions

Page = Literal["Materials", "Scene", "Navmesh", "Statistics", "Warnings"]
DEBUG_VIEWS: tuple[DebugView | None, ...] = (None, *get_args(DebugView))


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


@dataclass(frozen=True)
class Notice:
    text: str
    until: float


class Session:
    def __init__(self, path: Path, options: ViewerOptions, renderer: Renderer) -> None:
        self.renderer = renderer
        self.live = LiveLevel(path, options, renderer)
        self.live.navmesh.show(options.show_navmesh)
        self.controls = Controls(Camera())
        self.aspect = 16 / 9
        self.time, self.paused = 0.0, False
        self.is_animated = False

        self.panels = options.panels
        self.page: Page | None = None
        self.shows_keys = self.shows_source = self.shows_list = False
        self.material: Material | None = None
        self.spot: Spot | None = None
        self.problem: Problem | None = None
        self.routing = False
        self.viewpoint: Viewpoint | None = None
        self.notice: Notice | None = None
        self.failures: tuple[Diagnostic, ...] = ()  # of the last save or screenshot

        self.stats: Stats | None = None
        self.frame_times: deque[float] = deque(maxlen=120)
        self.wants_screenshot = self.wants_reload = False
        self.asks_to_quit = self.is_over = False
        self._staging = options.staging
        self._home: Camera | None = None

    def reload(self, *, afresh: bool = False) -> None:
        before = self.live.level
        self.live.reload(afresh=afresh)
        self._catch_up(before)

    def _catch_up(self, before: Level | None) -> None:
        live = self.live
        self.is_animated = live.is_animated
        bounds = live.scene.bounds()
        self.controls.fit(live.scene, bounds)
        if self._home is None and bounds is not None:
            self.controls.camera = self._home = self._staging.camera(live.scene, self.aspect, live.viewpoints)
            self.page = "Navmesh" if live.navmesh.is_alone else self.page
        if self.material and before and live.level:
            old = before.resolutions[self.material]
            likeness = {
                material: 2 * (new.model_name == old.model_name and new.model == old.model) + (new.name == old.name)
                for material, new in live.level.resolutions.items()
            }
            best = max(likeness, key=likeness.__getitem__, default=None)
            self.material = best if best and likeness[best] else None
        if self.problem and not (live.navmesh.overlay and self.problem in live.navmesh.overlay.problems):
            self.problem = None
        if live.dropped_edits:
            names = ", ".join(f"{setting.name} of {setting.entry}" for setting in live.dropped_edits)
            self.say(f"The files now differ, so these unsaved edits gave way: {names}", 10)

    def say(self, text: str, seconds: float = 4) -> None:
        self.notice = Notice(printable(text), time.monotonic() + seconds)

    def fail(self, error: InputError) -> None:
        self.failures = error.diagnostics
        print(error, file=sys.stderr, flush=True)

    def click(self, x: float, y: float) -> None:
        """At a point of the picture, from (0, 0) to (1, 1)."""
        navmesh = self.live.navmesh
        ray = self.controls.camera.ray(x, y, self.aspect)
        if navmesh.overlay and (self.routing or navmesh.is_alone):
            if (point := navmesh.overlay.pick(*ray)) is not None:
                navmesh.add_end(point)
                self.live.revision += 1
                self.say(navmesh.route_report or "Now click where the route ends.", 8)
        elif self.panels:
            pick = self._pick(ray)
            self.material, self.spot = (pick.hit.material, Spot.of(pick)) if pick else (None, None)
            if pick:
                self.page = "Materials"

    def orbit_round(self, x: float, y: float) -> None:
        ray, navmesh = self.controls.camera.ray(x, y, self.aspect), self.live.navmesh
        pick = self._pick(ray)
        point = pick.hit.point if pick else navmesh.overlay.pick(*ray) if navmesh.overlay else None
        if point is not None:
            self.controls.look_at(point)

    def _pick(self, ray: tuple[Floats, Floats]) -> Pick | None:
        own = self.live.level.resolutions if self.live.level else {}
        return self.live.scene.collider.nearest(*ray, lambda shape: shape.material in own, as_drawn=True)

    def set_mode(self, mode: Mode) -> None:
        if mode != "walk":
            self.controls.mode = mode
        elif not self.controls.walk(self.live.scene.collider):
            self.say("There is no ground here to stand on.")

    def go_home(self) -> None:
        self.controls.fly_to(self._home or self.controls.camera)
        self.viewpoint = None

    def visit(self, number: int) -> None:
        if number < len(self.live.viewpoints):
            self.viewpoint = self.live.viewpoints[number]
            self.controls.fly_to(self.viewpoint.camera)

    def visit_problem(self, problem: Problem) -> None:
        self.problem = problem
        self.show_navmesh(True)
        size = self.controls.level_size
        self.controls.look_at(np.array(problem.position), min(size / 3, max(size / 60, 15)))

    def show_navmesh(self, visible: bool) -> None:
        if self.live.navmesh.overlay is None:
            self.say("This level has no navmesh; name one with --navmesh.")
        self.live.navmesh.show(visible)
        self.routing &= self.live.navmesh.visible
        self.live.revision += 1

    def set_routing(self, on: bool) -> None:
        self.show_navmesh(on or self.live.navmesh.visible)
        self.live.navmesh.clear_route()
        self.routing = on and self.live.navmesh.overlay is not None
        if self.routing:
            self.say("Click where the route starts.", 8)

    def configure(self, name: str, value: Any) -> None:
        """Set one of the renderer's attributes."""
        setattr(self.renderer, name, value)
        self.live.revision += 1

    def next_debug_view(self) -> None:
        view = DEBUG_VIEWS[(DEBUG_VIEWS.index(self.renderer.debug) + 1) % len(DEBUG_VIEWS)]
        self.configure("debug", view)

    def toggle_page(self, page: Page) -> None:
        self.page, self.panels = None if self.page == page and self.panels else page, True
        self.shows_list |= self.page == "Materials"

    def dismiss(self) -> None:
        if self.failures or self.asks_to_quit or self.shows_keys or self.shows_source:
            self.failures = ()
            self.asks_to_quit = self.shows_keys = self.shows_source = False
            return
        self.page = self.material = self.spot = self.problem = self.viewpoint = self.notice = None
        if self.routing or self.live.navmesh.ends:
            self.set_routing(False)

    def save(self) -> bool:
        self.failures = ()
        if not self.live.edits.pending:
            self.say("There are no edits to save.")
            return True
        before = self.live.level
        try:
            path = self.live.save()
        except InputError as error:
            self.fail(error)
            return False
        self._catch_up(before)
        self.say(f"Saved {path}")
        return True

    def quit(self) -> None:
        """With unsaved edits it asks first, and a second request is the answer."""
        self.is_over = self.asks_to_quit or not self.live.edits.pending
        self.asks_to_quit = True
