"""Cutting sorted items into draws."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, concatenated_ranges, run_starts
from engine.gpu.context import Device
from engine.gpu.stream import DrawStream
from engine.render.order import draw_keys
from engine.render.plan import Plan
from engine.render.visibility import Items


class Draw(NamedTuple):
    """Either some of the stream's `commands`, or one instance of `ranges` of a mesh: index counts and byte offsets."""

    batch: int  # the first of those that it covers, which share a mesh and a material
    mirrored: bool
    commands: range
    instance: int = 0
    ranges: tuple[Ints, Ints] | None = None


class Queue:
    """The draws of one pass and their instances, which are sent only when they differ from the last ones."""

    def __init__(self, device: Device) -> None:
        self.stream = DrawStream(device)
        self._held: tuple[Plan, int, Items] | None = None
        self.draws: list[Draw] = []
        self.triangles = 0
        self.items_by_level: Ints | int = 0
        self.uploads = 0

    def fill(self, plan: Plan, items: Items) -> bool:
        """Take sorted items. False when the queue held the very same already."""
        if self._held and self._held[:2] == (plan, plan.clock) and self._held[2].same_as(items):
            return False
        self._held = plan, plan.clock, items
        keys = draw_keys(plan, items)
        starts = run_starts(keys)
        counts, batches, mirrored = _lengths(starts, len(items)), items.batches.take(starts), keys[starts] & 1
        ranged = items.boxes.take(starts) >= plan.table.count
        # The stream holds the identity, the objects of ranged draws, each always in its place, and then the rest.
        instance_counts = counts * ~ranged
        firsts = np.cumsum(instance_counts) - instance_counts + 1 + len(plan.faceted_rows)
        triangles = plan.batch_triangles.take(batches)
        self.triangles = int(triangles @ counts)
        self.items_by_level = counts @ plan.batch_levels.take(batches, axis=0)
        if instance_counts.any() or len(plan.faceted_rows):
            self._send(plan, items.take(concatenated_ranges(starts, instance_counts)) if ranged.any() else items)
            columns = 3 * triangles, counts, 3 * plan.batch_first_triangles.take(batches), 0 * counts, firsts
            self.stream.send_commands(np.array(columns, np.uint32).T.copy())

        ranges = {}
        if ranged.any():
            chunks = items.boxes.take(concatenated_ranges(starts[ranged], counts[ranged])) - plan.table.count
            self.triangles += int(plan.chunk_counts.take(chunks).sum())
            ranges = dict(
                zip(np.flatnonzero(ranged).tolist(), _joined_ranges(plan, chunks, counts[ranged]), strict=True)
            )
        heads = run_starts(2 * plan.batch_families.take(batches) + mirrored)
        spans = pairwise([*heads.tolist(), len(starts)])
        self.draws = [
            Draw(batch, is_mirrored == 1, range(head, end), instance, ranges.get(head))
            for batch, is_mirrored, instance, (head, end) in zip(
                batches[heads].tolist(),
                mirrored[heads].tolist(),
                plan.batch_instances[batches[heads]].tolist(),
                spans,
                strict=True,
            )
        ]
        return True

    def _send(self, plan: Plan, items: Items) -> None:
        fixed = len(plan.faceted_rows)
        with self.stream.writing_instances(fixed + len(items)) as data:
            if fixed:
                data[:fixed] = plan.table.instances[plan.faceted_rows]
            plan.table.instances.take(items.rows, axis=0, out=data[fixed:], mode="clip")  # "raise" makes a copy
            if items.fades is not None:
                data[fixed:, -1] = items.fades
        self.uploads += 1

    def placements(self) -> Floats:
        """The matrices of the objects that are drawn."""
        assert self._held
        plan, _, items = self._held
        return plan.table.instances.take(items.rows, axis=0)

    def forget(self) -> None:
        self._held, self.draws, self.triangles, self.items_by_level = None, [], 0, 0

    def release(self) -> None:
        self.stream.release()


def _lengths(starts: Ints, total: int) -> Ints:
    ends: Ints = np.full(len(starts), total)
    ends[:-1] = starts[1:]
    return ends - starts


def _joined_ranges(plan: Plan, chunks: Ints, per_draw: Ints) -> list[tuple[Ints, Ints]]:
    """For each draw, its chunks with those that follow one another in the mesh joined."""
    starts, counts = plan.chunk_starts.take(chunks), plan.chunk_counts.take(chunks)
    draw_starts = np.cumsum(per_draw) - per_draw
    begins = np.ones(len(chunks), bool)
    begins[1:] = starts[1:] != (starts + counts)[:-1]
    begins[draw_starts] = True
    heads = np.flatnonzero(begins)
    index_counts = (3 * np.add.reduceat(counts, heads)).astype(np.int32)
    byte_offsets = (12 * starts.take(heads)).astype(np.intp)
    edges = [*np.searchsorted(heads, draw_starts).tolist(), len(heads)]
    return [(index_counts[a:b], byte_offsets[a:b]) for a, b in pairwise(edges)]
