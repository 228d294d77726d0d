"""What stands in the tavern. Each piece stands on y = 0 and faces +z."""

from itertools import pairwise

import numpy as np

from .glb import Node, glb_bytes
from .noise import Array
from .palette import CREAM, GOLD, IRON, LUSH_GRASS, NAVY, OCHRE, RED, TEAL, TERRACOTTA, TIMBER, WHITE, WOOD
from .shape import Shape
from .solids import ball, beam, box, lathe, panel, rope

_PLAIN = np.ones(3)
_DARK_WOOD = TIMBER * 1.15


def ring(material: str, color: Array, radius: float, width: float) -> Shape:
    turn = np.linspace(-np.pi, np.pi, 6)
    return lathe(material, color, np.column_stack([radius + width / 2 * np.cos(turn), width / 2 * np.sin(turn)]), 16)


def candle() -> Shape:
    shape = lathe("brass", GOLD, [(0.07, 0), (0.02, 0.03), (0.02, 0.08), (0.05, 0.1), (0, 0.1)], 8, rounded=True)
    shape += lathe("paint", WHITE, [(0.025, 0.1), (0.025, 0.25), (0, 0.25)], 6)
    return shape + lathe("flame", _PLAIN, [(0, 0.25), (0.022, 0.28), (0, 0.35)], 5)


def chandelier(drop: float) -> Shape:
    """It hangs from `drop` above its ring."""
    shape = ring("trim", IRON, 0.48, 0.05)
    shape += Shape(candle().moved((0, 0, 0.48)).moved(yaw=60 * n) for n in range(6))
    chain = rope(IRON, [(0, 0, 0.48), (0, 0.6, 0), (0, drop, 0)], 0.02, "trim")
    return shape + Shape(chain.moved(yaw=120 * n + 30) for n in range(3))


def _bottle(color: Array) -> Shape:
    profile = [(0.06, 0), (0.065, 0.17), (0.022, 0.24), (0.022, 0.32), (0, 0.32)]
    return lathe("lacquer", color, profile, 8, rounded=True)


def _mug() -> Shape:
    shape = lathe("paint", [WOOD, WOOD, WHITE, WHITE], [(0.06, 0), (0.055, 0.13), (0.058, 0.135), (0, 0.16)], 8)
    return shape + rope(IRON, [(0.05, 0.03, 0), (0.1, 0.04, 0), (0.1, 0.1, 0), (0.05, 0.11, 0)], 0.016)


def table() -> Shape:
    shape = lathe("paint", _DARK_WOOD, [(0.34, 0), (0.3, 0.06), (0.08, 0.14), (0.07, 0.55), (0.2, 0.72)], 8)
    shape += lathe("lacquer", WOOD, [(0, 0.72), (0.6, 0.72), (0.62, 0.76), (0.6, 0.79), (0, 0.79)], 16)
    laid = _mug().moved((0.3, 0, 0.22), 40) + _mug().moved((-0.38, 0, 0.1), 160) + candle().moved((0.1, 0, -0.3))
    laid += _bottle(LUSH_GRASS * 0.6).moved((0.33, 0, -0.1))
    laid += lathe("paint", WHITE, [(0.08, 0), (0.2, 0.08), (0.18, 0.08), (0, 0.03)], 12, rounded=True).moved(
        (-0.08, 0, 0)
    )
    for n, color in enumerate((RED, RED, GOLD)):
        laid += ball("lacquer", color, 0.06, 8).moved((0, 0.11, 0.07)).moved((-0.08, 0, 0), 120 * n)
    return shape + laid.moved((0, 0.79, 0))


def stool() -> Shape:
    legs = Shape(beam(_DARK_WOOD, (0, 0, 0.22), (0, 0.44, 0.12), 0.05).moved(yaw=120 * n) for n in range(3))
    return legs + lathe("paint", WOOD, [(0, 0.43), (0.2, 0.43), (0.21, 0.48), (0, 0.5)], 10)


def _cushion(size: Array, at: Array) -> Shape:
    """A ball that is pushed out towards a box."""

    def squared(face):
        points = np.sign(face.points) * np.abs(face.points) ** 0.45
        return face._replace(points=points)

    return ball("velvet", _PLAIN, 1, 12).changed(squared).moved(at, scale=np.array(size) / 2)


