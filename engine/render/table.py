"""Every object of a scene as one row of numpy columns."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from engine.arrays import Floats, Ints
from engine.gpu.stream import INSTANCE_FLOATS
from engine.render.traits import Traits
from engine.scene.material import Material
from engine.scene.objects import Objects, bounds_of

# Without `bounds_padding` nothing is known of where a vertex shader puts things. So few copies are never culled.
_MOST_UNCULLED = 16
_ROWS_AT_ONCE = 2048  # their temporaries stay in the cache


class ObjectTable:
    """`boxes` is (7, N): world-space centre, half size, and a 1, so that one product tests it against planes."""

    def __init__(self, groups: Sequence[Objects], traits: Mapping[Material, Traits]) -> None:
        counts = np.array([len(group.transforms) for group in groups], np.int64)
        starts = np.cumsum(counts) - counts
        self.count = int(counts.sum())
        self.rows = {
            group: slice(start, start + n)
            for group, start, n in zip(groups, starts.tolist(), counts.tolist(), strict=True)
        }
        self.group_of: Ints = np.repeat(np.arange(len(groups), dtype=np.int32), counts)
        self.level_count = max((len(group.levels) for group in groups), default=1)

        self.radii_squared = np.full((self.level_count, len(groups)), np.inf, np.float32)
        extents = np.zeros((len(groups), 4, 3), np.float32)  # centre, half size, LOD centre, padding
        unbounded, casting = np.zeros((2, len(groups)), bool)
        measured: dict[object, tuple[Floats, bool, bool]] = {}
        for index, group in enumerate(groups):
            if group.levels not in measured:
                measured[group.levels] = _measure(group, traits)
            extents[index], unknown, casting[index] = measured[group.levels]
            unbounded[index] = unknown and len(group.transforms) <= _MOST_UNCULLED
            self.radii_squared[: len(group.radii), index] = [min(radius, 1e19) ** 2 for radius in group.radii]
        self.radii_squared[self.radii_squared > 9e37] = np.inf
        self.has_lod = bool(np.isfinite(self.radii_squared).any())
        self._extents = np.ascontiguousarray(extents.transpose(1, 2, 0))
        self._index_of = {group: index for index, group in enumerate(groups)}
        self.unbounded = np.flatnonzero(unbounded[self.group_of])
        self.casts = casting[self.group_of]

        self.instances = np.ones((self.count, INSTANCE_FLOATS), np.float32)
        self.boxes = np.ones((7, self.count), np.float32)
        self.lod_centres = np.empty((3, self.count), np.float32)
        self.mirrored = np.zeros(self.count, bool)
        self.any_mirrored = False  # now or before
        self.visible = np.repeat(np.array([group.visible for group in groups], bool), counts)
        matrices = [group.transforms for group in groups]
        if matrices:
            self._place(0, matrices[0] if len(matrices) == 1 else np.concatenate(matrices))
        self.placed_from = {group: group.transforms for group in groups}

    def update(self, groups: Sequence[Objects]) -> None:
        """Catch up with groups that moved, hid or showed."""
        moved = [group for group in groups if group.transforms is not self.placed_from[group]]
        for group in groups:
            self.visible[self.rows[group]] = group.visible
            self.placed_from[group] = group.transforms
        # Neighbouring groups are placed together: a program may move thousands of single objects.
        moved.sort(key=self._index_of.__getitem__)
        first = 0
        for index, group in enumerate(moved, 1):
            if index == len(moved) or self.rows[moved[index]].start != self.rows[group].stop:
                run = [member.transforms for member in moved[first:index]]
                self._place(self.rows[moved[first]].start, run[0] if len(run) == 1 else np.concatenate(run))
                first = index

    def _place(self, first_row: int, matrices: Floats) -> None:
        for start in range(0, len(matrices), _ROWS_AT_ONCE):
            part = matrices[start : start + _ROWS_AT_ONCE]
            rows = slice(first_row + start, first_row + start + len(part))
            # With the row last, every product below runs over contiguous memory.
            columns = np.empty((4, 3, len(part)), np.float32)
            for axis, source in product(range(3), range(4)):
                self.instances[rows, 4 * axis + source] = columns[source, axis] = part[:, source, axis]
            centre, half, lod_centre, padding = self._extents.take(self.group_of[rows], axis=2)
            self.boxes[:3, rows], self.boxes[3:6, rows] = world_boxes(columns, centre, half, padding)
            self.lod_centres[:, rows] = _product(lod_centre, columns) + columns[3]
            x, y, z = columns[:3]
            self.mirrored[rows] = sum(x[i] * (y[i - 2] * z[i - 1] - y[i - 1] * z[i - 2]) for i in range(3)) < 0
            self.any_mirrored |= bool(self.mirrored[rows].any())

    def columns_of(self, rows: Ints) -> Floats:
        """(4, 3, len(rows)): the matrices as `world_boxes` takes them."""
        return np.ascontiguousarray(self.instances.take(rows, axis=0)[:, :12].reshape(-1, 3, 4).transpose(2, 1, 0))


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


def padding_of(traits: Traits, bounds: Floats) -> float:
    if traits.bounds_padding is not None:
        return traits.bounds_padding
    return float(np.linalg.norm(bounds[1] - bounds[0])) / 4 if traits.moves_vertices else 0.0


def _measure(group: Objects, traits: Mapping[Material, Traits]) -> tuple[Floats, bool, bool]:
    """A shape's extents, whether its shaders leave them unknown, and whether it casts a shadow."""
    parts = [part for level in group.levels for part in level]
    bounds, kinds = bounds_of(parts), [traits[part.material] for part in parts]
    extents = np.empty((4, 3), np.float32)
    extents[0], extents[1] = (bounds[1] + bounds[0]) / 2, (bounds[1] - bounds[0]) / 2
    extents[2] = (group.bounds[0] + group.bounds[1]) / 2
    extents[3] = max((padding_of(kind, bounds) for kind in kinds), default=0)
    unknown = any(kind.moves_vertices and kind.bounds_padding is None for kind in kinds)
    return extents, unknown, any(kind.casts_shadow for kind in kinds)


def bounds_round(boxes: Floats) -> Floats | None:
    """`[min, max]` of boxes as the table holds them."""
    if not boxes.shape[1]:
        return None
    return np.array([(boxes[:3] - boxes[3:6]).min(axis=1), (boxes[:3] + boxes[3:6]).max(axis=1)], np.float64)
