"""What is inside a volume, and at which level of detail. All of it is vector operations."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints, concatenated_ranges
from engine.render.culling import inside, squared_distances
from engine.render.plan import Plan
from engine.scene.lod import levels_at


@dataclass(frozen=True, eq=False)
class Items:
    """Things to draw, as parallel columns: an instance of a batch's mesh, or a chunk of it."""

    boxes: Ints  # into `Plan.boxes`: the row itself for an instance
    rows: Ints
    batches: Ints
    distances_squared: Floats
    fades: Floats | None = None

    def __len__(self) -> int:
        return len(self.boxes)

    def take(self, chosen: Ints) -> "Items":
        """The indices are trusted, since "clip" is quicker than a check."""
        rows = self.rows.take(chosen, mode="clip")
        return Items(
            rows if self.boxes is self.rows else self.boxes.take(chosen, mode="clip"),
            rows,
            self.batches.take(chosen, mode="clip"),
            self.distances_squared.take(chosen, mode="clip"),
            None if self.fades is None else self.fades.take(chosen, mode="clip"),
        )

    def part(self, start: int, stop: int) -> "Items":
        rows = self.rows[start:stop]
        return Items(
            rows if self.boxes is self.rows else self.boxes[start:stop],
            rows,
            self.batches[start:stop],
            self.distances_squared[start:stop],
            None if self.fades is None else self.fades[start:stop],
        )

    def where(self, mask: Bools) -> "Items":
        return self if mask.all() else self.take(np.flatnonzero(mask))

    def same_as(self, other: "Items") -> bool:
        columns = (self.boxes, other.boxes), (self.batches, other.batches), (self.fades, other.fades)
        return all(mine is theirs or np.array_equal(mine, theirs) for mine, theirs in columns)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Selection:
    rows: Ints
    levels: Ints  # of each of those rows
    items: Items


def select(plan: Plan, planes: Floats, eye: Floats, lod_fade: float = 0.0) -> Selection:
    table = plan.table
    if plan.bounds is not None:  # a plane that the whole scene is inside of can cull nothing
        innermost = np.where(planes[:, :3] > 0, plan.bounds[0], plan.bounds[1])
        planes = planes[(planes[:, :3] * innermost).sum(axis=1) + planes[:, 3] < 0]
    if plan.cells:
        rows, distances = plan.cells.find(planes, eye)
        if not table.all_visible:
            shown = table.visible.take(rows)
            rows, distances = rows[shown], distances[shown]
    else:
        found = inside(table.boxes, planes)
        found[table.unbounded] = True
        rows = np.flatnonzero(found & table.visible)
        distances = squared_distances(table.lod_points, rows, eye)
    groups = table.group_of.take(rows)
    levels = levels_at(distances, (radii if radii.ndim == 0 else radii.take(groups) for radii in table.switches))

    items = _instances(plan, rows, groups, levels, distances, lod_fade)
    if len(plan.chunk_rows):
        level_of_row = np.full(table.count, -1, np.int32)
        level_of_row[rows] = levels
        found = inside(plan.boxes[:, table.count :], planes)
        found[plan.unbounded_chunks] = True
        chunks = np.flatnonzero(found & (level_of_row.take(plan.chunk_rows) == plan.chunk_levels))
        boxes = chunks + table.count
        items = Items(
            np.append(items.boxes, boxes),
            np.append(items.rows, plan.chunk_rows.take(chunks)),
            np.append(items.batches, plan.chunk_batches.take(chunks)),
            np.append(items.distances_squared, squared_distances(plan.boxes, boxes, eye)),
            None if items.fades is None else np.append(items.fades, np.ones(len(chunks), np.float32)),
        )
    return Selection(rows, levels, items)


def _instances(plan: Plan, rows: Ints, groups: Ints, levels: Ints, distances: Floats, lod_fade: float) -> Items:
    table, fades = plan.table, None
    if lod_fade and table.has_lod:
        # In the last stretch before a radius an object is drawn twice, each level in its own share of the pixels.
        radii = np.append(table.radii_squared, np.full((1, table.radii_squared.shape[1]), np.inf, np.float32), axis=0)
        next_radius = radii[levels, groups]
        share = np.minimum((1 - np.sqrt(distances / next_radius)) / np.float32(lod_fade), 1)
        fading = np.flatnonzero(share < 1)
        next_levels = levels_at(next_radius[fading], (column[groups[fading]] for column in table.radii_squared))
        twice = np.append(np.arange(len(rows)), fading)
        rows, groups, distances = rows[twice], groups[twice], distances[twice]
        levels, fades = np.append(levels, next_levels), np.append(share, share[fading] - 1)

    slots = groups * (table.level_count + 1) + levels
    if plan.only_batch is not None:
        batches = plan.only_batch.take(slots)
        items = Items(rows, rows, batches, distances, fades)
        return items if batches.min(initial=0) >= 0 else items.where(batches >= 0)
    counts = plan.slot_counts.take(slots)
    batches = plan.slot_batches.take(concatenated_ranges(plan.slot_starts.take(slots), counts))
    rows = np.repeat(rows, counts)
    return Items(rows, rows, batches, np.repeat(distances, counts), None if fades is None else np.repeat(fades, counts))
