"""A large scene's still objects in cells of neighbours, so that most of them need no test of their own."""

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.render.geometry.chunks import morton_order
from engine.render.geometry.instance_table import InstanceTable
from engine.render.geometry.lod_table import LodTable
from engine.render.visibility.frustum import inside, plane_weights, squared_distances

_CELL_ROWS = 32
_ROUNDING = 1.001


class Grid:
    """A cell is settled when no plane crosses it and all that it holds is past its last switch of LOD.

    It finds what testing each row would. Only the distances of a settled cell's rows are rough: they are the cell's.
    `loose_rows` are those that it does not hold.
    """

    def __init__(self, instances: InstanceTable, lods: LodTable, held: Bools) -> None:
        self._instances, self._lods, self._held = instances, lods, held
        rows = held.nonzero()[0].astype(np.int32)
        order, _ = morton_order(instances.boxes[:3].take(rows, axis=1).T, len(rows) // 8)
        self._padding = -len(order) % _CELL_ROWS
        self._rows = np.pad(rows.take(order), (0, self._padding), "edge").reshape(-1, _CELL_ROWS)
        self._boxes, self._groups = instances.boxes.take(self._rows, axis=1), instances.group_of.take(self._rows)
        self._lod_points = instances.lod_points.take(self._rows, axis=1)
        self._lod_scales = None if instances.lod_scales is None else instances.lod_scales.take(self._rows)
        low, high = (self._boxes[:3] - self._boxes[3:6]).min(axis=2), (self._boxes[:3] + self._boxes[3:6]).max(axis=2)
        centres = (high + low) / 2
        self._cells = np.concatenate([centres, (high - low) / 2 * _ROUNDING, self._boxes[6:, :, 0]])

        # A cell is past every switch from `_last_radii + _last_errors * per_error` on.
        switches, scales = np.isfinite(lods.radii), 1 if self._lod_scales is None else self._lod_scales**-0.5
        radii, errors = (
            np.where(switches, each, 0).max(axis=0).astype(np.float32) for each in (lods.radii, lods.errors)
        )
        off_centre = np.linalg.norm(self._lod_points - centres[..., None], axis=0)
        self._last_radii = _ROUNDING * (radii.take(self._groups) * scales + off_centre).max(axis=1)
        self._last_radii[-1] = np.inf  # for its padding
        self._last_errors = _ROUNDING * (errors.take(self._groups) * scales).max(axis=1)
        self._last_lods = switches.sum(axis=0, dtype=np.int32)
        self._lod_count = 0
        self.catch_up()

    def catch_up(self) -> None:
        """With rows that were added to the table."""
        added = np.arange(len(self._held), self._instances.count)
        self.loose_rows: Ints = np.append(np.flatnonzero(~self._held), added).astype(np.int32)
        if self._lod_count != self._lods.count:
            self._lod_count = self._lods.count
            self._settled_slots = self._lods.slots_of(self._groups, self._last_lods.take(self._groups))

    def holds(self, rows: slice) -> bool:
        return rows.start < min(rows.stop, len(self._held)) and bool(self._held[rows.start])

    def find(self, planes: Floats, eye: Floats, per_error: float) -> tuple[Ints, Ints, Floats]:
        """The rows inside the planes, their slots and their squared distances."""
        weights = plane_weights(planes)
        touched = inside(self._cells, weights).nonzero()[0]
        cells = self._cells.take(touched, axis=1)
        cell_distances = squared_distances(cells, eye)
        settled_from = self._last_radii.take(touched) + self._last_errors.take(touched) * per_error
        is_settled = inside(cells, weights, wholly=True) & (np.sqrt(cell_distances) > settled_from)
        settled, tested = touched[is_settled], touched[~is_settled]

        found = inside(self._boxes.take(tested, axis=1).reshape(7, -1), weights)
        if len(tested) and tested[-1] == len(self._rows) - 1:
            found[len(found) - self._padding :] = False
        distances = scaled = squared_distances(self._lod_points.take(tested, axis=1).reshape(3, -1), eye)[found]
        if self._lod_scales is not None:
            scaled = distances * self._lod_scales.take(tested, axis=0).ravel()[found]
        slots = self._lods.slots_at(self._groups.take(tested, axis=0).ravel()[found], scaled, per_error)
        return (
            np.concatenate([self._rows.take(tested, axis=0).ravel()[found], self._rows.take(settled, axis=0).ravel()]),
            np.concatenate([slots, self._settled_slots.take(settled, axis=0).ravel()]),
            np.concatenate([distances, cell_distances[is_settled].repeat(_CELL_ROWS)]),
        )
