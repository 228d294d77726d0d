"""A large still scene in cells of neighbours, so that most of its objects need no test of their own."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.render.geometry.chunks import morton_order
from engine.render.geometry.instance_table import InstanceTable
from engine.render.visibility.frustum import inside, plane_weights, squared_distances

_CELL_ROWS = 32
_ROUNDING = 1.001
_PAST_EVERY_RADIUS = np.finfo(np.float32).max


class Grid:
    """A cell is settled when no plane crosses it and all that it holds is past its last switch of LOD.

    It finds what testing each row would. Only the distances of a settled cell's rows are rough: they are the cell's.
    """

    def __init__(self, instances: InstanceTable) -> None:
        self._instances = instances
        order, _ = morton_order(instances.boxes[:3].T, instances.count // 8)
        self._padding = -len(order) % _CELL_ROWS
        self._rows = np.pad(order.astype(np.int32), (0, self._padding), "edge").reshape(-1, _CELL_ROWS)
        self._boxes, self._groups = instances.boxes.take(self._rows, axis=1), instances.group_of.take(self._rows)
        self._lod_points = instances.lod_points.take(self._rows, axis=1)
        low, high = (self._boxes[:3] - self._boxes[3:6]).min(axis=2), (self._boxes[:3] + self._boxes[3:6]).max(axis=2)
        centres = (high + low) / 2
        self._cells = np.concatenate([centres, (high - low) / 2 * _ROUNDING, self._boxes[6:, :, 0]])

        last_switches = np.sqrt(np.where(np.isfinite(instances.radii_squared), instances.radii_squared, 0).max(axis=0))
        off_centre = np.linalg.norm(self._lod_points - centres[..., None], axis=0)
        self._settled_from = (_ROUNDING * (last_switches.take(self._groups) + off_centre).max(axis=1)) ** 2
        self._settled_from[-1] = np.inf  # for its padding
        far = np.broadcast_to(_PAST_EVERY_RADIUS, self._rows.size)
        self._settled_slots = instances.slots_at(self._groups.ravel(), far).reshape(self._rows.shape)

    def find(self, planes: Floats, eye: Floats) -> tuple[Ints, Ints, Floats]:
        """The rows inside the planes, their slots and their squared distances."""
        weights = plane_weights(planes)
        touched = inside(self._cells, weights).nonzero()[0]
        cells = self._cells.take(touched, axis=1)
        cell_distances = squared_distances(cells, eye)
        is_settled = inside(cells, weights, wholly=True) & (cell_distances > self._settled_from.take(touched))
        settled, tested = touched[is_settled], touched[~is_settled]

        found = inside(self._boxes.take(tested, axis=1).reshape(7, -1), weights)
        if len(tested) and tested[-1] == len(self._rows) - 1:
            found[len(found) - self._padding :] = False
        distances = squared_distances(self._lod_points.take(tested, axis=1).reshape(3, -1), eye)[found]
        slots = self._instances.slots_at(self._groups.take(tested, axis=0).ravel()[found], distances)
        return (
            np.concatenate([self._rows.take(tested, axis=0).ravel()[found], self._rows.take(settled, axis=0).ravel()]),
            np.concatenate([slots, self._settled_slots.take(settled, axis=0).ravel()]),
            np.concatenate([distances, cell_distances[is_settled].repeat(_CELL_ROWS)]),
        )
