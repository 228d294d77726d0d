"""What a build gives: triangles to walk on, in islands."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Bools, Floats, Ints
from engine.navmesh.build.agent import Agent
from engine.navmesh.layout import editor_text
from engine.navmesh.materials import KINDS
from engine.navmesh.mesh import Navmesh
from engine.navmesh.topology import Islands, Topology

HEIGHT_ERROR = 1 / 15  # of the agent's height: how far a triangle may stray from the ground


@dataclass(frozen=True, eq=False)
class Foothold:
    """The place on the floor that stands for a point."""

    position: Floats
    island: int  # 0 is the largest


@dataclass(frozen=True, eq=False)
class WalkableFloor:
    """Where the middle of an agent's feet can be, in world space. The triangles are in the order of their kinds."""

    positions: Floats
    triangles: Ints
    kinds: Ints  # into `KINDS`
    agent: Agent
    cell: float

    @cached_property
    def areas(self) -> Floats:
        a, b, c = self.positions[self.triangles].swapaxes(0, 1)
        areas: Floats = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
        return areas

    @cached_property
    def islands(self) -> Islands:
        return Islands.of(Topology(self.triangles.ravel(), np.full(len(self.triangles), 3)), self.areas)

    def foothold(self, point: ArrayLike | None) -> Foothold | None:
        """The floor under a point, which may be at the feet or in the air. None if there is no floor near it.

        A point that is close to a wall or in a prop moves aside, by at most the agent's height.
        """
        if point is None:
            return None
        wanted, corners = np.asarray(point, np.float64), self.positions[self.triangles]
        nearest = _nearest_in_plan(corners, wanted)
        aside, drop = np.linalg.norm((nearest - wanted)[:, ::2], axis=1), wanted[1] - nearest[:, 1]
        costs = aside + np.where(drop >= 0, drop / 2, -drop + 4 * np.maximum(-drop - self.agent.step, 0))
        costs[(aside > max(self.agent.height, 3 * self.agent.radius)) | (drop < -2 * self.agent.height)] = np.inf
        best = int(costs.argmin())
        return Foothold(nearest[best], int(self.islands.of_faces[best])) if np.isfinite(costs[best]) else None

    def reachable(self, start: Foothold | None) -> Bools:
        """For each triangle, whether it is on the start's island; with no start, on the largest."""
        on_island: Bools = self.islands.of_faces == (start.island if start else 0)
        return on_island

    def nearest_approach(self, one: int, other: int) -> tuple[Floats, Floats]:
        """A vertex of each of two islands, as near to each other as any. What parts them is likely to be there."""
        from scipy.spatial import KDTree

        here, there = (self.positions[np.unique(self.triangles[self.islands.of_faces == n])] for n in (one, other))
        distances, nearest = KDTree(there).query(here)
        return here[distances.argmin()], there[nearest[distances.argmin()]]

    def only(self, kept: Bools) -> "WalkableFloor":
        used, triangles = np.unique(self.triangles[kept], return_inverse=True)
        return WalkableFloor(self.positions[used], triangles.reshape(-1, 3), self.kinds[kept], self.agent, self.cell)

    def editor_text(self) -> Iterator[bytes]:
        return editor_text(self.positions, [(name, self.triangles[self.kinds == n]) for n, name in enumerate(KINDS)])

    def as_navmesh(self, path: Path) -> Navmesh:
        """With the lines that `editor_text` gives it."""
        count, kinds = len(self.triangles), self.kinds.astype(np.int64)
        vertex_lines = np.arange(len(self.positions)) + 2
        face_lines = np.arange(count) + len(self.positions) + 4 + 2 * kinds
        corners, sizes = self.triangles.ravel(), np.full(count, 3)
        return Navmesh(path, self.positions, vertex_lines, corners, sizes, face_lines, kinds, KINDS, kinds, KINDS, ())


def _nearest_in_plan(corners: Floats, point: Floats) -> Floats:
    """The point of each triangle that is nearest, seen from above."""
    arms, sides = (point - corners)[..., ::2], np.roll(corners, -1, axis=1) - corners
    shares = (np.vecdot(arms, sides[..., ::2]) / np.vecdot(sides[..., ::2], sides[..., ::2])).clip(0, 1)
    on_sides = corners + sides * shares[..., None]
    nearest = on_sides[np.arange(len(corners)), np.linalg.norm((on_sides - point)[..., ::2], axis=2).argmin(axis=1)]
    weights = np.roll(sides[..., 2] * arms[..., 0] - sides[..., 0] * arms[..., 1], -1, axis=1)
    inside = (weights > 0).all(axis=1)
    nearest[inside] = np.einsum("ik,ikj->ij", weights[inside], corners[inside]) / weights[inside].sum(axis=1)[:, None]
    return nearest  # type: ignore[no-any-return]
