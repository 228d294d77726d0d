"""Colours as the model records hold them: sRGB-encoded."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats, Vec3, linear_to_srgb
from engine.formats.models.model import Lamp, LampKind


def unit(value: float) -> float:
    return float(min(max(value, 0), 1))


def srgb_of(linear: Sequence[float]) -> Vec3:
    red, green, blue = linear_to_srgb(linear).round(7).tolist()
    return red, green, blue


def lamp_of(kind: LampKind, light: Sequence[float], scale: float, cone: tuple[float, float] | None = None) -> Lamp:
    """`light` is a linear colour that may pass 1, and `scale` takes it to our unit."""
    peak = max(*light, 1e-9)
    return Lamp(kind, srgb_of([value / peak for value in light]), max(peak * scale, 0.0), None, cone)


def vertex_colors(values: Floats, is_linear: bool) -> Floats:
    """(V, 4) float32 from RGB or RGBA rows."""
    colors = np.ones((len(values), 4), np.float32)
    colors[:, : values.shape[1]] = np.nan_to_num(values, nan=1).clip(0, 1)
    for channel in range(3 * is_linear):
        colors[:, channel] = linear_to_srgb(colors[:, channel])
    return colors
