"""Putting a few blended facets in order by their planes.

The depth of a centre misleads when sizes differ: a window above a lake can be farther than the lake's middle.
"""

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, concatenated_ranges, normalized
from engine.render.geometry.batch_table import BatchTable
from engine.render.view import View
from engine.render.visibility.cull import Items
from engine.render.visibility.screen_bounds import screen_bounds

MOST_FACETS = 96  # every pair is compared


def by_planes(table: BatchTable, items: Items, view: View) -> Items:
    """Keep the order of `items`, but where one facet is provably behind another that it overlaps on screen."""
    facets = np.flatnonzero(table.is_chunk(items.boxes))
    if not 1 < len(facets) <= len(items) <= MOST_FACETS:
        return items
    behind = np.zeros((len(items), len(items)), bool)
    behind[np.ix_(facets, facets)] = _behind(table, items.take(facets), view)
    layers = table.batches.sort_order.take(items.batches)
    behind = (layers[:, None] < layers) | (behind & (layers[:, None] == layers))
    return items.take(_topological(behind)) if np.tril(behind).any() else items


def _behind(table: BatchTable, facets: Items, view: View) -> Bools:
    """[i, j] is true when facet i must be drawn before facet j."""
    corners, starts = _corners(table, facets)
    corners -= view.eye
    a, b, c = (corners[starts + index] for index in range(3))
    normals = normalized(np.cross(b - a, c - a))
    offsets = (normals * a).sum(axis=1)
    away = np.column_stack([normals, -offsets]) * np.sign(offsets)[:, None]
    beyond = away[:, :3] @ corners.T + away[:, 3:]  # how far past each plane, seen from the eye
    slack = 1e-5 * np.abs(corners).max()
    past, before = np.minimum.reduceat(beyond, starts, 1) > -slack, np.maximum.reduceat(beyond, starts, 1) < slack
    behind = past.T | before
    low, high, _ = screen_bounds(table.boxes.take(facets.boxes, axis=1), view, (1, 1))
    reaches = (low[:, :, None] <= high[:, None]).all(axis=0)
    result: Bools = behind & ~behind.T & reaches & reaches.T
    return result


def _corners(table: BatchTable, facets: Items) -> tuple[Floats, Ints]:
    """Every triangle corner in world space, and where each facet's begin."""
    chunks = table.chunks_of(facets.boxes)
    counts = 3 * table.chunks.counts.take(chunks)
    indices = concatenated_ranges(3 * table.chunks.starts.take(chunks), counts)
    owners, corners = np.repeat(facets.batches, counts), np.empty((len(indices), 3))
    records = table.batches.fixed_records(table.instances)
    for index in set(facets.batches.tolist()):  # np.unique would import numpy.ma in the middle of a frame
        batch, own = table.batches[index], owners == index
        points = batch.mesh.positions.take(batch.mesh.triangles.take(indices[own]), axis=0)
        rows = records[table.batches.stream_instances[index] - 1, :12].reshape(3, 4).astype(np.float64)
        corners[own] = points @ rows[:, :3].T + rows[:, 3]
    return corners, np.cumsum(counts) - counts


def _topological(behind: Bools) -> Ints:
    """A stable topological order. A cycle is broken at the facet with the fewest left behind it."""
    waiting, order = behind.sum(axis=0), np.empty(len(behind), np.intp)
    for place in range(len(order)):
        order[place] = chosen = waiting.argmin()
        waiting -= behind[chosen]
        waiting[chosen] = 2 * len(order)
    return order
