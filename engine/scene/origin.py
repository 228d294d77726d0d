"""Keeping precision far from the world's origin, where neighbouring float32 values are centimetres apart."""

import math
from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats

# Within this distance float32 resolves a quarter of a millimetre, in a level measured in metres.
PRECISE_REACH = 4096.0


def render_origin(eye: Sequence[float], target: Sequence[float]) -> Floats:
    """The point that a frame's float32 coordinates are measured from: near the camera, and 0 in an ordinary level.

    It snaps to a grid, which is coarser for a camera that looks far, so that it seldom changes as the camera moves.
    """
    spacing = 2.0 ** math.ceil(math.log2(max(2 * PRECISE_REACH, 16 * math.dist(eye, target))))
    return np.array([round(coordinate / spacing) * spacing for coordinate in eye])


def anchors(positions: Floats) -> Floats:
    """For each (N, 3) position, a nearby point that its neighbours share. It is 0 in an ordinary level."""
    result: Floats = np.round(positions / (4 * PRECISE_REACH)) * (4 * PRECISE_REACH) + 0.0
    return result
