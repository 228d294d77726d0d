"""Pillars of layered rock with turf on top, which stand wherever the ground is steep."""

from functools import partial
from itertools import pairwise
from random import Random

import numpy as np

from . import landform, site
from .noise import Array, blend, hashed, mix, smooth
from .palette import GRASS, rgb
from .shape import Face, Shape, unit
from .solids import prism

_WARM_ROCK, _COOL_ROCK, _WET_ROCK = rgb("a8957f"), rgb("7c7f8c"), rgb("4f5a5c")


def _pillar(dice: Random, radius: float, bottom: float, top: float) -> Shape:
    sides = dice.choice((5, 6))
    angles = 2 * np.pi * (np.arange(sides) + dice.random() + [dice.uniform(-0.25, 0.25) for _ in range(sides)]) / sides
    outline = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    tilt = np.outer(outline @ (dice.uniform(-0.3, 0.3), 0, dice.uniform(-0.3, 0.3)), (0, 1, 0))

    def ring(y: float, size: float, rough: float = 0.22) -> Array:
        wobble = np.array([dice.uniform(-rough, rough) for _ in range(3 * sides)]).reshape(-1, 3)
        return outline * size + wobble + tilt + (0, y, 0)

    rings, tall = [ring(bottom, radius * 1.2)], top - bottom
    if tall > 6:
        ledge = bottom + tall * dice.uniform(0.4, 0.75)
        rings += [ring(ledge, radius * 1.16), ring(ledge + 0.45, radius * 0.98)]
    rings.append(ring(top - 0.45, radius * 0.94))
    color = blend(_WARM_ROCK, _COOL_ROCK, dice.random()) * dice.uniform(0.94, 1.06)
    shape = Shape()
    for number in range(len(rings) - 1):
        is_ledge = number == 1
        shape += prism(
            "paint",
            color * (1.1 if is_ledge else 1),
            *rings[number : number + 2],
            foot=1 if is_ledge else 0.74,
            caps="none",
        )
    shape = shape.painted(lambda face: blend(_WET_ROCK, face.colors, smooth(-1.2, 1.2, face.points[:, 1])))
    cap = GRASS * dice.uniform(0.85, 1) if top > 3.2 else color * 1.08
    return shape + prism("paint", cap, rings[-1], ring(top, radius * 0.76, 0), foot=0.8)


def _horn(dice: Random, radius: float, tall: float) -> Shape:
    """A peak of bare rock, whose facets are all triangles."""
    sides, shape = 7, Shape()
    rings = []
    for number, (size, share) in enumerate(((1.2, -0.9), (0.84, 0.2), (0.55, 0.55), (0.3, 0.82), (0.0, 1))):
        angles = 2 * np.pi * (np.arange(sides) + number / 2) / sides
        wobble = np.array([dice.uniform(-0.22, 0.22) for _ in range(3 * sides)]).reshape(-1, 3) * size**0.5
        ring = np.column_stack([size * np.sin(angles), np.full(sides, share), size * np.cos(angles)])
        rings.append((ring + wobble * (1, 0.5, 1)) * (radius, tall, radius))
    for lower, upper in pairwise(rings):
        for i in range(sides):
            for points in ([lower[i - 1], lower[i], upper[i - 1]], [lower[i], upper[i], upper[i - 1]]):
                if not np.allclose(points[1], points[2]):
                    lightness = np.array(points)[:, 1] / tall + dice.uniform(-0.15, 0.15)
                    shape.add("paint", blend(_COOL_ROCK * 0.9, _WARM_ROCK * 1.16, lightness.clip(0, 1)), points)
    return shape


def cliffs() -> Shape:
    columns, rows = (grid.ravel() for grid in np.meshgrid(np.arange(-200, 200), np.arange(-150, 110)))
    x, z = columns / 2, rows / 2
    ground, slope = landform.height(x, z), landform.slope(x, z)
    steepness = np.linalg.norm(slope, axis=1)
    open_ground = (landform.to_plot(x, z) > 2.2) & (landform.to_fresh_water(x, z) > 3.6) & (landform.to_path(x, z) > 3)
    by_waterfall = (np.abs(x - site.POOL[0]) < 4.8) & (z < 0)
    steep = np.flatnonzero(
        (steepness > 1.3)
        & ((z < -12) | (landform.inland(x, z) < 6))
        & (ground > 0.3)
        & (ground < 25)
        & open_ground
        & ~by_waterfall
    )

    dice, pillars, cores, taken = Random(5), [], [], np.zeros((0, 2))
    around = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]) * 4.5
    for i in steep[np.argsort(hashed(columns[steep], rows[steep], 7), kind="stable")]:
        place = np.array([x[i], z[i]])
        radius = 1.5 + 0.24 * min(steepness[i], 5) + 0.012 * max(abs(x[i]) - 40, 0)
        if (np.linalg.norm(taken - place, axis=1) < radius * 1.22).any():
            continue
        taken = np.vstack([taken, place])
        top = landform.height(*(place + 0.55 * slope[i] / steepness[i])) + dice.uniform(0.3, 1.5)
        bottom = max(landform.height(*(place + around).T).min() - 1, -0.8)
        radius *= dice.uniform(0.9, 1.2)
        pillars.append(_pillar(dice, radius, bottom, top).moved((x[i], 0, z[i])))
        cores.append((x[i], z[i], 0.68 * radius, top - 0.8))

    horns = (_horn(dice, radius, tall).moved(landform.on_ground(x, z)) for x, z, radius, tall in site.PEAKS)
    shape = Shape([*pillars, *horns]).made_of("rock")
    return _exposed(shape, np.array(cores)).painted(partial(_occluded, np.array(cores)))


def _occluded(cores: Array, face: Face) -> Array:
    """Darker beside a taller pillar that the face looks towards, which stands in for the shadows between them."""
    towards = cores[:, :2] - face.points[:, None, ::2]
    gaps = np.linalg.norm(towards, axis=2) - cores[:, 2]
    facing = smooth(-0.3, 0.5, unit(towards) @ face.normals[0, ::2] + face.normals[0, 1] * 0.3)
    shade = (facing * smooth(3.5, 0.3, gaps) * smooth(-1, 2, cores[:, 3] - face.points[:, 1:2])).max(axis=1)
    return face.colors * (1 - np.outer(shade, (0.4, 0.38, 0.3)))


def _exposed(shape: Shape, cores: Array) -> Shape:
    """Without the faces that lie wholly in the ground or in pillars, whose `cores` are x, z, radius and top."""
    a, b, c, d = np.array([face.points[[0, 1, 2, -1]] for face in shape.faces]).swapaxes(0, 1)
    samples = [mix(mix(a, b, u), mix(d, c, u), v) for u in (0, 0.5, 1) for v in (0, 0.33, 0.67, 1)]
    x, y, z = np.moveaxis(np.array(samples), -1, 0)
    buried = y < np.maximum(landform.height(x, z) - 0.3, -0.2)
    for core_x, core_z, radius, top in cores:
        buried |= (np.hypot(x - core_x, z - core_z) < radius) & (y < top)
    shape.faces = [face for face, hidden in zip(shape.faces, buried.all(axis=0), strict=True) if not hidden]
    return shape
