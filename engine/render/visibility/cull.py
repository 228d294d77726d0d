"""What is inside a volume, and at which level of detail. All of it is vector operations."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, concatenated_ranges
from engine.render.geometry.batch_table import BatchTable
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
        columns = (self.boxes, other.boxes), (self.batches, other.batches), (self.fades, other.fades)
        return all(mine is theirs or np.array_equal(mine, theirs) for mine, theirs in columns)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Selection:
    rows: Ints
    slots: Ints  # of each of those rows
    items: Items
    distances_squared: Floats  # of each item; rough for those far away


def cull(table: BatchTable, planes: Floats, eye: Floats, lod_fade: float = 0.0) -> Selection:
    instances, planes = table.instances, _cutting(planes, table.bounds)
    if table.grid:
        rows, slots, distances = table.grid.find(planes, eye)
        if not instances.all_visible:
            shown = instances.visible.take(rows)
            rows, slots, distances = rows[shown], slots[shown], distances[shown]
    else:
        found = inside(instances.boxes, plane_weights(planes))
        found[instances.unbounded] = True
        rows = (found if instances.all_visible else found & instances.visible).nonzero()[0]
        distances = squared_distances(instances.lod_points.take(rows, axis=1), eye)
        slots = instances.slots_at(instances.group_of.take(rows), distances)

    items, distances = _instances(table, rows, slots, distances, lod_fade)
    if len(table.chunks):
        slot_of_row = np.full(instances.count, -1, np.int32)
        slot_of_row[rows] = slots
        found = inside(table.chunks.boxes, plane_weights(planes))
        found[table.chunks.unbounded] = True
        chunks = (found & (slot_of_row.take(table.chunks.rows) == table.chunks.slots)).nonzero()[0]
        boxes = table.boxes_of(chunks)
        items = Items(
            np.concatenate([items.boxes, boxes]),
            np.concatenate([items.batches, table.chunks.batches.take(chunks)]),
            None if items.fades is None else np.concatenate([items.fades, np.ones(len(chunks), np.float32)]),
        )
        distances = np.concatenate([distances, squared_distances(table.boxes[:3].take(boxes, axis=1), eye)])
    return Selection(rows, slots, items, distances)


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


def _instances(table: BatchTable, rows: Ints, slots: Ints, distances: Floats, lod_fade: float) -> tuple[Items, Floats]:
    """The instanced parts of these rows, and the distance of each."""
    instances, fades = table.instances, None
    if lod_fade and instances.has_lod:
        # In the last stretch before a radius an object is drawn twice, each LOD in its own share of the pixels.
        groups, lods = np.divmod(slots, instances.slots_a_group)
        radii = np.append(
            instances.radii_squared, np.full((1, instances.radii_squared.shape[1]), np.inf, np.float32), axis=0
        )
        next_radius = radii[lods, groups]
        share = np.minimum((1 - np.sqrt(distances / next_radius)) / np.float32(lod_fade), 1)
        fading = np.flatnonzero(share < 1)
        rows, distances = np.append(rows, rows[fading]), np.append(distances, distances[fading])
        slots = np.append(slots, instances.slots_at(groups[fading], next_radius[fading]))
        fades = np.append(share, share[fading] - 1)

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
