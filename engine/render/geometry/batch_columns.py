"""What a frame must know of each batch, and which batches draw each group."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.gpu.stream import IDENTITY_INSTANCE
from engine.render.geometry.batches import Batch
from engine.render.geometry.coplanar.layers import NO_LAYER, Layer
from engine.render.geometry.instance_table import InstanceTable
from engine.render.materials.flags import MaterialFlags
from engine.scene.material import Material
from engine.shading.features import CASTS_SHADOW

_FACTS = np.dtype(
    [
        *((name, bool) for name in ("blended", "cut_out", "casts", "occludes", "stays_in_box", "merged")),
        *((name, bool) for name in ("glows", "sees_behind", "blurs_behind", "planar_mirror")),
        ("sort_order", np.float64),
        *((name, np.int64) for name in ("size", "material", "lod", "family", "first", "triangles", "instance")),
    ]
)


class BatchColumns:
    """The batches in drawing order, with one numpy column for each fact about them.

    The order is opaque, then cut-out, whose discards slow the depth test, then blended. Each material stays together,
    and solid materials of small things come first, since props stand in front of walls and the ground.

    A batch's index changes as others arrive. Its id, which is its place in `by_id`, does not.
    """

    def __init__(self) -> None:
        self.by_id: list[Batch] = []
        self.id_of: dict[Batch, int] = {}
        self.layered: dict[tuple[Material, Layer], None] = {}  # each takes a GL state of its own
        self._facts = np.zeros(0, _FACTS)
        self._materials: dict[Material, tuple[int, int]] = {}  # the power of two of its size, and its number
        self._families: dict[Hashable, int] = {}  # the batches of a family can share one call
        # A batch of chunks is drawn as one instance, which has a fixed place in every stream: a row's, or an anchor's.
        self._fixed: dict[Hashable, int] = {}
        self._rows, self._anchors = np.zeros((0, 2), np.intp), np.zeros((0, 4))
        self._arrange()

    def __len__(self) -> int:
        return len(self.by_id)

    def __iter__(self) -> Iterator[Batch]:
        return (self.by_id[number] for number in self.ids.tolist())

    def __getitem__(self, index: int) -> Batch:
        return self.by_id[int(self.ids[index])]

    def extend(self, widths: Mapping[Batch, float], flags: Mapping[Material, MaterialFlags]) -> None:
        """`widths` has the usual size of what each batch draws. Batches that are here already are passed over."""
        new = [batch for batch in widths if batch not in self.id_of]
        if not new:
            return
        sizes: dict[Material, float] = {}
        for batch in new:
            sizes[batch.material] = max(sizes.get(batch.material, 0), widths[batch])
        if not sizes.keys() <= self._materials.keys():
            for material in (m for m in flags if m in sizes and m not in self._materials):
                size = 0 if flags[material].blended else math.frexp(sizes[material])[1]
                self._materials[material] = size, len(self._materials)
        self.id_of.update((batch, number) for number, batch in enumerate(new, len(self.by_id)))
        self.by_id += new
        self.layered.update(((batch.material, batch.layer), None) for batch in new if batch.layer != NO_LAYER)
        fixed_before = len(self._fixed)
        facts = np.array([self._facts_of(batch, flags[batch.material]) for batch in new], _FACTS)
        self._facts = np.concatenate([self._facts.view(f"V{_FACTS.itemsize}"), facts.view(f"V{_FACTS.itemsize}")]).view(
            _FACTS
        )
        if len(self._fixed) > fixed_before:
            places = self._fixed.items()
            self._rows = np.array([(n, key) for key, n in places if isinstance(key, int)], np.intp).reshape(-1, 2)
            self._anchors = np.array([(n, *key) for key, n in places if isinstance(key, tuple)]).reshape(-1, 4)
        self._arrange()

    @property
    def fixed_count(self) -> int:
        return len(self._fixed)

    def fixed_records(self, instances: InstanceTable) -> Floats:
        """What follows instance 0 in every stream, and `stream_instances` counts into."""
        records = np.empty((len(self._fixed), len(IDENTITY_INSTANCE)), np.float32)
        records[:] = IDENTITY_INSTANCE
        if len(self._rows):
            records[self._rows[:, 0]] = instances.records[self._rows[:, 1]]
        records[self._anchors[:, 0].astype(np.intp), 3:12:4] = self._anchors[:, 1:] - instances.origin
        return records

    def _facts_of(self, batch: Batch, kind: MaterialFlags) -> tuple[object, ...]:
        casts = CASTS_SHADOW in batch.material.features if batch.cast_shadows is None else batch.cast_shadows
        is_plain = not batch.deforms and batch.layer == NO_LAYER
        span, place = batch.triangles, batch.anchor if batch.row is None else batch.row
        family = (batch.mesh, batch.material, batch.layer, kind.shows_level and batch.lod) if span else batch
        return (
            *(kind.blended, kind.alpha != "opaque", casts and kind.casts_shadow, kind.occludes and is_plain),
            *(kind.stays_in_its_box, batch.anchor is not None),
            *(kind.glows, kind.sees_behind, kind.blurs_behind, kind.planar_mirror),
            kind.sort_order,
            *(*self._materials[batch.material], batch.lod, self._families.setdefault(family, len(self._families))),
            *((span.start, len(span), 0) if span else (0, 0, 1 + self._fixed.setdefault(place, len(self._fixed)))),
        )

    def _arrange(self) -> None:
        keys = ("lod", "family", "material", "size", "cut_out", "sort_order", "blended")  # the last decides first
        self.ids: Ints = np.lexsort([self._facts[name] for name in keys])
        self.index_of_id: Ints = np.empty(len(self.ids), np.int32)
        self.index_of_id[self.ids] = np.arange(len(self.ids))

        def column(name: str) -> np.typing.NDArray[np.generic]:
            return self._facts[name].take(self.ids)

        self.casts, self.occludes, self.stays_in_box, self.merged = (
            column(name).astype(bool, copy=False) for name in ("casts", "occludes", "stays_in_box", "merged")
        )
        self.glows, self.sees_behind, self.blurs_behind, self.planar_mirror = (
            column(name).astype(bool, copy=False) for name in ("glows", "sees_behind", "blurs_behind", "planar_mirror")
        )
        self.lods, self.families, self.triangles, self.stream_instances = (
            column(name).astype(np.int64, copy=False) for name in ("lod", "family", "triangles", "instance")
        )
        self.sort_order = column("sort_order").astype(np.float64, copy=False)
        self.any_cut_out = bool((self._facts["cut_out"] & ~self._facts["blended"]).any())
        self.first_blended = np.int32(len(self.ids) - np.count_nonzero(self._facts["blended"]))
        self.commands = np.zeros((len(self.ids), 5), np.uint32)  # as a stream's, with no instances yet
        self.commands[:, 0], self.commands[:, 2] = 3 * self.triangles, 3 * column("first").astype(np.int64)


class SlotTable:
    """The batches to instance for each slot: `batches[starts[slot]:]` holds `counts[slot]` of them."""

    def __init__(self) -> None:
        self._spans: Ints = np.zeros((2, 0, 2), np.int32)  # starts and counts, by group and LOD
        self._ids: Ints = np.zeros(0, np.int32)
        self.starts: Ints = self._ids
        self.counts: Ints = self._ids
        self.batches: Ints = self._ids
        self.only_batch: Ints | None = self._ids  # of each slot, or -1, when no slot has two

    def extend(self, groups: Sequence[Sequence[Sequence[Batch]]], batches: BatchColumns, lod_count: int) -> None:
        none = [0] * (lod_count + 1)
        counts = np.array([([*map(len, lods), *none])[: lod_count + 1] for lods in groups], np.int32).reshape(-1)
        starts = np.where(counts, len(self._ids) + counts.cumsum() - counts, -1).astype(np.int32)
        if more := lod_count + 1 - self._spans.shape[2]:
            self._spans = np.pad(self._spans, ((0, 0), (0, 0), (0, more)))
            self._spans[0, :, -more:] = -1
        self._spans = np.concatenate([self._spans, np.stack([starts, counts]).reshape(2, -1, lod_count + 1)], axis=1)
        ids = [batches.id_of[batch] for lods in groups for slot in lods for batch in slot]
        self._ids = np.append(self._ids, np.array(ids, np.int32))

        self.starts, self.counts = self._spans.reshape(2, -1)
        self.batches = batches.index_of_id.take(self._ids)
        are_single = self.only_batch is not None and counts.max(initial=0) <= 1
        self.only_batch = np.append(self.batches, np.int32(-1)).take(self.starts) if are_single else None
