"""Where the shadow cascades lie. No GL.

Each is a square in the sun's view. Their sizes follow from the level's alone, and their centres move in whole
texels, so no shadow's edge shifts when the camera moves or turns. The coarsest covers every caster, unless the
level is too wide for that and for sharp shadows nearby.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from engine.core.arrays import Floats, frozen
from engine.render.geometry.batch_table import BatchTable
from engine.render.settings import Quality
from engine.render.view import View
from engine.scene.transforms import box_corners, look_at
from engine.shading.pieces import piece_constant


class CascadeLayout(NamedTuple):
    cascades: int
    texels: int
    ratio: float  # the least ratio of one cascade's width to the next finer one's

    @classmethod
    def of(cls, quality: Quality) -> "CascadeLayout":
        cascades, texels, ratio = piece_constant("shadow_calculation.frag", f"sw_{quality}_cascades")
        return cls(int(cascades), int(texels), ratio)


_MOST_SPREAD = 2.5
# Puts every point far outside every cascade.
NO_SHADOWS = {
    "shadow_from_world": np.array([[1e-12, 0, 0, 0], [0, 1e-12, 0, 0], [0, 0, 1e-12, 0], [9, 9, 0, 1]]),
    "cascade_centres": 0,
    "third_centre": 0,
    "shadow_depth_scale": 0,
    "cascade_ratio": 2,
    "shadow_lift": 0,
}


class Cascade(NamedTuple):
    x: float
    y: float
    half_width: float
    z: float  # the middle of the depth range
    half_depth: float


@lru_cache(maxsize=32)
def projection_of(cascade: Cascade) -> Floats:
    x, y, half_width, z, half_depth = cascade
    matrix = np.diag([1 / half_width, 1 / half_width, -1 / half_depth, 1])
    matrix[3, :3] = -matrix.diagonal()[:3] * (x, y, z)
    return frozen(matrix)


class CasterExtent:
    """The casters as the sun sees them. It holds for as long as neither moves, wherever the camera goes."""

    def __init__(self, table: BatchTable, sun_direction: Floats) -> None:
        assert table.caster_bounds is not None
        self.rotation = look_at((0, 0, 0), -sun_direction, (0, 1, 0))  # a view matrix whose +z points at the sun
        self._sides = table.caster_bounds.T.tolist()
        corners = box_corners(table.caster_bounds) @ self.rotation[:3, :3]
        low, high = corners.min(axis=0), corners.max(axis=0)
        (*self._middle, z), (half_x, half_y, half_z) = ((high + low) / 2).tolist(), ((high - low) / 2).tolist()
        # Sizes rise in steps, so that a moving caster seldom changes them. The margins cover snapping and the filter.
        self._whole = _stepped_up(1.06 * max(half_x, half_y, 1e-3 * half_z, 1e-6))
        self._half_depth = _stepped_up(1.2 * max(half_z, self._whole / 4))
        self._z = _snapped(z, self._half_depth / 16)
        self._usual_radius = _usual_radius(table)

    def distance_from(self, eye: Floats) -> float:
        return math.hypot(
            *(max(low - at, at - high, 0) for at, (low, high) in zip(eye.tolist(), self._sides, strict=True))
        )

    def cascades(self, layout: CascadeLayout, view: View) -> list[Cascade]:
        """Finest first."""
        whole, steps, to_casters = self._whole, layout.cascades - 1, self.distance_from(view.eye)
        # On ground that is far wider than what stands on it, the cascades spread out and then give up the far ground.
        finest = whole / layout.ratio**steps
        if 2 * finest / layout.texels > self._usual_radius / 6:
            finest = min(finest, 2.0 ** math.ceil(math.log2(max(layout.texels * self._usual_radius / 64, to_casters))))
        ratio = min((whole / finest) ** (1 / steps), _MOST_SPREAD * layout.ratio)
        eye, forward = (np.array([view.eye, view.forward]) @ self.rotation[:3, :2]).tolist()
        cascades = []
        for index in range(layout.cascades):
            half_width = finest * ratio**index
            if half_width > 0.999 * whole:
                x, y = (_snapped(coordinate, half_width / 32) for coordinate in self._middle)
            else:  # steps of many texels let a still map serve while the camera drifts
                ahead = to_casters + 0.6 * half_width
                x, y = (_snapped(eye[axis] + forward[axis] * ahead, half_width / 4) for axis in (0, 1))
            cascades.append(Cascade(x, y, half_width, self._z, self._half_depth))
        return cascades


def _usual_radius(table: BatchTable) -> float:
    """The median of the boxes' radii, from a sample."""
    radii = np.sort(table.radii_squared[:: len(table.radii_squared) // 256 + 1])
    radii = radii[radii > 0]
    return math.sqrt(radii[(len(radii) - 1) // 2]) if len(radii) else 1e30


def shadow_values(rotation: Floats, cascades: list[Cascade]) -> dict[str, Any]:
    """What the colour pass needs to read the map."""
    whole = cascades[-1]
    from_world = rotation.copy()
    from_world[3, :3] = -whole.x, -whole.y, -whole.z
    from_world[:, :3] /= whole.half_width
    centres = [((c.x - whole.x) / whole.half_width, (c.y - whole.y) / whole.half_width) for c in cascades]
    return {
        "shadow_from_world": from_world,
        "cascade_centres": (*centres[0], *centres[1]),
        "third_centre": centres[2],
        "cascade_ratio": whole.half_width / cascades[-2].half_width,
        "shadow_depth_scale": -0.5 * whole.half_width / whole.half_depth,
    }


def _stepped_up(size: float) -> float:
    return float(2 ** (math.ceil(4 * math.log2(size)) / 4))


def _snapped(value: float, step: float) -> float:
    return round(value / step) * step
