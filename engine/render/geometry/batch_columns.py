"""What a frame must know of each batch, and which batches draw each group."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from engine.core.arrays import Ints
from engine.render.geometry.batches import Batch
from engine.render.materials.flags import MaterialFlags
from engine.scene.material import Material


class BatchColumns:
    """The batches in drawing order, with one numpy column for each fact about them."""

    def __init__(self, batches: Sequence[Batch], flags: Mapping[Material, MaterialFlags], lod_count: int) -> None:
        self._batches = batches
        self.index_of = {batch: index for index, batch in enumerate(batches)}
        kinds = [flags[batch.material] for batch in batches]
        self.first_blended = np.int32(sum(not kind.blended for kind in kinds))
        self.casts = np.array([kind.casts_shadow for kind in kinds], bool)
        self.occludes = np.array([kind.occludes for kind in kinds], bool)
        self.stays_in_box = np.array([kind.stays_in_its_box for kind in kinds], bool)
        self.sort_order = np.array([kind.sort_order for kind in kinds], np.float64)
        self.merged = np.array([b.triangles is None and b.row is None for b in batches], bool)
        spans = np.array([(b.triangles.start, len(b.triangles)) if b.triangles else (0, 0) for b in batches], int)
        first_triangles, self.triangles = spans.reshape(-1, 2).T.copy()
        self.commands = np.zeros((len(batches), 5), np.uint32)  # as a stream's, with no instances yet
        self.commands[:, 0], self.commands[:, 2] = 3 * self.triangles, 3 * first_triangles
        faceted = np.array([batch.row is not None for batch in batches], bool)
        self.faceted_rows = np.array([batch.row for batch in batches if batch.row is not None], int)
        # Where a ranged draw finds its matrix in the stream.
        self.stream_instances: list[int] = (np.cumsum(faceted) * faceted).tolist()
        self.lods = np.eye(lod_count, dtype=int)[[batch.lod for batch in batches]]  # one-hot
        # The batches of a family can share one call.
        families: dict[object, int] = {}
        keys = ((b.mesh, b.material, flags[b.material].shows_level and b.lod) if b.triangles else b for b in batches)
        self.families = np.array([families.setdefault(key, len(families)) for key in keys], int)

    def __len__(self) -> int:
        return len(self._batches)

    def __iter__(self) -> Iterator[Batch]:
        return iter(self._batches)

    def __getitem__(self, index: int) -> Batch:
        return self._batches[index]


class SlotTable:
    """The batches to instance for each slot, which is one group at one LOD."""

    def __init__(self, slots: Sequence[Sequence[Batch]], batches: BatchColumns) -> None:
        self.counts = np.array([len(slot) for slot in slots], np.int32)
        self.starts = np.cumsum(self.counts) - self.counts
        self.batches = np.array([batches.index_of[batch] for slot in slots for batch in slot], np.int32)
        self.only_batch: Ints | None = None  # of each slot, or -1, when no slot has two
        if self.counts.max(initial=0) <= 1:
            self.only_batch = np.where(self.counts, np.append(self.batches, 0)[self.starts], -1)
