"""Which spans lie under water, and how deep."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.navmesh.build.agent import Agent
from engine.navmesh.build.grid import Grid, linked_parts, matches
from engine.navmesh.build.raster import rasterize
from engine.navmesh.build.spans import SLACK, Spans
from engine.navmesh.materials import KINDS

GROUND, WATER, DEEP_WATER = (KINDS.index(name) for name in ("ground", "water", "deepwater"))
_LEAST_CELLS = 12  # a smaller puddle or sandbank is not worth triangles of its own


def span_kinds(spans: Spans, water: Floats, grid: Grid, agent: Agent) -> Ints:
    """Each span's index into `KINDS`. `water` has the corners of the water surfaces, in grid space."""
    if not len(water):
        return np.full(len(spans), GROUND, np.int8)
    depths = np.full(len(spans), np.inf, np.float32)
    for fragments in rasterize(water, grid):
        fragment, span = matches(spans.columns, fragments.columns)
        above = fragments.middle[fragment] - spans.floors[span]
        np.minimum.at(depths, span, np.where(above > SLACK * agent.height, above, np.inf))

    # Floor with a roof between it and the surface is wet only where open water can flow in: a cellar stays dry.
    is_under = np.isfinite(depths)
    pools = linked_parts(spans.links, is_under)
    is_wet = is_under & (np.bincount(pools, is_under & (spans.floors + depths <= spans.ceilings)) > 0)[pools]
    kinds = np.where(is_wet, np.where(depths > agent.height, DEEP_WATER, WATER), GROUND).astype(np.int8)
    return _without_specks(kinds, spans.links)


def _without_specks(kinds: Ints, links: Ints) -> Ints:
    patches = linked_parts(links, kinds)
    is_speck = (np.bincount(patches) < _LEAST_CELLS)[patches]
    patch_kinds = np.empty(int(patches.max()) + 1, np.int8)
    patch_kinds[patches] = kinds
    specks = np.flatnonzero(is_speck)
    for there in links[:, specks]:
        beside_large = (there >= 0) & ~is_speck[there]
        patch_kinds[patches[specks[beside_large]]] = kinds[there[beside_large]]
    return patch_kinds[patches]
