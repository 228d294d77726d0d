"""Every object of a scene as one row of numpy columns."""

from collections.abc import Mapping, Sequence
from operator import itemgetter

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.gpu.stream import INSTANCE_FLOATS
from engine.render.materials.flags import MaterialFlags
from engine.scene.instances import InstanceGroup, Part, bounds_of
from engine.scene.lod import lods_at
from engine.scene.material import Material

# Without `bounds_padding` nothing is known of where a vertex shader puts things. Up to this many copies go unculled.
_MOST_UNCULLED = 16
_ROWS_AT_ONCE = 1 << 14  # bounds the temporaries


class InstanceTable:
    """Where every object stands, and the box round it.

    `records` is what the GPU reads of each. `boxes` is (7, N): world-space centre, half size, and a 1, so that one
    product tests it against planes. A slot is one group at one level of detail; each group has one more,
    for when it has vanished.
    """

    def __init__(self, groups: Sequence[InstanceGroup], flags: Mapping[Material, MaterialFlags]) -> None:
        counts = np.array([len(group.transforms) for group in groups], np.int64)
        starts = np.cumsum(counts) - counts
        self.count = int(counts.sum())
        self._edges = np.append(starts, self.count)
        self.rows = {
            group: slice(start, start + n)
            for group, start, n in zip(groups, starts.tolist(), counts.tolist(), strict=True)
        }
        self.group_of: Ints = np.repeat(np.arange(len(groups), dtype=np.int32), counts)
        self.lod_count = max((len(group.lods) for group in groups), default=1)
        self.slots_a_group = self.lod_count + 1

        shapes = {shape: index for index, shape in enumerate(dict.fromkeys(group.lods for group in groups))}
        shape_of = np.array([shapes[group.lods] for group in groups], np.intp)
        extents, unknown, casting = _measure(list(shapes), flags)
        self._extents = np.ascontiguousarray(extents[..., shape_of])
        self.unbounded = np.flatnonzero((unknown[shape_of] & (counts <= _MOST_UNCULLED))[self.group_of])
        self.casts = casting[shape_of][self.group_of]

        never = (np.inf,) * self.lod_count
        radii = np.array([(group.radii + never)[: self.lod_count] for group in groups]).reshape(-1, self.lod_count)
        self.radii_squared = np.ascontiguousarray(np.where(radii < 1e18, radii, np.inf).T ** 2, np.float32)
        # The radii that can be reached: for each LOD one number, or else one for each group.
        self._switches = [
            row[0] if (row == row[0]).all() else row for row in self.radii_squared if np.isfinite(row).any()
        ]
        self.has_lod = bool(self._switches)

        self.records = np.ones((self.count, INSTANCE_FLOATS), np.float32)
        self.boxes = np.ones((7, self.count), np.float32)
        is_apart = (extents[0] != extents[2]).any()  # as a rule, the first LOD's centre is that of the whole box
        self._lod_centres = np.empty((3, self.count), np.float32) if is_apart else None
        self.mirrored = np.zeros(self.count, bool)
        self.any_mirrored = False  # now or before
        self.visible = np.repeat(np.array([group.visible for group in groups], bool), counts)
        self._hidden = {group for group in groups if not group.visible}
        matrices = [group.transforms for group in groups]
        if matrices:
            self._place(0, matrices[0] if len(matrices) == 1 else np.concatenate(matrices))
        self.placed_from = {group: group.transforms for group in groups}

    @property
    def all_visible(self) -> bool:
        return not self._hidden

    @property
    def lod_points(self) -> Floats:
        """(3, N): where distances are measured to."""
        return self.boxes[:3] if self._lod_centres is None else self._lod_centres

    def slots_at(self, groups: Ints, distances_squared: Floats) -> Ints:
        slots = lods_at(distances_squared, (r if r.ndim == 0 else r.take(groups) for r in self._switches))
        slots += groups * self.slots_a_group
        return slots

    def update(self, groups: Sequence[InstanceGroup]) -> bool:
        """Catch up with groups that moved, hid or showed. True when any moved."""
        moved = []
        for group in groups:
            if group.visible == (group in self._hidden):
                self._hidden ^= {group}
                self.visible[self.rows[group]] = group.visible
            if (matrices := group.transforms) is not self.placed_from[group]:
                self.placed_from[group] = matrices
                if len(matrices):
                    moved.append((self.rows[group].start, matrices))
        # Neighbouring groups are placed together: a program may move thousands of single objects.
        moved.sort(key=itemgetter(0))
        first = 0
        for index, (start, matrices) in enumerate(moved, 1):
            if index == len(moved) or moved[index][0] != start + len(matrices):
                run = [member for _, member in moved[first:index]]
                self._place(moved[first][0], run[0] if len(run) == 1 else np.concatenate(run))
                first = index
        return bool(moved)

    def _place(self, first_row: int, matrices: Floats) -> None:
        for start in range(0, len(matrices), _ROWS_AT_ONCE):
            part = matrices[start : start + _ROWS_AT_ONCE]
            rows = slice(first_row + start, first_row + start + len(part))
            # With the row last, every product below runs over contiguous memory.
            columns = np.ascontiguousarray(part[:, :, :3].transpose(1, 2, 0))
            self.records[rows, :12] = columns.transpose(1, 0, 2).reshape(12, -1).T
            first, last = self.group_of[rows.start], self.group_of[rows.stop - 1]
            edges = self._edges[first : last + 2].clip(rows.start, rows.stop)
            centre, half, lod_centre, padding = self._extents[..., first : last + 1].repeat(edges[1:] - edges[:-1], 2)
            self.boxes[:3, rows], self.boxes[3:6, rows] = world_boxes(columns, centre, half, padding)
            if self._lod_centres is not None:
                self._lod_centres[:, rows] = _product(lod_centre, columns) + columns[3]
            x, y, z = columns[:3]
            self.mirrored[rows] = sum(x[i] * (y[i - 2] * z[i - 1] - y[i - 1] * z[i - 2]) for i in range(3)) < 0
            self.any_mirrored |= bool(self.mirrored[rows].any())

    def share_boxes(self, more: Floats) -> Floats:
        """Return `boxes` followed by `more`, in one array whose first columns this table keeps up to date."""
        shared = np.concatenate([self.boxes, more], axis=1) if more.size else self.boxes
        self.boxes = shared[:, : self.count]
        return shared

    level_count = property(lambda self: self.lod_count)  # its former name

    def columns_of(self, rows: Ints) -> Floats:
        """(4, 3, len(rows)): the matrices as `world_boxes` takes them."""
        return np.ascontiguousarray(self.records.take(rows, axis=0)[:, :12].reshape(-1, 3, 4).transpose(2, 1, 0))


