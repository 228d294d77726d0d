"""Chooses the way for each leg of a tour, trying the quick searches first."""

from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from engine.core.arrays import Floats
from engine.navmesh.build.agent import Agent
from engine.navmesh.build.floor import WalkableFloor
from engine.navmesh.build.pipeline import build_floor
from engine.navmesh.build.surfaces import BuildError, Surfaces
from engine.navmesh.route import Router
from engine.report.tour.detour import find_detour, resampled
from engine.report.tour.obstacles import Obstacles, crosses
from engine.scene.collision.walker import height_for
from engine.scene.scene import Scene

# How far beyond the two ends each search looks, in the leg's lengths, and with how many voxels.
_SEARCHES = ((0.5, 400_000), (0.3, 4_000_000), (3.0, 8_000_000))
_CLEARANCE = 0.01  # of a straight leg's length


class Planner:
    """Finds ways that meet no wall in one scene."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._obstacles = Obstacles.of(scene)

    def way(self, start: Floats, end: Floats) -> tuple[Floats, bool]:
        """(N, 3) points, and whether they are clear. If all is shut, it prefers to pass through what clips move."""
        if (found := self._through_the_air(self._obstacles, start, end)) is None:
            found = self._on_foot(start, end)
        if found is not None:
            return found, True
        still = Obstacles.of(self._scene, moving=False)
        if len(still.placed) < len(self._obstacles.placed):
            found = self._through_the_air(still, start, end)
        return np.array([start, end]) if found is None else found, False

    def _through_the_air(self, obstacles: Obstacles, start: Floats, end: Floats) -> Floats | None:
        line, length = np.array([start, end]), float(np.linalg.norm(end - start))
        if not length or not obstacles.block(start, end, _CLEARANCE * length):
            return line
        level = obstacles.bounds()
        ends = np.array([line.min(axis=0), line.max(axis=0)])
        margin = 0.1 * length
        # The way may pass over the level and round it, but not under it.
        limits = np.array([np.minimum(level[0] - (margin, 0, margin), ends[0]), np.maximum(level[1], ends[1]) + margin])
        is_clear = not obstacles.block(start, end)
        for reach, voxel_count in _SEARCHES[: 1 if is_clear else None]:
            box = (ends + np.array([[-1], [1]]) * reach * length).clip(*limits)
            if (found := find_detour(obstacles, start, end, box, voxel_count)) is not None:
                return found
        if is_clear:
            return line
        return find_detour(obstacles, start, end, limits, _SEARCHES[-1][1]) if (box != limits).any() else None

    def _on_foot(self, start: Floats, end: Floats) -> Floats | None:
        """A doorway in a large level is narrower than a voxel, but the navmesh has it."""
        if not (floor := self._floor) or not (first := floor.foothold(start)) or not (last := floor.foothold(end)):
            return None
        router = Router(floor.as_navmesh(Path()))
        if not (route := router.route(router.locate(first.position), router.locate(last.position))):
            return None
        agent = floor.agent
        taut = np.concatenate([[start], route.points + np.array([0, 0.8 * agent.height, 0]), [end]])
        corners = self._obstacles.within(taut.min(axis=0), taut.max(axis=0))
        if any(crosses(corners, taut[n], taut[n + 1]) for n in (0, -2)):
            return None
        # Smoothing over half the radius moves no point by as much as the radius, which is the room that the route has.
        smooth = gaussian_filter1d(resampled(taut, agent.radius / 4), 3, axis=0, mode="nearest")
        return np.concatenate([[start], smooth, [end]])

    @cached_property
    def _floor(self) -> WalkableFloor | None:
        height = height_for(self._scene)
        try:
            return build_floor(Surfaces(self._obstacles.placed, ()), Agent(height / 6, height, height / 4, 60))
        except BuildError:
            return None
