"""The rows of an instance table that clips move or deform."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats, Ints, concatenated_ranges
from engine.render.geometry.instance_table import InstanceTable
from engine.render.geometry.render_groups import RenderGroup
from engine.scene.animation.poser import Pose, Poser
from engine.scene.instances import InstanceGroup


class AnimatedRows:
    def __init__(self, groups: Sequence[RenderGroup], instances: InstanceTable) -> None:
        sources = {source: n for n, source in enumerate(dict.fromkeys(group.source for group in groups))}
        self._poser = Poser(list(sources))
        self.deformations = self._poser.deformations
        self.rows = _spanned([instances.rows[group] for group in groups])
        self._pose_rows = _spanned([self._poser.rows[group.source] for group in groups])
        numbers = self._poser.deformation_of.take(self._pose_rows)
        instances.set_deformations(self.rows, numbers)
        self._deforms = numbers > 0
        reshaped = [group for group in groups if group.source.deforms and len(group.source.transforms)]
        self._reshaped = instances.group_of[[instances.rows[group].start for group in reshaped]]
        self._reshaped_sources = np.array([sources[group.source] for group in reshaped], np.intp)
        self.pose: Pose | None = None
        self._transforms: Floats = np.full((4, 3, len(self.rows)), np.nan)
        self.time: float | None = None  # of the pose that the rows are in

    def follow(self, group: InstanceGroup) -> None:
        self._poser.follow(group)
        self.time = None

    def forget_pose(self) -> None:
        self.time, self._transforms = None, np.full_like(self._transforms, np.nan)

    def advance(self, time: float, instances: InstanceTable) -> Ints:
        """Put the rows in their pose at a time. Returns which of them, as indices into `rows`, have changed."""
        last, last_transforms = self.pose, self._transforms
        self.pose, self.time = (pose := self._poser.at(time)), time
        self._transforms = pose.transforms.take(self._pose_rows, axis=2, mode="clip")
        changed = (self._transforms != last_transforms).reshape(12, -1).any(axis=0)
        if len(self._reshaped):
            instances.reshape(self._reshaped, pose.bounds.take(self._reshaped_sources, axis=2))
        instances.pose(self.rows, self._transforms, have_moved=bool(changed.any()))
        if not (last and np.array_equal(last.palette, pose.palette) and np.array_equal(last.weights, pose.weights)):
            changed |= self._deforms
        return np.flatnonzero(changed)


def _spanned(spans: Sequence[slice]) -> Ints:
    starts, stops = np.array([(span.start, span.stop) for span in spans], np.intp).reshape(-1, 2).T
    return concatenated_ranges(starts, stops - starts)
