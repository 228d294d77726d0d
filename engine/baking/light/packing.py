"""Lays a bake out as the two textures that probes.frag and reflections.frag read.

The table has four 32-bit words to a texel. Its first row holds the reflection probes, the next rows the index, and
then comes a row for each brick:

    0 to 999       for each probe and each octant of normals: the light along the octant's three axes, and a scale,
                   which is negative outside a shell. The colours' top two bits are the probe's doubts
    1000 to 1063   for each cell: eight masks of corners, and three planes
    1064 to 2063   as the first part: the light between each pair of axes, and what the probe knows of reflections
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.baking.light.inputs import Focus
from engine.baking.light.result import LightResult, from_rgbe
from engine.baking.light.tracing.basis import nearest_normal
from engine.baking.light.tracing.grid import BRICK, CORNERS, ProbeGrid
from engine.baking.light.tracing.rays import batches
from engine.baking.light.tracing.reflections import TILE_WIDTH, blurred_tiles
from engine.baking.threads import in_parallel
from engine.core.arrays import Floats

Words = NDArray[np.uint32]

TABLE_WIDTH = 2064
_CELLS, _BETWEEN = 1000, 1064
_INDEX_WIDTH = 2048
_BRIGHTEST_HALF = 6e4
_SIGN_BIT = np.uint32(1 << 31)


class Baked(NamedTuple):
    """All that the GPU needs. Neither texture's size is ever a power of two, which a driver would compile for."""

    table: Words
    reflections: NDArray[np.float16]
    placement: Floats  # (3, 4): probe_origin, probe_turn and probe_extent of frame.glsl
    result: LightResult | None = None  # that these were packed from
    focus: Focus = Focus()


def nothing_baked() -> Baked:
    table, reflections = np.zeros((3, TABLE_WIDTH, 4), np.uint32), np.zeros((3, TILE_WIDTH, 4), np.float16)
    return Baked(table, reflections, np.zeros((3, 4)))


def pack(result: LightResult) -> Baked:
    grid, space, rooms = result.grid, result.space, result.rooms
    first_brick = 1 + -(-len(grid.entries) // _INDEX_WIDTH)
    table = np.zeros((first_brick + len(grid.brick_level) | 1, TABLE_WIDTH, 4), np.uint32)
    table[0, : 3 * len(rooms), :3] = _bits(rooms.reshape(-1, 3))
    table[1:first_brick, :_INDEX_WIDTH] = _index(grid, first_brick)

    bricks = table[first_brick : first_brick + len(grid.brick_level)]
    along, between = _light(from_rgbe(result.irradiance))
    along[result.is_behind, :, 3] |= _SIGN_BIT
    along[..., :3] |= result.doubts[:, None, None] >> np.array([0, 2, 4], np.uint32) << 30
    between[..., 3] = result.reflection_facts[:, None]
    bricks[:, :_CELLS] = along.take(grid.brick_probes, axis=0).reshape(len(bricks), -1, 4)
    bricks[:, _CELLS:_BETWEEN] = result.cells.reshape(len(bricks), -1, 4)
    bricks[:, _BETWEEN:] = between.take(grid.brick_probes, axis=0).reshape(len(bricks), -1, 4)

    root_cells = BRICK << int(grid.root_level)
    placement = [
        [*(space.rotation @ grid.origin + space.centre), 1 / grid.spacing],
        [np.cos(space.yaw), np.sin(space.yaw), 1 / root_cells, 0],
        [*grid.size, root_cells],
    ]
    pictures = np.dstack([from_rgbe(result.reflections), result.reflected_sky])
    tiles = np.minimum(blurred_tiles(pictures), _BRIGHTEST_HALF).astype(np.float16)
    return Baked(table, tiles, np.array(placement), result)


def _bits(values: Floats) -> Words:
    return values.astype(np.float32).view(np.uint32)


def _index(grid: ProbeGrid, first_brick: int) -> Words:
    """An entry is a brick's row and its cells to a finest cell, or else where a node starts and 0."""
    index, levels = grid.entries, grid.brick_level
    entries = np.zeros(((first_brick - 1) * _INDEX_WIDTH, 4), np.uint32)
    entries[: len(index), 0] = np.where(index < 0, -index, first_brick + index)
    entries[: len(index), 1] = _bits(np.where(index < 0, 0, 0.5 ** levels[index.clip(0)]))
    return entries.reshape(-1, _INDEX_WIDTH, 4)


def _light(irradiance: Floats) -> tuple[Words, Words]:
    """Two arrays of (probes, 8, 4). A colour is three times ten bits, as a share of its octant's brightest."""
    axes = np.eye(3, dtype=np.float32) * (1 - 2 * CORNERS[:, None])
    normals = nearest_normal(np.concatenate([axes, axes + np.roll(axes, -1, axis=1)], axis=1))  # (8 octants, 6)
    along, between = np.zeros((2, len(irradiance), 8, 4), np.uint32)

    def encode(rows: slice) -> None:
        light = np.ascontiguousarray(irradiance[rows].transpose(2, 1, 0))  # long rows are the quick ones in numpy
        scales = np.maximum(light.max(axis=0)[normals].max(axis=1), 1e-12) / 1023
        red, green, blue = (light[:, normals] / scales[:, None] + 0.5).astype(np.uint32)
        words = (red | green << 10 | blue << 20).transpose(2, 0, 1)
        along[rows, :, :3], between[rows, :, :3], along[rows, :, 3] = words[..., :3], words[..., 3:], _bits(scales.T)

    list(in_parallel(encode, batches(len(irradiance), 32)))
    return along, between
