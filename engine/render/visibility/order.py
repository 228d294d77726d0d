"""The order in which items are drawn."""

import numpy as np

from engine.core.arrays import Floats, Ints, run_starts
from engine.render.geometry.batch_table import BatchTable
from engine.render.view import View
from engine.render.visibility.cull import Items

_MOST_BLENDED_DRAWS = 256
_SHELL_BITS, _FINE_SHELL_BITS = 4, 3


def draw_keys(table: BatchTable, items: Items) -> Ints:
    """Items with equal keys can share a draw: twice the batch, plus one when mirrored."""
    keys = items.batches * 2
    if table.instances.any_mirrored:
        keys += table.instances.mirrored.take(table.rows_of(items.boxes)) & ~table.batches.merged.take(items.batches)
    return keys


def by_batch(table: BatchTable, items: Items) -> Items:
    return _sorted_by(table, draw_keys(table, items), 0, items)


def front_to_back(table: BatchTable, items: Items, distances_squared: Floats) -> Items:
    """A shell is a doubling of the squared distance: coarse, so that neighbouring chunks stay one range.

    Cut-outs lie many layers deep, so where there are any, instances get finer shells.
    """
    fine = _FINE_SHELL_BITS * table.batches.any_cut_out
    shells, bits = distances_squared.view(np.int32) >> 23 - fine, _SHELL_BITS + fine
    if fine and len(table.chunks):
        shells &= -1 << fine * table.is_chunk(items.boxes)
    shells -= np.maximum.reduce(shells, initial=0) - (2**bits - 1)
    keys = draw_keys(table, items)
    keys <<= bits
    keys |= np.maximum(shells, 0, out=shells)
    return _sorted_by(table, keys, bits, items)


def _sorted_by(table: BatchTable, keys: Ints, shell_bits: int, items: Items) -> Items:
    """Each item becomes one integer, and is read back from it: numpy sorts values much faster than it sorts indices.

    |  batch, in the table's order  |  mirrored  |  shell  |  box  |
    """
    box_bits = table.boxes.shape[1].bit_length()
    below_batch = 1 + shell_bits + box_bits
    packed: Ints = keys.astype(np.int32 if len(table.batches) << below_batch <= 2**31 else np.int64, copy=False)
    packed <<= box_bits
    packed |= items.boxes
    if items.fades is not None:
        return items.take(packed.argsort())
    packed.sort()
    return Items(packed & (1 << box_bits) - 1, (packed >> below_batch).astype(np.int32, copy=False))


def back_to_front(table: BatchTable, items: Items, view: View) -> Items:
    """By `sort_order`, then by depth. Equal depths keep the table's order."""
    depths = view.forward.astype(np.float32) @ table.boxes[:3].take(items.boxes, axis=1)
    layers = table.batches.sort_order.take(items.batches)
    items = items.take(np.lexsort((items.batches, -depths, layers)))
    keys = draw_keys(table, items)
    if len(run_starts(keys)) > _MOST_BLENDED_DRAWS:
        # Materials that alternate this often mostly lie side by side. Let each gather within a slice of the order.
        slices = max(_MOST_BLENDED_DRAWS // int(np.count_nonzero(np.bincount(keys))), 8)
        layers = table.batches.sort_order.take(items.batches)
        items = items.take(np.lexsort((keys, np.arange(len(items)) * slices // len(items), layers)))
    return items
