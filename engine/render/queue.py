"""Sorting items, and cutting them into draws."""

from itertools import pairwise
from typing import NamedTuple

import moderngl
import numpy as np

from engine.arrays import Floats, Ints, concatenated_ranges, run_starts
from engine.gpu.meshes import IDENTITY_INSTANCE, INSTANCE_FLOATS, StreamBuffer
from engine.render.plan import Plan
from engine.render.view import View
from engine.render.visibility import Items

_MOST_BLENDED_DRAWS = 256


class Draw(NamedTuple):
    """Instances of a batch's whole mesh, or one instance of some `ranges` (index counts, byte offsets) of it."""

    batch: int
    mirrored: bool
    first_instance: int
    instances: int
    ranges: tuple[Ints, Ints] | None


def _draw_keys(plan: Plan, items: Items) -> Ints:
    """Items with equal keys can share a draw.

    |  batch, in the plan's order  | mirrored |
    """
    keys = items.batches * 2
    if plan.table.mirrored.any():
        keys += plan.table.mirrored.take(items.rows) & ~plan.batch_baked.take(items.batches)
    return keys.astype(np.uint16) if len(plan.batches) < 2**15 else keys  # numpy sorts 16 bits by radix


def by_batch(plan: Plan, items: Items) -> Items:
    return items.take(np.argsort(_draw_keys(plan, items), kind="stable"))


def front_to_back(plan: Plan, items: Items) -> Items:
    """By batch, and within it in coarse shells, so that neighbouring chunks stay one range."""
    shells = (items.distances_squared.view(np.uint32) >> 23).astype(np.uint8)  # the float's exponent
    nearest_first = np.argsort(shells, kind="stable")
    return items.take(nearest_first.take(np.argsort(_draw_keys(plan, items).take(nearest_first), kind="stable")))


def back_to_front(plan: Plan, items: Items, view: View) -> Items:
    """By `sort_order`, then by depth. Equal depths keep the plan's order."""
    depths = view.forward.astype(np.float32) @ plan.boxes[:3].take(items.boxes, axis=1)
    layers = plan.batch_sort_order.take(items.batches)
    items = items.take(np.lexsort((items.batches, -depths, layers)))
    keys = _draw_keys(plan, items)
    if len(run_starts(keys)) > _MOST_BLENDED_DRAWS:
        # Materials that alternate this often mostly lie side by side. Let each gather within a slice of the order.
        slices = max(_MOST_BLENDED_DRAWS // len(np.unique(keys)), 8)
        layers = plan.batch_sort_order.take(items.batches)
        items = items.take(np.lexsort((keys, np.arange(len(items)) * slices // len(items), layers)))
    return items


class Queue:
    """The draws of one pass and their instances, which are sent only when they differ from the last ones."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._stream = StreamBuffer(ctx)
        self._held: tuple[Plan, int, Items] | None = None
        self.instances = self._stream.buffer
        self.draws: list[Draw] = []
        self.triangles = 0
        self.uploads = 0
        self._stream.write(IDENTITY_INSTANCE)

    def fill(self, plan: Plan, items: Items) -> bool:
        """Take sorted items. False when the queue held the very same already."""
        if self._held and self._held[:2] == (plan, plan.clock) and self._held[2].same_as(items):
            return False
        self._held = plan, plan.clock, items
        keys = _draw_keys(plan, items)
        starts = run_starts(keys)
        counts, batches = np.diff(starts, append=len(items)), items.batches.take(starts)
        ranged = items.boxes.take(starts) >= plan.table.count
        # Instance 0 is the identity, for what is baked. A ranged draw that is not needs its object's alone.
        instance_counts = np.where(ranged, ~plan.batch_baked.take(batches), counts)
        firsts = np.where(instance_counts, np.cumsum(instance_counts) - instance_counts + 1, 0)
        if instance_counts.any():
            placed = items.take(concatenated_ranges(starts, instance_counts)) if ranged.any() else items
            self._stream.write(_instance_data(plan, placed))
            self.uploads += 1

        ranges: list[tuple[Ints, Ints] | None] = [None] * len(starts)
        self.triangles = int(plan.batch_triangles.take(batches[~ranged]) @ counts[~ranged])
        if ranged.any():
            positions = concatenated_ranges(starts[ranged], counts[ranged])
            chunks = items.boxes.take(positions) - plan.table.count
            self.triangles += int(plan.chunk_counts.take(chunks).sum())
            for draw, joined in zip(np.flatnonzero(ranged), _joined_ranges(plan, chunks, counts[ranged]), strict=True):
                ranges[draw] = joined
        mirrored = (keys.take(starts) & 1).astype(bool)
        self.draws = list(map(Draw, batches.tolist(), mirrored.tolist(), firsts.tolist(), counts.tolist(), ranges))
        return True

    def forget(self) -> None:
        self._held, self.draws, self.triangles = None, [], 0

    def release(self) -> None:
        self._stream.release()


def _instance_data(plan: Plan, items: Items) -> Floats:
    data = np.empty((len(items) + 1, INSTANCE_FLOATS), np.float32)
    data[0] = IDENTITY_INSTANCE
    plan.table.instances.take(items.rows, axis=0, out=data[1:], mode="clip")  # "raise" would go through a copy
    if items.fades is not None:
        data[1:, -1] = items.fades
    return data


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
