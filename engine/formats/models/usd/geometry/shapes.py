"""USD's primitive shapes as polygons."""

import math

import numpy as np

from engine.core.arrays import Floats, normalized
from engine.formats.models.geometry.polygons import Polygons
from engine.formats.models.usd.geometry.surfaces import Surface
from engine.formats.models.usd.primvars import Primvar
from engine.formats.models.usd.source import Prim, Source

SHAPES = ("Cube", "Plane", "Sphere", "Cylinder", "Cylinder_1", "Cone", "Capsule", "Capsule_1")
_SEGMENTS = 32
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
_AXES = {"X": [2, 0, 1], "Y": [1, 2, 0], "Z": [0, 1, 2]}  # a shape is made along Z, and its columns are then moved


def shape_surface(source: Source, prim: Prim, kind: str) -> Surface:
    def size(name: str, default: float) -> float:
        return min(abs(source.number(prim, name, default)), 1e17)

    axes = _AXES.get(str(source.get(prim, "axis")), _AXES["Z"])
    if kind == "Cube":
        front = np.column_stack([_SQUARE - 0.5, np.full(4, 0.5)]) * size("size", 2)
        return _quads(np.concatenate([side[:, own] for own in _AXES.values() for side in (front, front * (-1, 1, -1))]))
    if kind == "Plane":
        sides = size("width", 2), size("length", 2)  # with the axis X or Y, the width is along Z or X
        corners = (_SQUARE - 0.5) * (sides if axes == _AXES["Z"] else sides[::-1])
        return _quads(np.column_stack([corners, np.zeros(4)])[:, axes])
    radius, half = size("radius", 1), 0 if kind == "Sphere" else size("height", 2) / 2
    bottom, top = size("radiusBottom", radius), 0 if kind == "Cone" else size("radiusTop", radius)
    if kind == "Sphere" or kind.startswith("Capsule"):
        angles = np.linspace(0, math.pi / 2, _SEGMENTS // 4 + 1)
        upper = np.column_stack([np.cos(angles).round(12), np.sin(angles)])
        lower = upper[::-1] * (1, -1)
        profile = np.concatenate([lower * bottom - (0, half), upper * top + (0, half)])
        return _lathe(profile, np.concatenate([lower, upper]), axes)
    profile = np.array([(0, -half), (bottom, -half), (bottom, -half), (top, half), (top, half), (0, half)])
    side = 2 * half, bottom - top
    return _lathe(profile, normalized(np.array([(0, -1), (0, -1), side, side, (0, 1), (0, 1)], float)), axes)


def _quads(corners: Floats) -> Surface:
    count = len(corners) // 4
    polygons = Polygons(corners.astype(np.float32), np.arange(4 * count, dtype=np.int32), np.full(count, 4, np.int32))
    return Surface(polygons, uvs=Primvar(np.tile(_SQUARE, (count, 1)), "vertex"))


def _lathe(profile: Floats, normals: Floats, axes: list[int]) -> Surface:
    """Turns rows of a radius and a height about the axis. A row that is repeated makes a sharp edge."""
    turns = np.linspace(0, 1, _SEGMENTS + 1)
    circle = np.column_stack([np.cos(2 * math.pi * turns), np.sin(2 * math.pi * turns), np.ones(len(turns))]).round(12)
    points, directions = ((rows[:, None, [0, 0, 1]] * circle).reshape(-1, 3)[:, axes] for rows in (profile, normals))
    lengths = np.append(0, np.linalg.norm(np.diff(profile, axis=0), axis=1).cumsum())
    uvs = np.stack(np.meshgrid(turns, lengths / (lengths[-1] or 1)), axis=-1).reshape(-1, 2)
    triangles = [np.zeros((0, 3), int)]
    for row in np.flatnonzero(np.diff(lengths)).tolist():
        below = row * len(turns) + np.arange(_SEGMENTS)
        above = below + len(turns)
        triangles += [np.column_stack([below, below + 1, above + 1])] * bool(profile[row, 0])
        triangles += [np.column_stack([below, above + 1, above])] * bool(profile[row + 1, 0])
    corners = np.concatenate(triangles).astype(np.int32)
    polygons = Polygons(points.astype(np.float32), corners.ravel(), np.full(len(corners), 3, np.int32))
    at_points = [Primvar(values.astype(np.float32), "vertex") for values in (directions, uvs)]
    return Surface(polygons, at_points[0], at_points[1])
