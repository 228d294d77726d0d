"""Which clusters of the large meshes make up their surfaces, at a given error."""

from collections.abc import Sequence

import numpy as np

from engine.baking.lod.cells import NO_CELL
from engine.core.arrays import Bools, Floats, Ints
from engine.render.geometry.batches import Ranged

# Two cells that are in no hierarchy. The first made the source's own triangles, and the second replaces the coarsest.
_NEVER_REFINED, _ALWAYS_REFINED = 0, 1


class ClusterTable:
    """The chunks that lie in a cluster, each with that cluster's level, error and cells."""

    def __init__(self) -> None:
        empty: Ints = np.zeros(0, np.intp)
        self.chunks = self.levels = self._made_by = self._replaced_by = empty
        self._errors_squared: Floats = np.zeros(0, np.float32)
        self._cell_count = 2

    def __len__(self) -> int:
        return len(self.chunks)

    def extend(self, ranged: Sequence[Ranged], first_chunk: int) -> None:
        rows = [(self.chunks, self.levels, self._made_by, self._replaced_by, self._errors_squared)]
        first_cells: dict[tuple[object, int | None], int] = {}  # of each copy, which may have several batches
        for batch, chunks, _, hierarchy in ranged:
            first_chunk += len(chunks.starts)
            if not hierarchy:
                continue
            if (copy := (batch.mesh, batch.row)) not in first_cells:
                first_cells[copy] = self._cell_count
                self._cell_count += int(hierarchy.replaced_by.max()) + 1
            clusters = hierarchy.clusters_at(chunks.starts)
            made_by, replaced_by = hierarchy.made_by.take(clusters), hierarchy.replaced_by.take(clusters)
            rows.append(
                (
                    np.arange(first_chunk - len(clusters), first_chunk),
                    hierarchy.levels.take(clusters),
                    np.where(made_by == NO_CELL, _NEVER_REFINED, first_cells[copy] + made_by),
                    np.where(replaced_by == NO_CELL, _ALWAYS_REFINED, first_cells[copy] + replaced_by),
                    hierarchy.errors.take(clusters).astype(np.float32) ** 2,
                )
            )
        if len(rows) > 1:
            columns = map(np.concatenate, zip(*rows, strict=True))
            self.chunks, self.levels, self._made_by, self._replaced_by, self._errors_squared = columns

    def drawn(self, allowed_squared: Floats) -> Bools:
        """For the error that each of `chunks` may have. A refined cell shows what it replaced, not what it made."""
        refined = np.zeros(self._cell_count, bool)
        refined[_ALWAYS_REFINED] = True
        due = self._made_by[self._errors_squared > allowed_squared]
        while len(due):
            refined[due] = True
            makers, replacers = refined.take(self._made_by), refined.take(self._replaced_by)
            due = self._replaced_by[makers & ~replacers]
        drawn: Bools = refined.take(self._replaced_by) & ~refined.take(self._made_by)
        return drawn
