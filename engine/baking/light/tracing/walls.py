"""Keeps light from leaking: finds probes that are buried, and the walls that run between neighbouring probes.

A cell that a wall crosses gets up to three planes. They cut it into eight regions, and each region lists the corners
that a point in it may take light from. A region of buried corners lists none, and the shader looks nearer the eye.
"""

from typing import NamedTuple

import numpy as np

from engine.baking.light.tracing.grid import CELL_CORNERS, CORNERS, ProbeGrid
from engine.baking.light.tracing.rays import Hits, batches, dot, fan, sphere
from engine.baking.light.tracing.surfaces import Surfaces
from engine.baking.threads import in_parallel
from engine.core.arrays import Bools, Floats, Ints

PLANES = 3
_RAYS = 40
_PARALLEL = 0.999
_ROOMY = 3  # cells
_THICKEST_SOLID = 3  # cells; a room gets more
# A cell's twelve edges: the corner where each starts, its axis, and the corner where it ends.
_START, _AXIS = np.nonzero(CORNERS == 0)
_END = _START + (1 << _AXIS)
_AXES = np.eye(3, dtype=np.float32)
_FROM_CENTRE = (CORNERS - 0.5).astype(np.float32)


class Edges(NamedTuple):
    """From each probe to the next along each axis: arrays of (probes, 3)."""

    neighbour: Ints  # -1 where there is none
    is_open: Bools  # both probes are alive, with no wall between them
    crossing: Floats  # how far along the edge the middle of the wall is, from 0 to 1
    triangle: Ints  # of the wall, or -1


class Dividers(NamedTuple):
    """For each cell of each brick. A plane is a unit normal and its distance from the cell's centre, in cells."""

    planes: Floats  # (cells, 3, 4)
    masks: Ints  # (cells, 8): a bit for each corner. A region's number has a bit for each plane that it is in front of
    spaces: Ints  # (cells, 8): for each living corner, the corners that it reaches along open edges, as bits
    is_curved: Bools  # (cells,): some wall in it lies along none of its planes


class Inspection(NamedTuple):
    """By probe."""

    alive: Bools  # in open air
    clearance: Floats  # to the nearest surface
    outside_shell: Bools  # just outside an interior whose faces look inwards and have nothing built round them
    worth: Floats  # from 0 to 1: high in a roomy space among the fronts of faces, where a camera is likely to go


def inspect_probes(surfaces: Surfaces, grid: ProbeGrid) -> Inspection:
    positions, spacings, directions = grid.positions, grid.spacing_at(grid.probe_level), sphere(_RAYS)

    def inspect(rows: slice) -> tuple[Bools, Floats, Bools, Bools, Floats]:
        origins, rays = fan(positions[rows], directions)
        hits = surfaces.tracer.trace(origins, rays)
        distances, stopped = hits.distance.reshape(-1, _RAYS), hits.triangle.reshape(-1, _RAYS) >= 0
        backs = surfaces.is_back(hits, rays).reshape(-1, _RAYS) & stopped
        undrawn = (backs & ~surfaces.two_sided[hits.triangle].reshape(-1, _RAYS)).mean(axis=1)
        sealed = stopped.mean(axis=1) > 0.95
        # Beside the back of a one-sided wall, a probe still lights the ground that it sees.
        buried = (undrawn > 0.7) | ((undrawn > 0.35) & sealed) | ((undrawn > 0.2) & (undrawn == stopped.mean(axis=1)))
        cramped = (distances < 1.5 * spacings[rows, None]).mean(axis=1) > 0.9
        buried |= sealed & cramped & (backs.mean(axis=1) > 0.35)
        # Where faces are two-sided, only its thinness tells the inside of a slab or a pillar from a room.
        nearest, closest = distances.min(axis=1), distances.argmin(axis=1)
        within = np.flatnonzero(sealed & (backs.mean(axis=1) > 0.5) & ~buried)
        normals = surfaces.normals[2 * hits.triangle.reshape(-1, _RAYS)[within, closest[within]]]
        away = normals * -np.sign(dot(normals, directions[closest[within]]))[:, None]
        across = surfaces.tracer.trace(positions[rows][within], away).distance
        buried[within] = nearest[within] + across < _THICKEST_SOLID * spacings[rows][within]
        indoors = (stopped & ~backs).mean(axis=1) > 0.8
        behind = backs.sum(axis=1) > 0.85 * stopped.sum(axis=1)
        room = np.minimum(distances / (_ROOMY * spacings[rows, None]), 1).mean(axis=1)
        worth = room * (1 - backs.sum(axis=1) / np.maximum(stopped.sum(axis=1), 1)) ** 2
        return ~(buried | (nearest < 4 * surfaces.margin)), nearest, indoors, behind, worth

    found = zip(*in_parallel(inspect, batches(len(positions), _RAYS)), strict=True)
    alive, clearance, indoors, behind, worth = map(np.concatenate, found)
    cells = grid.brick_probes[:, CELL_CORNERS].reshape(-1, 8)
    beside_indoors = np.zeros(len(alive) + 1, bool)  # the last is for the corners that have no probe
    beside_indoors[cells[((alive & indoors)[cells] & (cells >= 0)).any(axis=1)]] = True
    return Inspection(alive, clearance, alive & behind & beside_indoors[:-1], worth)


