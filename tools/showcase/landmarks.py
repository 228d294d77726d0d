"""The lighthouse, windmill, glasshouse, fountain, bridge and jetty."""

from itertools import pairwise
from random import Random

import numpy as np

from . import site
from .houses import MIDDLE, door, window
from .noise import Array
from .palette import CREAM, DRIFTWOOD, IRON, LUSH_GRASS, NAVY, PETALS, RED, STONE, TERRACOTTA, TIMBER, WHITE, WOOD
from .shape import Shape
from .solids import beam, box, lathe, lump, panel, rope, sheet

WINDMILL_HUB = (0, 8.2, 3.2)
LIGHTHOUSE_LAMP = 13.3
BRIDGE_HALF_LENGTH = 5.0


def lighthouse() -> Shape:
    shape = lathe("masonry", np.outer((0.7, 1, 1), STONE), [(2.7, -1), (2.55, 0.5), (2.1, 0.6)], 12, repeats=(6, 0.8))
    for band, (low, high) in enumerate(pairwise(np.linspace(0.5, 12, 6))):
        profile = [(2.25 - y * 0.075, y) for y in (low, high)]
        shape += lathe("paint", RED if band % 2 else WHITE, profile, 16, rounded=True)
    shape += lathe("paint", WHITE * 0.9, [(1.35, 11.4), (2.1, 12), (2.1, 12.2), (1.1, 12.2), (1.1, 12.6)], 12)
    shape += lathe("lamp", np.ones(3), [(1, 12.6), (1, 14.1)], 8)
    shape += lathe("paint", RED, [(0, 14.1), (1.5, 14.1), (0.8, 14.9), (0.12, 15.4), (0.2, 15.7), (0, 16.3)], 12)
    for yaw in range(0, 360, 45):
        rail = beam(IRON, (-0.8, 13, 1.9), (0.8, 13, 1.9), 0.08) + beam(IRON, (0.8, 12.2, 1.9), (0.8, 13, 1.9), 0.08)
        shape += (rail + beam(IRON, (0.39, 12.6, 0.94), (0.39, 14.1, 0.94), 0.1)).moved(yaw=yaw)
    for y, yaw in ((5.6, 0), (9.9, 0), (3.4, 90), (7.9, 90)):
        shape += window(NAVY, MIDDLE, shutters=False).moved((0, y, 2.22 - y * 0.075), pitch=-4).moved(yaw=yaw)
    return shape + door(NAVY).moved((0, 0.3, 2.12))


def windmill() -> Shape:
    shape = lathe("masonry", np.outer((0.7, 1, 1), STONE), [(2.95, -0.8), (2.75, 2.6), (2.5, 2.7)], 8)
    shape += lathe("paint", np.outer((1, 0.9), CREAM), [(2.6, 2.6), (1.85, 7.4)], 8)
    shape += lathe("tiles", TERRACOTTA, [(0, 7.3), (2.4, 7.3), (1.9, 8.6), (1, 9.7), (0, 10.4)], 8)
    shape += beam(TIMBER, (0, WINDMILL_HUB[1], 1), WINDMILL_HUB, 0.4) + door(RED).moved((0, 0, 2.55))
    for yaw in (0, 90, 270):
        shape += window(RED, MIDDLE).moved((0, 4.2, 2.2), pitch=-8).moved(yaw=yaw)
    return shape


def sails() -> Shape:
    """They turn about the model's z axis."""
    arm = beam(TIMBER, (0, 0, 0.1), (0, 6.2, 0.1), 0.18, caps="top") + beam(
        WOOD, (1.45, 1.3, 0.1), (1.45, 6, 0.1), 0.08
    )
    arm += Shape(beam(WOOD, (0, y, 0.1), (1.5, y, 0.1), 0.07) for y in np.linspace(1.3, 6, 6))
    arm += panel("paint", WHITE, (1.35, 4.7), (0.75, 1.3, 0.04)).with_backs()
    hub = lathe("paint", RED, [(0.45, -0.1), (0.4, 0.3), (0, 0.5)], 8).moved(pitch=90)
    return (hub + Shape(arm.moved(roll=roll) for roll in (25, 115, 205, 295))).made_of("sails")


