"""Finds the probes that would leave shards and leaks, by trying the shader's lookup on spots whose true view is known.

A cell's planes only come near a curved wall, and miss one that has no living probe before it. So a sliver of a rock's
face can take its light from the rock's dark hollow, and the floor behind a sofa from outdoors. A probe that does more
harm than good is given up. What the others get wrong is left to the solver, which knows whether it would show.
"""

from typing import NamedTuple

import numpy as np

from engine.baking.light.tracing.basis import nearest_normal
from engine.baking.light.tracing.grid import BRICK, CELL_CORNERS, CORNERS, Place, ProbeGrid
from engine.baking.light.tracing.patches import SAMPLES
from engine.baking.light.tracing.rays import batches, dot
from engine.baking.light.tracing.surfaces import Spots, Surfaces
from engine.baking.light.tracing.walls import PLANES, Dividers
from engine.baking.threads import in_parallel
from engine.core.arrays import Bools, Floats, Ints

_LIFT = 0.05  # cells off a surface, as in probes.frag
_SIDE_LIFT = 0.08  # where it looks for its side of the planes
_FAR_LESS, _NEARLY = 0.25, 0.7
_LEAST_IMPORTANCE = 0.01
_SLIVER = 0.2  # of a patch
_HARM = 3.0  # a wrong patch stands out more than a right one
_LEAST_WEIGHT = 0.01


class Blend(NamedTuple):
    """Rows that each take a weighted mean of eight probes."""

    rows: Ints
    probes: Ints
    weights: Floats


class Mistakes(NamedTuple):
    """A row for each spot and each probe beyond a wall that the shader would light it from."""

    probes: Ints
    weights: Floats
    sources: Ints  # a probe that does see the spot
    normals: Ints  # the spot's, among a probe's
    importance: Floats

    def take(self, index: Ints | Bools) -> "Mistakes":
        return Mistakes._make(column[index] for column in self)


class _Lookups:
    """Tries the lookup on the fronts of faces. Several threads may do so at once."""

    def __init__(self, surfaces: Surfaces, grid: ProbeGrid, dividers: Dividers) -> None:
        self._surfaces, self._grid, self._dividers, self._positions = surfaces, grid, dividers, grid.positions
        self._is_divided = np.bitwise_or.reduce(dividers.spaces, axis=1) != dividers.spaces.max(axis=1)

    def mistakes(self, spots: Spots, is_lost: Bools, sources: Ints, importance: Floats) -> Mistakes:
        """The arguments are by spot. A lost one is on a patch that sees none of its cell's probes."""
        surfaces, grid, dividers = self._surfaces, self._grid, self._dividers
        points, normals = surfaces.positions(spots), surfaces.normals[spots.face]
        place = grid.locate(points + normals * np.float32(_LIFT * grid.spacing))
        cell = place.within.astype(np.int32).clip(max=BRICK - 1)
        cells = place.brick * BRICK**3 + cell @ (1, BRICK, BRICK**2)
        which = np.flatnonzero(self._is_divided[cells] | is_lost)
        probes, weights = grid.corners(Place._make(each[which] for each in place))
        points, normals, cells, fraction = points[which], normals[which], cells[which], (place.within - cell)[which]

        planes, side = dividers.planes[cells], fraction - 0.5 + (_SIDE_LIFT - _LIFT) * normals
        region = (dot(planes[..., :3], side[:, None]) > planes[..., 3]) @ (1 << np.arange(PLANES))
        heights = (
            dot(CORNERS - fraction[:, None], normals[:, None])
            + _LIFT * 0.5 ** grid.brick_level[place.brick[which], None]
        )
        weights = (weights + 1e-6) * (4 * heights).clip(0, 1) * _bits(dividers.masks[cells, region])
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-20)

        spaces, lift = dividers.spaces[cells], max(_LIFT * float(grid.spacing) / 10, 4 * surfaces.margin)
        own = self._spaces_seen(points + normals * lift, probes, spaces * (heights > 0))
        # Furniture may hide a spot from every corner. Then its space is that of the probe further off which sees it.
        own |= self._spaces_seen(self._positions[sources[which]], probes, spaces * (own == 0)[:, None])
        spot, corner = np.nonzero((weights > _LEAST_WEIGHT) & ~_bits(own))
        rows, wrong = which[spot], (probes[spot, corner], weights[spot, corner].astype(np.float32))
        return Mistakes(*wrong, sources[rows], nearest_normal(normals[spot]), importance[rows])

    def _spaces_seen(self, starts: Floats, probes: Ints, spaces: Ints) -> Ints:
        """The corners in those of `spaces` that each start sees a corner of, as bits."""
        found = np.zeros(len(starts), np.uint8)
        for corner in range(8):
            rows = np.flatnonzero(spaces[:, corner] & ~found)
            seen = self._surfaces.tracer.sees(starts[rows], self._positions[probes[rows, corner]])
            found[rows] |= spaces[rows, corner] * seen
        return found


def misleading_probes(
    surfaces: Surfaces,
    grid: ProbeGrid,
    dividers: Dividers,
    spots: Spots,
    patch_light: Blend,
    is_lost: Bools,
    worth: Floats,
) -> tuple[Bools, Mistakes]:
    """Returns the probes to give up, and the others' mistakes. `worth` is how likely each one's space is to be seen."""
    _, probes, weights = patch_light
    importance, sources = dot(weights, worth[probes]) ** 2, probes[np.arange(len(probes)), weights.argmax(axis=1)]
    served = weights * (importance * (spots.face[::SAMPLES] & 1 == 0))[:, None]
    good = np.bincount(probes.ravel(), served.ravel(), len(worth))
    fronts, lookups = np.flatnonzero(spots.face & 1 == 0), _Lookups(surfaces, grid, dividers)

    def find(rows: slice) -> Mistakes:
        patches = fronts[rows] // SAMPLES
        return lookups.mistakes(spots.take(fronts[rows]), is_lost[patches], sources[patches], importance[patches])

    found = in_parallel(find, batches(len(fronts), 4) or [slice(0)])
    mistakes = Mistakes._make(map(np.concatenate, zip(*found, strict=True)))
    stakes = mistakes.weights * mistakes.importance * (worth[mistakes.probes] ** 2 < _FAR_LESS * mistakes.importance)
    harm = np.bincount(mistakes.probes, stakes / SAMPLES, len(worth)) + _unsampled_harm(grid, dividers, worth)
    given_up = _HARM * harm > good
    matters = mistakes.importance > np.maximum(_NEARLY * worth[mistakes.probes] ** 2, _LEAST_IMPORTANCE)
    return given_up, mistakes.take(matters & ~given_up[mistakes.probes])


def _unsampled_harm(grid: ProbeGrid, dividers: Dividers, worth: Floats) -> Floats:
    """Spots miss the thinnest slivers, so some is taken for granted beyond a curved wall from a far better space."""
    probes = grid.brick_probes[:, CELL_CORNERS].reshape(-1, 8)[dividers.is_curved]
    spaces, own = dividers.spaces[dividers.is_curved], worth[probes] ** 2
    is_beyond = (spaces[:, :, None] & spaces[:, None] == 0) & (spaces[:, None] > 0)
    best = (is_beyond * own[:, None]).max(axis=2, initial=0)
    harm = _SLIVER * best * ((own < _FAR_LESS * best) & (spaces > 0))
    return np.asarray(np.bincount(probes.clip(0).ravel(), harm.ravel(), len(worth)), np.float64)


def _bits(masks: Ints) -> Bools:
    return np.unpackbits(masks.astype(np.uint8)[:, None], axis=1, bitorder="little").astype(bool)
