"""Small things whose places follow from the ground's."""

from random import Random

import numpy as np

from . import landform, props, site
from .landform import level_of, on_ground
from .noise import Array, Point, curve
from .palette import RED, TEAL
from .shape import Shape

# Rows of x, z and radius.
SEA_ROCKS = np.array(
    [
        (25, 38, 2.0),
        (22.4, 40, 1.0),
        (33, 42, 1.4),
        (50, 43, 3.0),
        (54.5, 42, 1.5),
        (-30, 40, 2.0),
        (-27.6, 42.4, 1.0),
        (-38, 49, 2.6),
        (-13, 24.5, 0.9),
        (-14.6, 25.2, 0.55),
        (10, 23.5, 1.0),
        (11.6, 24.4, 0.6),
        (-72, 46, 3),
        (66, 30, 2.4),
    ]
)
CRATES = (
    (-3, 0, -1.6, 12, 1.2),
    (-1.7, 0, -1.9, -8, 1.1),
    (-2.5, 1.2, -1.7, 35, 0.95),
    (2.6, 0, -2, 28, 1.25),
    (2.7, 0, 0.1, -14, 0.8),
)
BARRELS = ((-13.4, -6.1), (-12.6, -6.5), (2.2, 13.2), (1.3, 12.7), (-15.2, 8), (-43.4, 0.6))


def village_dressing() -> Shape:
    """In the world's coordinates."""
    shape = props.stall(RED).moved(on_ground(-12.4, 0.2), 62) + props.stall(TEAL).moved(on_ground(-1.2, -0.4), -42)
    shape += Shape(props.barrel().moved(on_ground(x, z), 40 * x) for x, z in BARRELS)
    shape += Shape(props.barrel().moved((site.JETTY_X + 0.7, site.JETTY_TOP, z)) for z in (27.9, 28.7))
    eaves = level_of(site.HOUSES[0]) + 4.6
    for start, end in (
        ((-11.5, eaves, -7), (-16.2, eaves - 0.4, -2.9)),
        ((-15.4, eaves - 0.5, -3.2), (-0.2, eaves - 0.5, -3)),
    ):
        shape += props.bunting(start, end)
    for line in (
        [(-28, 10.5), (-33, 11), (-38, 11.8), (-44, 14)],
        [(40, 13), (44, 19), (45, 26)],
        [(-41.5, 4), (-40.5, -2), (-41.5, -8)],
    ):
        shape += props.fence([on_ground(x, z) for x, z in curve(line, 1)])
    return shape


def bank_stones() -> Array:
    """Rows of x, y, z and size, along the stream and round its pool."""
    dice, stones = Random(12), list[Point]()
    while len(stones) < 30:
        x, z = dice.uniform(5, 23), dice.uniform(-35, 15)
        if 1.8 < landform.to_fresh_water(x, z) < 2.6 and abs(z - site.BRIDGE[1]) > 2.6:
            stones.append((*on_ground(x, z), dice.uniform(0.3, 0.7) * (1 + (z < -22))))
    return np.array(stones)
