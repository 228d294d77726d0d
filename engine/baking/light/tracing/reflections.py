"""Reflection probes: where they go, what their rays hit, and their pictures blurred for each roughness.

A picture is an octahedral map whose outer texels lie on the map's edge, so that it needs no border.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine.baking.light.inputs import Geometry
from engine.baking.light.tracing.grid import ProbeGrid
from engine.baking.light.tracing.patches import SAMPLES, PatchSet
from engine.baking.light.tracing.rays import dot, towards
from engine.baking.light.tracing.surfaces import Spots, Surfaces, pick
from engine.baking.threads import in_parallel
from engine.core.arrays import Bools, Floats, Ints, normalized

MOST_PROBES = 32
SIZE = 129  # each blurrier picture has half as many intervals
TILE_WIDTH = SIZE + SIZE // 2 + 1
_ROUGHNESS = (0.36, 0.61, 1.0)  # of the third picture and those after it; reflections.frag has the inverse
_TARGETS, _CANDIDATES = 1024, 256
_LEAST_GAIN = 0.004  # the share of all glossy surface that one more probe must serve
_LIKE_OPENNESS = 0.08  # a difference in the share of the sky that doubles a distance
_MOST_SKY_INDOORS = 0.2
_BACK_WORTH = 0.1  # the back of a two-sided face is mostly the outside of a room
_REACH = 16  # in cells: how far a probe serves under an open sky


class ReflectionProbes(NamedTuple):
    centres: Floats
    openness: Floats
    boxes: Floats  # (probes, 2, 3): the room round each, from its centre
    patches: Ints  # (probes, texels); -1 for the sky
    face: Ints  # these three are the spots of the texels that are not sky
    u: Floats
    v: Floats
    serving: Ints  # for each light probe, the nearest reflection probe in sight, or -1
    nearness: Floats  # for each light probe: 1 near that one, and 0 too far for an outdoor picture to hold


def trace_reflections(
    geometry: Geometry, surfaces: Surfaces, grid: ProbeGrid, clearance: Floats, openness: Floats, patches: PatchSet
) -> ReflectionProbes:
    """`clearance` is each light probe's distance from the nearest surface, and 0 for a buried one.

    `openness` is its share of the sky.
    """
    chosen = _choose(geometry, surfaces, grid, clearance, openness, patches.spots.take(slice(None, None, SAMPLES)))
    directions = normalized(octahedron(SIZE))
    ends, boxes = np.full((len(chosen), SIZE * SIZE), -1, np.int32), np.zeros((len(chosen), 2, 3), np.float32)
    spots = [patches.spots.take(slice(0))]
    for number, landings in enumerate(in_parallel(lambda probe: patches.cast(probe, directions), chosen[:, None])):
        ends[number, landings.rays] = patches.add(landings)
        spots.append(landings.spots)
        distances = np.full(len(directions), 1e4 * grid.spacing, np.float32)
        distances[landings.rays] = landings.distances
        facing = np.full(len(directions), -1)
        facing[landings.rays] = surfaces.facing[landings.spots.face] // 2
        boxes[number] = _box(directions * distances[:, None], directions, facing)
    face, u, v = map(np.concatenate, zip(*spots, strict=True))
    served = _serve(surfaces, grid, chosen, openness)
    return ReflectionProbes(grid.positions[chosen], openness[chosen], boxes, ends, face, u, v, *served)


def _choose(
    geometry: Geometry, surfaces: Surfaces, grid: ProbeGrid, clearance: Floats, openness: Floats, spots: Spots
) -> Ints:
    """Light probes, picked one by one, that each see the most glossy surface not yet served from nearby."""
    materials = surfaces.material[spots.face >> 1]
    glossy = np.array([solidity.glossy for solidity in geometry.solidities])[materials]
    polished = np.array([solidity.polished for solidity in geometry.solidities])[materials] & glossy
    spacings = grid.spacing_at(grid.probe_level)
    roominess = np.minimum(clearance / (3 * spacings), 1)
    if not glossy.any() or not roominess.any():
        return np.zeros(0, np.int32)
    # However small they are, the polished materials get half of the attention between them.
    shares = polished / np.maximum(np.bincount(materials)[materials], 1)
    attention = glossy / glossy.sum() + shares / max(shares.sum(), 1)
    targets = pick(attention * np.where(spots.face & 1, _BACK_WORTH, 1), _TARGETS)
    normals = surfaces.normals[spots.face[targets]]
    points = surfaces.positions(spots.take(targets)) + normals * np.float32(0.1 * grid.spacing)
    ranges = grid.spacing_at(grid.brick_level[grid.locate(points).brick]) * np.where(polished[targets], 5, 10)
    beside = _probes_before(surfaces, grid, points, normals, ranges, roominess)
    candidates = np.union1d(pick(roominess**2, _CANDIDATES), beside[beside >= 0][::2])

    directions, distances = towards(points[None], grid.positions[candidates, None])
    scores = (dot(directions, normals) > 0) * np.sqrt(roominess[candidates, None]) / (1 + (distances / ranges) ** 2)
    scores *= may_serve(openness[candidates, None], np.where(beside < 0, 1, openness[beside]))
    candidate, target = np.nonzero(scores > 0.02)
    seen = surfaces.tracer.sees(points[target], grid.positions[candidates[candidate]])
    scores[candidate[~seen], target[~seen]] = 0
    chosen, served = list[int](), np.full(_TARGETS, 0.02)
    while len(chosen) < MOST_PROBES and (gains := (scores - served).clip(0).mean(axis=1)).max() > _LEAST_GAIN:
        chosen.append(candidates[gains.argmax()])
        served = np.maximum(served, scores[gains.argmax()])
    return np.array(chosen, np.int32)


def _probes_before(
    surfaces: Surfaces, grid: ProbeGrid, points: Floats, normals: Floats, ranges: Floats, roominess: Floats
) -> Ints:
    """For each point, a roomy light probe in the space that it faces, or -1."""
    free = surfaces.tracer.trace(points, normals, ranges, walls=True).distance
    middles = (points + normals * free[:, None] / 2).astype(np.float32)
    corners = grid.corners(grid.locate(middles))[0]
    seen = surfaces.tracer.sees(np.repeat(middles, 8, axis=0), grid.positions[corners.ravel()]).reshape(-1, 8)
    worth = roominess[corners] * (seen & (corners >= 0))
    return np.where(worth.any(axis=1), corners[np.arange(len(corners)), worth.argmax(axis=1)], -1)


def may_serve(own_openness: Floats, openness: Floats) -> Bools:
    """A reflection probe outside a window is in sight of the room, and would fill its reflections with daylight."""
    return own_openness < 3 * openness + _MOST_SKY_INDOORS


def _box(offsets: Floats, directions: Floats, facing: Ints) -> Floats:
    """How far the walls are along each axis, looking past the furniture. `facing` is each hit face's axis, or -1."""
    is_indoors = (facing < 0).mean() < _MOST_SKY_INDOORS

    def wall(axis: int, sign: int) -> float:
        ahead, around = (sign * directions[:, axis] > cosine for cosine in (0.85, 0.5))
        # Before a window, most rays ahead get out. The wall is then where those round them end.
        if is_indoors and (facing[ahead] < 0).mean() > 0.3 and (facing[around] == axis).any():
            ahead = around & (facing == axis)
        return sign * float(np.quantile(sign * offsets[ahead, axis], 0.6))

    return np.array([[wall(axis, sign) for axis in range(3)] for sign in (-1, 1)])


