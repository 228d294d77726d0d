"""The instances that clips move or deform."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats, Ints, as_slice, concatenated_ranges
from engine.gpu.drawing.stream import POSE
from engine.render.geometry.instance_table import InstanceTable
from engine.render.geometry.new_items import CENTRE, HALF, LOD_CENTRE
from engine.render.geometry.render_groups import RenderGroup
from engine.scene.animation.poser import Pose, Poser
from engine.scene.instances import InstanceGroup


class AnimatedRows:
    """`items` are the draw items of those instances."""

    def __init__(self, groups: Sequence[RenderGroup], instances: InstanceTable, item_rows: Ints) -> None:
        sources = list(dict.fromkeys(group.source for group in groups))
        self._poser = Poser(sources)
        self.deformations = self._poser.deformations
        rows = _spanned([instances.rows[group] for group in groups])
        self._rows, self._pose_rows = as_slice(rows), _spanned([self._poser.rows[group.source] for group in groups])
        instances.records[rows, POSE] = self._poser.deformation_of.take(self._pose_rows)
        source_of_row = np.full(len(instances), -1)
        source_of_row[rows] = self._poser.group_of.take(self._pose_rows)
        source_of_item = source_of_row.take(item_rows)
        self.items = as_slice(np.flatnonzero(source_of_item >= 0))
        self._deformed = np.flatnonzero(np.array([*(source.deforms for source in sources), False])[source_of_item])
        self._deformed_sources = source_of_item.take(self._deformed)
        self.pose: Pose | None = None
        self._time: float | None = None
        self._content: list[bytes] = []

    def follow(self, group: InstanceGroup) -> None:
        self._poser.follow(group)
        self._time = None

    def advance(self, time: float, instances: InstanceTable, extents: Floats) -> bool:
        """Poses the instances, and gives deformed items their extents. Returns whether anything has changed."""
        if time == self._time:
            return False
        pose = self._poser.at(time)
        content = [pose.transforms.tobytes(), pose.palette.tobytes(), pose.weights.tobytes()]
        if changed := content != self._content:
            instances.place(self._rows, pose.transforms.take(self._pose_rows, axis=2, mode="clip"))
            if len(deformed := self._deformed):
                low, high = pose.bounds.take(self._deformed_sources, axis=2)
                extents[CENTRE, deformed] = extents[LOD_CENTRE, deformed] = (high + low) / 2
                extents[HALF, deformed] = (high - low) / 2
            self.pose, self._content = pose, content
        self._time = time
        return changed


def _spanned(spans: Sequence[slice]) -> Ints:
    starts, stops = np.array([(span.start, span.stop) for span in spans], np.intp).reshape(-1, 2).T
    return concatenated_ranges(starts, stops - starts)
