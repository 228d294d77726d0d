"""Trees with their levels of detail, bushes, grass, flowers and rocks."""

from random import Random

import numpy as np

from .noise import Array, blend, hashed, smooth
from .palette import BARK, DRY_GRASS, LUSH_GRASS, PETALS, ROCK, rgb
from .shape import Face, Shape, rotation, unit
from .solids import UNIT_SQUARE, lathe, lump

# Each has the colour in the depth of its crown and the colour at the top.
BROADLEAVES = {
    "oak": (rgb("27603f"), rgb("96c04a")),
    "maple": (rgb("b4522c"), rgb("ffc247")),
    "cherry": (rgb("c9668e"), rgb("ffd0dc")),
}
# Rows of x, y, z and radius.
_BOUGHS = np.array([(0, 4.5, 0, 1.45), (1.1, 3.3, 0.4, 1.25), (-0.9, 3.5, 0.8, 1.2), (-0.2, 3.2, -1.1, 1.3)])
_FAR_BOUGHS = np.array([(0, 4.4, -0.2, 1.5), (0.85, 3.3, 0.1, 1.35), (-0.75, 3.35, 0.1, 1.35)])
_BUSH = np.array([(0, 0.45, 0, 0.7), (0.6, 0.25, 0.2, 0.5), (-0.5, 0.25, 0.3, 0.48)])


def _foliage(
    boughs: Array, colors: tuple[Array, Array], material: str, *, fine: bool, cards: int = 0, leaves: str = "leaves"
) -> Shape:
    """Solid boughs, since layers of cut-outs are slow, with a fringe of leaf cards."""
    centres, radii = boughs[:, :3], boughs[:, 3]
    low, high = (centres[:, 1] - radii).min(), (centres[:, 1] + radii).max()
    shape, dice = Shape(), Random(7)

    def buried(points: Array, depth: float) -> bool:
        return bool((np.linalg.norm(points[:, None] - centres, axis=2) < depth * radii).all(axis=0).any())

    def add(material: str, points: Array, centre: Array, uvs: Array = None, light: float = 0) -> None:
        outward = unit(points - centre)
        normals = unit(outward + unit(points - centres.mean(axis=0)) * 0.7 + (0, 0.35, 0))
        sunny = 0.62 * smooth(low, high, points[:, 1]) + 0.3 * outward[:, 1] + 0.06 + light
        x, y = np.rint(points[:, :2] * 40 + 0.013).T
        sunny += 0.24 * hashed(x, y, 1)
        shape.add(material, blend(*colors, sunny.clip(0, 1)), points, normals, uvs)

    for number, (centre, radius) in enumerate(zip(centres, radii, strict=True)):
        size = radius * (0.94 if fine else 1.08 if cards else 1.16)
        for face in lump(material, colors[0], number, 0.1, fine=fine).moved(centre, 50 * number, 20, scale=size).faces:
            if not buried(face.points, 0.8):
                add(material, face.points, centre)
        for card in range(cards):
            y, angle = 1 - 1.7 * (card + 0.5) / cards, card * 2.39996  # a golden spiral covers a sphere evenly
            outward = np.array([np.sin(angle) * (1 - y * y) ** 0.5, y, np.cos(angle) * (1 - y * y) ** 0.5])
            turn = rotation(
                np.degrees(angle) + dice.uniform(-60, 60),
                -np.degrees(np.arcsin(y)) + dice.uniform(-55, 55),
                dice.uniform(0, 360),
            )
            points = (
                centre
                + outward * radius * 0.97
                + (np.array(UNIT_SQUARE) - 0.5) @ turn[:2] * radius * (1.05 if cards > 8 else 1.5)
            )
            if not buried(points.mean(axis=0)[None], 0.85):
                add(leaves, points, centre, UNIT_SQUARE, dice.uniform(-0.05, 0.15))
    return shape


def _trunk(sides: int, profile: Array) -> Shape:
    return lathe("paint", np.outer(np.linspace(1, 0.7, len(profile)), BARK), profile, sides, rounded=True)


