"""Lamps and glowing points as one table, and the light that they send to points. It follows lamps.frag.

A source's light has two parts. Within `near` it is worked out exactly: by the shaders for a lamp, and by rays that
happen to hit for a glowing surface. The rest, its tail, is smooth, and is sampled with a few shadow rays.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.baking.light.inputs import Lamp
from engine.baking.light.tracing.rays import Tracer, dot, sphere, towards
from engine.baking.light.tracing.surfaces import Space
from engine.core.arrays import LUMINANCE, Bools, Floats, Ints, Vec3, normalized
from engine.formats.level.schema import FALLOFFS
from engine.scene.environment import lamp_sides

BALL, ONE_FACE, TWO_FACES = range(3)
_SQUARE, _INVERSE, _LINEAR = map(FALLOFFS.index, ("square", "inverse", "linear"))
_PLACES = 89  # on a lamp, which the rays to it take in turn
_ON_BALL = sphere(_PLACES)[np.arange(_PLACES) * 34 % _PLACES]
_LATTICE = (np.arange(_PLACES)[:, None] * (37, 77) % _PLACES + 0.5) / _PLACES  # Fibonacci's, shuffled
_ON_SIDES = (2 * _LATTICE - 1).astype(np.float32)
ON_DISC = np.sqrt(_LATTICE[:, :1]) * np.cos(2 * np.pi * (_LATTICE[:, 1:] - (0, 0.25)))


class Sources(NamedTuple):
    """Columns, in the bake's space."""

    positions: Floats
    colors: Floats  # times the intensity
    ranges: Floats
    near: Floats
    laws: Ints  # into FALLOFFS
    axes: Floats
    faces: Ints  # BALL, ONE_FACE or TWO_FACES
    cones: Floats  # (n, 2): the scale and the offset of the cosine from the axis
    sides: Floats  # (n, 2, 3), from the centre to the edges
    radii: Floats
    softening: Floats  # is added to the squared distance, which keeps the light finite close by
    fixtures: Floats  # how far from the source a shadow ray stops; infinite where it casts no shadows

    def take(self, index: Ints | Bools | slice) -> "Sources":
        return Sources._make(column[index] for column in self)

    @property
    def tails(self) -> "Sources":
        return self.take((self.near < self.ranges) & self.colors.any(axis=1))


def lamp_sources(lamps: Sequence[tuple[Lamp, Vec3]], space: Space, spacing: float) -> Sources:
    """Each is exact as far as it reaches."""

    def row(lamp: Lamp, color: Vec3) -> tuple[object, ...]:
        axis = normalized(space.direction(lamp.direction or (0, -1, 0)))
        inner, outer = np.cos(np.radians(lamp.cone or (0, 0))).tolist()
        scale = 1 / max(inner - outer, 1e-3)
        sides = np.zeros((2, 3))
        if lamp.size and lamp.direction:
            sides = space.direction(lamp_sides(lamp.direction, lamp.roll)) * np.array(lamp.size)[:, None] / 2
        shape = ONE_FACE if lamp.size else BALL, (scale, -outer * scale) if lamp.cone else (0, 1), sides, lamp.radius
        # A patch that all but touches the lamp would stand for more light than the lamp has.
        size = max(min(lamp.range / 200, spacing), 0.2 * spacing, lamp.radius)
        reach = lamp.range, lamp.range, FALLOFFS.index(lamp.falloff)
        return (
            space.point(lamp.position),
            color,
            *reach,
            axis,
            *shape,
            size**2,
            lamp.fixture if lamp.shadows else np.inf,
        )

    rows = [row(*each) for each in lamps] or [row(Lamp((0, 0, 0), 0), (0, 0, 0))]
    return Sources._make(np.array(column, np.float32) for column in zip(*rows, strict=True))


def window(distances: Floats, reach: Floats | float) -> Floats:
    """From 1 at the source to 0 at `reach`."""
    used = np.square(distances / np.maximum(reach, np.maximum(distances, 1e-20)))
    result: Floats = np.square(1 - used * used)
    return result


class Shine(NamedTuple):
    """What each point gets from a white source of intensity 1, if it faces it and nothing is in the way."""

    directions: Floats
    clear: Floats  # how far a shadow ray must get
    amounts: Floats


