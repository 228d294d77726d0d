"""Colours as the model records hold them: sRGB-encoded."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats, Vec3, linear_to_srgb


def unit(value: float) -> float:
    return float(min(max(value, 0), 1))


def srgb_of(linear: Sequence[float]) -> Vec3:
    red, green, blue = linear_to_srgb(linear).round(7).tolist()
    return red, green, blue


def vertex_colors(values: Floats, is_linear: bool) -> Floats:
    """(V, 4) float32 from RGB or RGBA rows."""
    colors = np.ones((len(values), 4), np.float32)
    colors[:, : values.shape[1]] = np.nan_to_num(values, nan=1).clip(0, 1)
    for channel in range(3 * is_linear):
        colors[:, channel] = linear_to_srgb(colors[:, channel])
    return colors
