"""Basis curves as line segments."""

import numpy as np

from engine.core.arrays import Floats, Ints, concatenated_ranges
from engine.formats.models.geometry.loose import polyline_pairs
from engine.formats.models.usd.source import Prim, Source, UnusableError

_STEPS, _MOST_FINE_SPANS = 8, 100_000  # segments in a cubic span; hair has too many spans for that, and gets two
# The weights of a span's four control points, for t cubed, t squared, t and 1.
_BASES = {
    "bezier": np.array([[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 3, 0, 0], [1, 0, 0, 0]]),
    "bspline": np.array([[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 0, 3, 0], [1, 4, 1, 0]]) / 6,
    "catmullRom": np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2,
}


def curve_lines(source: Source, prim: Prim, points: Floats, sizes: Ints) -> tuple[Floats, Ints, Ints]:
    """Returns positions, the pairs that join them, and a control point near each position."""
    if sizes.min(initial=0) < 0 or sizes.sum(dtype=np.int64) != len(points):
        raise UnusableError("has curveVertexCounts that do not add up to its points")
    basis, wrap = str(source.get(prim, "basis")), source.get(prim, "wrap")
    if source.get(prim, "type") == "linear" or basis not in _BASES:
        every = np.arange(len(points))
        return points, polyline_pairs(every, sizes, closed=wrap == "periodic"), every
    stride, is_pinned = 3 if basis == "bezier" else 1, wrap == "pinned" and basis != "bezier"
    spans = (sizes // stride if wrap == "periodic" else sizes - 1 if is_pinned else (sizes - 4) // stride + 1).clip(0)
    curves = np.arange(len(sizes)).repeat(spans)
    places = (stride * concatenated_ranges(0 * spans, spans) - is_pinned)[:, None] + np.arange(4)
    starts, lengths = (sizes.cumsum() - sizes)[curves, None], sizes[curves, None]
    rows = starts + (places % lengths if wrap == "periodic" else places.clip(0, lengths - 1))
    controls = points[rows]
    if is_pinned:  # a mirrored point beyond each end draws the curve out to that end
        first, last = places[:, 0] < 0, places[:, 3] >= lengths[:, 0]
        controls[first, 0] = 2 * controls[first, 1] - controls[first, 2]
        controls[last, 3] = 2 * controls[last, 2] - controls[last, 1]
    steps = _STEPS if len(rows) <= _MOST_FINE_SPANS else 2
    weights = (np.vander(np.linspace(0, 1, steps + 1), 4) @ _BASES[basis]).astype(np.float32)
    positions = (weights @ controls).reshape(-1, 3)
    pairs = polyline_pairs(np.arange(len(positions)), np.full(len(rows), steps + 1))
    return positions, pairs, rows[:, weights.argmax(axis=1)].ravel()
