"""Putting a few blended facets in order by their planes.

The depth of a centre misleads when sizes differ: a window above a lake can be farther than the lake's middle.
"""

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, concatenated_ranges, normalized
from engine.render.geometry.batch_table import BatchTable
from engine.render.view import View
from engine.render.visibility.cull import Items
from engine.render.visibility.screen_bounds import footprints

MOST_FACETS = 96  # every pair is compared


def by_planes(plan: BatchTable, items: Items, view: View) -> Items:
    """Keep the order of `items`, but where one facet is provably behind another that it overlaps on screen."""
    facets = np.flatnonzero(items.boxes >= plan.table.count)
    if not 1 < len(facets) <= len(items) <= MOST_FACETS:
        return items
    behind = np.zeros((len(items), len(items)), bool)
    behind[np.ix_(facets, facets)] = _behind(plan, items.take(facets), view)
    layers = plan.batch_sort_order.take(items.batches)
    behind = (layers[:, None] < layers) | (behind & (layers[:, None] == layers))
    return items.take(_topological(behind)) if np.tril(behind).any() else items


def _behind(plan: BatchTable, facets: Items, view: View) -> Bools:
    """[i, j] is true when facet i must be drawn before facet j."""
    corners, starts = _corners(plan, facets)
    corners -= view.eye
    a, b, c = (corners[starts + index] for index in range(3))
    normals = normalized(np.cross(b - a, c - a))
    offsets = (normals * a).sum(axis=1)
    beyond = (corners @ normals.T - offsets) * np.sign(offsets)  # how far past each plane, seen from the eye
    slack = 1e-5 * np.abs(corners).max()
    past, before = np.minimum.reduceat(beyond, starts) > -slack, np.maximum.reduceat(beyond, starts) < slack
    behind = past | before.T
    low, high, _ = footprints(plan.boxes.take(facets.boxes, axis=1), view, (1, 1))
    reaches = (low[:, :, None] <= high[:, None]).all(axis=0)
    result: Bools = behind & ~behind.T & reaches & reaches.T
    return result


def _corners(plan: BatchTable, facets: Items) -> tuple[Floats, Ints]:
    """Every triangle corner in world space, and where each facet's begin."""
    chunks = facets.boxes - plan.table.count
    counts = 3 * plan.chunk_counts.take(chunks)
    indices = concatenated_ranges(3 * plan.chunk_starts.take(chunks), counts)
    owners, corners = np.repeat(facets.batches, counts), np.empty((len(indices), 3))
    for index in set(facets.batches.tolist()):  # np.unique would import numpy.ma in the middle of a frame
        batch, own = plan.batches[index], owners == index
        points = batch.mesh.positions[batch.mesh.triangles.ravel()[indices[own]]]
        if batch.row is not None:
            rows = plan.table.instances[batch.row, :12].reshape(3, 4)
            points = points @ rows[:, :3].T + rows[:, 3]
        corners[own] = points
    return corners, np.cumsum(counts) - counts


def _topological(behind: Bools) -> Ints:
    """Always the earliest that waits for nothing. In a cycle, the one that waits for least."""
    waiting, order = behind.sum(axis=0), np.empty(len(behind), np.intp)
    for place in range(len(order)):
        order[place] = chosen = waiting.argmin()
        waiting -= behind[chosen]
        waiting[chosen] = 2 * len(order)
    return order
