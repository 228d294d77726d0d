"""A picture that is projected onto the level."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np

from engine.core.arrays import Floats, Vec3
from engine.formats.level.schema import SMALLEST_DECAL
from engine.scene import values
from engine.scene.dressing.base import CHECKS, Dressing, numbers
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material
from engine.scene.values import Check, optional

_CHECKS: dict[str, Check] = {
    **CHECKS,
    "direction": values.direction,
    "size": partial(numbers, count=2, low=SMALLEST_DECAL),
    "depth": optional(partial(values.number, low=SMALLEST_DECAL)),
    "rotation": values.number,
    "color": values.color,
    "opacity": partial(values.number, low=0, high=1),
    "on": partial(values.instance, kind=str),
    "parent": optional(partial(values.instance, kind=InstanceGroup)),
}


@dataclass
class Decal(Dressing):
    """It is projected along `direction`, onto what lies within `depth` of its centre, and is lit as that is.

    `size` is its width and height. A `depth` of None is a quarter of the shorter side. The picture is upright on a
    wall and has its top towards -Z on a floor, until `rotation` turns it counter-clockwise, in degrees. `on` limits it
    to the objects or materials whose names fit a pattern. What a clip moves carries it along, from where that is at
    time 0. With a `parent` it is placed in that group's own space, lies on each of its objects, and moves with them.
    """

    position: Vec3
    direction: Vec3 = (0.0, -1.0, 0.0)
    size: tuple[float, float] = (1.0, 1.0)
    depth: float | None = None
    _: KW_ONLY
    image: Any = None
    material: Material | None = None
    rotation: float = 0.0
    color: Vec3 = (1.0, 1.0, 1.0)
    opacity: float = 1.0
    on: str = ""
    parent: InstanceGroup | None = None
    name: str = ""

    _checks = _CHECKS

    @property
    def matrix(self) -> Floats:
        """From the cube of -1 to 1 to the decal's box. x is the picture's right, y its top, and z faces the viewer."""
        x, y, z = (-each / math.hypot(*self.direction) for each in self.direction)
        level = math.hypot(x, z)
        right = np.array((z / level, 0, -x / level) if level > 1e-6 else (1.0, 0, 0))
        a, _, c = right.tolist()
        up = np.array((y * c, z * a - x * c, -y * a))
        cosine, sine = math.cos(turn := math.radians(self.rotation)), math.sin(turn)
        matrix = np.eye(4)
        matrix[0, :3] = (right * cosine + up * sine) * self.size[0] / 2
        matrix[1, :3] = (up * cosine - right * sine) * self.size[1] / 2
        matrix[2, :3] = np.multiply((x, y, z), self.depth or min(self.size) / 4)
        matrix[3, :3] = self.position
        return matrix
