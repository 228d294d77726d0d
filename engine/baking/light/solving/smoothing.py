"""Readies probes' light for interpolation: less noise, no step between levels, and a value in buried probes."""

import numpy as np

from engine.baking.light.tracing.basis import NORMALS
from engine.baking.light.tracing.transport import ProbeFacts, Transport
from engine.baking.light.tracing.walls import Edges
from engine.core.arrays import LUMINANCE, Bools, Floats, Ints

_PLAIN_ERROR = 0.5  # of a surface's light


def smoothed(transport: Transport, gathered: Floats) -> Floats:
    """From the solver's layout to (probes, 18, 3)."""
    alive, living = transport.facts.alive, transport.gather.probes
    light = np.zeros((len(alive), len(NORMALS), 3), np.float32)
    light[living] = gathered.swapaxes(0, 1)
    after = np.where(transport.edges.is_open, transport.edges.neighbour, -1)
    before = _reversed(after)
    # Neighbours cast different rays. Blurring from one side only would shift the light, so it takes both.
    for axis in range(3):
        rows = np.flatnonzero((after[:, axis] >= 0) & (before[:, axis] >= 0))
        light[rows] = light[rows] / 2 + (light[after[rows, axis]] + light[before[rows, axis]]) / 4
    seams, probes, weights = transport.seams
    levels = transport.grid.probe_level[seams]
    for level in np.unique(levels)[::-1]:
        here = levels == level
        light[seams[here]] = np.einsum("pc,pcnk->pnk", weights[here], light[probes[here]])
    _fill_buried(light, transport.facts, transport.edges)
    return light


def unfit_for_fronts(transport: Transport, light: Floats) -> Bools:
    """The probes given up already, and those whose mistakes would plainly show. `light` is what `smoothed` gave."""
    probes, weights, sources, normals, _ = transport.mistakes
    wrong, right = (light[each, normals] @ LUMINANCE + 1e-9 for each in (probes, sources))
    # Too dark can be wrong by 1 at most, so it counts double.
    errors = weights * np.maximum(wrong / right - 1, 2 * (1 - wrong / right))
    unfit = transport.facts.is_behind.copy()
    unfit[probes[errors > _PLAIN_ERROR]] = True
    return unfit


def _reversed(after: Ints) -> Ints:
    before = np.full_like(after, -1)
    probe, axis = np.nonzero(after >= 0)
    before[after[probe, axis], axis] = probe
    return before


def _fill_buried(light: Floats, facts: ProbeFacts, edges: Edges) -> None:
    """Only a crevice with no living probe reads these. They copy the darkest near them, which cannot leak.

    A neighbour that lights no fronts comes last.
    """
    around = np.concatenate([edges.neighbour, _reversed(edges.neighbour)], axis=1)
    sums, brightness, is_empty = light.sum(axis=(1, 2)), np.full(len(light) + 1, np.inf), ~facts.alive
    for givers in (facts.alive & ~facts.is_behind, facts.alive):
        brightness[:-1][givers] = sums[givers]
        unfilled = np.flatnonzero(is_empty)
        for _ in range(3):
            darkest = around[unfilled, brightness[around[unfilled]].argmin(axis=1)]
            found = brightness[darkest] < brightness[unfilled]
            rows, darkest = unfilled[found], darkest[found]
            light[rows], brightness[rows], is_empty[rows] = light[darkest], brightness[darkest], False
