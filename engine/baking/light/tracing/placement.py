"""Decides where probes go and how close together, from the level's geometry alone.

Light changes quickly where other surfaces are near. So a few rays from points all over the level measure how much
room each point has, and the probes round it are spaced at a fraction of that. No length here is in metres.

A level with more rooms than there are probes for gets them round a focus, and ever fewer away from it.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.baking.light.inputs import Focus
from engine.baking.light.tracing.grid import BRICK, ProbeGrid, build_grid, coordinates_of, keys_of, lattice
from engine.baking.light.tracing.rays import FAR, sphere, towards
from engine.baking.light.tracing.surfaces import Surfaces, pick, spread_over
from engine.core.arrays import Bools, Floats, Ints, normalized

MOST_BRICKS = 1800
_USUAL_BRICKS = 600  # what a level gets before its probes are spread out
_MOST_TOP_BRICKS = 32
_SAMPLES, _RAYS = 12_000, 16
_CELLS_TO_A_ROOM = 5.5
_MOST_STRETCH = 2.75  # at which a room is two cells across
_FOCUSED_STRETCH, _FOCUSED_BRICKS = 1.4, 1200
_RUNG = 1.05
_MOST_CELLS = 1 << 16  # along an axis
_OFFSET = np.array([0.4142, 0.5774, 0.4472])  # in cells; it keeps probes off the round numbers where walls stand

_Layout = tuple[Floats, float, Ints, list[Ints]]  # the arguments of `build_grid`


class _Survey(NamedTuple):
    """What the rays from each sample found. `points` lie on and between the surfaces round it."""

    room: Floats  # the distance within which a quarter of the rays stopped
    enclosure: Floats  # the share of rays that stopped
    volume: Floats  # of the space that the sample stands for
    is_front: Bools
    points: Floats  # (samples, points, 3)
    distances: Floats  # (samples, points)
    jitter: Floats  # of each point, in cells


class EvenLayout(NamedTuple):
    """The probes that cover a whole level alike, and the step of its `Focus`: 0 if those are enough."""

    layout: _Layout
    focus_step: float


def even_layout(surfaces: Surfaces) -> EvenLayout:
    plan, stretch = _Plan(surfaces), 1.0
    while (
        excess := _count((layout := plan.laid_out(stretch))[3]) / min(_USUAL_BRICKS * stretch**1.5, MOST_BRICKS)
    ) > 1:
        stretch *= _on_ladder(max(excess**0.2, _RUNG))
    step = max(plan.extent * _FOCUSED_STRETCH / stretch / 4, 4 * plan.room)
    # A focus has fewer bricks than an even layout, so it helps only where it can leave most rooms out.
    return EvenLayout(layout, float(step) if plan.rooms_extent > 2 * step and stretch > _MOST_STRETCH else 0.0)


def focused_grid(surfaces: Surfaces, focus: Focus) -> ProbeGrid:
    centre = surfaces.space.point(focus.centre)
    plan = _Plan(surfaces, 1 / (1 + (towards(surfaces.corners.mean(axis=1), centre)[1] / focus.step) ** 4) + 1e-4)
    beyond = (np.abs(plan.points - centre).max(axis=1) - 0.75 * focus.step).clip(0)
    fading, stretch = focus.step, _FOCUSED_STRETCH
    while _count((layout := plan.laid_out(stretch, 1 + beyond / fading))[3]) > _FOCUSED_BRICKS:
        fading, stretch = fading / 1.5, stretch * (1.1 if fading < focus.step / 8 else 1)
    return build_grid(*layout)


class _Plan:
    """The spacing that each part of a level wants. `attention` weighs the triangles."""

    def __init__(self, surfaces: Surfaces, attention: Floats | float = 1.0) -> None:
        self._bounds = surfaces.bounds
        survey, self.extent = _survey(surfaces, attention), float(np.ptp(surfaces.bounds, axis=0).max())
        room, self.rooms_extent = _usual_room(survey, self.extent)
        self.room = self.extent * _on_ladder(float(np.clip(room / self.extent, _CELLS_TO_A_ROOM / _MOST_CELLS, 1)))
        # Under an open sky, light changes slowly.
        roominess = np.maximum(survey.room / survey.enclosure**2, self.room)
        self._roominess = (np.maximum(roominess[:, None], survey.distances / 2) / self.room).ravel()
        self.points, self._jitter = survey.points.reshape(-1, 3), survey.jitter.reshape(-1, 3)
        self._outdoors = np.repeat(np.minimum(4 * (1 - survey.enclosure), 1), survey.distances.shape[1])

    def laid_out(self, stretch: float, thinning: Floats | float = 1.0) -> _Layout:
        spacing = self.room / _CELLS_TO_A_ROOM * stretch
        origin = self._bounds[0] - _OFFSET * spacing
        size = ((self._bounds[1] - origin) / spacing + 0.5).astype(int) // BRICK + 1
        # Where there are too few bricks to go round, the outdoors gives them up first.
        wanted = np.log2(self._roominess * stretch**self._outdoors * thinning).astype(np.int32)
        cells = (self.points - origin.astype(np.float32)) / np.float32(spacing)
        cells = cells + self._jitter * np.exp2(wanted)[:, None]
        return origin, spacing, size, _bricks((cells / BRICK).clip(0, size - 1).astype(np.int32), wanted, size)


def _on_ladder(ratio: float) -> float:
    """Rays that graze an edge end differently on each kind of CPU. That must not shift every probe."""
    return _RUNG ** round(math.log(ratio, _RUNG))


def _survey(surfaces: Surfaces, attention: Floats | float) -> _Survey:
    # Half the samples go by the root of the area, so that a hut is not lost in its landscape.
    areas = surfaces.areas.astype(np.float64)
    by_area, by_root = areas * attention, np.sqrt(areas) * attention
    chances = by_area / by_area.sum() + by_root / by_root.sum()
    fronts = 2 * pick(chances, _SAMPLES)
    spots = spread_over(np.concatenate([fronts, fronts[surfaces.two_sided[fronts >> 1]] + 1]))
    triangles, normals = spots.face >> 1, surfaces.normals[spots.face]
    origins = surfaces.positions(spots) + normals * (4 * surfaces.margin)
    directions = normalized(normals[:, None] * 1.001 + sphere(_RAYS)).astype(np.float32)  # cosine-weighted
    hits = surfaces.tracer.trace(np.repeat(origins, _RAYS, axis=0), directions.reshape(-1, 3))
    distances, stopped = hits.distance.reshape(-1, _RAYS), hits.triangle.reshape(-1, _RAYS) >= 0
    backs = surfaces.is_back(hits, directions.reshape(-1, 3)).reshape(-1, _RAYS) & stopped
    undrawn = backs & ~surfaces.two_sided[hits.triangle].reshape(-1, _RAYS)
    room = np.sort(distances, axis=1)[:, _RAYS // 4]

    # Leave out faces that are buried in a solid or pressed against another, and the inside of a two-sided slab.
    in_slab = (backs.mean(axis=1) > 0.9) & (room < 0.2 * np.sqrt(areas[triangles]))
    kept = (room < FAR / 2) & (room > 50 * surfaces.margin) & (undrawn.mean(axis=1) < 0.5) & ~in_slab
    reach = np.minimum(distances[kept], 4 * room[kept, None])
    # Every sample takes its numbers, so that one that is left out changes no other.
    chance = np.random.default_rng(3).random((len(kept), 2 * _RAYS, 4), np.float32)[kept]
    along = np.concatenate([reach * stopped[kept], reach * chance[:, :_RAYS, 3] ** 2], axis=1)
    return _Survey(
        room[kept],
        stopped[kept].mean(axis=1, dtype=np.float32),
        (areas[triangles] / chances[triangles] * room)[kept],
        spots.face[kept] & 1 == 0,
        origins[kept, None] + np.tile(directions[kept], (1, 2, 1)) * along[..., None],
        along,
        1.4 * chance[..., :3] - 0.7,
    )


def _usual_room(survey: _Survey, extent: float) -> tuple[float, float]:
    """That of the level's smaller interiors, and how widely they are spread: 0 if they are few.

    Weighing by volume keeps cracks from counting.
    """
    indoors = (survey.enclosure > 0.8) & (survey.room > np.median(survey.room) / 20) if len(survey.room) else False
    for chosen in (indoors & survey.is_front, indoors, survey.room > 0):
        if np.count_nonzero(chosen) > _SAMPLES / 200:
            room = np.quantile(survey.room[chosen], 0.3, weights=survey.volume[chosen], method="inverted_cdf")
            spread = np.ptp(np.quantile(survey.points[chosen, 0], (0.02, 0.98), axis=0), axis=0).max()
            return float(room), float(spread) if np.count_nonzero(indoors) > _SAMPLES / 10 else 0.0
    return extent / 2, 0.0


def _bricks(coordinates: Ints, wanted: Ints, size: Ints) -> list[Ints]:
    """The keys at each level of the bricks that hold a point which wants that level or a finer one."""
    levels: list[Ints] = []
    finer: Ints = np.zeros((0, 3), np.int32)
    while np.prod(top := -(-size >> len(levels)), dtype=float) > _MOST_TOP_BRICKS:
        here = coordinates[wanted == len(levels)] >> len(levels)
        keys = np.sort(keys_of(np.concatenate([here, finer >> 1])))
        levels.append(keys[np.diff(keys, prepend=-1) > 0])
        finer = coordinates_of(levels[-1])
    return [*levels, keys_of(lattice(*top))]


def _count(levels: list[Ints]) -> int:
    """The bricks that finer ones do not cover."""
    families = (np.unique(keys_of(coordinates_of(keys) >> 1), return_counts=True)[1] for keys in levels[:-1])
    return sum(map(len, levels)) - sum(int(np.count_nonzero(children == 8)) for children in families)
