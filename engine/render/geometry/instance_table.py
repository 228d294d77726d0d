"""Every object of a scene as one row of numpy columns."""

import zlib
from collections.abc import Iterable, Sequence
from operator import itemgetter

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, Vec3, concatenated_ranges
from engine.gpu.drawing.stream import IDENTITY_INSTANCE, INSTANCE_FLOATS, RANDOM
from engine.render.geometry.render_groups import RenderGroup
from engine.scene.instances import InstanceGroup

_ROWS_AT_ONCE = 1 << 14  # bounds the temporaries


class InstanceTable:
    """Where every object stands, measured from `origin`. A merged mesh stands at an anchor, which has a row too.

    Rows are only ever added. A removed group's rows stay, hidden, until the table is replaced.
    """

    def __init__(self, origin: Floats) -> None:
        self.origin = origin
        self.rows: dict[RenderGroup, slice] = {}
        self.records = np.zeros((0, INSTANCE_FLOATS), np.float32)  # what the GPU reads
        self.visible: Bools = np.zeros(0, bool)
        self.dynamic: Bools = np.zeros(0, bool)  # whether its shadow is drawn apart, since it is likely to change
        self.object_of: Ints = np.zeros(0, np.int32)  # an object with several LOD chains has a row for each
        self._anchors: dict[Vec3, int] = {}

    def __len__(self) -> int:
        return len(self.records)

    def extend(self, groups: Sequence[RenderGroup], all_dynamic: bool) -> None:
        sources = [group.source for group in groups]
        counts = np.array([len(source.transforms) for source in sources], np.int64)
        ends = len(self) + np.cumsum(counts)
        self.rows.update(zip(groups, map(slice, (ends - counts).tolist(), ends.tolist()), strict=True))
        starts: dict[object, int] = {}
        facts = [
            (
                source.visible,
                all_dynamic or source.has_moved or bool(source.motion),
                starts.setdefault(source, row) - row,
            )
            for source, row in zip(sources, (ends - counts).tolist(), strict=True)
        ]
        self._append(*np.array(facts, np.int32).reshape(-1, 3).repeat(counts, axis=0).T)
        self.follow(groups)
        self._give_randoms(groups, counts)

    def _give_randoms(self, groups: Sequence[RenderGroup], counts: Ints) -> None:
        randoms = _made_up_randoms([group.source.name for group in groups], counts)
        self.records[len(self) - len(randoms) :, RANDOM] = randoms
        for group in groups:
            if (given := group.source.randoms) is not None:
                own = self.records[self.rows[group], RANDOM]
                own[: len(given)] = given[: len(own)]

    def anchor_row(self, anchor: Vec3) -> int:
        if anchor not in self._anchors:
            self._anchors[anchor] = len(self)
            self._append(*np.zeros((3, 1), np.int32))
            self.records[-1, 3:12:4] = anchor - self.origin
        return self._anchors[anchor]

    def follow(self, groups: Iterable[RenderGroup]) -> None:
        """Puts these groups where their transforms say."""
        moved = sorted(((self.rows[group].start, group.source.transforms) for group in groups), key=itemgetter(0))
        first = 0
        # Neighbouring groups are placed together, since a program may move thousands of single objects.
        for index, (start, matrices) in enumerate(moved, 1):
            if index == len(moved) or moved[index][0] != start + len(matrices):
                run = matrices if index == first + 1 else np.concatenate([each for _, each in moved[first:index]])
                for offset in range(0, len(run), _ROWS_AT_ONCE):
                    part, row = run[offset : offset + _ROWS_AT_ONCE], moved[first][0] + offset
                    self.place(slice(row, row + len(part)), part[:, :, :3].transpose(1, 2, 0))
                first = index

    def place(self, rows: slice | Ints, affines: Floats) -> None:
        """`affines` are (4, 3, N), in the world."""
        if self.origin.any():
            affines = np.concatenate([affines[:3], affines[3:] - self.origin[:, None]])
        self.records.reshape(-1, 4, 4)[rows, :3] = affines.T

    def rebase(self, origin: Floats) -> None:
        self.origin = origin
        self.follow(self.rows)
        for anchor, row in self._anchors.items():
            self.records[row, 3:12:4] = anchor - origin

    def columns_of(self, rows: Ints) -> Floats:
        """(4, 3, N) matrices. With the row last, every product of them runs over contiguous memory."""
        return np.ascontiguousarray(self.records.take(rows, axis=0).reshape(-1, 4, 4)[:, :3].T)

    def _append(self, visible: Ints, dynamic: Ints, to_first_row: Ints) -> None:
        first, before = len(self), self.records
        self.records = np.empty((first + len(visible), INSTANCE_FLOATS), np.float32)
        self.records[:first], self.records[first:] = before, IDENTITY_INSTANCE
        self.visible, self.dynamic = np.append(self.visible, visible > 0), np.append(self.dynamic, dynamic > 0)
        self.object_of = np.append(self.object_of, np.arange(first, len(self), dtype=np.int32) + to_first_row)


def randoms_of(group: InstanceGroup) -> Floats:
    """What a hook reads as `random` on each of its objects."""
    randoms = _made_up_randoms([group.name], np.array([len(group.transforms)]))
    if group.randoms is not None:
        randoms[: len(group.randoms)] = group.randoms[: len(randoms)]
    return randoms


def _made_up_randoms(names: Sequence[str], counts: Ints) -> Floats:
    """A number depends on its group's name and the object's place in it, so that a reload keeps it."""
    seeds = np.array([zlib.crc32(name.encode(errors="replace")) for name in names], np.int64)
    randoms: Floats = np.sin(concatenated_ranges(seeds % (1 << 20), counts)) * 43758.5453 % 1
    return randoms