def armchair() -> Shape:
    shape = _cushion((0.75, 0.34, 0.75), (0, 0.33, 0.03)) + _cushion((0.8, 0.95, 0.24), (0, 0.72, -0.33))
    shape += Shape(_cushion((0.2, 0.52, 0.76), (side * 0.42, 0.44, 0)) for side in (-1, 1))
    return shape + Shape(
        box("paint", TIMBER, (0.07, 0.22, 0.07), (x, 0, z)) for x in (-0.38, 0.38) for z in (-0.3, 0.3)
    )


def rug() -> Shape:
    radii, colors = (1.4, 1.3, 1.18, 1.1, 0.75, 0.68, 0), (NAVY, CREAM, NAVY, RED * 0.85, OCHRE, RED * 0.7)
    bands = zip(pairwise(radii), colors, strict=True)
    return Shape(lathe("paint", color, [(outer, 0), (inner, 0)], 24) for (outer, inner), color in bands)


def shelves() -> Shape:
    shape = box("planks", WOOD * 0.8, (1.5, 0.9, 0.5), (0, 0, 0.25))
    shape += box("paint", _DARK_WOOD, (1.6, 0.06, 0.58), (0, 0.9, 0.28), caps="both")
    colors = (LUSH_GRASS * 0.6, TERRACOTTA, NAVY, OCHRE * 0.8, TEAL * 0.8, RED * 0.7, WHITE)
    for row, y in enumerate((0.96, 1.6, 2.15)):
        if row:
            shape += box("paint", _DARK_WOOD, (1.5, 0.05, 0.28), (0, y - 0.05, 0.14), caps="both")
        for n in range(6):
            thing = _mug() if (n + row) % 3 == 0 else _bottle(colors[(2 * n + 3 * row) % 7])
            shape += thing.moved((-0.6 + 0.24 * n, y, 0.15), scale=0.9 + 0.1 * ((n * 5 + row) % 3))
    return shape


def mirror(width: float, height: float) -> Shape:
    corners = [(-width / 2, 0, 0), (width / 2, 0, 0), (width / 2, height, 0), (-width / 2, height, 0)]
    frame = Shape(beam(GOLD, a, b, 0.09, "brass", "both") for a, b in pairwise([*corners, corners[0]]))
    frame += Shape(ball("brass", GOLD, 0.085, 8).moved(at) for at in (*corners, (0, height + 0.06, 0)))
    return frame + panel("looking_glass", _PLAIN, (width, height), (0, 0, 0.01))


def clock() -> bytes:
    """A long-case clock, as a GLB file with one clip."""
    case = box("lacquer", _DARK_WOOD, (0.62, 0.45, 0.4)) + box("paint", NAVY * 0.5, (0.46, 1.3, 0.04), (0, 0.45, -0.15))
    case += Shape(box("lacquer", _DARK_WOOD, (0.06, 1.3, 0.32), (x, 0.45, 0)) for x in (-0.25, 0.25))
    case += box("lacquer", _DARK_WOOD, (0.64, 0.62, 0.4), (0, 1.75, 0), caps="both")
    case += box("lacquer", _DARK_WOOD, (0.74, 0.2, 0.46), (0, 2.37, 0), taper=0.3, caps="both")
    dial = lathe("paint", CREAM, [(0.25, 0), (0, 0)], 16) + ring("brass", GOLD, 0.26, 0.04)
    dial += Shape(box("paint", IRON, (0.018, 0.006, 0.05), (0, 0, 0.2)).moved(yaw=30 * n) for n in range(12))
    case += dial.moved((0, 2.06, 0.205), pitch=90) + ball("brass", GOLD, 0.06, 8).moved((0, 2.62, 0))
    bob = ball("brass", GOLD, 0.11, 12).moved((0, -1, 0), scale=np.array([1, 1, 0.35]))
    seconds = np.linspace(0, 12, 97)

    def hand(length: float) -> Shape:
        return beam(IRON * 0.6, (0, -0.03, 0), (0, length, 0), 0.022, caps="both")

    nodes = (
        Node("Clock", case),
        Node(
            "Pendulum",
            bob + beam(GOLD, (0, 0, 0), (0, -1, 0), 0.02, "brass"),
            (0, 1.8, 0.05),
            6 * np.sin(np.pi * seconds),
        ),
        Node("Long_hand", hand(0.2), (0, 2.06, 0.23), -30 * seconds - 60),
        Node("Short_hand", hand(0.13).moved(roll=55), (0, 2.06, 0.22)),
    )
    return glb_bytes(nodes, "tick", seconds)
