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


SUN, DUSK_SUN = (-0.78, 0.45, 0.44), (-0.95, 0.035, -0.2)
MAP_AREA = (-144, 96, 144, -192)  # what the ground map covers: x and z at bottom left, and at top right

HOUSES = (
    Plot("inn", -8, -10, 4, (4.6, 2.9)),
    Plot("townhouse", -18.5, -4, 22, (2.4, 2.8)),
    Plot("bakery", 3, -4.5, -28, (2.4, 2.8)),
    Plot("cottage", -19.5, 7.5, 12, (3.1, 2.2)),
    Plot("chapel", -17, -25, 0, (3, 5)),
    Plot("townhouse", 1, -19, -12, (2.4, 2.8)),
    Plot("bakery", -26.5, -16, 12, (2.4, 2.8)),
    Plot("boathouse", -30, 1, 16, (2.3, 2.7)),
    Plot("cottage", -35, -11, 14, (3.1, 2.2)),
    Plot("cottage", 27.5, -16, -18, (3.1, 2.2)),
    Plot("townhouse", 40, -8, -30, (2.4, 2.8)),
    Plot("cottage", 43.5, 5, -42, (3.1, 2.2)),
)
TAVERN = Plot("tavern", 5.6, 8.9, -14, (3.4, 4))
GLASSHOUSE = Plot("glasshouse", 28.5, -3.5, -12, (4.2, 2.6))
LIGHTHOUSE = Plot("lighthouse", 38.5, 24, -50, (2.6, 2.6))
WINDMILL = Plot("windmill", -46, -3, 10, (2.8, 2.8))
FOUNTAIN = Plot("fountain", -7, 1.5, 0, (1.7, 1.7))
BUILDINGS = (*HOUSES, TAVERN, GLASSHOUSE, LIGHTHOUSE, WINDMILL, FOUNTAIN)
YARD = Plot("yard", 28.5, 9, 0, (5.5, 4))
GALLERY = Plot("gallery", -54, 29, -118, (11.5, 6))
PLOTS = (*BUILDINGS, YARD, GALLERY)

# Rows of x, z, radius and height.
PEAKS = (
    (-20, -92, 15, 27),
    (-7, -88, 11, 19),
    (-33, -88, 11, 17),
    (-17, -79, 8, 15),
    (42, -86, 11, 18),
    (52, -83, 7, 12),
)
SQUARE, SQUARE_RADIUS = (-7, 1.5), 7.6
JETTY_X, JETTY_Z, JETTY_TOP = -3.0, (12.0, 34.0), 1.45
BRIDGE = (15.0, 3.0)
CAMPFIRE = (-19.0, 18.6)
POOL, POOL_LEVEL, FALL_TOP = (14.0, -30.5), 4.6, 21.4
# Rows of x, z and the water's level.
STREAM = curve(
    [(14, -30, 4.6), (14, -22, 4.6), (11.5, -16, 3), (16, -6, 1.2), (14.5, 5, 0.5), (16, 14, 0.12), (15, 23, -0.3)]
)
UPPER_STREAM = curve([(16.5, -49, FALL_TOP), (15, -46, FALL_TOP), (14, -42, FALL_TOP), (14, -36, FALL_TOP)])

PATHS = tuple(
    map(
        curve,
        (
            [(-6, 4), (-3, 9), (-3, 14)],
            [(-4, 2), (4, 2), (10, 3), (20, 3), (27, 2.4), (36, 2), (37.5, 10), (34.5, 19), (35.5, 26)],
            [(-10, 2), (-20, 1.5), (-26, 7), (-36, 9), (-46, 12), (-56, 13), (-57, 18)],
            [(-36, 9), (-44, 7), (-45.5, 0)],
            [(-11, -2), (-15.5, -9), (-16, -14), (-17, -20)],
            [(-15.5, -10), (-23, -11), (-33, -7), (-38, 2), (-36, 9)],
            [(-4, -2), (-1.5, -9), (0, -14), (6, -16), (7, -25)],
            [(21, 3), (21, -6), (25, -12), (33, -10), (38, -4), (36, 2)],
        ),
    )
)
LANTERNS = (
    (-1.0, 11.4),
    (-12.6, 5.4),
    (-0.6, 4.6),
    (-13.4, -4.6),
    (-2.6, -5.6),
    (10.9, 5),
    (20.4, 1),
    (-27, 9.4),
    (36.4, 17),
)
JETTY_LANTERNS = ((JETTY_X - 0.85, 23.5), (JETTY_X - 0.85, 33.3))
# Rows of x, z and size.
TREES = {
    "fir": (
        (-24, -25, 1.3),
        (29, -26, 1.4),
        (33, -24, 1),
        (48, 16, 1.2),
        (50, 21, 0.85),
        (-3, -28, 1.3),
        (-32, -21, 1.1),
    ),
    "oak": (
        (44, -19, 1.2),
        (-27, -6.5, 1.2),
        (-5, -18, 1.1),
        (35, -15, 1.3),
        (-39, 17, 1),
        (-66, 12, 1.2),
        (7, -11, 0.8),
    ),
    "maple": ((23, -24, 1.15), (-8, -24, 1.25), (50, -2, 1.2), (-54, 6, 1), (-39, -17, 1.1)),
    "cherry": ((9.5, -2.5, 0.95), (-29.5, 14, 0.8), (5.5, -25.5, 0.95), (34, -2, 0.9)),
}
BOATS = (("sailboat", 3.2, 33, -62), ("rowboat", -6.9, 29.5, 14), ("rowboat", -15, 39, 60))
