"""A scene's batches, chunks and boxes, as the columns that a frame works on. No GL.

A plan lasts until the set of objects, or a material's traits, change.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.render.geometry.batches import divide, in_drawing_order
from engine.render.geometry.instance_table import InstanceTable, bounds_round, padding_of, world_boxes
from engine.render.geometry.merge import MergeCache
from engine.render.materials.flags import MaterialFlags
from engine.render.visibility.grid import Cells
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material

_FEWEST_FOR_CELLS = 1 << 15


class BatchTable:
    """`boxes` holds the table's rows and then the chunks, so that one index names either."""

    def __init__(
        self,
        groups: Sequence[InstanceGroup],
        traits: Mapping[Material, MaterialFlags],
        merges: MergeCache,
        lod_fade: bool,
    ) -> None:
        self.traits = traits
        self.table = table = InstanceTable(groups, traits)
        self.clock = 0  # counts moves
        instanced, ranged, self.baked = division = divide(table, traits, merges, lod_fade)

        self.batches = in_drawing_order(division, table, traits)
        index_of = {batch: index for index, batch in enumerate(self.batches)}
        kinds = [traits[batch.material] for batch in self.batches]
        self.batch_blended = np.array([kind.blended for kind in kinds], bool)
        self.first_blended_batch = np.int32(np.count_nonzero(~self.batch_blended))
        self.batch_casts = np.array([kind.casts_shadow for kind in kinds], bool)
        self.batch_occludes = np.array([kind.occludes for kind in kinds], bool)
        self.batch_stays_in_box = np.array([kind.stays_in_its_box for kind in kinds], bool)
        self.batch_sort_order = np.array([kind.sort_order for kind in kinds], np.float64)
        self.batch_baked = np.array([b.triangles is None and b.row is None for b in self.batches], bool)
        spans = np.array([(b.triangles.start, len(b.triangles)) if b.triangles else (0, 0) for b in self.batches], int)
        first_triangles, self.batch_triangles = spans.reshape(-1, 2).T.copy()
        self.batch_commands = np.zeros((len(self.batches), 5), np.uint32)  # as a stream's, with no instances yet
        self.batch_commands[:, 0], self.batch_commands[:, 2] = 3 * self.batch_triangles, 3 * first_triangles
        faceted = np.array([batch.row is not None for batch in self.batches], bool)
        self.faceted_rows = np.array([batch.row for batch in self.batches if batch.row is not None], int)
        # Where a ranged draw finds its matrix in the stream.
        self.batch_instances: list[int] = (np.cumsum(faceted) * faceted).tolist()
        self.batch_levels = np.eye(table.level_count, dtype=int)[[batch.level for batch in self.batches]]  # one-hot
        # The batches of a family can share one call.
        families: dict[object, int] = {}
        kin = (
            (b.mesh, b.material, traits[b.material].shows_level and b.level) if b.triangles else b for b in self.batches
        )
        self.batch_families = np.array([families.setdefault(key, len(families)) for key in kin], int)

        # For each of the table's slots, the batches to instance.
        self.slot_counts = np.array([len(slot) for slot in instanced], np.int32)
        self.slot_starts = np.cumsum(self.slot_counts) - self.slot_counts
        self.slot_batches = np.array([index_of[batch] for slot in instanced for batch in slot], np.int32)
        self.only_batch: Ints | None = None  # of each slot, or -1, when no slot has two
        if self.slot_counts.max(initial=0) <= 1:
            self.only_batch = np.where(self.slot_counts, np.append(self.slot_batches, 0)[self.slot_starts], -1)

        self.one_item_an_object = self.only_batch is not None and not ranged

        sizes = [len(entry.rows) for entry in ranged]
        self.chunk_rows = _joined([entry.rows for entry in ranged])
        self.chunk_starts = _joined([entry.chunks.starts for entry in ranged])
        self.chunk_counts = _joined([entry.chunks.counts for entry in ranged])
        self.chunk_batches = np.repeat(np.array([index_of[entry.batch] for entry in ranged], np.int32), sizes)
        levels = np.repeat(np.array([entry.batch.level for entry in ranged], np.int32), sizes)
        self.chunk_slots = table.group_of.take(self.chunk_rows) * table.slots_a_group + levels
        self._box_rows = np.concatenate([np.arange(table.count), self.chunk_rows]) if ranged else None
        paddings = [padding_of(traits[entry.batch.material], entry.batch.mesh.bounds) for entry in ranged]
        self._chunk_paddings = np.repeat(np.array(paddings, np.float32), sizes)
        self._chunk_bounds = np.concatenate([np.zeros((0, 2, 3), np.float32), *(e.chunks.local_bounds for e in ranged)])
        self._loose_chunks = np.flatnonzero(~self.batch_baked[self.chunk_batches])
        self.unbounded_chunks = np.flatnonzero(np.isin(self.chunk_rows, table.unbounded))

        self.most_items = len(self.chunk_rows) + 2 * table.count * int(self.slot_counts.max(initial=0))  # 2: LOD fade
        self.boxes = table.boxes
        if ranged:
            self.boxes = np.concatenate([table.boxes, np.ones((7, sum(sizes)), np.float32)], axis=1)
            table.boxes = self.boxes[:, : table.count]
            self._place_chunks(np.arange(sum(sizes)))
        is_still = not (len(table.unbounded) or any(group.has_moved for group in groups))
        self.cells = Cells(table) if is_still and table.count >= _FEWEST_FOR_CELLS else None

    def update(self, groups: Sequence[InstanceGroup]) -> bool:
        """Catch up with moves. False when a merged group has moved, which takes a new plan."""
        if any(group.transforms is not self.table.placed_from[group] for group in self.baked.intersection(groups)):
            return False
        if self.table.update(groups):
            self.cells = None
        self._place_chunks(self._loose_chunks)
        self.clock += 1
        for name in ("bounds", "caster_bounds", "radii_squared"):
            self.__dict__.pop(name, None)
        return True

    def rows_of(self, boxes: Ints) -> Ints:
        return boxes if self._box_rows is None else self._box_rows.take(boxes)

    def triangles_in(self, boxes: Ints, batches: Ints) -> Ints:
        """Of each of the items with these boxes and batches."""
        triangles: Ints = self.batch_triangles.take(batches)
        chunked = (boxes >= self.table.count).nonzero()[0]
        triangles[chunked] = self.chunk_counts.take(boxes.take(chunked) - self.table.count)
        return triangles

    @cached_property
    def bounds(self) -> Floats | None:
        table = self.table
        return bounds_round(table.boxes if table.all_visible else table.boxes[:, table.visible])

    @cached_property
    def caster_bounds(self) -> Floats | None:
        casting = self.table.visible & self.table.casts
        return self.bounds if casting.all() else bounds_round(self.table.boxes[:, casting])

    @cached_property
    def radii_squared(self) -> Floats:
        """Of the sphere round each box."""
        result: Floats = np.einsum("ij,ij->j", self.boxes[3:6], self.boxes[3:6])
        return result

    def _place_chunks(self, chunks: Ints) -> None:
        if len(chunks):
            low, high = self._chunk_bounds[chunks].transpose(1, 2, 0)
            padding = np.broadcast_to(self._chunk_paddings[chunks], low.shape)
            columns = self.table.columns_of(self.chunk_rows[chunks])
            boxes = world_boxes(columns, (high + low) / 2, (high - low) / 2, padding)
            self.boxes[:6, self.table.count + chunks] = np.concatenate(boxes)


def _joined(arrays: list[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.int64), *arrays])
