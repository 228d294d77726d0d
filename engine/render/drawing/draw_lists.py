"""From what a frame's views see to their draws: one sort, and one upload of instances and indirect commands."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Ints, run_starts
from engine.gpu.drawing.stream import (
    FIRST_INDEX,
    FIRST_INSTANCE,
    IDENTITY_INSTANCE,
    INDEX_COUNT,
    INSTANCE_COUNT,
    DrawStream,
)
from engine.render.drawing.buckets import Bucket, Buckets
from engine.render.geometry.item_table import ItemTable
from engine.render.materials.flags import Queue
from engine.render.view import View
from engine.render.visibility.cull import FADE_STEPS, Visible
from engine.render.visibility.order import back_to_front
from engine.render.visibility.polygon_sort import MOST_FACETS, by_planes

# Each entry becomes one integer, since numpy sorts values much faster than it sorts indices:
#
#     |  view  |  rank  |  depth code, 8 bits  |  item  |
#
# A depth code under 128 is a shell round the eye, twice as far out as the last. They are coarse, so that the order
# seldom changes and neighbouring chunks stay one range. From 128 on, the code is a LOD fade.
_CODE_BITS, _SHELLS = 8, 128
_FADES = np.concatenate([np.ones(_SHELLS), np.arange(FADE_STEPS), np.arange(-FADE_STEPS, 0)]).astype(np.float32)
_FADES[_SHELLS:] /= FADE_STEPS

SOLID_QUEUES, ALL_QUEUES = (Queue.LIT, Queue.MIRROR, Queue.UNLIT), tuple(Queue)
_REHEARSED_MOVES = 8  # without indirect draws the instance attributes move, and Mesa compiles again after a few moves

Run = tuple[Bucket, int, int]  # a bucket, its first indirect command, and the end of its commands


class DrawList(NamedTuple):
    """One view's runs, in drawing order."""

    runs: tuple[list[Run], ...]  # for each queue
    content: Ints  # equal for lists that draw the same

    def of(self, *queues: Queue) -> list[Run]:
        return self.runs[queues[0]] if len(queues) == 1 else [run for queue in queues for run in self.runs[queue]]


class Counts(NamedTuple):
    triangles: int
    by_lod: list[int]  # objects; one that is drawn in several pieces counts once, at its finest


