"""Every object of a scene as one row of numpy columns."""

from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

import numpy as np

from engine.core.arrays import Floats, Ints, as_slice
from engine.gpu.stream import IDENTITY_INSTANCE, INSTANCE_FLOATS, POSE
from engine.render.geometry.boxes import EVERYWHERE, measure, placed_boxes, turned
from engine.render.geometry.render_groups import RenderGroup
from engine.render.materials.flags import MaterialFlags
from engine.scene.material import Material

# Without `bounds_padding` nothing is known of where a vertex shader puts things. Up to this many copies go unculled.
_MOST_UNCULLED = 16
_ROWS_AT_ONCE = 1 << 14  # bounds the temporaries


class InstanceTable:
    """Where every object stands, and the box round it, both measured from `origin`.

    Rows are only ever added. Those of a removed group stay, hidden, until the table is replaced.
    """

    def __init__(self, origin: Floats) -> None:
        self.origin = origin
        self.count = 0
        self.version = 0  # counts the changes to `records`
        self.rows: dict[RenderGroup, slice] = {}
        self.records = np.zeros((0, INSTANCE_FLOATS), np.float32)  # what the GPU reads
        self.boxes = np.zeros((7, 0), np.float32)
        self.group_of: Ints = np.zeros(0, np.int32)  # the number of each row's render group
        self.visible, self.casts, self.moving, self.mirrored = (np.zeros(0, bool) for _ in range(4))
        self.unbounded: Ints = np.zeros(0, np.intp)  # the rows that are never culled
        self.any_mirrored = False  # now or before
        self.lod_scales: Floats | None = None  # what a squared distance is multiplied by to choose a generated LOD
        self.object_of: Ints | None = None  # only if some object has several rows: the first of them
        self._lod_centres: Floats | None = None  # only if some first LOD is off the centre of its box
        self._edges = np.zeros(1, np.int64)  # where each group's rows begin
        self._extents = np.zeros((4, 3, 0), np.float32)  # of each group, as `measure` gives them
        self._scales_lods = np.zeros(0, bool)
        self._hidden: set[RenderGroup] = set()

    @property
    def all_visible(self) -> bool:
        return not self._hidden

    @property
    def lod_points(self) -> Floats:
        """(3, N): where distances are measured to."""
        return self.boxes[:3] if self._lod_centres is None else self._lod_centres

    def extend(self, groups: Sequence[RenderGroup], flags: Mapping[Material, MaterialFlags]) -> None:
        first, sources = self.count, [group.source for group in groups]
        counts = np.array([len(source.transforms) for source in sources], np.int64)
        added, edges = int(counts.sum()), first + np.cumsum(counts)
        self.rows.update(zip(groups, map(slice, (edges - counts).tolist(), edges.tolist()), strict=True))
        numbers = np.arange(len(groups), dtype=np.int32) + (len(self._edges) - 1)
        self.count, self._edges = first + added, np.append(self._edges, edges)
        self.group_of = np.append(self.group_of, numbers.repeat(counts))

        shapes: dict[object, tuple[int, RenderGroup]] = {}
        shape_of = np.array([shapes.setdefault(group.lods, (len(shapes), group))[0] for group in groups], np.intp)
        extents, unknown, casting = measure([group.lods for _, group in shapes.values()], flags)
        self._extents = np.concatenate([self._extents, extents[..., shape_of]], axis=2)
        unculled = (unknown[shape_of] & (counts <= _MOST_UNCULLED)).repeat(counts)
        self.unbounded = np.append(self.unbounded, first + np.flatnonzero(unculled))

        def by_row(facts: Iterable[object]) -> np.typing.NDArray[np.bool_]:
            return np.fromiter(map(bool, facts), bool, len(groups)).repeat(counts)

        allowed = by_row(group.cast_shadows is not False for group in groups)
        self.casts = np.append(self.casts, casting[shape_of].repeat(counts) & allowed)
        self.moving = np.append(self.moving, by_row(source.has_moved or source.motion for source in sources))
        self.visible = np.append(self.visible, by_row(source.visible for source in sources))
        self.mirrored = np.append(self.mirrored, np.zeros(added, bool))
        self._hidden.update(group for group in groups if not group.source.visible)
        self._scales_lods = np.append(self._scales_lods, np.array([bool(group.errors) for group in groups], bool))

        if self.object_of is not None or len(set(sources)) < len(sources):
            starts: dict[object, int] = {}
            back = [starts.setdefault(g.source, self.rows[g].start) - self.rows[g].start for g in groups]
            own = np.arange(first, self.count) + np.array(back, np.int64).repeat(counts)
            self.object_of = np.append(np.arange(first) if self.object_of is None else self.object_of, own)
        if self._lod_centres is not None or (extents[0] != extents[2]).any():
            self._lod_centres = _widened(self.lod_points, added)
        if self.lod_scales is not None or self._scales_lods.any():
            self.lod_scales = _widened(
                np.ones(first, np.float32) if self.lod_scales is None else self.lod_scales, added
            )
        self.boxes = _widened(self.boxes, added)
        self.records, before = np.empty((self.count, INSTANCE_FLOATS), np.float32), self.records
        self.records[:first], self.records[first:, 12:] = before, IDENTITY_INSTANCE[12:]
        self.follow(groups)

    def remove(self, group: RenderGroup) -> None:
        self.show(group, False)
        rows = self.rows.pop(group)
        self.moving[rows] = False
        self.unbounded = self.unbounded[(self.unbounded < rows.start) | (self.unbounded >= rows.stop)]

    def show(self, group: RenderGroup, visible: bool) -> None:
        self.visible[self.rows[group]] = visible
        (self._hidden.discard if visible else self._hidden.add)(group)

    def mark_moving(self, group: RenderGroup) -> None:
        self.moving[self.rows[group]] = True

    def follow(self, groups: Iterable[RenderGroup]) -> None:
        """Put these groups where their transforms say."""
        moved = [(self.rows[group].start, group.source.transforms) for group in groups]
        moved.sort(key=itemgetter(0))
        first = 0
        # Neighbouring groups are placed together: a program may move thousands of single objects.
        for index, (start, matrices) in enumerate(moved, 1):
            if index == len(moved) or moved[index][0] != start + len(matrices):
                run = [member for _, member in moved[first:index]]
                self._place_run(moved[first][0], run[0] if len(run) == 1 else np.concatenate(run))
                first = index

    def rebase(self, origin: Floats) -> None:
        self.origin = origin
        self.follow(self.rows)

    def reshape(self, groups: Ints, bounds: Floats) -> None:
        """Give groups new (2, 3, N) local bounds. `pose` then brings their rows up to date."""
        low, high = bounds
        self._extents[0][:, groups] = self._extents[2][:, groups] = (high + low) / 2
        self._extents[1][:, groups] = (high - low) / 2

    def pose(self, rows: Ints, affines: Floats, have_moved: bool) -> None:
        """Place any rising rows. If they have not moved, only their boxes change."""
        span, extents = as_slice(rows), self._extents.take(self.group_of.take(rows), axis=2)
        if have_moved:
            self._place(span, affines, extents)
        else:
            self._bound(span, self._columns(affines), extents)

    def set_deformations(self, rows: Ints, numbers: Ints) -> None:
        self.records[rows, POSE] = numbers

    def share_boxes(self, more: Floats) -> Floats:
        """Return `boxes` followed by `more`, in one array whose first columns this table keeps up to date."""
        shared = np.concatenate([self.boxes, more], axis=1) if more.size else self.boxes
        self.boxes = shared[:, : self.count]
        return shared

    def reach_of(self, rows: slice | Ints) -> Floats:
        """A copy of the rows' boxes, in which those that are never culled reach everywhere."""
        boxes = self.boxes[:, rows].copy() if isinstance(rows, slice) else self.boxes.take(rows, axis=1)
        if len(self.unbounded):
            boxes[3:6, np.isin(np.r_[rows], self.unbounded)] = EVERYWHERE
        return boxes

    def columns_of(self, rows: Ints) -> Floats:
        """(4, 3, len(rows)): the matrices as `placed_boxes` takes them."""
        return np.ascontiguousarray(self.records.take(rows, axis=0)[:, :12].reshape(-1, 3, 4).transpose(2, 1, 0))

    def _place_run(self, first_row: int, matrices: Floats) -> None:
        for start in range(0, len(matrices), _ROWS_AT_ONCE):
            part = matrices[start : start + _ROWS_AT_ONCE]
            rows = slice(first_row + start, first_row + start + len(part))
            first, last = self.group_of[rows.start], self.group_of[rows.stop - 1]
            edges = self._edges[first : last + 2].clip(rows.start, rows.stop)
            extents = self._extents[..., first : last + 1].repeat(edges[1:] - edges[:-1], 2)
            self._place(rows, part[:, :, :3].transpose(1, 2, 0), extents)

    def _columns(self, affines: Floats) -> Floats:
        """In render space. With the row last, every product of them runs over contiguous memory."""
        columns = affines.astype(np.float32, order="C")
        if self.origin.any():
            columns[3] = affines[3] - self.origin[:, None]
        return columns

    def _bound(self, rows: slice | Ints, columns: Floats, extents: Floats) -> None:
        centre, half, lod_centre, padding = extents
        self.boxes[:3, rows], self.boxes[3:6, rows] = placed_boxes(columns, centre, half, padding)
        if self._lod_centres is not None:
            self._lod_centres[:, rows] = turned(lod_centre, columns) + columns[3]

    def _place(self, rows: slice | Ints, affines: Floats, extents: Floats) -> None:
        columns = self._columns(affines)
        self.records[rows, :12] = columns.transpose(1, 0, 2).reshape(12, -1).T
        self.version += 1
        self._bound(rows, columns, extents)
        if self.lod_scales is not None:
            stretches = np.maximum(np.einsum("ijn,ijn->in", columns[:3], columns[:3]).max(axis=0), np.float32(1e-12))
            self.lod_scales[rows] = np.where(self._scales_lods.take(self.group_of[rows]), 1 / stretches, 1)
        x, y, z = columns[:3]
        self.mirrored[rows] = mirrored = sum(x[i] * (y[i - 2] * z[i - 1] - y[i - 1] * z[i - 2]) for i in range(3)) < 0
        self.any_mirrored |= bool(np.any(mirrored))


def _widened(columns: Floats, added: int) -> Floats:
    wider = np.empty((*columns.shape[:-1], columns.shape[-1] + added), np.float32)
    wider[..., : columns.shape[-1]], wider[..., columns.shape[-1] :] = columns, 1
    return wider