def glasshouse(*, near: bool) -> Shape:
    section = np.array([(2.4, 0.6), (2.4, 2.3), (1.5, 3.5), (0, 4.1), (-1.5, 3.5), (-2.4, 2.3), (-2.4, 0.6)])
    ribs = np.array([[(x, y, z) for z, y in section] for x in np.linspace(-4, 4, 7)])
    shape = sheet("glass", np.ones(3), ribs[[0, -1]].swapaxes(0, 1), rounded=False)
    shape.add("glass", np.ones(3), ribs[0]).add("glass", np.ones(3), ribs[-1, ::-1])
    shape += Shape(rope(WHITE, rib, 0.1) for rib in ribs)
    shape += Shape(beam(WHITE, a, b, 0.1) for a, b in zip(ribs[0], ribs[-1], strict=True))
    for x in (-4, 4):
        shape += Shape(beam(WHITE, (x, 0.6, z), (x, 3.78, z), 0.1) for z in (-0.75, 0.75))
        shape += beam(WHITE, (x, 2.3, -2.4), (x, 2.3, 2.4), 0.1) + box(
            "masonry", STONE, (0.3, 1, 4.5), (x, -0.4, 0), foot=0.7
        )
    for z in (-2.4, 2.4):
        shape += box("masonry", STONE, (8.3, 1, 0.3), (0, -0.4, z), foot=0.7)
    shape += Shape(lathe("paint", WHITE, [(0.08, 4.1), (0, 4.55)], 4).moved((x, 0, 0)) for x in ribs[:, 0, 0])
    shape += box("paint", TIMBER, (7.8, 0.3, 4.6))
    dice = Random(3)
    for number, (x, z) in enumerate((x, z) for x in np.linspace(-3.1, 3.1, 5) for z in (-1.2, 1.4)):
        size = 0.5 + 0.1 * (number % 3) + 0.25 * (z < 0)
        plant = lathe("paint", TERRACOTTA, [(0.25, 0.3), (0.38, 0.95), (0, 0.9)], 7) + beam(
            TIMBER, (0, 0.9, 0), (0, 1.5, 0), 0.08
        )
        plant += lump("crown", LUSH_GRASS * dice.uniform(0.9, 1.25), number, 0.12, fine=near).moved(
            (0, 1.05 + size * 1.1, 0), scale=size
        )
        for fruit in range(7 * near):
            berry = lathe("paint", PETALS[number % 3 % 2], [(0, -0.11), (0.11, 0), (0, 0.11)], 4).moved((0, 0, size))
            plant += berry.moved((0, 1.05 + size * 1.1, 0), fruit * 137, dice.uniform(-55, 20))
        shape += plant.moved((x, 0, z))
    return shape


def fountain() -> Shape:
    shape = lathe("masonry", np.outer((0.7, 1), STONE), [(1.8, -0.2), (1.8, 0.5)], 10)
    shape += lathe(
        "paint", STONE * 1.08, [(1.8, 0.5), (1.92, 0.52), (1.92, 0.68), (1.55, 0.68), (1.55, 0.3), (0, 0.3)], 10
    )
    shape += lathe(
        "paint", STONE, [(0.45, 0.3), (0.2, 0.8), (0.25, 1.3), (0.85, 1.6), (0.85, 1.7), (0.7, 1.6), (0, 1.6)], 10
    )
    shape += lathe("paint", STONE, [(0.15, 1.6), (0.1, 2.1), (0.22, 2.3), (0, 2.6)], 8)
    water = lathe("stream", np.ones(3), [(1.6, 0.5), (0, 0.5)], 10) + lathe(
        "stream", np.ones(3), [(0.8, 1.66), (0, 1.66)], 10
    )
    shape += water.changed(lambda face: face._replace(uvs=face.points[:, ::2] / 2.5))
    angles = np.linspace(0, 1, 5)
    jet = np.array([[(side, 1.7 - 1.25 * t * t, 0.82 + 0.45 * t) for side in (-0.06, 0.06)] for t in angles[::-1]])
    uvs = np.array([[(u, -t / 2) for u in (0.1, 0.2)] for t in angles[::-1]])
    return shape + Shape(
        sheet("waterfall", np.ones(3), jet, uvs).with_backs().moved(yaw=yaw) for yaw in range(0, 360, 72)
    )


