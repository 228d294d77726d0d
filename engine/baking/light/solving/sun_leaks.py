"""Finds where the sun that a shadow map shows may be a leak.

The map cannot tell the edge of a roof from a wall under it, so its filter reaches through the wall to the sunlight
outside. Rays can tell. Where they find no sun on this side of the walls, the shaders distrust the filter.
"""

import numpy as np

from engine.baking.light.inputs import SunLight
from engine.baking.light.solving.direct import Receivers
from engine.baking.light.tracing.surfaces import Surfaces
from engine.baking.light.tracing.transport import Transport
from engine.core.arrays import Bools, Floats, Ints, Pixels, normalized

_EDGE_ON = 0.2  # the greatest sine between a wall and the sun's rim at which the map may miss the wall


def sun_doubt(surfaces: Surfaces, transport: Transport, sun: SunLight, sunlit_patches: Ints) -> Pixels:
    """By probe: 0 near sunlight, 1 away from it, and 2 away from it beside a wall that the sun sees edge-on."""
    if not any(sun.color):
        return np.zeros(len(transport.facts.alive), np.uint8)
    edges, to_sun = transport.edges, normalized(surfaces.space.direction(sun.direction))
    is_sunny = _sunny_probes(surfaces, transport, sun, to_sun, sunlit_patches)

    # Few rays pass the faint end of a penumbra, so sunlight counts for one probe further.
    is_near_sun, (probe, axis) = is_sunny.copy(), np.nonzero(edges.is_open)
    pairs = np.stack([probe, edges.neighbour[probe, axis]])
    is_near_sun[pairs[:, is_sunny[pairs].any(axis=0)]] = True

    probe, axis = np.nonzero(edges.triangle >= 0)
    is_edge_on = np.abs(surfaces.normals[2 * edges.triangle[probe, axis]] @ to_sun) < _EDGE_ON + sun.spread
    is_by_wall = np.zeros_like(is_sunny)
    is_by_wall[np.stack([probe, edges.neighbour[probe, axis]])[:, is_edge_on]] = True
    return np.where(is_by_wall & ~is_sunny, 2, ~is_near_sun).astype(np.uint8)


def _sunny_probes(
    surfaces: Surfaces, transport: Transport, sun: SunLight, to_sun: Floats, sunlit_patches: Ints
) -> Bools:
    """Those that light a sunlit patch, and those in a sunbeam, through which something may move."""
    (_, probes, weights), living = transport.patch_light, transport.gather.probes
    is_sunny = np.zeros(len(transport.facts.alive), bool)
    is_sunny[probes[sunlit_patches][weights[sunlit_patches] > 0]] = True
    rest = living[~is_sunny[living]]
    rows, amounts = Receivers(surfaces, transport.grid.positions[rest], np.tile(to_sun, (len(rest), 1))).sun(sun, ())
    is_sunny[rest[rows[amounts.any(axis=1)]]] = True
    return is_sunny
