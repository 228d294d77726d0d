"""Skipping what is hidden behind large, near things.

Their depth alone is drawn first. That spares the shading of every pixel behind them, and tells which objects need no
draw at all. The test reads this frame's own depth and errs towards drawing, so it never changes a pixel.
"""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.paths import POST_SHADERS
from engine.gpu.driver import DriverProfile
from engine.gpu.targets import R32F, Rect
from engine.render.geometry.batch_table import BatchTable
from engine.render.post.effect import MULTISAMPLE, PostEffect
from engine.render.view import View
from engine.render.visibility.cull import Items, Selection
from engine.render.visibility.order import front_to_back
from engine.render.visibility.screen_bounds import nearest_depths, screen_bounds
from engine.shading.pieces import piece_constant

FEWEST_ITEMS = 64  # with fewer in view, nothing is tested
_OCCLUDER_SIZE = 0.15  # radius over distance
_CELL = int(piece_constant(POST_SHADERS / "farthest.frag", "cell_side")[0])
FARTHEST_DEPTH = PostEffect("farthest.frag", (MULTISAMPLE,), R32F, reduction=_CELL)
_WINDOW_LEVELS = 5  # boxes up to 2 ** 5 cells across are tested
_DEPTH_SLACK = np.float32(1e-5)
_WORTHWHILE_SHARE = 0.2
_RESTING_FRAMES = 15


class DepthQueries(NamedTuple):
    """One column for each item."""

    windows: Ints  # four that cover it on the screen, as flat indices into `_farthest_in_windows`
    nearest: Floats  # 0 for what may never be skipped
    triangles: Ints


def occluders(table: BatchTable, selection: Selection) -> Items:
    items, distances = selection.items, selection.distances_squared
    large = (table.radii_squared.take(items.boxes) > _OCCLUDER_SIZE**2 * distances).nonzero()[0]
    solid = table.batches.occludes.take(items.batches.take(large))
    chosen = large[solid if items.fades is None else solid & (items.fades.take(large) == 1)]
    return front_to_back(table, items.take(chosen), distances.take(chosen))


class OcclusionCuller:
    """Tests one view's items against its depth, and rests for some frames when that saves little."""

    def __init__(self, profile: DriverProfile) -> None:
        self._fewest_triangles = profile.fewest_occluded_triangles
        self._rest = 0

    def is_due(self, table: BatchTable, items: Items) -> bool:
        self._rest -= 1
        if self._rest >= 0 or len(items) < FEWEST_ITEMS:
            return False
        return int(table.triangles_in(items.boxes, items.batches).sum()) >= self._fewest_triangles

    def queries(self, table: BatchTable, items: Items, view: View) -> DepthQueries:
        """The part of the test that needs no depths, and so can run while they are drawn."""
        boxes, (width, height) = table.boxes.take(items.boxes, axis=1), FARTHEST_DEPTH.output_size(view.size)
        low, high, nearest = screen_bounds(boxes, view, (_CELL, _CELL), padding=1)
        if view.is_clipped:  # its depths are not a measure of distance
            nearest = nearest_depths(boxes, view)
        spans = high - low + 1
        levels = np.minimum(np.frexp(spans.astype(np.float32))[1] - 1, _WINDOW_LEVELS - 1)
        last = high - (1 << levels) + 1
        base = (levels[1] * _WINDOW_LEVELS + levels[0]) * (height * width)
        windows = np.array([base + y * width + x for y in (low[1], last[1]) for x in (low[0], last[0])], np.intp)
        testable = (spans.max(axis=0) <= 2**_WINDOW_LEVELS) & table.batches.stays_in_box.take(items.batches)
        return DepthQueries(windows, np.where(testable, nearest, 0), table.triangles_in(items.boxes, items.batches))

    def unhidden(self, items: Items, queries: DepthQueries, view: View, depths: Floats, shown: Rect | None) -> Items:
        """`shown` is the part of the picture that is drawn, if not all of it is."""
        farthest = depths + _DEPTH_SLACK if view.is_clipped else _distances(depths, view)
        if shown:
            x, y, width, height = shown
            inside = np.s_[y // _CELL : -(-(y + height) // _CELL), x // _CELL : -(-(x + width) // _CELL)]
            farthest, drawn = np.zeros_like(farthest), farthest[inside]
            farthest[inside] = drawn
        hidden = queries.nearest > _farthest_in_windows(farthest).take(queries.windows).max(axis=0)
        if queries.triangles @ hidden < max(_WORTHWHILE_SHARE * queries.triangles.sum(), self._fewest_triangles):
            self._rest = _RESTING_FRAMES
        return items.where(~hidden)


def _distances(depths: Floats, view: View) -> Floats:
    """Pushed back by more than the depth buffer's rounding. Where nothing was drawn, nothing is hidden."""
    scale, offset = view.projection[2, 2], view.projection[3, 2]
    divisor = np.minimum(2 * (depths.astype(np.float64) + 2**-21) - 1 + scale, -1e-30)
    return np.where(depths < 1, offset / divisor * 1.001, np.inf).astype(np.float32)


def _farthest_in_windows(distances: Floats) -> Floats:
    """[j, i, y, x] is the farthest distance in the 2 ** i by 2 ** j cells from (x, y)."""
    windows = np.empty((_WINDOW_LEVELS, _WINDOW_LEVELS, *distances.shape), np.float32)
    windows[0, 0] = distances
    for level in range(1, _WINDOW_LEVELS):
        step, narrower = 2 ** (level - 1), windows[0, level - 1]
        windows[0, level] = narrower
        np.maximum(narrower[:, :-step], narrower[:, step:], out=windows[0, level, :, :-step])
    for level in range(1, _WINDOW_LEVELS):
        step, shorter = 2 ** (level - 1), windows[level - 1]
        windows[level, :, -step:] = shorter[:, -step:]
        np.maximum(shorter[:, :-step], shorter[:, step:], out=windows[level, :, :-step])
    return windows