def shine(sources: Sources, points: Floats, *, tail: bool = False) -> Shine:
    """`sources` has one row, or one for each point."""
    targets = sources.positions
    if sources.sides.any() or sources.radii.any():
        places = np.arange(len(points)) % _PLACES
        targets = targets + (_ON_SIDES[places, :, None] * sources.sides).sum(axis=1)
    directions, distances = towards(points, targets)
    squared = np.maximum(distances**2, sources.softening)
    amounts = window(distances, sources.near)
    amounts = (window(distances, sources.ranges) - amounts if tail else amounts) / squared
    if (sources.laws != _SQUARE).any():
        left = np.maximum(1 - distances / np.maximum(sources.ranges, 1e-20), 0)
        others = np.where(sources.laws == _LINEAR, left, left > 0)
        by_inverse = np.where(sources.laws == _INVERSE, amounts * np.sqrt(squared), others)
        amounts = np.where(sources.laws == _SQUARE, amounts, by_inverse)
    if sources.faces.any() or sources.cones[:, 0].any():
        cosines = -dot(directions, sources.axes)
        amounts = amounts * np.square((cosines * sources.cones[:, 0] + sources.cones[:, 1]).clip(0, 1))
        shown = np.maximum(cosines, cosines * np.where(sources.faces == TWO_FACES, -1, 0))
        amounts = amounts * np.where(sources.faces == BALL, 1, shown)
    to_surface = distances
    if sources.radii.any():
        to_centre = targets - points
        directions = towards(points, targets + _ON_BALL[places] * sources.radii[:, None])[0]
        along = dot(to_centre, directions)
        aside = to_centre - directions * along[:, None]
        to_surface = along - np.sqrt((sources.radii**2 - dot(aside, aside)).clip(0))
    clear = np.minimum(to_surface, distances - sources.fixtures / np.abs(directions).max(axis=1).clip(0.5))
    return Shine(directions, clear, amounts.astype(np.float32))


def sample_tails(
    sources: Sources, tracer: Tracer, points: Floats, groups: Ints, rays: int, normals: Floats | None = None
) -> tuple[Floats, Floats]:
    """Two arrays of (points, rays, 3): directions, and the light along them, which adds up to that of all the tails.

    Points with the same number in `groups` are neighbours, and share the odds by which they choose sources. With
    `normals`, no ray is cast behind a point.
    """
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    spreads = np.zeros(len(first), np.float32)
    np.maximum.at(spreads, groups, towards(points[first][groups], points)[1])
    odds = _odds(sources, points[first], spreads[:, None])
    offsets = (np.arange(len(points))[:, None] * 0.618034 + 0.5) % 1
    marks = groups[:, None] + (np.arange(rays) + offsets) / rays
    chosen = np.searchsorted(odds.cumsum(), marks.ravel()).clip(max=odds.size - 1)
    picked, origins = sources.take(chosen % odds.shape[1]), np.repeat(points, rays, axis=0)
    directions, clear, amounts = shine(picked, origins, tail=True)
    if normals is not None:
        amounts *= dot(directions, np.repeat(normals, rays, axis=0)) > 0
    light = picked.colors * (amounts / np.maximum(odds.ravel()[chosen] * rays, 1e-20)).astype(np.float32)[:, None]
    cast = np.flatnonzero((amounts > 0) & (clear > 0))
    light[cast] *= tracer.passing(origins[cast], directions[cast], clear[cast])
    return directions.reshape(-1, rays, 3), light.reshape(-1, rays, 3)


def _odds(sources: Sources, centres: Floats, spreads: Floats) -> Floats:
    """(groups, sources). Each row adds up to 1, and is 0 only where no light can arrive."""
    squared = sum((centres[:, axis, None] - sources.positions[:, axis]) ** 2 for axis in range(3))
    above = centres @ sources.axes.T - dot(sources.positions, sources.axes)
    above = np.where(sources.faces == ONE_FACE, above, np.abs(above)) + spreads
    soft = squared + spreads**2 + sources.softening + (sources.near / 2) ** 2
    facing = np.where(sources.faces == BALL, 1, above.clip(0) / np.sqrt(soft))
    reaches = squared < np.minimum(sources.ranges + spreads, 1e18) ** 2
    # The root keeps a bright source behind a wall from taking every ray.
    odds = np.sqrt(sources.colors @ LUMINANCE * facing * reaches / soft, dtype=np.float64) + 1e-30
    result: Floats = odds / odds.sum(axis=1, keepdims=True)
    return result