def world_boxes(columns: Floats, centre: Floats, half: Floats, padding: Floats) -> tuple[Floats, Floats]:
    """Centres and half sizes, (3, N), of local boxes. The padding holds in object and in world units alike."""
    stretch = np.abs(columns[:3])
    world_half = _product(half, stretch)
    if padding.any():
        world_half += np.maximum(_product(padding, stretch), padding)
    return _product(centre, columns) + columns[3], world_half


def _product(vectors: Floats, columns: Floats) -> Floats:
    result: Floats = np.einsum("in,ijn->jn", vectors, columns[:3])
    return result


def padding_of(flags: MaterialFlags, bounds: Floats) -> float:
    if flags.bounds_padding is not None:
        return flags.bounds_padding
    return float(np.linalg.norm(bounds[1] - bounds[0])) / 4 if flags.moves_vertices else 0.0


def _measure(
    shapes: Sequence[tuple[tuple[Part, ...], ...]], flags: Mapping[Material, MaterialFlags]
) -> tuple[Floats, Bools, Bools]:
    """For each shape its extents, whether its shaders leave them unknown, and whether it casts a shadow.

    The extents are (4, 3, shapes): centre, half size, the first LOD's centre, and padding.
    """
    boxes, facts = [], []
    for lods in shapes:
        parts = [part for lod in lods for part in lod]
        bounds, kinds = bounds_of(parts), [flags[part.material] for part in parts]
        boxes += [bounds, bounds if len(lods) == 1 else bounds_of(next(filter(None, lods), ()))]
        padding = max((padding_of(kind, bounds) for kind in kinds), default=0)
        unknown = any(kind.moves_vertices and kind.bounds_padding is None for kind in kinds)
        facts.append((padding, unknown, any(kind.casts_shadow for kind in kinds)))
    (low, high), first = np.array(boxes, np.float32).reshape(-1, 2, 2, 3).transpose(1, 2, 3, 0)
    paddings, unknowns, casting = np.array(facts, np.float32).reshape(-1, 3).T
    extents = (high + low) / 2, (high - low) / 2, first.mean(axis=0), np.broadcast_to(paddings, low.shape)
    return np.stack(extents), unknowns > 0, casting > 0


def bounds_round(boxes: Floats) -> Floats | None:
    """`[min, max]` of boxes as the table holds them."""
    if not boxes.shape[1]:
        return None
    return np.array([(boxes[:3] - boxes[3:6]).min(axis=1), (boxes[:3] + boxes[3:6]).max(axis=1)], np.float64)
