"""Where a walker can go in the village, as a Battlefield 2 navmesh."""

import numpy as np

from . import landform, site
from .landmarks import BRIDGE_HALF_LENGTH, bridge_deck
from .noise import Array, to_line

_CELL = 2
_STEEPEST_STEP = 1.25


def _connected(cells: Array, start: tuple[int, int]) -> Array:
    reached = np.zeros_like(cells)
    reached[start] = True
    while True:
        padded = np.pad(reached, 1)
        grown = (reached | padded[2:, 1:-1] | padded[:-2, 1:-1] | padded[1:-1, 2:] | padded[1:-1, :-2]) & cells
        if (grown == reached).all():
            return reached
        reached = grown


def _one_piece(cells: Array, start: tuple[int, int]) -> Array:
    """What can be reached from `start`, less the cells that would meet another at a corner alone."""
    while True:
        cells = _connected(cells, start)
        a, b, c, d = cells[:-1, :-1], cells[:-1, 1:], cells[1:, :-1], cells[1:, 1:]
        joints = (a == d) & (b == c) & (a != b)
        if not joints.any():
            return cells
        a[joints] = False
        b[joints] = False


def navmesh_text() -> str:
    x, z = np.meshgrid(np.arange(-76.0, 64, _CELL), np.arange(-34.0, 54, _CELL))
    ground = landform.height(x, z)
    _, stream_level = to_line(x, z, site.STREAM)
    water = np.where(landform.to_fresh_water(x, z) < 2.6, np.maximum(stream_level, 0), 0)
    on_jetty = (np.abs(x - site.JETTY_X) <= 1) & (z >= site.JETTY_Z[0]) & (z <= site.JETTY_Z[1])
    on_bridge = (np.abs(z - site.BRIDGE[1]) <= 1) & (np.abs(x - site.BRIDGE[0]) <= BRIDGE_HALF_LENGTH)
    deck = np.select([on_jetty, on_bridge], [site.JETTY_TOP, bridge_deck(x - site.BRIDGE[0])], -np.inf)
    y = np.max([ground, water, deck], axis=0) + 0.12

    def corners(grid: Array) -> Array:
        return np.array([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]])

    middle_x, middle_z = corners(x).mean(axis=0), corners(z).mean(axis=0)
    depth = corners(np.maximum(ground, deck) - water).mean(axis=0)
    cells = (np.ptp(corners(y), axis=0) < _STEEPEST_STEP) & (depth > -3)
    cells &= landform.to_plot(middle_x, middle_z, (*site.BUILDINGS, site.GALLERY)) > 0.6
    start = np.unravel_index(np.hypot(middle_x - site.JETTY_X, middle_z - 9).argmin(), cells.shape)
    cells = _one_piece(cells, (int(start[0]), int(start[1])))

    quads = corners(np.arange(x.size).reshape(x.shape))[:, cells].T
    used, quads = np.unique(quads, return_inverse=True)
    kinds = np.select([depth[cells] < -1.3, depth[cells] < 0], ["deepwater", "water"], "ground")
    points = np.stack([x, y.round(2), z], axis=-1).reshape(-1, 3)[used]
    lines = ["mtllib materials.mtl", *("v {:.6f} {:.6f} {:.6f}".format(*point) for point in points)]
    for kind in ("ground", "ladder", "water", "deepwater"):
        lines += [f"g {kind}", f"usemtl {kind}"]
        for a, b, c, d in quads.reshape(-1, 4)[kinds == kind] + 1:
            lines += [f"f {a} {b} {c}", f"f {a} {c} {d}"]
    return "\r\n".join([*lines, ""])
