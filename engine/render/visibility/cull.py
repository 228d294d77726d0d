"""What is inside a volume, and at which level of detail. All of it is vector operations."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, as_slice, concatenated_ranges
from engine.render.geometry.batch_table import BatchTable
from engine.render.geometry.lod_table import FULL_DETAIL
from engine.render.visibility.frustum import inside, plane_weights, squared_distances


@dataclass(frozen=True, eq=False)
class Items:
    """Things to draw, as parallel columns: an instance of a batch's mesh, or a chunk of it."""

    boxes: Ints  # into `BatchTable.boxes`: the row itself for an instance
    batches: Ints
    fades: Floats | None = None

    def __len__(self) -> int:
        return len(self.boxes)

    def take(self, chosen: Ints) -> "Items":
        """The indices are trusted, since "clip" is quicker than a check."""
        fades = None if self.fades is None else self.fades.take(chosen, mode="clip")
        return Items(self.boxes.take(chosen, mode="clip"), self.batches.take(chosen, mode="clip"), fades)

    def part(self, start: int, stop: int) -> "Items":
        fades = None if self.fades is None else self.fades[start:stop]
        return Items(self.boxes[start:stop], self.batches[start:stop], fades)

    def where(self, mask: Bools) -> "Items":
        return self if mask.all() else self.take(mask.nonzero()[0])

    def same_as(self, other: "Items") -> bool:
        if other is self:
            return True
        columns = (self.boxes, other.boxes), (self.batches, other.batches), (self.fades, other.fades)
        return all(mine is theirs or np.array_equal(mine, theirs) for mine, theirs in columns)  # type: ignore[arg-type]


NO_ITEMS = Items(np.zeros(0, np.int32), np.zeros(0, np.int32))


@dataclass(frozen=True, eq=False)
class Selection:
    rows: Ints
    slots: Ints  # of each of those rows
    items: Items
    distances_squared: Floats  # of each item; rough for those far away


def cull(
    table: BatchTable,
    planes: Floats,
    eye: Floats,
    lod_fade: float | None = None,
    per_error: float = FULL_DETAIL,
    error: float | None = None,
    among: Ints | None = None,
) -> Selection:
    """With a `lod_fade` of None nothing fades. With 0, generated LODs still may. `per_error` is as in LodTable.

    With an `error`, in world units, generated LODs are chosen by that alone, and so do not change as the eye moves.
    `among` names moving rows to take in place of those inside the planes.
    """
    instances, planes = table.instances, _cutting(planes, table.bounds)
    weights, per_error = plane_weights(planes), min(per_error, FULL_DETAIL)
    if among is not None:
        rows = among[instances.visible.take(among)]
        slots, distances = _slots(table, rows, eye, per_error)
    elif table.grid:
        rows, slots, distances = table.grid.find(planes, eye, per_error)
        if len(loose := table.grid.loose_rows):
            found = inside(instances.boxes.take(loose, axis=1), weights)
            found[loose.searchsorted(instances.unbounded)] = True
            more_slots, more_distances = _slots(table, loose[found], eye, per_error)
            rows, slots = np.append(rows, loose[found]), np.append(slots, more_slots)
            distances = np.append(distances, more_distances)
        if not instances.all_visible:
            shown = instances.visible.take(rows)
            rows, slots, distances = rows[shown], slots[shown], distances[shown]
    else:
        found = inside(instances.boxes, weights)
        found[instances.unbounded] = True
        rows = (found if instances.all_visible else found & instances.visible).nonzero()[0]
        slots, distances = _slots(table, rows, eye, per_error)

    if error is not None and instances.lod_scales is not None:
        groups = instances.group_of.take(rows)
        fixed = table.lods.slots_within(groups, error * np.sqrt(instances.lod_scales.take(rows)))
        slots = np.where(table.lods.generated.take(groups), fixed, slots)

    items, distances = _instances(table, rows, slots, distances, lod_fade, per_error)
    if len(table.chunks) and (among is None or table.chunks.any_movable):
        lod_of_row = np.full(instances.count, -1, np.int32)
        lod_of_row[rows] = table.lods.lods_of(slots)
        found = inside(table.chunks.boxes, weights)
        found[table.chunks.unbounded] = True
        if len(clusters := table.chunks.clusters):
            found[as_slice(clusters.chunks)] &= clusters.drawn(_allowed_squared(table, eye, per_error, error))
        chunks = (found & (lod_of_row.take(table.chunks.rows) == table.chunks.lods)).nonzero()[0]
        boxes = table.boxes_of(chunks)
        items = Items(
            np.concatenate([items.boxes, boxes]),
            np.concatenate([items.batches, table.chunks.batches.take(chunks)]),
            None if items.fades is None else np.concatenate([items.fades, np.ones(len(chunks), np.float32)]),
        )
        distances = np.concatenate([distances, squared_distances(table.chunks.boxes[:3].take(chunks, axis=1), eye)])
    return Selection(rows, slots, items, distances)


