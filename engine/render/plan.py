"""How a scene's objects become draws: which are instanced, which merged, and in what order. No GL.

A plan lasts until the set of objects, or a material's traits, change.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.render.merge import MergeCache, Merged
from engine.render.table import ObjectTable, bounds_round, padding_of, world_boxes
from engine.render.traits import Traits
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.objects import Objects, Part

_MOST_MERGED_COPIES = 4  # more copies of a mesh are cheaper as instances
_MOST_COPIED_TRIANGLES = 100_000  # in all the merged copies of a mesh
_MOST_FACETED_COPIES = 32  # of a blended mesh that cannot be merged: each costs a draw or more
_IN_PLACE = np.eye(4, dtype=np.float32)[None]


@dataclass(frozen=True, eq=False)
class Batch:
    """What one draw can cover: instances of a whole mesh, or, with `chunks`, ranges of one copy of it.

    Such a copy is in world space, or else it is the object in `row`.
    """

    mesh: Mesh
    material: Material
    level: int
    chunks: Merged | None = None
    row: int | None = None


@dataclass(frozen=True)
class _Ranged:
    batch: Batch
    chunks: Merged
    rows: Ints  # of each chunk


class Plan:
    """`boxes` holds the table's rows and then the chunks, so that one index names either."""

    def __init__(
        self, groups: Sequence[Objects], traits: Mapping[Material, Traits], merges: MergeCache, lod_fade: bool
    ) -> None:
        self.traits = traits
        self.table = table = ObjectTable(groups, traits)
        self.baked: set[Objects] = set()
        self.clock = 0  # counts moves
        instanced, ranged = self._divide(groups, merges, lod_fade)

        self.batches = self._in_drawing_order(instanced, ranged)
        index_of = {batch: index for index, batch in enumerate(self.batches)}
        kinds = [traits[batch.material] for batch in self.batches]
        self.batch_blended = np.array([kind.blended for kind in kinds], bool)
        self.first_blended_batch = np.int32(np.count_nonzero(~self.batch_blended))
        self.batch_casts = np.array([kind.casts_shadow for kind in kinds], bool)
        self.batch_occludes = np.array([kind.occludes for kind in kinds], bool)
        self.batch_stays_in_box = np.array([kind.stays_in_its_box for kind in kinds], bool)
        self.batch_sort_order = np.array([kind.sort_order for kind in kinds], np.float64)
        self.batch_baked = np.array([bool(batch.chunks) and batch.row is None for batch in self.batches], bool)
        self.batch_triangles = np.array([len(batch.mesh.triangles) for batch in self.batches], np.int64)

        # A slot is one group at one level, the level past the last included. It lists the batches to instance.
        self.slot_counts = np.array([len(slot) for slot in instanced], np.int32)
        self.slot_starts = np.cumsum(self.slot_counts) - self.slot_counts
        self.slot_batches = np.array([index_of[batch] for slot in instanced for batch in slot], np.int32)
        self.only_batch: Ints | None = None  # of each slot, or -1, when no slot has two
        if self.slot_counts.max(initial=0) <= 1:
            self.only_batch = np.where(self.slot_counts, np.append(self.slot_batches, 0)[self.slot_starts], -1)

        sizes = [len(entry.rows) for entry in ranged]
        self.chunk_rows = _joined([entry.rows for entry in ranged])
        self.chunk_starts = _joined([entry.chunks.starts for entry in ranged])
        self.chunk_counts = _joined([entry.chunks.counts for entry in ranged])
        self.chunk_batches = np.repeat(np.array([index_of[entry.batch] for entry in ranged], np.int32), sizes)
        self.chunk_levels = np.repeat(np.array([entry.batch.level for entry in ranged], np.int32), sizes)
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

    def update(self, groups: Sequence[Objects]) -> bool:
        """Catch up with moves. False when a merged group has moved, which takes a new plan."""
        if any(group in self.baked and group.transforms is not self.table.placed_from[group] for group in groups):
            return False
        self.table.update(groups)
        self._place_chunks(self._loose_chunks)
        self.clock += 1
        for name in ("bounds", "caster_bounds", "radii_squared"):
            self.__dict__.pop(name, None)
        return True

    def triangles_in(self, boxes: Ints, batches: Ints) -> int:
        """How many triangles the items with these boxes and batches have."""
        chunked = boxes >= self.table.count
        whole = self.batch_triangles.take(batches[~chunked]).sum()
        return int(whole + self.chunk_counts.take(boxes[chunked] - self.table.count).sum())

    @cached_property
    def bounds(self) -> Floats | None:
        boxes, visible = self.table.boxes, self.table.visible
        return bounds_round(boxes if visible.all() else boxes[:, visible])

    @cached_property
    def caster_bounds(self) -> Floats | None:
        casting = self.table.visible & self.table.casts
        return self.bounds if casting.all() else bounds_round(self.table.boxes[:, casting])

    @cached_property
    def radii_squared(self) -> Floats:
        """Of the sphere round each box."""
        result: Floats = np.einsum("ij,ij->j", self.boxes[3:6], self.boxes[3:6])
        return result

    def _in_drawing_order(self, instanced: list[list[Batch]], ranged: list[_Ranged]) -> list[Batch]:
        """Opaque, then cut-out, whose discards slow the depth test, then blended. Each material stays together.

        Solid materials of small things come first, since props stand in front of walls and the ground.
        """
        table, sizes = self.table, dict.fromkeys(self.traits, 0.0)
        first_rows = [rows.start for rows in table.rows.values()]
        examples = {
            batch: first_rows[n // (table.level_count + 1)] for n, slot in enumerate(instanced) for batch in slot
        }
        for batch, row in examples.items():
            sizes[batch.material] = max(sizes[batch.material], 2 * float(table.boxes[3:6, row].max()))
        for entry in ranged:
            stretch = np.abs(table.instances[entry.rows[0], :12].reshape(3, 4)[:, :3]).max()
            typical = float(np.diff(entry.chunks.local_bounds, axis=1).max(axis=2).mean() * stretch)
            sizes[entry.batch.material] = max(sizes[entry.batch.material], typical)
        ranks = {
            material: (
                kind.blended,
                kind.sort_order,
                kind.alpha != "opaque",
                0 if kind.blended else math.frexp(sizes[material])[1],
                index,
            )
            for index, (material, kind) in enumerate(self.traits.items())
        }
        return sorted(
            [*examples, *(entry.batch for entry in ranged)], key=lambda batch: (ranks[batch.material], batch.level)
        )

    def _place_chunks(self, chunks: Ints) -> None:
        if len(chunks):
            low, high = self._chunk_bounds[chunks].transpose(1, 2, 0)
            padding = np.broadcast_to(self._chunk_paddings[chunks], low.shape)
            columns = self.table.columns_of(self.chunk_rows[chunks])
            boxes = world_boxes(columns, (high + low) / 2, (high - low) / 2, padding)
            self.boxes[:6, self.table.count + chunks] = np.concatenate(boxes)

    def _divide(
        self, groups: Sequence[Objects], merges: MergeCache, lod_fade: bool
    ) -> tuple[list[list[Batch]], list[_Ranged]]:
        copies: Counter[tuple[Part, int]] = Counter()
        for group in groups:
            for level, parts in enumerate(group.levels):
                for part in parts:
                    copies[part, level] += len(group.transforms)

        instanced: list[list[Batch]] = []
        whole: dict[tuple[Part, int], Batch] = {}
        to_merge: dict[tuple[Material, int], list[tuple[Mesh, Objects]]] = defaultdict(list)
        ranged: list[_Ranged] = []
        for group in groups:
            slots: list[list[Batch]] = [[] for _ in range(self.table.level_count + 1)]
            instanced += slots
            fades = lod_fade and group.radii[0] < np.inf  # the fade is an instance attribute
            for level, parts in enumerate(group.levels if len(group.transforms) else ()):
                for part in parts:
                    kind, count = self.traits[part.material], copies[part, level]
                    few = _few_enough_to_merge(count, len(part.mesh.triangles), kind.blended)
                    if few and not (group.has_moved or kind.needs_object_space or fades):
                        to_merge[part.material, level].append((part.mesh, group))
                        self.baked.add(group)
                    elif kind.blended and count <= _MOST_FACETED_COPIES and not fades:
                        ranged += self._faceted(group, part, level, merges)
                    else:
                        if (part, level) not in whole:
                            whole[part, level] = Batch(part.mesh, part.material, level)
                        slots[level].append(whole[part, level])
        for (material, level), members in to_merge.items():
            meshes = [mesh for mesh, group in members for _ in range(len(group.transforms))]
            matrices = np.concatenate([group.transforms for _, group in members])
            rows = np.array([row for _, group in members for row in _span(self.table.rows[group])])
            merged = merges.get(meshes, matrices, self.traits[material].blended)
            ranged.append(_Ranged(Batch(merged.mesh, material, level, merged), merged, rows[merged.placements]))
        return instanced, ranged

    def _faceted(self, group: Objects, part: Part, level: int, merges: MergeCache) -> list[_Ranged]:
        cut = merges.get([part.mesh], _IN_PLACE, True)
        return [
            _Ranged(Batch(cut.mesh, part.material, level, cut, row), cut, np.full(len(cut.starts), row))
            for row in _span(self.table.rows[group])
        ]


def _few_enough_to_merge(copies: int, triangles: int, blended: bool) -> bool:
    """Blended copies are merged in any number, since only then can their facets be sorted among one another."""
    return copies == 1 or ((blended or copies <= _MOST_MERGED_COPIES) and copies * triangles <= _MOST_COPIED_TRIANGLES)


def _span(rows: slice) -> range:
    return range(rows.start, rows.stop)


def _joined(arrays: list[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.int64), *arrays])
