"""A scene laid out for drawing, as the numpy columns that a frame works on. No GL."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.render.geometry.animated_rows import AnimatedRows
from engine.render.geometry.batch_columns import BatchColumns, SlotTable
from engine.render.geometry.batches import Batch, Batcher, Division
from engine.render.geometry.boxes import bounds_round, union
from engine.render.geometry.change_history import ChangeHistory
from engine.render.geometry.chunk_table import ChunkTable
from engine.render.geometry.instance_table import InstanceTable
from engine.render.geometry.lod_table import LodTable
from engine.render.geometry.merge import MergeCache
from engine.render.geometry.render_groups import RenderGroup
from engine.render.materials.flags import MaterialFlags
from engine.render.visibility.grid import Grid
from engine.scene.material import Material

_FEWEST_FOR_GRID = 1 << 15
_MOST_TRACKED_GROUPS = 64  # a move of more is recorded as a change of everything that moves


class BatchTable:
    """Holds a scene's instances, LODs, batches and chunks together, and edits them in place.

    Everything in it is in render space, which is the world less `instances.origin`. `boxes` has a column for each
    instance and then one for each chunk, so that one index names either. Only this class knows that layout: others ask
    `is_chunk`, `chunks_of` and `rows_of`.
    """

    def __init__(
        self,
        groups: Sequence[RenderGroup],
        flags: Mapping[Material, MaterialFlags],
        merges: MergeCache,
        lod_fade: bool,
        origin: Floats | None = None,
    ) -> None:
        self.lods, self.batches, self.slots, self.chunks = LodTable(), BatchColumns(), SlotTable(), ChunkTable()
        self.instances = InstanceTable(np.zeros(3) if origin is None else origin)
        self.animated: AnimatedRows | None = None
        self.grid: Grid | None = None
        self._batcher, self._history = Batcher(merges, lod_fade), ChangeHistory()
        self._merged_groups: set[RenderGroup] = set()
        self._animated_groups: dict[RenderGroup, None] = {}
        self._extend(groups, flags)
        self._animate()
        self._index()

    def edit(
        self, removed: Sequence[RenderGroup], added: Sequence[RenderGroup], flags: Mapping[Material, MaterialFlags]
    ) -> None:
        """The Python in this runs for the edited groups alone."""
        self._record_edit(removed)
        for group in removed:
            self.instances.remove(group)
            self._merged_groups.discard(group)
            self._animated_groups.pop(group, None)
        if added:
            self._extend(added, flags)
        if any(group.source.motion for group in (*removed, *added)):
            self._animate()
        self._record_edit(added)

    def can_move(self, group: RenderGroup) -> bool:
        """One that is merged or in the grid cannot. It has to be removed, and added as a group that has moved."""
        rows = self.instances.rows[group]
        return group not in self._merged_groups and not (self.grid and self.grid.holds(rows))

    def move(self, groups: Sequence[RenderGroup]) -> None:
        """Catch up with groups whose transforms were assigned."""
        instances, placed, first_moves = self.instances, [], False
        for group in groups:
            if group.source.motion and self.animated:
                self.animated.follow(group.source)
            elif (rows := instances.rows[group]).stop > rows.start:
                placed.append(group)
                if not instances.moving[rows.start]:
                    instances.mark_moving(group)
                    first_moves = True
        few = len(placed) <= _MOST_TRACKED_GROUPS
        before = self._boxes_of_groups(placed) if few else None
        instances.follow(placed)
        self._follow_with_chunks()
        self._changed(None if before is None else before + self._boxes_of_groups(placed), first_moves, is_move=True)

    def show(self, groups: Sequence[RenderGroup]) -> None:
        """Catch up with groups that hid or showed."""
        for group in groups:
            self.instances.show(group, group.source.visible)
        self._record_edit(groups)

    def advance(self, time: float, origin: Floats) -> None:
        """Pose what clips play, and measure everything from this origin."""
        if (origin != self.instances.origin).any():
            self.instances.rebase(origin)
            self._follow_with_chunks(everything=True)
            self._index()
            if self.animated:
                self.animated.forget_pose()
            self._changed(None, still=True)
        if (animated := self.animated) and animated.time != time:
            before = self.instances.reach_of(animated.rows)
            if len(changed := animated.advance(time, self.instances)):
                self._follow_with_chunks()
                after = self.instances.reach_of(animated.rows.take(changed))
                self._changed([before.take(changed, axis=1), after], still=False, is_move=True)

    @property
    def clock(self) -> int:
        """Counts every change."""
        return self._history.clock

    @property
    def still_clock(self) -> int:
        """Counts the changes to what `is_moving` calls still."""
        return self._history.still_clock

    @property
    def layout_clock(self) -> int:
        """Counts every change but a move of what is already moving."""
        return self._history.layout_clock

    def changed_since(self, clock: int, *, still_only: bool = False) -> Floats | None:
        """(7, K) boxes round what has changed, as it was and as it is. None when anything may have."""
        return self._history.since(clock, still_only)

    def is_moving(self, boxes: Ints) -> Bools:
        """Whether each has ever been moved, or is played by a clip."""
        return self.instances.moving.take(self.rows_of(boxes))

    @property
    def one_item_an_object(self) -> bool:
        return self.slots.only_batch is not None and not len(self.chunks) and self.instances.object_of is None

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
        return union(self.still_bounds[0], self._moving_bounds[0])

    @cached_property
    def caster_bounds(self) -> Floats | None:
        return union(self.still_bounds[1], self._moving_bounds[1])

    @cached_property
    def still_bounds(self) -> tuple[Floats | None, Floats | None]:
        """Of all that is still, and of the casters among that."""
        return self._bounds_where(self.instances.visible & ~self.instances.moving)

    @cached_property
    def _moving_bounds(self) -> tuple[Floats | None, Floats | None]:
        return self._bounds_where(self.instances.visible & self.instances.moving)

    @cached_property
    def radii_squared(self) -> Floats:
        """Of the sphere round each box."""
        result: Floats = np.einsum("ij,ij->j", self.boxes[3:6], self.boxes[3:6])
        return result

    def _bounds_where(self, chosen: Bools) -> tuple[Floats | None, Floats | None]:
        boxes, casts = self.instances.boxes, self.instances.casts
        if not chosen.all():
            boxes, casts = boxes.take(rows := chosen.nonzero()[0], axis=1), casts.take(rows)
        bounds = bounds_round(boxes)
        return bounds, bounds if casts.all() else bounds_round(boxes.compress(casts, axis=1))

    def _extend(self, groups: Sequence[RenderGroup], flags: Mapping[Material, MaterialFlags]) -> None:
        instances = self.instances
        instances.extend(groups, flags)
        self.lods.extend(groups)
        division = self._batcher.divide(groups, instances.rows, flags)
        self.batches.extend(_widths(groups, division, instances), flags)
        self.slots.extend(division.instanced, self.batches, self.lods.count)
        self.chunks.extend(division.ranged, self.batches, instances, flags)
        self._merged_groups |= division.merged_groups
        self._animated_groups.update((group, None) for group in groups if group.source.motion)
        self._box_rows = np.concatenate([np.arange(instances.count), self.chunks.rows]) if len(self.chunks) else None
        self.boxes = instances.share_boxes(self.chunks.boxes)
        if self.grid:
            self.grid.catch_up()

    def _animate(self) -> None:
        self.animated = AnimatedRows(list(self._animated_groups), self.instances) if self._animated_groups else None

    def _index(self) -> None:
        still = ~self.instances.moving
        still[self.instances.unbounded] = False
        is_large = np.count_nonzero(still) >= _FEWEST_FOR_GRID
        self.grid = Grid(self.instances, self.lods, still) if is_large else None

    def _follow_with_chunks(self, everything: bool = False) -> None:
        if len(moved := self.chunks.follow(self.instances, everything)):
            self.boxes[:, self.boxes_of(moved)] = self.chunks.boxes[:, moved]

    def _boxes_of_groups(self, groups: Iterable[RenderGroup]) -> list[Floats]:
        return [self.instances.reach_of(self.instances.rows[group]) for group in groups]

    def _record_edit(self, groups: Sequence[RenderGroup]) -> None:
        if groups:
            still = not all(self.instances.moving[self.instances.rows[group]].all() for group in groups)
            self._changed(self._boxes_of_groups(groups), still)

    def _changed(self, boxes: list[Floats] | None, still: bool, *, is_move: bool = False) -> None:
        self._history.record(boxes, still, is_move)
        for name in ("bounds", "caster_bounds", "_moving_bounds", "radii_squared", *("still_bounds",) * still):
            self.__dict__.pop(name, None)


def _widths(groups: Sequence[RenderGroup], division: Division, instances: InstanceTable) -> dict[Batch, float]:
    """The size of one example of what each batch draws."""
    members = zip(groups, division.instanced, strict=True)
    examples = {batch: instances.rows[group].start for group, lods in members for slot in lods for batch in slot}
    sizes = 2 * instances.boxes[3:6].take(list(examples.values()), axis=1).max(axis=0) if examples else np.zeros(0)
    widths = dict(zip(examples, sizes.tolist(), strict=True))
    for batch, chunks, rows, _ in division.ranged:
        stretch = np.abs(instances.records[rows[0], :12].reshape(3, 4)[:, :3]).max()
        widths[batch] = float(np.diff(chunks.local_bounds, axis=1).max(axis=2).mean() * stretch)
    return widths
