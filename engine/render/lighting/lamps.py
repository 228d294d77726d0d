"""A frame's lamps as numpy columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats, normalized, srgb_to_linear
from engine.scene.environment import PointLight


class Lamps(NamedTuple):
    sources: list[PointLight]
    positions: Floats  # in render space
    ranges: Floats
    colors: Floats  # linear, times the intensity
    cones: Floats  # (axis times scale, offset), which make glTF's spot falloff; (0, 0, 0, 1) for a point lamp
    shadow_codes: Floats  # as lamps.frag describes them; 0 for no shadow

    @classmethod
    def of(cls, lamps: Sequence[PointLight], origin: Floats) -> "Lamps":
        if not (lit := [lamp for lamp in lamps if lamp.range > 0 and lamp.intensity > 0]):
            return cls([], *(np.zeros(shape) for shape in ((0, 3), 0, (0, 3), (0, 4), 0)))
        rows = [
            (*p.position, p.range, *p.color, p.intensity, *(p.direction or (0, 0, 0)), *(p.cone or (0, 0))) for p in lit
        ]
        positions, ranges, colors, intensities, axes, angles = np.hsplit(np.reshape(rows, (-1, 13)), (3, 4, 7, 8, 11))
        inner, outer = np.hsplit(np.cos(np.radians(angles)), 2)
        scales = 1 / np.maximum(inner - outer, 1e-3)
        cones = np.hstack([normalized(axes) * scales, -outer * scales])
        cones[angles[:, 1] == 0] = 0, 0, 0, 1
        return cls(
            lit, positions - origin, ranges[:, 0], srgb_to_linear(colors) * intensities, cones, np.zeros(len(lit))
        )

    def reach(self, planes: Floats) -> Bools:
        """Whether each can light something inside the planes."""
        reaches: Bools = (self.positions @ planes[:, :3].T + planes[:, 3]).min(axis=1) >= -self.ranges
        return reaches
