"""Where a scene changed lately, for whatever is cached by region, such as shadow maps."""

from collections import deque

import numpy as np

from engine.core.arrays import Floats

_STEPS_KEPT = 16
_MOST_BOXES = 1 << 14  # in one step; more count as a change of everything


class ChangeHistory:
    """`clock` counts every change. `still_clock` counts those to the objects that are not known to move.

    `layout_clock` counts all but the moves of those that are.
    """

    def __init__(self) -> None:
        self.clock = self.still_clock = self.layout_clock = 0
        self._steps: deque[tuple[list[Floats] | None, bool]] = deque(maxlen=_STEPS_KEPT)

    def record(self, boxes: list[Floats] | None, still: bool, is_move: bool) -> None:
        """The boxes that changed, as they were and as they are. None is everything."""
        self.clock += 1
        self.still_clock += still
        self.layout_clock += still or not is_move
        is_known = boxes is not None and sum(each.shape[1] for each in boxes) <= _MOST_BOXES
        self._steps.append((boxes if is_known else None, still))

    def since(self, clock: int, still_only: bool) -> Floats | None:
        if not 0 <= (count := self.clock - clock) <= len(self._steps):
            return None
        found: list[Floats] = [np.zeros((7, 0), np.float32)]
        for boxes, still in list(self._steps)[len(self._steps) - count :]:
            if still or not still_only:
                if boxes is None:
                    return None
                found += boxes
        return np.concatenate(found, axis=1)