def lod_counts(table: BatchTable, selection: Selection, drawn: Items) -> list[int]:
    """The objects among `drawn` at each LOD. One that is drawn in several pieces counts once, at its finest."""
    instances, count = table.instances, table.lods.count
    shown = np.zeros(instances.count, bool)
    shown[table.rows_of(drawn.boxes)] = True
    kept = shown.take(selection.rows)
    lods = table.lods.lods_of(selection.slots[kept])
    if len(clusters := table.chunks.clusters):
        is_drawn = np.zeros(table.boxes.shape[1], bool)
        is_drawn[drawn.boxes] = True
        chosen, finest = is_drawn.take(table.boxes_of(clusters.chunks)), np.full(instances.count, count)
        np.minimum.at(finest, table.chunks.rows.take(clusters.chunks[chosen]), clusters.levels[chosen])
        lods = np.where((own := finest.take(selection.rows[kept])) < count, own, lods)
    if instances.object_of is not None:
        finest = np.full(instances.count, count)
        np.minimum.at(finest, instances.object_of.take(selection.rows[kept]), lods)
        lods = finest
    counts: list[int] = np.bincount(lods, minlength=count)[:count].tolist()
    return counts


def _allowed_squared(table: BatchTable, eye: Floats, per_error: float, error: float | None) -> Floats:
    """The error that each cluster may have, in its own units."""
    chunks = as_slice(table.chunks.clusters.chunks)
    assert table.instances.lod_scales is not None
    allowed: Floats = table.instances.lod_scales.take(table.chunks.rows[chunks])
    if error is not None:
        return allowed * np.float32(error**2)
    boxes = table.chunks.boxes[:, chunks]
    gaps = np.abs(boxes[:3] - eye.astype(np.float32)[:, None])
    gaps -= boxes[3:6]
    gaps *= np.maximum(gaps, 0)
    allowed *= (gaps[0] + gaps[1] + gaps[2]) / np.float32(per_error**2)
    return allowed


def _slots(table: BatchTable, rows: Ints, eye: Floats, per_error: float) -> tuple[Ints, Floats]:
    instances = table.instances
    distances = squared_distances(instances.lod_points.take(rows, axis=1), eye)
    return table.lods.slots_at(instances.group_of.take(rows), _scaled(table, rows, distances), per_error), distances


def _scaled(table: BatchTable, rows: Ints, distances_squared: Floats) -> Floats:
    scales = table.instances.lod_scales
    return distances_squared if scales is None else distances_squared * scales.take(rows)


def _cutting(planes: Floats, bounds: Floats | None) -> Floats:
    """A plane that the whole scene is inside of can cull nothing."""
    if bounds is None:
        return planes
    (left, bottom, back), (right, top, front) = bounds.tolist()
    return np.array(
        [
            (x, y, z, offset)
            for x, y, z, offset in planes.tolist()
            if min(x * left, x * right) + min(y * bottom, y * top) + min(z * back, z * front) + offset < 0
        ]
    )


def _instances(
    table: BatchTable, rows: Ints, slots: Ints, distances: Floats, lod_fade: float | None, per_error: float
) -> tuple[Items, Floats]:
    """The instanced parts of these rows, and the distance of each."""
    fades = None
    if lod_fade is not None and table.lods.has_switches and (lod_fade or table.lods.has_own_fades):
        # In the last stretch before a radius an object is drawn twice, each LOD in its own share of the pixels.
        shares, fading, next_slots = table.lods.fade_shares(slots, _scaled(table, rows, distances), lod_fade, per_error)
        rows, distances = np.append(rows, rows[fading]), np.append(distances, distances[fading])
        slots, fades = np.append(slots, next_slots), np.append(shares, shares[fading] - 1)

    if table.slots.only_batch is not None:
        batches = table.slots.only_batch.take(slots, mode="clip")
        items = Items(rows, batches, fades)
        if np.minimum.reduce(batches, initial=0) >= 0:
            return items, distances
        drawn = (batches >= 0).nonzero()[0]
        return items.take(drawn), distances.take(drawn)
    counts = table.slots.counts.take(slots)
    batches = table.slots.batches.take(concatenated_ranges(table.slots.starts.take(slots), counts))
    fades = None if fades is None else fades.repeat(counts)
    return Items(rows.repeat(counts), batches, fades), distances.repeat(counts)