def _serve(surfaces: Surfaces, grid: ProbeGrid, chosen: Ints, openness: Floats) -> tuple[Ints, Floats]:
    positions = grid.positions
    serving, nearness = np.full(len(positions), -1, np.int32), np.zeros(len(positions), np.float32)
    distances = towards(positions[:, None], positions[chosen])[1]
    left = np.arange(len(positions))
    # Prefer a reflection probe that sees as much sky. One just outside a window is near, but does not show the room.
    unlike = 1 + np.square((openness[:, None] - openness[chosen]) / _LIKE_OPENNESS)
    for nearest in np.argsort(distances * unlike, axis=1).T[:4]:
        seen = surfaces.tracer.sees(positions[left], positions[chosen[nearest[left]]])
        seen &= may_serve(openness[chosen[nearest[left]]], openness[left])
        found, left = left[seen], left[~seen]
        serving[found] = nearest[found]
        reach = _REACH * grid.spacing_at(grid.probe_level[chosen[nearest[found]]])
        nearness[found] = (2 - 2 * distances[found, nearest[found]] / reach).clip(0, 1)
    return serving, nearness


def blurred_tiles(pictures: Floats) -> Floats:
    """From (probes, texels, 4) to an atlas: each probe's sharp picture, and beside it a column of blurrier ones."""
    count = len(pictures)
    tiles = np.zeros((max(count, 1), SIZE, TILE_WIDTH, 4), np.float32)
    tiles[:count, :, :SIZE] = level = pictures.reshape(count, SIZE, SIZE, 4)
    row = 0
    for roughness in (None, *_ROUGHNESS) if count else ():
        level = shown = _halved(level)
        size = level.shape[1]
        if roughness:
            shown = (_lobes(size, roughness) @ level.reshape(count, -1, 4)).reshape(level.shape)
        tiles[:, row : row + size, SIZE : SIZE + size] = shown
        row += size
    return tiles.reshape(-1, TILE_WIDTH, 4)


def _halved(pictures: Floats) -> Floats:
    for _ in range(2):
        # Past an edge, the map goes on as its own mirror image.
        padded = np.concatenate([pictures[:, 1:2, ::-1], pictures, pictures[:, -2:-1, ::-1]], axis=1)
        pictures = ((padded[:, :-2:2] + padded[:, 2::2]) / 4 + padded[:, 1:-1:2] / 2).swapaxes(1, 2)
    return pictures


def octahedron(size: int) -> Floats:
    """The point of each texel, row by row. +Y is in the middle."""
    x, z = (part.ravel() for part in np.meshgrid(*[np.linspace(-1, 1, size, dtype=np.float32)] * 2))
    y = 1 - np.abs(x) - np.abs(z)
    fold = np.maximum(-y, 0)
    return np.stack([x - np.copysign(fold, x), y, z - np.copysign(fold, z)], axis=1)


@cache
def _lobes(size: int, roughness: float) -> Floats:
    """Each texel's weights for all the others: GGX, seen head-on."""
    points = octahedron(size)
    inside = np.r_[0.5, np.ones(size - 2), 0.5]
    solid_angles = np.outer(inside, inside).ravel() * dot(points, points) ** -1.5
    cosines = normalized(points) @ normalized(points).T
    weights = cosines.clip(0) * solid_angles / ((1 + cosines) / 2 * (roughness**4 - 1) + 1) ** 2
    result: Floats = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return result
