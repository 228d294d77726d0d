"""Finds where the light that a shadow map shows may be a leak.

A map cannot tell the edge of a roof from a wall under it, so its filter reaches through the wall to the light outside.
Rays can tell. Where they find none of that light on this side of the walls, the shaders doubt the filter.
"""

from collections.abc import Sequence

import numpy as np

from engine.baking.light.inputs import LAMP_GROUPS, Lights
from engine.baking.light.tracing.surfaces import Surfaces
from engine.baking.light.tracing.transport import Transport
from engine.core.arrays import Bools, Ints, Pixels, normalized

_EDGE_ON = 0.2  # the greatest sine between a wall and the sun's rim at which the map may miss the wall


def doubts(surfaces: Surfaces, transport: Transport, lights: Lights, sunlit: Ints, lamplit: Sequence[Ints]) -> Pixels:
    """A byte for each probe, from the patches that the sun and each lamp reach.

    Its low two bits are 0 near sunlight, 1 away from it, and 2 away from it in a corner, or beside a wall that the
    sun sees edge-on. Then comes a bit for each group of lamps, which is 1 away from their light.
    """
    is_sunny, is_by_wall = _probes_of(transport, sunlit), _by_edge_on_wall(surfaces, transport, lights)
    # Few rays pass the faint end of a penumbra, so light counts for one probe further, except towards such a wall.
    is_near_sun = is_sunny | _widened(transport, is_sunny) & ~_widened(transport, is_by_wall)
    found = np.where(is_near_sun, 0, 1 + (is_by_wall | _in_corner(transport)))
    for group in range(min(LAMP_GROUPS, len(lamplit))):
        patches = np.concatenate(lamplit[group::LAMP_GROUPS])
        found |= ~_widened(transport, _probes_of(transport, patches)) * (4 << group)
    return found.astype(np.uint8)


def _probes_of(transport: Transport, patches: Ints) -> Bools:
    _, probes, weights = transport.patch_light
    is_chosen, found = np.zeros((len(probes), 1), bool), np.zeros(len(transport.facts.alive), bool)
    is_chosen[patches] = True
    found[probes[is_chosen & (weights > 0)]] = True
    return found


def _widened(transport: Transport, is_lit: Bools) -> Bools:
    """With their neighbours on this side of the walls."""
    pairs, is_near = _ends(transport, transport.edges.is_open), is_lit.copy()
    is_near[pairs[:, is_lit[pairs].any(axis=0)]] = True
    return is_near


def _by_edge_on_wall(surfaces: Surfaces, transport: Transport, lights: Lights) -> Bools:
    is_cut, to_sun = transport.edges.triangle >= 0, normalized(surfaces.space.direction(lights.sun.direction))
    sines = np.abs(surfaces.normals[2 * transport.edges.triangle[is_cut]] @ to_sun)
    found = np.zeros(len(is_cut), bool)
    found[_ends(transport, is_cut)[:, sines < _EDGE_ON + lights.sun.spread]] = True
    return found


def _in_corner(transport: Transport) -> Bools:
    """The probes that are walled in along two axes or three."""
    is_shut = (transport.edges.neighbour >= 0) & ~transport.edges.is_open
    is_walled = is_shut.copy()
    is_walled[_ends(transport, is_shut)[1], is_shut.nonzero()[1]] = True
    return np.asarray(is_walled.sum(axis=1) > 1)


def _ends(transport: Transport, is_chosen: Bools) -> Ints:
    """(2, n): the probes at the ends of some edges."""
    probe, axis = np.nonzero(is_chosen)
    return np.stack([probe, transport.edges.neighbour[probe, axis]])
