"""The walkable floor over the level: green where the start reaches, red where it is cut off."""

from collections.abc import Callable
from functools import partial

from engine.core.arrays import Vec3
from engine.navmesh.build.agent import Agent
from engine.navmesh.build.surfaces import BuildError, Surfaces
from engine.navmesh.overlay import floor_overlay
from engine.scene.instances import InstanceGroup
from engine.scene.scene import Scene
from engine.viewer.live.loading import as_diagnostics
from engine.viewer.live.worker import Task, Worker


class LiveFloor:
    """While it is shown, it is built again in the background whenever what collides has changed.

    `report` gives its areas, or why there is none.
    """

    def __init__(self, wake: Callable[[], None]) -> None:
        self.is_shown = False
        self.agent = Agent()
        self.start: Vec3 | None = None
        self.report = ""
        self._worker = Worker(wake)
        self._checked: tuple[object, ...] = ()
        self._built: tuple[Surfaces, Agent, Vec3 | None] | None = None
        self._group: InstanceGroup | None = None
        self._placed: tuple[Scene, InstanceGroup] | None = None

    @property
    def is_building(self) -> bool:
        return self.is_shown and self._worker.is_busy

    def configure(self, shown: bool, agent: Agent, start: Vec3 | None) -> None:
        self.is_shown, self.agent, self.start = shown, agent, start

    def update(self, scene: Scene, edits: int, *, may_build: bool, patience: float | None = 0) -> bool:
        """`edits` changes with every edit of the scene. Returns whether the picture has changed."""
        state = (scene, edits, self.agent, self.start)
        if self.is_shown and may_build and state != self._checked and not self._worker.is_busy:
            self._checked, surfaces, built = state, Surfaces.of(scene), self._built
            if not (built and built[1:] == state[2:] and built[0].same_as(surfaces)):
                self._built = surfaces, self.agent, self.start
                self._worker.start(self._building(*self._built))
        self._worker.advance(patience)
        before, self._placed = self._placed, (scene, self._group) if self.is_shown and self._group else None
        if before != self._placed and before:
            before[0].remove(before[1])
        if before != self._placed and self._placed:
            scene.insert(self._placed[1])
        return before != self._placed

    def close(self) -> None:
        self._worker.close()

    def _building(self, surfaces: Surfaces, agent: Agent, start: Vec3 | None) -> Task:
        try:
            self._group, self.report = yield partial(_build, surfaces, agent, start)
        except Exception as error:
            message = str(error) if isinstance(error, BuildError) else as_diagnostics(error, None)[0].message
            self._group, self.report = None, f"{message[:1].upper()}{message[1:]}."


def _build(surfaces: Surfaces, agent: Agent, start: Vec3 | None) -> tuple[InstanceGroup, str]:
    from engine.navmesh.build.pipeline import build_floor  # scipy is slow to import

    floor = build_floor(surfaces, agent, visited=[start] if start else [])
    foothold = floor.foothold(start)
    reachable = floor.areas[floor.reachable(foothold)].sum()
    report = (
        f"An area of {reachable:,.0f} can be reached (green), and {floor.areas.sum() - reachable:,.0f} cannot (red)."
    )
    return floor_overlay(floor, start), report + (
        "" if foothold else " No floor is under the start, so the largest piece counts."
    )
