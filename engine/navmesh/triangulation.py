"""Cutting faces into triangles without losing a corner.

A corner on a straight side means nothing to a picture, but in a navmesh it is where two neighbours join on.
"""

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, concatenated_ranges, normalized
from engine.formats.models.geometry.polygons import Polygons

LEAST_WIDTH = 2e-6  # three points on a line stay within this of it when they are rounded to six decimals
_MOST_CORNERS_CLIPPED = 2_000


def triangulate(polygons: Polygons) -> Ints:
    """(T, 3) vertices: n - 2 triangles for each face of n corners, with no sliver where one can be avoided."""
    cut, counts = polygons.triangulate()
    if len(cut) == len(polygons.sizes) and len(polygons.corners) == 3 * len(cut):
        return polygons.corners[cut]
    wanted = polygons.sizes - 2
    firsts = np.cumsum(wanted) - wanted
    triangles = np.zeros((int(wanted.sum()), 3), np.int32)
    triangles[concatenated_ranges(firsts, counts)] = polygons.corners[cut]
    sound = np.logical_and.reduceat(has_area(polygons.positions, triangles), firsts)
    for face in np.flatnonzero(~sound & (wanted > 1)).tolist():
        if counts[face] < wanted[face] or wanted[face] < _MOST_CORNERS_CLIPPED:
            vertices = polygons.corners[polygons.corners_of(np.array([face]))]
            triangles[firsts[face] : firsts[face] + wanted[face]] = vertices[_clip_ears(polygons.positions[vertices])]
    return triangles


def has_area(positions: Floats, triangles: Ints) -> Bools:
    """Which triangles are wider than rounding can explain."""
    a, b, c = (positions.take(triangles[:, corner], axis=0) for corner in range(3))
    longest = np.maximum.reduce([np.linalg.norm(edge, axis=1) for edge in (b - a, c - b, a - c)])
    wide: Bools = np.linalg.norm(np.cross(b - a, c - a), axis=1) > longest * LEAST_WIDTH
    return wide


def _clip_ears(points: Floats) -> Ints:
    """Takes only ears that no other corner touches, so that what is left always has an area too."""
    points = points - points[0]
    normal = normalized(np.cross(points, np.roll(points, -1, axis=0)).sum(axis=0))
    across = normalized(np.cross(normal, np.eye(3)[np.abs(normal).argmin()]))
    flat: list[complex] = (points @ across + 1j * (points @ np.cross(normal, across))).tolist()

    def left_of(start: int, end: int, point: int) -> float:
        side = flat[end] - flat[start]
        return (side.conjugate() * (flat[point] - flat[start])).imag / (abs(side) or 1)

    def is_ear(a: int, b: int, c: int) -> bool:
        others = (p for p in remaining if flat[p] not in (flat[a], flat[b], flat[c]))
        return left_of(c, a, b) > LEAST_WIDTH and not any(
            all(left_of(start, end, p) > -LEAST_WIDTH for start, end in ((c, a), (a, b), (b, c))) for p in others
        )

    remaining, triangles = list(range(len(points))), []
    at = misses = 0
    while misses < len(remaining) > 3:
        at %= len(remaining)
        ear = remaining[at - 1], remaining[at], remaining[(at + 1) % len(remaining)]
        if is_ear(*ear):
            triangles.append(ear)
            del remaining[at]
            misses = 0
        else:
            misses += 1
        at += 1
    triangles += [(remaining[0], remaining[n], remaining[n + 1]) for n in range(1, len(remaining) - 1)]
    return np.array(triangles)
