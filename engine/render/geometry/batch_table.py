"""A scene laid out for drawing, as the numpy columns that a frame works on. No GL."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.render.geometry.batch_columns import BatchColumns, SlotTable
from engine.render.geometry.batches import divide, in_drawing_order
from engine.render.geometry.chunk_table import ChunkTable
from engine.render.geometry.instance_table import InstanceTable, bounds_round
from engine.render.geometry.merge import MergeCache
from engine.render.materials.flags import MaterialFlags
from engine.render.visibility.grid import Grid
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material

_FEWEST_FOR_GRID = 1 << 15


class BatchTable:
    """Holds a scene's instances, batches and chunks together, until its objects or its materials' flags change.

    `boxes` has a column for each instance and then one for each chunk, so that one index names either. Only this class
    knows that layout: others ask `is_chunk`, `chunks_of` and `rows_of`.
    """

    def __init__(
        self,
        groups: Sequence[InstanceGroup],
        flags: Mapping[Material, MaterialFlags],
        merges: MergeCache,
        lod_fade: bool,
    ) -> None:
        self.instances = instances = InstanceTable(groups, flags)
        self.clock = 0  # counts moves
        instanced, ranged, self._merged_groups = division = divide(instances, flags, merges, lod_fade)
        self.batches = BatchColumns(in_drawing_order(division, instances, flags), flags, instances.lod_count)
        self.slots = SlotTable(instanced, self.batches)
        self.chunks = ChunkTable(ranged, self.batches, instances, flags)
        self._box_rows = np.concatenate([np.arange(instances.count), self.chunks.rows]) if ranged else None
        self.boxes = instances.share_boxes(self.chunks.boxes)
        is_still = not (len(instances.unbounded) or any(group.has_moved for group in groups))
        self.grid = Grid(instances) if is_still and instances.count >= _FEWEST_FOR_GRID else None

    def update(self, groups: Sequence[InstanceGroup]) -> bool:
        """Catch up with moves. False when a merged group has moved, which takes a new table."""
        placed_from = self.instances.placed_from
        if any(group.transforms is not placed_from[group] for group in self._merged_groups.intersection(groups)):
            return False
        if self.instances.update(groups):
            self.grid = None
        moved = self.chunks.follow(self.instances)
        self.boxes[:, self.boxes_of(moved)] = self.chunks.boxes[:, moved]
        self.clock += 1
        for name in ("bounds", "caster_bounds", "radii_squared"):
            self.__dict__.pop(name, None)
        return True

    @property
    def one_item_an_object(self) -> bool:
        return self.slots.only_batch is not None and not len(self.chunks)

    @property
    def most_items(self) -> int:
        """In any view. An instance that fades between two LODs is two items."""
        return len(self.chunks) + 2 * self.instances.count * int(self.slots.counts.max(initial=0))

    def is_chunk(self, boxes: Ints) -> Bools:
        return boxes >= self.instances.count

    def chunks_of(self, boxes: Ints) -> Ints:
        return boxes - self.instances.count

    def boxes_of(self, chunks: Ints) -> Ints:
        return chunks + self.instances.count

    def rows_of(self, boxes: Ints) -> Ints:
        """The instance that each box is, or is a chunk of."""
        return boxes if self._box_rows is None else self._box_rows.take(boxes)

    def triangles_in(self, boxes: Ints, batches: Ints) -> Ints:
        """Of each of the items with these boxes and batches."""
        triangles: Ints = self.batches.triangles.take(batches)
        chunked = self.is_chunk(boxes).nonzero()[0]
        triangles[chunked] = self.chunks.counts.take(self.chunks_of(boxes.take(chunked)))
        return triangles

    @cached_property
    def bounds(self) -> Floats | None:
        instances = self.instances
        return bounds_round(instances.boxes if instances.all_visible else instances.boxes[:, instances.visible])

    @cached_property
    def caster_bounds(self) -> Floats | None:
        casting = self.instances.visible & self.instances.casts
        return self.bounds if casting.all() else bounds_round(self.instances.boxes[:, casting])

    @cached_property
    def radii_squared(self) -> Floats:
        """Of the sphere round each box."""
        result: Floats = np.einsum("ij,ij->j", self.boxes[3:6], self.boxes[3:6])
        return result

    # Former names, until every caller has moved.
    table = property(lambda self: self.instances)
    batch_casts = property(lambda self: self.batches.casts)
    batch_occludes = property(lambda self: self.batches.occludes)
    batch_stays_in_box = property(lambda self: self.batches.stays_in_box)
    batch_sort_order = property(lambda self: self.batches.sort_order)
    batch_instances = property(lambda self: self.batches.stream_instances)
    first_blended_batch = property(lambda self: self.batches.first_blended)
