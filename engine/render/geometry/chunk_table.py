"""The parts of merged and faceted meshes that are culled and sorted one by one."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.core.arrays import Ints
from engine.render.geometry.batch_columns import BatchColumns
from engine.render.geometry.batches import Ranged
from engine.render.geometry.boxes import padding_of, placed_boxes
from engine.render.geometry.cluster_table import ClusterTable
from engine.render.geometry.instance_table import InstanceTable
from engine.render.materials.flags import MaterialFlags
from engine.scene.material import Material


class ChunkTable:
    """For each chunk: its instance's row, its LOD, its batch, its range of that batch's triangles, and its box."""

    def __init__(self) -> None:
        empty: Ints = np.zeros(0, np.int64)
        self.rows = self.lods = self.batches = self.starts = self.counts = self._ids = empty
        self.unbounded = self._movable = empty  # chunks that are never culled, and chunks of unmerged objects
        self.boxes = np.ones((7, 0), np.float32)
        self.clusters = ClusterTable()
        self._paddings = np.zeros(0, np.float32)
        self._bounds = np.zeros((0, 2, 3), np.float32)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def any_movable(self) -> bool:
        return bool(len(self._movable))

    def extend(
        self,
        ranged: Sequence[Ranged],
        batches: BatchColumns,
        instances: InstanceTable,
        flags: Mapping[Material, MaterialFlags],
    ) -> None:
        first, sizes = len(self), [len(entry.rows) for entry in ranged]
        if ranged:
            self._ids = np.append(self._ids, np.repeat([batches.id_of[entry.batch] for entry in ranged], sizes))
        self.batches = batches.index_of_id.take(self._ids)
        if not ranged:
            return
        self.rows = np.concatenate([self.rows, *(entry.rows for entry in ranged)])
        self.starts = np.concatenate([self.starts, *(entry.chunks.starts for entry in ranged)])
        self.counts = np.concatenate([self.counts, *(entry.chunks.counts for entry in ranged)])
        paddings = [padding_of(flags[entry.batch.material], entry.batch.mesh.bounds) for entry in ranged]
        self._paddings = np.append(self._paddings, np.repeat(np.array(paddings, np.float32), sizes))
        self._bounds = np.concatenate([self._bounds, *(entry.chunks.local_bounds for entry in ranged)])
        self.boxes = np.concatenate([self.boxes, np.ones((7, sum(sizes)), np.float32)], axis=1)
        self._place(np.arange(first, len(self)), instances)
        self.clusters.extend(ranged, first)
        self.lods = batches.lods.take(self.batches)
        self.lods[self.clusters.chunks] = 0
        self._movable = movable = np.flatnonzero(~batches.merged.take(self.batches))
        self.unbounded = movable[np.isin(self.rows.take(movable), instances.unbounded)]

    def follow(self, instances: InstanceTable, everything: bool = False) -> Ints:
        """Put the chunks that have ever moved, or all of them, where their instances now are. Returns those chunks."""
        movable = self._movable
        chunks = np.arange(len(self)) if everything else movable[instances.moving.take(self.rows.take(movable))]
        self._place(chunks, instances)
        return chunks

    def _place(self, chunks: Ints, instances: InstanceTable) -> None:
        if len(chunks):
            low, high = self._bounds[chunks].transpose(1, 2, 0)
            padding = np.broadcast_to(self._paddings[chunks], low.shape)
            columns = instances.columns_of(self.rows[chunks])
            self.boxes[:6, chunks] = np.concatenate(placed_boxes(columns, (high + low) / 2, (high - low) / 2, padding))
