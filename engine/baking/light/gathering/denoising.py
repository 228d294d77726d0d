"""Removes the noise of a gather, by shrinking edge-avoiding à-trous wavelets.

Only the geometry weighs the taps. Weights that followed the light would cut its smooth slopes into terraces. Instead,
what each wider step blurs away is put back where it stands out from the noise round it.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from engine.core.arrays import LUMINANCE, Floats

# The first step gives each place in a tile of 4x4 points the same weight, so that their sets of rays add up to one.
_TILE_KERNEL = 1.0, 0.5
_STEPS = (2, (0.7, 0.2)), (4, (0.7, 0.2)), (8, (0.7, 0.2)), (16, (0.5,))
_NOISE = 0.4  # of the variance of independent rays, since these are spread evenly
_FINEST_SHADE = 0.04  # of a point's clearance. Anything finer in its light is more likely to be noise
_LEAST_BLUR = 1.5  # points. Even a sharp reflection has the noise of the light at its hits
_Part = tuple[Any, ...]


class Guides(NamedTuple):
    positions: Floats
    normals: Floats  # zero for a point that is to be left out
    widths: Floats
    clearances: Floats  # the harmonic mean of how far each one's rays went, in its widths


def denoised(
    values: Floats, guides: Guides, blur: Floats | None, luminance: Floats = LUMINANCE
) -> tuple[Floats, Floats]:
    """`values` begin with a colour and end with its variance, which is dropped. `blur` bounds the filter, in points.

    `luminance` weighs its channels. Also returns the share of the tile round each point that lies on its surface.
    """
    positions, normals, planes = (np.ascontiguousarray(np.moveaxis(each, 2, 0)) for each in (*guides[:2], values))
    guides = guides._replace(positions=positions, normals=normals)
    tile = _Filter(guides, blur, 1, _TILE_KERNEL)
    planes, finest = tile(planes), _FINEST_SHADE * tile(guides.clearances)
    planes, variance = planes[:-1], planes[-1] / tile.support
    kept, color = np.zeros_like(planes), slice(len(luminance))
    for stride, kernel in _STEPS:
        step = _Filter(guides, blur, stride, kernel)
        detail = planes - (planes := step(planes))
        energy, variance = step(np.stack([tile(np.tensordot(luminance, detail[color], 1) ** 2), variance]))
        noise = variance * (_NOISE + np.minimum(np.square(finest / stride), 2))
        kept += detail * (1 - noise / np.maximum(energy, noise + 1e-30))
        variance /= step.support**0.75  # later taps share some of their points
    planes += kept
    planes[color] = planes[color].clip(0)
    return np.moveaxis(planes, 0, 2), tile.support / (1 + 2 * sum(_TILE_KERNEL)) ** 2


class _Filter:
    """A separable mean over the points that lie on one surface. It takes planes of (channels, rows, columns)."""

    def __init__(self, guides: Guides, blur: Floats | None, stride: int, kernel: tuple[float, ...]) -> None:
        self._passes = [list(_taps(guides, blur, axis, stride, kernel)) for axis in (1, 0)]
        self._totals = [_summed(np.ones_like(guides.widths), taps) for taps in self._passes]
        self.support = self._totals[0] * self._totals[1]  # how many points' worth each one takes

    def __call__(self, planes: Floats) -> Floats:
        for taps, total in zip(self._passes, self._totals, strict=True):
            planes = _summed(planes, taps) / total
        return planes


def _summed(planes: Floats, taps: list[tuple[_Part, _Part, Floats]]) -> Floats:
    sums = planes.copy()
    for first, second, weights in taps:
        sums[first] += weights * planes[second]
        sums[second] += weights * planes[first]
    return sums


def _taps(
    guides: Guides, blur: Floats | None, axis: int, stride: int, kernel: tuple[float, ...]
) -> Iterator[tuple[_Part, _Part, Floats]]:
    positions, normals, widths, _ = guides
    for steps, weight in enumerate(kernel, 1):
        if (gap := steps * stride) >= widths.shape[axis]:
            return
        first, second = ((..., part, *[slice(None)] * (1 - axis)) for part in (np.s_[:-gap], np.s_[gap:]))
        apart = positions[second] - positions[first]
        off_plane = np.abs(np.einsum("kyx,kyx->yx", apart, normals[first] + normals[second]))
        alike = np.einsum("kyx,kyx->yx", normals[first], normals[second]).clip(0)
        for _ in range(3):
            alike *= alike
        penalty = np.square(np.minimum(off_plane / (widths[first] * (1 + 0.3 * gap) + 1e-12), 6))
        if blur is not None:
            penalty += np.square(gap / (np.minimum(blur[first], blur[second]) + _LEAST_BLUR * stride**0.5))
        yield first, second, weight * alike * np.exp(-np.minimum(penalty, 30))
