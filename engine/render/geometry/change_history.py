"""Where a scene changed lately, for whatever is cached by region, such as shadow maps."""

from collections import deque

import numpy as np

from engine.core.arrays import Floats

_STEPS_KEPT = 16
_MOST_BOXES = 1 << 14  # in one step; more count as a change of everything


class ChangeHistory:
    """`clock` counts every change. `still_clock` counts those to the objects that are not known to move."""

    def __init__(self) -> None:
        self.clock = self.still_clock = 0
        self._steps: deque[Floats] = deque(maxlen=_STEPS_KEPT)

    def record(self, boxes: list[Floats] | None, still: bool) -> None:
        """The boxes that changed, as they were and as they are. None is everything."""
        self.clock += 1
        self.still_clock += still
        if boxes is None or sum(each.shape[1] for each in boxes) > _MOST_BOXES:
            self._steps.clear()
        else:
            self._steps.append(np.concatenate([np.zeros((7, 0), np.float32), *boxes], axis=1))

    def since(self, clock: int) -> Floats | None:
        if not 0 <= (count := self.clock - clock) <= len(self._steps):
            return None
        return np.concatenate([np.zeros((7, 0), np.float32), *list(self._steps)[len(self._steps) - count :]], axis=1)
