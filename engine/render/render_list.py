"""Cutting sorted items into draws."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints, concatenated_ranges, run_starts
from engine.gpu.context import Device
from engine.gpu.stream import FADE, DrawStream
from engine.render.geometry.batch_table import BatchTable
from engine.render.geometry.coplanar.layers import NO_LAYER, Layer
from engine.render.visibility.cull import NO_ITEMS, Items
from engine.render.visibility.order import draw_keys

_FIRST_PART_INDICES = 6_000


class Ranges(NamedTuple):
    """As glMultiDrawElements takes them."""

    index_counts: bytes
    byte_offsets: bytes
    length: int
    indices: int  # in all

    def in_parts(self) -> list["Ranges"]:
        """Each twice as long as the last, so that a driver can be flushed between them."""
        if self.indices < 2 * _FIRST_PART_INDICES or self.length == 1:
            return [self]
        counts, offsets = np.frombuffer(self.index_counts, np.int32), np.frombuffer(self.byte_offsets, np.intp)
        parts = run_starts(np.frexp(1 + (counts.cumsum() - counts) // _FIRST_PART_INDICES)[1]).tolist()
        return _cut_into_ranges(counts, offsets, [*parts, self.length])


class Draw(NamedTuple):
    """Either some of the stream's `commands`, or one instance of `ranges` of a mesh."""

    batch: int  # the first of those that it covers, which share a mesh and a material
    mirrored: bool
    commands: range
    instance: int = 0
    ranges: Ranges | None = None
    layer: Layer = NO_LAYER


class _Content(NamedTuple):
    table: BatchTable
    layout_clock: int
    version: int  # of the instances
    items: Items


class RenderList:
    """The draws of one pass and their instances, which are sent only when they differ from the last ones."""

    def __init__(self, device: Device) -> None:
        self.stream = DrawStream(device)
        self._held: _Content | None = None
        self._instanced = NO_ITEMS
        self._sent_for: tuple[BatchTable, int] | None = None
        self.draws: list[Draw] = []
        self.triangles = 0
        self.items_by_lod: Ints | int = 0
        self.uploads = 0

    def fill(self, table: BatchTable, items: Items) -> None:
        """Take sorted items. If it holds the same ones, only those that have moved need any work."""
        held, self._held = self._held, _Content(table, table.layout_clock, table.instances.version, items)
        if held and held[:2] == self._held[:2] and held.items.same_as(items):
            if held.version == self._held.version or not table.is_moving(items.boxes).any():
                return
            if not table.instances.any_mirrored:  # or a move could turn one over, and so change the draws
                self._send(table, self._instanced)
                return
        keys = draw_keys(table, items) if table.instances.any_mirrored else items.batches
        starts = run_starts(keys)
        counts, batches = _lengths(starts, len(items)), items.batches.take(starts)
        self.triangles = int(counts @ table.batches.triangles.take(batches))
        self.items_by_lod = np.bincount(table.batches.lods.take(batches), counts, table.lods.count).astype(int)

        ranges: dict[int, Ranges] = {}
        if len(table.chunks) and (ranged := table.is_chunk(items.boxes.take(starts))).any():
            chunks = table.chunks_of(items.boxes.take(concatenated_ranges(starts[ranged], counts[ranged])))
            self.triangles += int(table.chunks.counts.take(chunks).sum())
            ranges = dict(zip(ranged.nonzero()[0].tolist(), _joined_ranges(table, chunks, counts[ranged]), strict=True))
            items, counts = items.where(~table.is_chunk(items.boxes)), counts * ~ranged
        self._instanced = items
        if len(items) or (ranges and self._sent_for != (table, table.clock)):
            self._send(table, items)
            # The stream holds the identity, the instances of ranged draws, each always in its place, and then the rest.
            commands = table.batches.commands.take(batches, axis=0)
            commands[:, 1], commands[:, 4] = counts, counts.cumsum() - counts + (1 + table.batches.fixed_count)
            self.stream.send_commands(commands)

        kinds = 2 * table.batches.families.take(batches)
        if table.instances.any_mirrored:
            kinds += keys.take(starts) & 1
        heads = run_starts(kinds)
        self.draws = [
            Draw(batch, kind % 2 == 1, range(head, end), instance, ranges.get(head))
            for batch, instance, kind, (head, end) in zip(
                batches.take(heads).tolist(),
                table.batches.stream_instances.take(batches.take(heads)).tolist(),
                kinds.take(heads).tolist(),
                pairwise([*heads.tolist(), len(starts)]),
                strict=True,
            )
        ]
        if table.batches.layered:
            self.draws = [draw._replace(layer=table.batches[draw.batch].layer) for draw in self.draws]

    def _send(self, table: BatchTable, items: Items) -> None:
        fixed, self._sent_for = table.batches.fixed_count, (table, table.clock)
        with self.stream.writing_instances(fixed + len(items)) as data:
            if fixed:
                data[:fixed] = table.batches.fixed_records(table.instances)
            table.instances.records.take(items.boxes, axis=0, out=data[fixed:], mode="clip")  # "raise" makes a copy
            if items.fades is not None:
                data[fixed:, FADE] = items.fades
        self.uploads += 1

    def placements(self) -> Floats:
        """The matrices of the objects that are drawn."""
        assert self._held
        table, *_, items = self._held
        return table.instances.records.take(table.rows_of(items.boxes), axis=0)

    def forget(self) -> None:
        self._held, self.draws, self.triangles, self.items_by_lod = None, [], 0, 0
        self._sent_for = None

    def release(self) -> None:
        self.stream.release()


def _lengths(starts: Ints, total: int) -> Ints:
    ends = np.empty_like(starts)
    ends[:-1], ends[-1:] = starts[1:], total
    return ends - starts


def _joined_ranges(table: BatchTable, chunks: Ints, per_draw: Ints) -> list[Ranges]:
    """For each draw, its chunks with those that follow one another in the mesh joined."""
    starts, counts = table.chunks.starts.take(chunks), table.chunks.counts.take(chunks)
    draw_starts = per_draw.cumsum() - per_draw
    begins = np.ones(len(chunks), bool)
    begins[1:] = starts[1:] != (starts + counts)[:-1]
    begins[draw_starts] = True
    heads = begins.nonzero()[0]
    index_counts = (3 * np.add.reduceat(counts, heads)).astype(np.int32)
    byte_offsets = (12 * starts.take(heads)).astype(np.intp)
    return _cut_into_ranges(index_counts, byte_offsets, [*heads.searchsorted(draw_starts).tolist(), len(heads)])


def _cut_into_ranges(counts: Ints, offsets: Ints, edges: list[int]) -> list[Ranges]:
    totals = np.add.reduceat(counts, edges[:-1]).tolist()
    return [
        Ranges(counts[a:b].tobytes(), offsets[a:b].tobytes(), b - a, total)
        for (a, b), total in zip(pairwise(edges), totals, strict=True)
    ]
