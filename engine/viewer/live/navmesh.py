"""The window's navmesh: its overlay, whether it shows, and the route that was clicked. All three outlive a reload."""

from pathlib import Path

from engine.core.arrays import Floats
from engine.core.diagnostics import Report
from engine.loading.assets.cache import AssetCache
from engine.navmesh.overlay import NavmeshOverlay, Problem
from engine.scene.scene import Scene


class LiveNavmesh:
    def __init__(self, up: str) -> None:
        self.overlay: NavmeshOverlay | None = None
        self.is_alone = False
        self.visible = self.routing = False
        self.problem: Problem | None = None  # the one chosen in the list
        self.ends: list[Floats] = []
        self.route_report = ""
        self._up = up
        self._cache = AssetCache()

    def set_alone(self, alone: bool) -> None:
        self.is_alone = alone

    def read(self, path: Path, *, alone: bool) -> NavmeshOverlay:
        """Raises InputError when the file is broken. It may run in the background."""
        with self._cache.loading():
            return self._cache.read(
                "navmesh", path, Report(), lambda *_: NavmeshOverlay(path, alone=alone, up=self._up)
            )

    def use(self, fresh: NavmeshOverlay | None) -> None:
        if fresh is self.overlay:
            return
        if self.overlay:
            self.overlay.detach()
        self.overlay = fresh
        self.problem = self.problem if fresh and self.problem in fresh.problems else None
        self.show(self.visible)
        self._draw_route()

    def attach(self, scene: Scene) -> None:
        if self.overlay:
            self.overlay.attach(scene)

    def show(self, visible: bool) -> None:
        self.visible = visible or self.is_alone
        self.routing &= self.visible
        if self.overlay:
            self.overlay.visible = self.visible

    def add_end(self, point: Floats) -> None:
        """The third click begins another route."""
        self.ends = [*self.ends, point] if len(self.ends) == 1 else [point]
        self._draw_route()

    def choose(self, problem: Problem | None) -> None:
        self.problem = problem

    def set_routing(self, on: bool) -> None:
        self.routing, self.ends = on and self.overlay is not None, []
        self._draw_route()

    def _draw_route(self) -> None:
        self.route_report = ""
        if self.overlay and len(self.ends) == 2:
            route = self.overlay.show_route(*self.ends)
            self.route_report = (
                f"The route is {route.length:,.2f} long." if route else f"No route: {self.overlay.route_failure}."
            )
        elif self.overlay:
            self.overlay.clear_route()