def trace_edges(surfaces: Surfaces, grid: ProbeGrid, alive: Bools) -> Edges:
    neighbour, positions = grid.neighbours(), grid.positions
    probe, axis = np.nonzero(neighbour >= 0)
    other, length = neighbour[probe, axis], grid.spacing_at(grid.probe_level[probe])
    there = surfaces.tracer.trace(positions[probe], _AXES[axis], length, walls=True)
    is_open, crossing = np.zeros(neighbour.shape, bool), np.zeros(neighbour.shape, np.float32)
    triangle = np.full(neighbour.shape, -1, np.int32)
    is_open[probe, axis] = (there.triangle < 0) & alive[probe] & alive[other]
    cut = np.flatnonzero(there.triangle >= 0)
    probe, axis, length = probe[cut], axis[cut], length[cut]
    first = Hits._make(column[cut] for column in there)
    triangle[probe, axis], distance = _walls_along(
        surfaces, positions[probe], _AXES[axis], length, first, alive[[probe, other[cut]]]
    )
    crossing[probe, axis] = distance / length
    return Edges(neighbour, is_open, crossing, triangle)


def _walls_along(
    surfaces: Surfaces, starts: Floats, axes: Floats, lengths: Floats, first: Hits, alive: Bools
) -> tuple[Ints, Floats]:
    """A triangle of the wall that cuts each edge, and how far along the middle of that wall is.

    Furniture may cut the edge too, so the wall is the larger of what its living ends see.
    """
    last = surfaces.tracer.trace(starts + axes * lengths[:, None], -axes, lengths, walls=True)
    is_larger = surfaces.areas[last.triangle] > surfaces.areas[first.triangle]
    is_last = (last.triangle >= 0) & np.where(alive[0] == alive[1], is_larger, alive[1])
    face, inwards = np.where(is_last, lengths - last.distance, first.distance), np.where(is_last, -1, 1)
    origins, directions = starts + axes * (face + inwards * surfaces.margin)[:, None], axes * inwards[:, None]
    beyond = surfaces.tracer.trace(origins, directions, np.where(is_last, face, lengths - face), walls=True)
    thickness = np.where((beyond.triangle >= 0) & surfaces.is_back(beyond, directions), beyond.distance, 0)
    return np.where(is_last, last.triangle, first.triangle), face + inwards * thickness / 2


def divide_cells(surfaces: Surfaces, grid: ProbeGrid, alive: Bools, edges: Edges) -> Dividers:
    probes = grid.brick_probes[:, CELL_CORNERS].reshape(-1, 8)
    live = alive[probes] & (probes >= 0).all(axis=1, keepdims=True)
    planes = np.zeros((len(probes), PLANES, 4), np.float32)
    masks = np.repeat(np.packbits(live, axis=1, bitorder="little"), 8, axis=1)
    spaces, is_curved = masks * live, np.zeros(len(probes), bool)
    crossed = np.flatnonzero((edges.triangle[probes[:, _START], _AXIS] >= 0).any(axis=1) & live.any(axis=1))

    def divide(rows: slice) -> None:
        cells = crossed[rows]
        starts = probes[cells][:, _START]
        linked = np.tile(np.eye(8, dtype=bool), (len(cells), 1, 1))
        linked[:, _START, _END] = linked[:, _END, _START] = edges.is_open[starts, _AXIS]
        spacings = grid.spacing_at(grid.probe_level[starts[:, :1]])
        offered = _candidates(surfaces, edges.triangle[starts, _AXIS], edges.crossing[starts, _AXIS], spacings)
        reachable = np.linalg.matrix_power(linked.astype(np.float32), 8) > 0
        spaces[cells] = np.packbits(reachable, axis=2, bitorder="little")[..., 0] * live[cells]
        planes[cells] = _best_planes(*offered, linked, reachable, live[cells])
        fits = np.abs(offered[0][:, : len(_AXIS), :3] @ planes[cells, :, :3].swapaxes(1, 2)).max(axis=2) > _PARALLEL
        is_curved[cells] = (~fits & (edges.triangle[starts, _AXIS] >= 0)).any(axis=1)
        masks[cells] = _region_masks(planes[cells], linked, live[cells])

    list(in_parallel(divide, batches(len(crossed), 32)))
    return Dividers(planes, masks, spaces, is_curved)


