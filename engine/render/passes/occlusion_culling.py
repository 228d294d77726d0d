"""Occlusion culling for software drivers: skipping what is hidden behind large, near things.

Their depth alone is drawn first. That spares the shading of every pixel behind them, and tells which items need no
draw at all. The test reads this frame's own depth and errs towards drawing, so it never changes a pixel.
"""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.core.paths import POST_SHADERS
from engine.gpu.raw import GL
from engine.gpu.targets import R32F, Target
from engine.render.drawing.draw_lists import SOLID_QUEUES, objects_by_lod
from engine.render.drawing.effect import Effect
from engine.render.frame import Frame, Pass
from engine.render.geometry.item_table import RADIUS_SQUARED
from engine.render.materials.mesh_pass import OCCLUDER
from engine.render.passes.cull import Cull
from engine.render.view import View
from engine.render.visibility.cull import Visible
from engine.render.visibility.screen_bounds import screen_bounds
from engine.shading.pieces import piece_constant

FARTHEST_DEPTH = Effect("farthest.frag")
_FEWEST_ITEMS, _FEWEST_TRIANGLES = 64, 4_000  # with fewer in view, nothing is tested
_OCCLUDER_SIZE = 0.15  # radius over distance
_CELL = int(piece_constant(POST_SHADERS / "farthest.frag", "cell_side")[0])
_WINDOW_LEVELS = 5  # boxes up to 2 ** 5 cells across are tested
_WORTHWHILE_SHARE = 0.2
_RESTING_FRAMES = 15  # after a test that saved less


class Unoccluded(NamedTuple):
    visible: Visible | None
    objects_in_view: int | None = None  # before the test, if there was one


class OcclusionCulling(Pass[Unoccluded]):
    name = "occlusion culling"

    def set_up(self) -> None:
        self._rest = 0

    def run(self, frame: Frame) -> Unoccluded:
        visible, table, buckets = frame.of(Cull), frame.table, frame.render_scene.buckets
        if not (self.device.profile.occlusion_culling and (frame.culls_occluded or frame.is_rehearsal)):
            return Unoccluded(visible)
        if visible is None:
            if frame.rehearsed is not None and table.most_entries >= _FEWEST_ITEMS:
                self.submitter.lists.rehearse(buckets, frame.rehearsed, 1)
                self._draw_occluders(frame)
            return Unoccluded(None)
        self._rest -= 1
        if (
            self._rest >= 0
            or frame.camera.lod_distance
            or len(own := (visible.views == 0).nonzero()[0]) < _FEWEST_ITEMS
        ):
            return Unoccluded(visible)
        _, items, batches, distances, fades = seen = visible.take(own)
        triangles = (
            buckets.batch_indices.take(batches) + table.items.end.take(items) - table.items.first.take(items)
        ) // 3
        occludes = buckets.batches_where([OCCLUDER in bucket.pipelines for bucket in buckets.buckets]).take(batches)
        occludes &= table.points[RADIUS_SQUARED].take(items) > _OCCLUDER_SIZE**2 * distances
        occluders = (occludes if fades is None else occludes & (fades < 0)).nonzero()[0]
        if triangles.sum() < _FEWEST_TRIANGLES or not len(occluders):
            return Unoccluded(visible)

        self.submitter.lists.build(table, buckets, seen.take(occluders), {}, by_polygon=False)
        farthest = self._draw_occluders(frame)
        windows, nearest = _windows(table.boxes.take(items, axis=1), frame.camera, farthest.size)
        depths = np.empty(farthest.size[::-1], np.float32)
        self.submitter.in_driver(lambda: farthest.framebuffer.read_into(depths, components=1, dtype="f4"))
        self.device.gl.Enable(GL.SCISSOR_TEST)  # moderngl has bound its own last framebuffer again
        hidden: Bools = nearest > _farthest_in_windows(_distances(depths, frame.camera)).take(windows).max(axis=0)
        hidden &= buckets.batches_where([bucket.flags.stays_in_its_box for bucket in buckets.buckets]).take(batches)
        if triangles @ hidden < max(_WORTHWHILE_SHARE * triangles.sum(), _FEWEST_TRIANGLES):
            self._rest = _RESTING_FRAMES
        kept = np.ones(len(visible.items), bool)
        kept[own[hidden]] = False
        in_view = sum(objects_by_lod(table, items, buckets.lod_of.take(buckets.rank_of.take(2 * batches))))
        return Unoccluded(visible.take(kept.nonzero()[0]), in_view)

    def _draw_occluders(self, frame: Frame) -> Target:
        """Returns the farthest depth in each cell."""
        submitter, (width, height) = self.submitter, frame.viewport.size
        farthest = frame.viewport.targets.get("farthest", (-(-width // _CELL), -(-height // _CELL)), R32F)
        submitter.use_target(frame.picture)
        submitter.use_view(frame.camera)
        submitter.draw(submitter.lists.runs(0, *SOLID_QUEUES), OCCLUDER)
        self.effects.draw(FARTHEST_DEPTH, farthest, frame.defines[:1], depths=frame.picture.depth)
        submitter.in_driver(self.device.gl.Flush)  # so that the driver works while Python finds the windows
        return farthest


def _windows(boxes: Floats, view: View, cells: tuple[int, int]) -> tuple[Ints, Floats]:
    """Returns four windows that cover each box, as flat indices into `_farthest_in_windows`, and its nearest depth."""
    (low, high, nearest), (width, height) = screen_bounds(boxes, view, (_CELL, _CELL), padding=1), cells
    spans = high - low + 1
    levels = np.minimum(np.frexp(spans.astype(np.float32))[1] - 1, _WINDOW_LEVELS - 1)
    last = high - (1 << levels) + 1
    base = (levels[1] * _WINDOW_LEVELS + levels[0]) * (height * width)
    windows = np.array([base + y * width + x for y in (low[1], last[1]) for x in (low[0], last[0])], np.intp)
    return windows, np.where(spans.max(axis=0) <= 2**_WINDOW_LEVELS, nearest, 0)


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
