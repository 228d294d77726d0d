"""Where everything stands. One unit is a metre, x runs east and z south, and the harbour opens to the south."""

from typing import NamedTuple

import numpy as np

from .noise import Array, curve


class Plot(NamedTuple):
    """A model on levelled ground. `half` is half of its footprint."""

    model: str
    x: float
    z: float
    yaw: float
    half: tuple[float, float]

    def outside(self, x: Array, z: Array) -> Array:
        """The distance from the footprint; negative inside it."""
        cosine, sine = np.cos(np.radians(self.yaw)), np.sin(np.radians(self.yaw))
        across = np.abs((x - self.x) * cosine - (z - self.z) * sine) - self.half[0]
        along = np.abs((x - self.x) * sine + (z - self.z) * cosine) - self.half[1]
        return np.hypot(np.maximum(across, 0), np.maximum(along, 0)) + np.minimum(np.maximum(across, along), 0)


SUN = (-0.74, 0.5, 0.46)
MAP_AREA = (-144, 96, 144, -192)  # what the ground and shore maps cover: x and z at bottom left, and at top right

HOUSES = (
    Plot("inn", -8, -10, 4, (4.6, 2.9)),
    Plot("townhouse", -18.5, -4, 40, (2.4, 2.8)),
    Plot("bakery", 3, -4.5, -28, (2.4, 2.8)),
    Plot("cottage", -19.5, 7.5, 24, (3.1, 2.2)),
    Plot("boathouse", 6.5, 8.5, -14, (2.3, 2.7)),
    Plot("chapel", -13, -25, 8, (3, 5)),
    Plot("townhouse", 1, -19, -12, (2.4, 2.8)),
    Plot("bakery", -25, -16, 24, (2.4, 2.8)),
    Plot("boathouse", -30, 1, 38, (2.3, 2.7)),
    Plot("cottage", -35, -11, 30, (3.1, 2.2)),
    Plot("cottage", 27.5, -16, -18, (3.1, 2.2)),
    Plot("townhouse", 40, -8, -30, (2.4, 2.8)),
    Plot("cottage", 43, 9, -42, (3.1, 2.2)),
)
GLASSHOUSE = Plot("glasshouse", 28.5, -3.5, -12, (4.2, 2.6))
LIGHTHOUSE = Plot("lighthouse", 44, 35, -70, (2.6, 2.6))
WINDMILL = Plot("windmill", -48, -2, 22, (2.8, 2.8))
FOUNTAIN = Plot("fountain", -7, 1.5, 0, (1.7, 1.7))
BUILDINGS = (*HOUSES, GLASSHOUSE, LIGHTHOUSE, WINDMILL, FOUNTAIN)
YARD = Plot("yard", 28.5, 9, 0, (5.5, 4))
GALLERY = Plot("gallery", -53, 30, 0, (10.5, 6.5))
PLOTS = (*BUILDINGS, YARD, GALLERY)

SQUARE, SQUARE_RADIUS = (-7, 1.5), 7.6
JETTY_X, JETTY_Z, JETTY_TOP = -3.0, (12.0, 34.0), 1.45
BRIDGE = (15.0, 3.0)
CAMPFIRE = (-21.0, 17.0)
POOL, POOL_LEVEL, FALL_TOP = (14.0, -30.5), 2.6, 21.0
# Rows of x, z and the water's level.
STREAM = curve(
    [(14, -30, 2.6), (14, -24, 2.6), (11.5, -16, 2.2), (16, -6, 1.2), (14.5, 5, 0.5), (16, 14, 0.12), (15, 23, -0.3)]
)
UPPER_STREAM = curve([(11, -56, FALL_TOP), (16, -48, FALL_TOP), (14, -42, FALL_TOP), (14, -36, FALL_TOP)])

PATHS = tuple(
    map(
        curve,
        (
            [(-6, 4), (-3, 9), (-3, 14)],
            [(-4, 2), (4, 2), (10, 3), (20, 3), (27, 2.4), (36, 2), (38, 12), (43, 21), (41, 33)],
            [(-10, 2), (-20, 1.5), (-26, 7), (-36, 9), (-46, 14), (-44, 25)],
            [(-36, 9), (-45, 7), (-47, 1)],
            [(-11, -2), (-15.5, -9), (-17, -14), (-12.5, -19)],
            [(-15.5, -10), (-23, -11), (-33, -7), (-38, 2), (-36, 9)],
            [(-4, -2), (-1.5, -9), (0, -14), (6, -16), (7, -25)],
            [(21, 3), (21, -6), (25, -12), (33, -10), (38, -4), (36, 2)],
        ),
    )
)
LANTERNS = (
    (-5.2, 10.5),
    (-12.6, 5.4),
    (-0.6, 4.6),
    (-13.4, -4.6),
    (-2.6, -5.6),
    (9.6, 5),
    (20.4, 1),
    (-27, 9.4),
    (39.6, 21),
)
JETTY_LANTERNS = ((JETTY_X - 0.85, 23.5), (JETTY_X - 0.85, 33.3))
BOATS = (("sailboat", 0.9, 31, -24), ("rowboat", -6.0, 26, 8), ("rowboat", 22.5, 31, 60))