def _candidates(surfaces: Surfaces, triangles: Ints, crossings: Floats, spacings: Floats) -> tuple[Floats, Floats]:
    """Two planes for each edge, and a bonus for each: the wall's own plane, and one square to the edge."""
    points = np.tile(_FROM_CENTRE[_START] + _AXES[_AXIS] * crossings[..., None], (1, 2, 1))
    normals = np.concatenate([surfaces.normals[2 * triangles], np.tile(_AXES[_AXIS], (len(triangles), 1, 1))], axis=1)
    # A small triangle may be a bevel, which says little of the wall that it is on.
    is_large = surfaces.areas[triangles] > 0.15 * spacings**2
    bonus = np.where(np.tile(triangles >= 0, 2), 0.01 * np.concatenate([is_large, ~is_large], axis=1), -np.inf)
    return np.concatenate([normals, dot(normals, points)[..., None]], axis=2), bonus


def _in_front(planes: Floats) -> Bools:
    return planes[..., :3] @ _FROM_CENTRE.T > planes[..., 3:]


def _best_planes(candidates: Floats, bonus: Floats, linked: Bools, reachable: Bools, live: Bools) -> Floats:
    """Pick the planes that part the most corners which a wall parts, and the fewest which none does."""
    apart = ~reachable
    apart[:, _START, _END] = ~linked[:, _START, _END]
    first, second = np.triu_indices(8, 1)
    to_part = (apart & live[:, :, None] & live[:, None, :])[:, first, second]
    # A spare plane goes to a large wall with only buried probes beyond it: the floor under a bed may lie there too.
    to_wall_off = (live[:, :, None] != live[:, None, :])[:, first, second]
    sides, is_wall = _in_front(candidates), (bonus > 0) & (np.arange(bonus.shape[1]) < len(_AXIS))
    parts = (sides[..., first] != sides[..., second]).astype(np.float32)
    bonus = bonus - 0.1 * dot(parts, linked[:, None, first, second].astype(np.float32))
    cells, planes = np.arange(len(live)), np.zeros((len(live), PLANES, 4), np.float32)
    for plane in range(PLANES):
        gains = dot(parts, to_part[:, None].astype(np.float32))
        spare = dot(parts, to_wall_off[:, None].astype(np.float32)) * is_wall
        scores = np.where(gains > 0, gains + bonus, np.where(spare > 0, spare - 100, -np.inf))
        best = scores.argmax(axis=1)
        helps = np.isfinite(scores[cells, best])
        planes[helps, plane] = candidates[cells, best][helps]
        is_left = (parts[cells, best] == 0) | ~helps[:, None]
        to_part, to_wall_off = to_part & is_left, to_wall_off & is_left
    return planes


def _region_masks(planes: Floats, linked: Bools, live: Bools) -> Ints:
    """A region takes its own corners, and those one open edge away. One with none looks past the last planes."""
    corner_regions = (_in_front(planes) << np.arange(PLANES)[:, None]).sum(axis=1)
    differences = corner_regions[:, None, :] ^ np.arange(8)[:, None]  # (cells, regions, corners)
    ranks = np.where(live[:, None, :], np.array([0, 4, 2, 6, 1, 5, 3, 7])[differences], 8)
    is_buried = (differences == 0).any(axis=2, keepdims=True) & (ranks > 0).all(axis=2, keepdims=True)
    own = (ranks == ranks.min(axis=2, keepdims=True)) & ~is_buried
    return np.packbits(own @ linked, axis=2, bitorder="little")[..., 0]
