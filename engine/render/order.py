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
    return _sorted_by(draw_keys(plan, items), items)


def front_to_back(plan: Plan, items: Items) -> Items:
    """By one key. The shell is the squared distance's exponent: coarse, so that neighbouring chunks stay one range.

    |  31 ... 9                    |  8         |  7 ... 0  |
    |  batch, in the plan's order  |  mirrored  |  shell    |
    """
    keys = draw_keys(plan, items).astype(np.uint32)
    keys <<= 8
    keys |= items.distances_squared.view(np.uint32) >> 23
    return _sorted_by(keys, items)


def _sorted_by(keys: Ints, items: Items) -> Items:
    """With the index in the low half the sort is stable, and a plain one, which numpy runs in SIMD."""
    packed = keys.astype(np.int64).view(np.uint64)
    packed <<= 32
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= 0xFFFFFFFF
    return items.take(packed.view(np.int64))


def back_to_front(plan: Plan, items: Items, view: View) -> Items:
    """By `sort_order`, then by depth. Equal depths keep the plan's order."""
    depths = view.forward.astype(np.float32) @ plan.boxes[:3].take(items.boxes, axis=1)
    layers = plan.batch_sort_order.take(items.batches)
    items = items.take(np.lexsort((items.batches, -depths, layers)))
    keys = draw_keys(plan, items)
    if len(run_starts(keys)) > _MOST_BLENDED_DRAWS:
        # Materials that alternate this often mostly lie side by side. Let each gather within a slice of the order.
        slices = max(_MOST_BLENDED_DRAWS // len(np.unique(keys)), 8)
        layers = plan.batch_sort_order.take(items.batches)
        items = items.take(np.lexsort((keys, np.arange(len(items)) * slices // len(items), layers)))
    return items
