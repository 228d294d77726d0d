"""Cutting sorted items into draws."""

from itertools import pairwise

import numpy as np

from engine.arrays import Ints, concatenated_ranges, run_starts
from engine.gpu.context import Device
from engine.gpu.meshes import StreamBuffer
from engine.render.order import draw_keys
from engine.render.plan import Plan
from engine.render.visibility import Items

# The batch, whether it is mirrored, the first instance, how many, and None to draw the batch's whole mesh for each.
# Or else one instance is drawn, of some ranges of the mesh: index counts and byte offsets.
Draw = tuple[int, bool, int, int, tuple[Ints, Ints] | None]


class Queue:
    """The draws of one pass and their instances, which are sent only when they differ from the last ones."""

    def __init__(self, device: Device) -> None:
        self._stream = StreamBuffer(device)
        self._held: tuple[Plan, int, Items] | None = None
        self.instances = self._stream.buffer
        self.draws: list[Draw] = []
        self.triangles = 0
        self.uploads = 0

    def fill(self, plan: Plan, items: Items) -> bool:
        """Take sorted items. False when the queue held the very same already."""
        if self._held and self._held[:2] == (plan, plan.clock) and self._held[2].same_as(items):
            return False
        self._held = plan, plan.clock, items
        keys = draw_keys(plan, items)
        starts = run_starts(keys)
        counts, batches = np.diff(starts, append=len(items)), items.batches.take(starts)
        ranged = items.boxes.take(starts) >= plan.table.count
        # Instance 0 is the identity, for what is baked. A ranged draw that is not needs its object's alone.
        instance_counts = np.where(ranged, ~plan.batch_baked.take(batches), counts)
        firsts = np.where(instance_counts, np.cumsum(instance_counts) - instance_counts + 1, 0)
        if instance_counts.any():
            placed = items.take(concatenated_ranges(starts, instance_counts)) if ranged.any() else items
            self._send(plan, placed)

        ranges: list[tuple[Ints, Ints] | None] = [None] * len(starts)
        self.triangles = int(plan.batch_triangles.take(batches[~ranged]) @ counts[~ranged])
        if ranged.any():
            positions = concatenated_ranges(starts[ranged], counts[ranged])
            chunks = items.boxes.take(positions) - plan.table.count
            self.triangles += int(plan.chunk_counts.take(chunks).sum())
            for draw, joined in zip(np.flatnonzero(ranged), _joined_ranges(plan, chunks, counts[ranged]), strict=True):
                ranges[draw] = joined
        mirrored = (keys.take(starts) & 1).astype(bool)
        self.draws = list(
            zip(batches.tolist(), mirrored.tolist(), firsts.tolist(), counts.tolist(), ranges, strict=True)
        )
        return True

    def _send(self, plan: Plan, items: Items) -> None:
        data = self._stream.staging(len(items))
        plan.table.instances.take(items.rows, axis=0, out=data, mode="clip")  # "raise" would go through a copy
        if items.fades is not None:
            data[:, -1] = items.fades
        self._stream.send(len(items))
        self.uploads += 1

    def forget(self) -> None:
        self._held, self.draws, self.triangles = None, [], 0

    def release(self) -> None:
        self._stream.release()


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
