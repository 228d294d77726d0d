"""The order in which items are drawn."""

import numpy as np

from engine.arrays import Ints, run_starts
from engine.render.plan import Plan
from engine.render.view import View
from engine.render.visibility import Items

_MOST_BLENDED_DRAWS = 256


def draw_keys(plan: Plan, items: Items) -> Ints:
    """Items with equal keys can share a draw: twice the batch, plus one when mirrored."""
    keys = items.batches * 2
    if plan.table.any_mirrored:
        keys += plan.table.mirrored.take(items.rows) & ~plan.batch_baked.take(items.batches)
    return keys


def by_batch(plan: Plan, items: Items) -> Items:
    return _sorted_by(draw_keys(plan, items), 2 * len(plan.batches), items)


def front_to_back(plan: Plan, items: Items) -> Items:
    """By one key. A shell is a doubling of the squared distance: coarse, so that neighbouring chunks stay one range.

    |  ... 5                       |  4         |  3 ... 0  |
    |  batch, in the plan's order  |  mirrored  |  shell    |
    """
    if plan.cells and not len(plan.chunk_rows):  # they come near first already
        return by_batch(plan, items)
    exponents = items.distances_squared.view(np.int32) >> 23
    exponents -= exponents.max(initial=0) - 15
    keys = draw_keys(plan, items)
    keys <<= 4
    keys |= np.maximum(exponents, 0, out=exponents)
    return _sorted_by(keys, 32 * len(plan.batches), items)


def _sorted_by(keys: Ints, key_count: int, items: Items) -> Items:
    """numpy sorts 16 bits by radix, in a tenth of the time."""
    return items.take((keys.astype(np.uint16) if key_count <= 1 << 16 else keys).argsort(kind="stable"))


def back_to_front(plan: Plan, items: Items, view: View) -> Items:
    """By `sort_order`, then by depth. Equal depths keep the plan's order."""
    depths = view.forward.astype(np.float32) @ plan.boxes[:3].take(items.boxes, axis=1)
    layers = plan.batch_sort_order.take(items.batches)
    items = items.take(np.lexsort((items.batches, -depths, layers)))
    keys = draw_keys(plan, items)
    if len(run_starts(keys)) > _MOST_BLENDED_DRAWS:
        # Materials that alternate this often mostly lie side by side. Let each gather within a slice of the order.
        slices = max(_MOST_BLENDED_DRAWS // int(np.count_nonzero(np.bincount(keys))), 8)
        layers = plan.batch_sort_order.take(items.batches)
        items = items.take(np.lexsort((keys, np.arange(len(items)) * slices // len(items), layers)))
    return items