def bridge_deck(x: Array) -> Array:
    """Its height at a distance from its middle."""
    return 1.85 + 1.15 * np.cos(np.clip(x / BRIDGE_HALF_LENGTH, -1, 1) * np.pi / 2) ** 1.4


def bridge() -> Shape:
    x = np.linspace(-BRIDGE_HALF_LENGTH, BRIDGE_HALF_LENGTH, 17)
    deck, arch = bridge_deck(x), -0.2 + 2.6 * np.sqrt(np.clip(1 - (x / 3.1) ** 2, 0, 1))

    def strip(material: str, color: Array, lower: tuple[Array, float], upper: tuple[Array, float]) -> Shape:
        rows = [np.column_stack([x, y, np.full_like(x, z)]) for y, z in (lower, upper)]
        return sheet(material, color, rows, rounded=False)

    half = strip("masonry", STONE, (arch, 1.5), (deck + 0.5, 1.5)) + strip(
        "masonry", STONE, (deck + 0.5, 1.15), (deck, 1.15)
    )
    half += strip("masonry", STONE * 0.95, (deck, 1.15), (deck, 0)) + strip(
        "paint", STONE * 0.6, (arch, 0), (arch, 1.5)
    )
    half += rope(STONE * 1.1, np.column_stack([x, deck + 0.5, np.full_like(x, 1.33)])[::2], 0.42)
    half += rope(STONE * 0.85, np.column_stack([x, arch, np.full_like(x, 1.42)])[3:-3], 0.3)
    half += Shape(box("masonry", STONE, (0.66, 2, 0.66), (end, 0.9, 1.33), foot=0.7) for end in x[[0, -1]])
    return half + half.moved(yaw=180)


def jetty() -> Shape:
    shape, dice, top = Shape(), Random(6), site.JETTY_TOP
    start, end = site.JETTY_Z
    for z in np.arange(start, end, 0.44):
        plank = box("paint", DRIFTWOOD * dice.uniform(0.84, 1.04), (2.4 + dice.uniform(0, 0.25), 0.09, 0.39), foot=0.6)
        shape += plank.moved((dice.uniform(-0.06, 0.06), top - 0.09, z), dice.uniform(-1.5, 1.5))
    shape += box(
        "paint", TIMBER * 0.7, (2.1, 0.25, end - start - 0.4), (0, top - 0.35, (start + end) / 2 - 0.2), caps="both"
    )
    for side in (-1.25, 1.25):
        places = np.arange(end - 0.4, start, -3.2)
        for z in places:
            colors = [TIMBER * (0.5, 0.75, 0.7), TIMBER, WOOD * 0.9, DRIFTWOOD]
            post = lathe("paint", colors, [(0.17, -0.6), (0.16, 0.5), (0.15, top + 0.55), (0, top + 0.6)], 6)
            shape += post.moved((side, 0, z), 0, dice.uniform(-2, 2), dice.uniform(-2, 2))
        for far, near in pairwise(places[2:]):
            shape += rope(
                CREAM, [(side, top + 0.42 - t * (1 - t), far + (near - far) * t) for t in np.linspace(0, 1, 5)], 0.04
            )
    return shape.moved((site.JETTY_X, 0, 0))
