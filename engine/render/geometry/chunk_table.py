"""The parts of merged and faceted meshes that are culled and sorted one by one."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.core.arrays import Ints
from engine.render.geometry.batch_columns import BatchColumns
from engine.render.geometry.batches import Ranged
from engine.render.geometry.instance_table import InstanceTable, padding_of, world_boxes
from engine.render.materials.flags import MaterialFlags
from engine.scene.material import Material


class ChunkTable:
    """For each chunk: its instance's row and slot, its batch, its range of that batch's triangles, and its box."""

    def __init__(
        self,
        ranged: Sequence[Ranged],
        batches: BatchColumns,
        instances: InstanceTable,
        flags: Mapping[Material, MaterialFlags],
    ) -> None:
        sizes = [len(entry.rows) for entry in ranged]
        self.rows = _joined([entry.rows for entry in ranged])
        self.starts = _joined([entry.chunks.starts for entry in ranged])
        self.counts = _joined([entry.chunks.counts for entry in ranged])
        self.batches = np.repeat(np.array([batches.index_of[entry.batch] for entry in ranged], np.int32), sizes)
        lods = np.repeat(np.array([entry.batch.lod for entry in ranged], np.int32), sizes)
        self.slots = instances.group_of.take(self.rows) * instances.slots_a_group + lods
        self.unbounded = np.flatnonzero(np.isin(self.rows, instances.unbounded))
        self.boxes = np.ones((7, len(self.rows)), np.float32)
        paddings = [padding_of(flags[entry.batch.material], entry.batch.mesh.bounds) for entry in ranged]
        self._paddings = np.repeat(np.array(paddings, np.float32), sizes)
        self._bounds = np.concatenate([np.zeros((0, 2, 3), np.float32), *(e.chunks.local_bounds for e in ranged)])
        self._movable = np.flatnonzero(~batches.merged[self.batches])
        self._place(np.arange(len(self.rows)), instances)

    def __len__(self) -> int:
        return len(self.rows)

    def follow(self, instances: InstanceTable) -> Ints:
        """Put the chunks that can move where their instances now are, and return them."""
        self._place(self._movable, instances)
        return self._movable

    def _place(self, chunks: Ints, instances: InstanceTable) -> None:
        if len(chunks):
            low, high = self._bounds[chunks].transpose(1, 2, 0)
            padding = np.broadcast_to(self._paddings[chunks], low.shape)
            columns = instances.columns_of(self.rows[chunks])
            self.boxes[:6, chunks] = np.concatenate(world_boxes(columns, (high + low) / 2, (high - low) / 2, padding))


def _joined(arrays: list[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.int64), *arrays])
