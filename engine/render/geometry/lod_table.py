"""Where each render group switches its level of detail."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.render.geometry.render_groups import RenderGroup
from engine.scene.lod import lods_at

FULL_DETAIL = 1e15  # a `per_error` at which no generated LOD is ever chosen
_FARTHEST_RADIUS = 1e18  # its square still fits a float32
_CHOICES_KEPT = 8


class LodTable:
    """A slot is one render group at one LOD. Each group has a slot more than `count`, for when it has vanished.

    `per_error` is the distance at which an error of 1 unit shrinks to what the picture allows.
    """

    def __init__(self) -> None:
        self.count = 1
        self.radii: Floats = np.zeros((1, 0))  # (count, groups), as are the errors
        self.errors: Floats = np.zeros((1, 0))
        self.generated = np.zeros(0, bool)  # whether each group's LODs are
        self._switches = np.zeros(0, bool)
        self._fades = np.zeros(0, np.float32)  # NaN follows the scene
        self.has_switches = self.has_authored_switches = self.has_own_fades = False
        self._squares: dict[float, tuple[Floats, list[Floats]]] = {}

    def extend(self, groups: Sequence[RenderGroup]) -> None:
        self.count = count = max([self.count, *(group.lod_count for group in groups)])
        never, exact = (np.inf,) * count, (0.0,) * count
        if count > len(self.radii):
            more = (0, count - len(self.radii)), (0, 0)
            self.radii, self.errors = np.pad(self.radii, more, constant_values=np.inf), np.pad(self.errors, more)
        radii = np.array([(group.radii + never)[:count] for group in groups]).reshape(-1, count).T
        errors = np.array([(group.errors + exact)[:count] for group in groups]).reshape(-1, count).T
        radii[radii >= _FARTHEST_RADIUS] = np.inf
        self.radii, self.errors = np.append(self.radii, radii, axis=1), np.append(self.errors, errors, axis=1)
        fades = np.array([np.nan if group.fade is None else group.fade for group in groups], np.float32)
        self._fades = np.concatenate([self._fades, fades])
        switches = np.isfinite(radii[0]) | np.array([bool(group.hierarchy) for group in groups], bool)
        self._switches = np.append(self._switches, switches)
        self.has_switches |= bool(switches.any())
        generated = np.array([bool(group.errors) for group in groups], bool)
        self.generated = np.append(self.generated, generated)
        self.has_authored_switches |= bool(np.isfinite(radii[0, ~generated]).any())
        self.has_own_fades |= bool((fades > 0).any())
        self._squares.clear()

    def any_switch(self, groups: Ints) -> bool:
        return self.has_switches and bool(self._switches.take(groups).any())

    def slots_at(self, groups: Ints, distances_squared: Floats, per_error: float) -> Ints:
        _, switches = self._at(per_error)
        slots = lods_at(distances_squared, (row if row.ndim == 0 else row.take(groups) for row in switches))
        slots += groups * (self.count + 1)
        return slots

    def slots_within(self, groups: Ints, errors: Floats) -> Ints:
        """The coarsest generated LODs that err by no more than these, in the objects' own units."""
        limits = np.where(np.isfinite(self.radii), self.errors, np.inf)
        return self.slots_of(groups, lods_at(errors, (row.take(groups) for row in limits)))

    def slots_of(self, groups: Ints, lods: Ints) -> Ints:
        return groups * (self.count + 1) + lods

    def lods_of(self, slots: Ints) -> Ints:
        return slots % (self.count + 1)

    def fade_shares(
        self, slots: Ints, distances_squared: Floats, scene_fade: float, per_error: float
    ) -> tuple[Floats, Ints, Ints]:
        """The share of its pixels that each object's LOD keeps, those that keep less than all, and their next slots."""
        groups, lods = np.divmod(slots, self.count + 1)
        ends = self._at(per_error)[0][lods, groups]
        fades = self._fades.take(groups)
        fades[np.isnan(fades)] = scene_fade
        shares = np.minimum((1 - np.sqrt(distances_squared / ends)) / np.maximum(fades, np.float32(1e-12)), 1)
        shares[fades == 0] = 1
        fading = np.flatnonzero(shares < 1)
        return shares, fading, self.slots_at(groups[fading], ends[fading], per_error)

    def _at(self, per_error: float) -> tuple[Floats, list[Floats]]:
        """The squared radii, with a row for the last slot, and the reachable rows: one number if all agree."""
        if per_error not in self._squares:
            if len(self._squares) >= _CHOICES_KEPT:
                self._squares.clear()
            radii = self.radii + self.errors * per_error
            squares = np.full((self.count + 1, radii.shape[1]), np.inf, np.float32)
            squares[:-1] = np.where(radii < _FARTHEST_RADIUS, radii, np.inf) ** 2
            reached = [row[0] if (row == row[0]).all() else row for row in squares if np.isfinite(row).any()]
            self._squares[per_error] = squares, reached
        return self._squares[per_error]