def broadleaf(name: str) -> list[Shape]:
    colors = BROADLEAVES[name]
    trunk = _trunk(6, [(0.5, -0.4), (0.27, 0.35), (0.2, 1.4), (0.2, 3.2)])
    for yaw in (70, -50, 190):
        trunk += _trunk(4, [(0.15, 0), (0.08, 1.6)]).moved((0, 1.45, 0), yaw, 38)
    stick = _trunk(3, [(0.34, -0.4), (0.2, 3)])
    return [
        trunk + _foliage(_BOUGHS, colors, "swaying_crown", fine=True, cards=20),
        stick + _foliage(_BOUGHS, colors, "crown", fine=False, cards=7, leaves="far_leaves"),
        stick.made_of("distant") + _foliage(_FAR_BOUGHS, colors, "distant", fine=False),
    ]


def bush() -> list[Shape]:
    colors = rgb("2f7048"), rgb("86bd4c")
    return [
        _foliage(_BUSH, colors, "swaying_crown", fine=False, cards=9),
        _foliage(_BUSH * (1, 1, 1, 0.95), colors, "distant", fine=False),
    ]


def _fir_tiers(material: str, tiers: int, sides: int, *, jagged: bool) -> Shape:
    shape, dark, light = Shape(), rgb("16433f"), rgb("55964e")
    for tier in range(tiers):
        share = tier / tiers
        base, radius = 1.0 + 5.6 * share, 1.65 * (1 - 0.86 * share)
        angles = 2 * np.pi * (np.arange(sides) + tier * 0.37) / sides
        tips = np.arange(sides) % 2 == 0 if jagged else np.ones(sides, bool)
        outward = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
        ring = outward * np.where(tips, 1.08, 0.8)[:, None] * radius + np.outer(
            base + np.where(tips, -0.1, 0.2), (0, 1, 0)
        )
        apex = np.array([0, min(base + 1.0 + 6.2 / tiers, 7.4), 0])
        rim = blend(dark, light, np.where(tips, 0.42, 0.28) + 0.62 * share)
        peak = light if tier == tiers - 1 else blend(dark, light, 0.25 * share)
        for i in range(sides):
            j = (i + 1) % sides
            normals = unit(np.array([outward[i], outward[j], (outward[i] + outward[j]) / 2]) + np.array([0, 0.75, 0]))
            shape.add(material, [rim[i], rim[j], peak], [ring[i], ring[j], apex], normals)
            if jagged:
                shape.add(material, dark, [ring[j], ring[i], (0, base + 0.4, 0)])
    return shape


def fir() -> list[Shape]:
    return [
        _trunk(5, [(0.3, -0.5), (0.15, 1.8)]) + _fir_tiers("swaying_needles", 5, 12, jagged=True),
        _trunk(3, [(0.3, -0.5), (0.15, 1.8)]) + _fir_tiers("needles", 4, 7, jagged=False),
        _fir_tiers("distant", 3, 5, jagged=False),
    ]


def _blades(dice: Random, count: int, height: float) -> Shape:
    shape = Shape()
    for _ in range(count):
        tall = height * dice.uniform(0.6, 1)
        blade = [(-0.035, -0.03, 0), (0.035, -0.03, 0), (0, tall, tall * dice.uniform(0.1, 0.5))]
        leaf = Shape().add("grass", [LUSH_GRASS, LUSH_GRASS, DRY_GRASS * 1.08], blade, (0, 1, 0))
        shape += leaf.moved((dice.uniform(-0.2, 0.2), 0, dice.uniform(-0.2, 0.2)), dice.uniform(0, 360))
    return shape.with_backs(turn_normals=False)


def tuft() -> Shape:
    return _blades(Random(1), 7, 0.42)


def flowers() -> Shape:
    dice = Random(2)
    shape = _blades(dice, 4, 0.36)
    for color in (*PETALS[:3], *PETALS[1:3]):
        head = lathe("grass", color, [(0, -0.05), (0.065, 0), (0, 0.035)], 4)
        shape += head.moved((dice.uniform(-0.35, 0.35), dice.uniform(0.14, 0.3), dice.uniform(-0.35, 0.35)))
    return shape


def boulder() -> Shape:
    def weathered(face: Face) -> Array:
        return ROCK * (0.8 + 0.25 * smooth(-0.3, 0.7, face.points[:, 1:2]))

    return (
        lump("paint", ROCK, 5, 0.2)
        .moved((0, 0.15, 0), 0, 12, 20)
        .moved(scale=np.array([1.1, 0.75, 0.9]))
        .painted(weathered)
    )
