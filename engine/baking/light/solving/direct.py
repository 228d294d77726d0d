"""The light that reaches surfaces straight from the sun and the lamps."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.baking.light.inputs import Air, Lights, SunLight
from engine.baking.light.solving.sources import ON_DISC, Sources, sample_tails, shine
from engine.baking.light.tracing.grid import ProbeGrid
from engine.baking.light.tracing.patches import SAMPLES
from engine.baking.light.tracing.rays import FAR, batches, dot
from engine.baking.light.tracing.surfaces import Spots, Surfaces
from engine.baking.threads import in_parallel
from engine.core.arrays import Floats, Ints, Vec3, normalized
from engine.scene.environment import lamp_sides

_TAIL_RAYS = 4
# Takes some points' rows and their directions to lights. Returns the share of each light that they reflect.
Response = Callable[[Ints, Floats], Floats]


class Reached(NamedTuple):
    """What a white light of intensity 1 gives the points that it reaches."""

    rows: Ints
    amounts: Floats  # one column, or three where glass or air tints it


class Receivers:
    """Points just off surfaces."""

    def __init__(self, surfaces: Surfaces, points: Floats, normals: Floats) -> None:
        self._surfaces, self.points, self.normals = surfaces, points, normals
        self._by_x: tuple[Ints, Floats] | None = None

    def sun(self, sun: SunLight, air: tuple[Air, ...]) -> Reached:
        """The points take the places on its disc in turn."""
        on_disc = sun.direction + sun.spread * ON_DISC @ lamp_sides(sun.direction, 0)
        directions = normalized(self._surfaces.space.direction(on_disc)).astype(np.float32)
        directions = np.resize(directions, self.normals.shape)
        amounts = dot(self.normals, directions)
        rows = np.flatnonzero(amounts > 0)
        return Reached(rows, amounts[rows, None] * self._passing(rows, directions[rows], np.full(len(rows), FAR), air))

    def lamp(self, lamps: Sources, number: int, air: tuple[Air, ...]) -> Reached:
        """Its exact part."""
        lamp = lamps.take(slice(number, number + 1))
        if self._by_x is None:
            self._by_x = (order := np.argsort(self.points[:, 0])), self.points[order, 0]
        x, reach = float(lamp.positions[0, 0]), float(lamp.near[0])
        rows = self._by_x[0][slice(*np.searchsorted(self._by_x[1], np.array([x - reach, x + reach], np.float32)))]
        rows = rows[np.abs(self.points[rows, 2] - lamp.positions[0, 2]) < reach]
        directions, clear, amounts = shine(lamp, self.points.take(rows, axis=0))
        amounts *= dot(directions, self.normals.take(rows, axis=0))
        lit = np.flatnonzero(amounts > 0)
        return Reached(rows[lit], amounts[lit, None] * self._passing(rows[lit], directions[lit], clear[lit], air))

    def tails(self, tails: Sources, grid: ProbeGrid, rays: int, finish: Response | None = None) -> Floats:
        """The light of all of them, at every point. With `finish`, it is the light that they reflect."""
        groups, light = grid.neighbourhoods(self.points), np.zeros_like(self.points)
        order = np.argsort(groups, kind="stable")

        def sample(part: slice) -> None:
            rows, tracer = order[part], self._surfaces.shadow_tracer
            directions, along = sample_tails(tails, tracer, self.points[rows], groups[rows], rays, self.normals[rows])
            along *= finish(rows, directions) if finish else 1
            light[rows] = np.einsum("pr,prk->pk", dot(directions, self.normals[rows, None]), along)

        list(in_parallel(sample, batches(len(order), rays) if len(tails.near) else []))
        return light

    def _passing(self, rows: Ints, directions: Floats, reach: Floats, air: tuple[Air, ...]) -> Floats:
        tracer, origins = self._surfaces.shadow_tracer, self.points.take(rows, axis=0)
        parts = in_parallel(lambda n: tracer.passing(origins[n], directions[n], reach[n]), batches(len(rows)))
        passing = np.concatenate(list(parts)) if len(rows) else np.zeros((0, 1), np.float32)
        for volume in air:
            passing = passing * _through(volume, self._surfaces, origins, directions, reach)
        return passing


def _through(volume: Air, surfaces: Surfaces, origins: Floats, directions: Floats, reach: Floats) -> Floats:
    """The share that a volume does not absorb. What it scatters still arrives somewhere, so it is not taken away."""
    space = surfaces.space
    starts, steps = origins @ space.rotation.T + space.centre, directions @ space.rotation.T
    ends = (np.array(volume.box)[:, None] - starts) / np.where(np.abs(steps) < 1e-9, 1e-9, steps)
    enter, leave = ends.min(axis=0).max(axis=1).clip(0), np.minimum(ends.max(axis=0).min(axis=1), reach)
    lengths = (leave - enter).clip(0)
    heights = starts[:, 1] + steps[:, 1] * (enter + lengths / 2) - volume.box[0][1]
    depths = lengths * np.exp(-volume.falloff * heights.clip(0))
    return np.asarray(np.exp(-depths[:, None] * volume.absorption), np.float32)


class DirectLight:
    """Lights the patches. It remembers each light's shadows, so that changing one casts no rays for the others."""

    def __init__(self, surfaces: Surfaces, spots: Spots, grid: ProbeGrid) -> None:
        normals, self._grid = surfaces.normals[spots.face], grid
        lift = max(4 * surfaces.margin, 0.005 * float(grid.spacing))
        self._receivers = Receivers(surfaces, surfaces.positions(spots) + normals * lift, normals)
        self._known: dict[Hashable, Reached] = {}

    def irradiance(self, lights: Lights, lamps: Sources) -> tuple[Floats, Ints, list[Ints]]:
        """Also returns the patches that the sun reaches, and that each lamp does."""
        receivers, air, before, self._known = self._receivers, lights.air, self._known, {}
        total: Floats = receivers.tails(lamps.tails, self._grid, _TAIL_RAYS).reshape(-1, SAMPLES, 3).mean(axis=1)

        def add(color: Vec3, key: Hashable, cast: Callable[[], Reached]) -> Ints:
            if not any(color):
                return np.zeros(0, np.int32)
            rows, amounts = self._known[key] = before.get(key) or _by_patch(cast())
            total[rows] += amounts * np.array(color, np.float32)
            return rows

        sun = lights.sun
        sunlit = add(sun.color, (sun.direction, sun.spread, air), partial(receivers.sun, sun, air))
        lamplit = [
            add(color, (lamp, air, float(lamps.near[number])), partial(receivers.lamp, lamps, number, air))
            for number, (lamp, color) in enumerate(lights.lamps)
        ]
        return total, sunlit, lamplit


def _by_patch(samples: Reached) -> Reached:
    lit = samples.amounts.any(axis=1)
    patches, places = np.unique(samples.rows[lit] // SAMPLES, return_inverse=True)
    sums = np.stack([np.bincount(places, column, len(patches)) for column in samples.amounts[lit].T], axis=1)
    return Reached(patches.astype(np.int32), (sums / SAMPLES).astype(np.float32))