class DrawLists:
    """Holds the last frame's lists, and sends nothing while they stay the same."""

    def __init__(self, stream: DrawStream) -> None:
        self._stream = stream
        self.forget()

    def forget(self) -> None:
        self._sent_for: object = None
        self.lists: dict[int, DrawList] = {}  # by view, for those that see anything
        self.counts = Counts(0, [0])  # of the first view

    def runs(self, view: int, *queues: Queue) -> list[Run]:
        return own.of(*queues) if (own := self.lists.get(view)) else []

    def rehearse(self, buckets: Buckets, batches: Ints, view_count: int) -> None:
        """Gives every view the first triangle of each of these batches."""
        self.forget()
        if not len(batches):
            return
        ranks = buckets.rank_of.take(2 * batches).repeat(_REHEARSED_MOVES)
        commands, rows = buckets.commands.take(ranks, axis=0), np.zeros(len(ranks), np.intp)
        commands[:, INDEX_COUNT], commands[:, INSTANCE_COUNT], commands[:, FIRST_INSTANCE] = 3, 1, range(len(ranks))
        records = np.array([IDENTITY_INSTANCE], np.float32)
        self._stream.send(commands, records, rows, buckets.material_row_of.take(ranks), None)
        runs: tuple[list[Run], ...] = tuple([] for _ in ALL_QUEUES)
        for start in range(0, len(ranks), _REHEARSED_MOVES):
            bucket = buckets.buckets[buckets.bucket_of[ranks[start]]]
            runs[bucket.flags.queue].append((bucket, start, start + _REHEARSED_MOVES))
        self.lists = dict.fromkeys(range(view_count), DrawList(runs, ranks))

    def build(
        self, table: ItemTable, buckets: Buckets, visible: Visible, blending: Mapping[int, View], by_polygon: bool
    ) -> None:
        """`blending` has the views that sort their blended items, the camera's first."""
        item_bits = len(table).bit_length()
        rank_shift = item_bits + _CODE_BITS
        view_shift = rank_shift + len(buckets.rank_of).bit_length()
        keys = _sort_keys(table, buckets, visible, item_bits, view_shift)
        keys.sort()
        for number, view in blending.items() if buckets.first_blended < len(buckets.rank_of) else ():
            low, high = number << view_shift | buckets.first_blended << rank_shift, number + 1 << view_shift
            start, stop = keys.searchsorted((low, high)).tolist()
            if stop - start > 1:
                own = keys[start:stop] - (number << view_shift)
                items, ranks = own & (1 << item_bits) - 1, own >> rank_shift
                keys[start:stop] = keys[start:stop].take(
                    _blending_order(table, buckets, items, ranks, view, by_polygon)
                )

        if visible.fades is None:  # the depth codes have done their work
            keys &= ~((1 << _CODE_BITS) - 1 << item_bits)
        sent_for = table.identity, table.version, buckets.version, visible.fades is None, keys.tobytes()
        if sent_for == self._sent_for:
            return
        self.forget()
        self.counts = Counts(0, [0] * table.lods.count)
        if len(keys):
            self._send(table, buckets, keys, item_bits, view_shift, has_fades=visible.fades is not None)
        self._sent_for = sent_for

    def _send(
        self, table: ItemTable, buckets: Buckets, keys: Ints, item_bits: int, view_shift: int, has_fades: bool
    ) -> None:
        rank_bits = view_shift - item_bits - _CODE_BITS
        items, groups = keys & (1 << item_bits) - 1, keys >> item_bits + _CODE_BITS
        ranks = groups & (1 << rank_bits) - 1
        # A command draws the instances of one batch, or chunks that follow one another in their mesh.
        begins = np.empty(len(keys) + 1, bool)
        begins[0] = begins[-1] = True
        np.not_equal(groups[1:], groups[:-1], out=begins[1:-1])
        if table.has_chunks:
            first, end = table.items.first.take(items, mode="clip"), table.items.end.take(items, mode="clip")
            begins[1:-1] |= first[1:] != end[:-1]
        edges = begins.nonzero()[0]
        heads, head_groups = edges[:-1], groups.take(edges[:-1])
        head_ranks = ranks.take(heads)
        commands = buckets.commands.take(head_ranks, axis=0)
        commands[:, INSTANCE_COUNT], commands[:, FIRST_INSTANCE] = edges[1:] - heads, heads
        if table.has_chunks:
            offsets = first.take(heads)
            lengths = end.take(edges[1:] - 1) - offsets
            commands[:, FIRST_INDEX] += offsets
            commands[:, INDEX_COUNT] += lengths
            commands[lengths > 0, INSTANCE_COUNT] = 1
        fades = _FADES.take(keys >> item_bits & (1 << _CODE_BITS) - 1) if has_fades else None
        records, materials = table.items.records.take(items, mode="clip"), buckets.material_row_of.take(ranks)
        self._stream.send(commands, table.instances.records, records, materials, fades)

        head_views, head_buckets = head_groups >> rank_bits, buckets.bucket_of.take(head_ranks)
        starts = run_starts(head_views << 32 | head_buckets)
        spans = pairwise([*starts.tolist(), len(heads)])
        runs: tuple[list[Run], ...] = ()
        last, firsts, content = None, {}, keys & (1 << view_shift) - 1
        for view, number, (start, stop) in zip(
            head_views.take(starts).tolist(), head_buckets.take(starts).tolist(), spans, strict=True
        ):
            if view != last:
                last, runs = view, ([], [], [], [], [])
                firsts[view] = runs, start
            bucket = buckets.buckets[number]
            runs[bucket.flags.queue].append((bucket, start, stop))
        ends = edges.take([*(start for _, start in firsts.values()), len(heads)]).tolist()
        self.lists = {
            view: DrawList(own, content[ends[n] : ends[n + 1]]) for n, (view, (own, _)) in enumerate(firsts.items())
        }
        if 0 in self.lists:
            own = commands[: head_views.searchsorted(1)]
            corners = own[:, INDEX_COUNT] * buckets.has_faces_of.take(head_ranks[: len(own)])
            triangles = int(corners @ own[:, INSTANCE_COUNT]) // 3
            self.counts = Counts(
                triangles, objects_by_lod(table, items[: ends[1]], buckets.lod_of.take(ranks[: ends[1]]))
            )


def objects_by_lod(table: ItemTable, items: Ints, lods: Ints) -> list[int]:
    count = table.lods.count
    if len(table.clusters):
        lods = np.maximum(lods, table.items.levels.take(items))
    if not table.one_entry_an_object:
        finest = np.full(len(table.instances), count)
        np.minimum.at(finest, table.instances.object_of.take(table.items.rows.take(items)), lods)
        lods = finest
    by_lod: list[int] = np.bincount(lods, minlength=count)[:count].tolist()
    return by_lod


def _sort_keys(table: ItemTable, buckets: Buckets, visible: Visible, item_bits: int, view_shift: int) -> Ints:
    codes = visible.distances_squared.view(np.int32) >> 24 & _SHELLS - 1  # half the exponent
    if visible.fades is not None:
        codes = np.where(visible.fades < 0, codes, _SHELLS + visible.fades)
    sides = 2 * visible.batches
    if table.any_mirrored:
        sides += table.mirrored.take(visible.items, mode="clip")
    keys: Ints = buckets.rank_of.take(sides, mode="clip")
    keys <<= _CODE_BITS
    keys |= codes
    keys <<= item_bits
    keys |= visible.items
    keys |= visible.views << view_shift
    return keys


def _blending_order(table: ItemTable, buckets: Buckets, items: Ints, ranks: Ints, view: View, by_polygon: bool) -> Ints:
    sort_orders, numbers = buckets.sort_order_of.take(ranks), buckets.bucket_of.take(ranks)
    depths = view.forward.astype(np.float32) @ table.boxes[:3].take(items, axis=1)
    if not by_polygon:
        return back_to_front(depths, sort_orders, numbers)
    # A lake's centre says little about its depth, and it paints over what was blended before it.
    depths[np.array([bucket.flags.planar_mirror for bucket in buckets.buckets]).take(numbers)] += np.ptp(depths) * 2
    order = back_to_front(depths, sort_orders, numbers)
    if len(order) > MOST_FACETS:
        return order
    return order.take(
        by_planes(table, items.take(order), buckets.batch_of.take(ranks[order]), sort_orders[order], view)
    )
