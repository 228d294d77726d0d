"""Half-timbered houses, each at three levels of detail."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .noise import Array
from .palette import (
    CREAM,
    GOLD,
    IRON,
    LUSH_GRASS,
    MINT,
    NAVY,
    OCHRE,
    PETALS,
    PLUM,
    RED,
    ROSE,
    SLATE,
    STONE,
    TEAL,
    TERRACOTTA,
    TIMBER,
    WHITE,
    WOOD,
)
from .shape import Shape
from .solids import beam, box, lathe, panel, sheet

_PLINTH, _STOREY, _JUT = 0.55, 2.3, 0.22
NEAR, MIDDLE, FAR = range(3)


class Design(NamedTuple):
    """The gables face along z and are `span` wide. With `turned`, the house shows a long side to the front."""

    span: float
    length: float
    storeys: int
    walls: Array
    roof: Array
    trim: Array
    turned: bool = False
    dormers: tuple[float, ...] = ()
    stone_ground_floor: bool = False
    awning: bool = False

    @property
    def eaves(self) -> float:
        return _PLINTH + _STOREY * self.storeys

    @property
    def rise(self) -> float:
        return self.span * 0.66

    @property
    def chimney_top(self) -> tuple[float, float, float]:
        x, z = -0.16 * self.span, -0.3 * self.length
        return (-z if self.turned else x), self.eaves + self.rise + 0.9, (x if self.turned else z)


DESIGNS = {
    "cottage": Design(4.2, 6.0, 1, WHITE, TERRACOTTA, TEAL, turned=True, dormers=(0.6,)),
    "inn": Design(
        5.4, 8.8, 2, CREAM, RED, NAVY, turned=True, dormers=(-2.2, 2.2), stone_ground_floor=True, awning=True
    ),
    "townhouse": Design(4.4, 5.2, 2, OCHRE, SLATE, RED, stone_ground_floor=True),
    "bakery": Design(4.4, 5.2, 2, ROSE, TERRACOTTA, TEAL, awning=True),
    "boathouse": Design(4.4, 5.2, 1, MINT, TEAL, RED),
}


def roof(color: Array, span: float, length: float, rise: float, detail: int) -> Shape:
    """Its eaves flare and its ridge sags. y = 0 is the top of the walls."""
    over = min(0.5, span * 0.16)
    x = np.array([span / 2 + over, span * 0.42, span * 0.2, 0])
    y = np.array([-over * 0.55, rise * 0.2, rise * 0.62, rise + 0.22]) + 0.12
    z = np.linspace(1, -1, (5, 3, 2)[detail])
    sag = np.outer(y.clip(0), (z * z - 1) * 0.07)
    points = np.stack(np.broadcast_arrays(x[:, None], y[:, None] + sag, z * (length / 2 + over * 0.8)), axis=-1)
    climbed = np.append(0, np.cumsum(np.hypot(np.diff(x), np.diff(y))))
    uvs = np.stack([-points[..., 2], np.broadcast_to(climbed[:, None], sag.shape)], axis=-1) / 2.6
    side = sheet("tiles", np.outer((0.9, 0.97, 1.03, 1.1), color)[:, None], points, uvs)
    below = points - (0, 0.2, 0)
    side += sheet("paint", TIMBER * 0.8, below[:, [-1, 0]], rounded=False)
    for lower, upper in ((below[0], points[0]), (below[::-1, 0], points[::-1, 0]), (below[:, -1], points[:, -1])):
        side += sheet("paint", TIMBER * 1.15, [lower, upper], rounded=False)
    ridge = Shape(beam(color * 0.8, a, b, 0.2, caps="both") for a, b in pairwise(points[-1]))
    return side + side.moved(yaw=180) + (ridge if detail < FAR else Shape())


def window(trim: Array, detail: int, *, shutters: bool = True) -> Shape:
    """It faces +z from z = 0, with its sill at y = 0."""
    shape = panel("window", np.ones(3), (0.62, 0.85), (0, 0.03, 0.06))
    if detail == FAR:
        return shape
    shape += panel("paint", TIMBER, (0.8, 1.03), (0, -0.06, 0.04))
    for side in (-0.57, 0.57) if shutters else ():
        shape += panel("paint", trim, (0.32, 0.93), (side, 0, 0.09))
    shape += panel("paint", TIMBER, (0.06, 0.85), (0, 0.03, 0.08)) + panel(
        "paint", TIMBER, (0.62, 0.06), (0, 0.46, 0.08)
    )
    if detail == NEAR and shutters:
        shape += box("paint", WOOD, (0.9, 0.18, 0.24), (0, -0.22, 0.14), caps="both")
        shape += box("paint", LUSH_GRASS, (0.86, 0.12, 0.24), (0, -0.04, 0.15), taper=0.8)
        for place, color in zip((-0.3, 0, 0.3), (PETALS[0], PETALS[2], PETALS[0]), strict=True):
            shape += lathe("paint", color, [(0.1, 0), (0, 0.13)], 4).moved((place, 0.04, 0.2))
    return shape


def door(color: Array) -> Shape:
    def arch(half: float, z: float) -> Array:
        angles = np.linspace(0, np.pi, 6)
        return [(-half, 0, z), (half, 0, z), *((half * np.cos(a), 1.55 + half * np.sin(a), z) for a in angles)]

    shape = Shape().add("paint", TIMBER, arch(0.64, 0.13))
    shape.add("planks", color, arch(0.5, 0.15), (0, 0, 1), np.array(arch(0.5, 0))[:, 1::-1] / 1.6)
    shape += panel("paint", GOLD, (0.09, 0.09), (0.32, 0.95, 0.17))
    return shape.moved((0, 0.22, 0)) + box("paint", STONE, (1.5, 0.42, 0.9), (0, -0.2, 0.3), foot=0.7)


def awning(color: Array, width: float) -> Shape:
    shape, edges = Shape(), np.linspace(-width / 2, width / 2, 2 * round(width / 0.7) + 2)
    for number, (left, right) in enumerate(pairwise(edges)):
        stripe = WHITE if number % 2 else color
        shape.add("paint", stripe, [(left, -0.45, 1.1), (right, -0.45, 1.1), (right, 0, 0), (left, 0, 0)])
        shape.add("paint", stripe, [(left, -0.45, 1.1), ((left + right) / 2, -0.68, 1.1), (right, -0.45, 1.1)])
    return shape.with_backs()


def _wall(design: Design, width: float, storey: int, detail: int, *, entrance: bool) -> Shape:
    """What is fixed to one storey of one wall, which faces +z from z = 0."""
    shape, bays = Shape(), max(2, round(width / 2.1))
    edges = np.linspace(-width / 2, width / 2, bays + 1)
    for bay, x in enumerate((edges[:-1] + edges[1:]) / 2):
        if entrance and bay == (bays - 1) // 2:
            shape += door(design.trim).moved((x, -_PLINTH, 0))
        else:
            shape += window(design.trim, detail).moved((x, 0.85, 0))
    if detail < FAR and not (storey == 0 and design.stone_ground_floor):
        shape += beam(TIMBER, (edges[0], 0, 0), (edges[0], _STOREY, 0), 0.22)
        shape += Shape(panel("paint", TIMBER, (0.16, _STOREY), (x, 0, 0.03)) for x in edges[1:-1])
        for y in (0.04, _STOREY - 0.08):
            rail = beam(TIMBER, (edges[0], y, 0), (edges[-1], y, 0), 0.18)
            shape += rail if detail == NEAR else panel("paint", TIMBER, (width, 0.2), (0, y - 0.1, 0.05))
    shape = _without_shadow(shape)
    if entrance and design.awning:
        shape += awning(design.trim, width * 0.86).moved((0, _STOREY + 0.02, 0.1))
    return shape


def gable(color: Array, span: float, rise: float, material: str = "paint") -> Shape:
    return Shape().add(material, np.outer((1, 1, 0.8), color), [(-span / 2, 0, 0), (span / 2, 0, 0), (0, rise, 0)])


def _without_shadow(details: Shape) -> Shape:
    """What lies flat on a wall would cost in every shadow cascade, and show in none."""
    return details.changed(lambda face: face._replace(material="trim") if face.material == "paint" else face)


def house(design: Design, detail: int) -> Shape:
    shape = box("masonry", STONE, (design.span + 0.2, _PLINTH + 0.6, design.length + 0.2), (0, -0.6, 0), foot=0.6)
    for storey in range(design.storeys):
        span, length = design.span + 2 * _JUT * storey, design.length + 2 * _JUT * storey
        floor = _PLINTH + _STOREY * storey
        material, color = (
            ("masonry", STONE * 1.08) if storey == 0 and design.stone_ground_floor else ("paint", design.walls)
        )
        shape += box(material, color, (span, _STOREY, length), (0, floor, 0), foot=0.88, caps="both")
        for side in range(4):
            width, out = (length, span) if side % 2 else (span, length)
            wall = _wall(
                design,
                width,
                storey,
                MIDDLE if side == 2 + design.turned and detail == NEAR else detail,
                entrance=storey == 0 and side == design.turned,
            )
            shape += wall.moved((0, floor, out / 2)).moved(yaw=90 * side)

    end = window(design.trim, detail, shutters=False).moved((0, 0.45, 0))
    if detail < FAR:
        end += panel("paint", TIMBER, (span * 0.42, 0.14), (0, 1.6, 0.03)) + panel(
            "paint", TIMBER, (0.14, design.rise - 1.7), (0, 1.7, 0.03)
        )
        end += Shape(beam(TIMBER, (side * span * 0.3, 0, 0), (side * 0.5, 1.6, 0), 0.12) for side in (-1, 1))
    end = (gable(design.walls, span, design.rise) + _without_shadow(end)).moved((0, design.eaves, length / 2))
    shape += end + end.moved(yaw=180) + roof(design.roof, span, length, design.rise, detail).moved((0, design.eaves, 0))
    for place in design.dormers:
        dormer = box("paint", design.walls, (1.3, 1.3, 1.8)) + gable(design.walls, 1.3, 0.7).moved((0, 1.3, 0.9))
        dormer += _without_shadow(window(design.trim, detail, shutters=False)).moved((0, 0.36, 0.9))
        dormer += roof(design.roof, 1.3, 2.0, 0.7, FAR).moved((0, 1.3, 0))
        shape += dormer.moved((span / 2 - 1.15, design.eaves + 0.2, place), 90)
    shape = shape.moved(yaw=-90 * design.turned)
    x, top, z = design.chimney_top
    shape += box("masonry", STONE, (0.85, 2.8, 0.85), (x, top - 3.1, z), taper=0.85)
    shape += box("paint", STONE * 0.9, (0.92, 0.16, 0.92), (x, top - 0.3, z), caps="both")
    return shape + box("paint", TERRACOTTA * 0.8, (0.36, 0.3, 0.36), (x, top - 0.14, z))


def chapel(detail: int) -> Shape:
    nave = box("masonry", WHITE, (5.4, 4.6, 7), (0, -0.6, 0), foot=0.75) + roof(PLUM, 5.4, 7, 3.6, detail).moved(
        (0, 4, 0)
    )
    for yaw in (0, 180):
        nave += gable(WHITE, 5.4, 3.6, "masonry").moved((0, 4, 3.5)).moved(yaw=yaw)
        for z in (-2, 0, 2):
            nave += (
                window(NAVY, detail, shutters=False)
                .moved((z, 1.4, 2.7), scale=np.array([1, 1.8, 1]))
                .moved(yaw=yaw + 90)
            )
    tower = box("masonry", WHITE, (3, 9.6, 3), (0, -0.6, 0), foot=0.8) + door(RED).moved((0, 0, 1.42))
    tower += Shape(box("paint", STONE, (3.3, 0.24, 3.3), (0, y, 0), caps="both") for y in (5.2, 9, 11))
    tower += lathe("paint", GOLD, [(0, 9.8), (0.6, 9.7), (0.4, 10.1), (0.3, 10.7), (0, 11)], 8, rounded=True)
    tower += lathe("tiles", TEAL, [(2.7, 11.2), (1.5, 12.2), (0.7, 14), (0, 16.6)], 4)
    tower += lathe("paint", GOLD, [(0, 16.3), (0.22, 16.7), (0.04, 17), (0, 17.8)], 5)
    clock = lathe("paint", [NAVY, NAVY, CREAM, CREAM], [(0.9, 0), (0.76, 0.08), (0.75, 0.08), (0, 0.08)], 14).moved(
        pitch=90
    )
    clock += beam(IRON, (0, 0, 0.1), (0, 0.6, 0.1), 0.08) + beam(IRON, (0, 0, 0.1), (0.34, -0.26, 0.1), 0.1)
    for side in range(4):
        tower += (clock.moved((0, 7.3, 1.5)) + box("masonry", WHITE, (0.6, 1.8, 0.6), (1.15, 9.2, 1.15))).moved(
            yaw=90 * side
        )
    return nave.moved((0, 0, -1.4)) + tower.moved((0, 0, 3.2))
