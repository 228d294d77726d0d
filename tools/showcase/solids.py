"""The solids that models are built from."""

from itertools import combinations, pairwise

import numpy as np

from .noise import Array, Point, hashed
from .shape import Shape, unit

UNIT_SQUARE = ((0, 0), (1, 0), (1, 1), (0, 1))
_ROUND_A_SQUARE = np.array([(-1, 1), (1, 1), (1, -1), (-1, -1)]) / 2


def prism(material: str, color: Array, bottom: Array, top: Array, *, foot: float = 1, caps: str = "top") -> Shape:
    """Joins two rings that run counter-clockwise seen from the top. `foot` darkens the bottom one."""
    shape, count = Shape(), len(bottom)
    for i in range(count):
        j = (i + 1) % count
        shape.add(material, np.outer([foot, foot, 1, 1], color), [bottom[i], bottom[j], top[j], top[i]])
    if caps in ("top", "both"):
        shape.add(material, color, top)
    if caps == "both":
        shape.add(material, color * foot, bottom[::-1])
    return shape


def box(
    material: str,
    color: Array,
    size: Point,
    at: Point = (0, 0, 0),
    *,
    foot: float = 1,
    taper: float = 1,
    caps: str = "top",
) -> Shape:
    """`at` is the middle of its bottom."""
    ring = np.insert(_ROUND_A_SQUARE * (size[0], size[2]), 1, 0, axis=1)
    return prism(material, color, ring + at, ring * taper + at + (0, size[1], 0), foot=foot, caps=caps)


def _square_round(along: Array, width: float) -> Array:
    side = unit(np.cross(along, (0, 0, 1) if abs(along[2]) < 0.9 else (0, 1, 0)))
    return _ROUND_A_SQUARE @ np.array([side, np.cross(side, along)]) * width


def beam(color: Array, start: Point, end: Point, width: float, material: str = "paint", caps: str = "none") -> Shape:
    ring = _square_round(unit(np.subtract(end, start, dtype=float)), width)
    return prism(material, color, ring + start, ring + end, caps=caps)


def panel(material: str, color: Array, size: Point, at: Point, uvs: Array = None) -> Shape:
    """A rectangle that faces +z. `at` is the middle of its bottom edge."""
    corners = np.pad((np.array(UNIT_SQUARE) - (0.5, 0)) * size, ((0, 0), (0, 1)))
    return Shape().add(material, color, corners + at, uvs=uvs)


def sheet(material: str, colors: Array, points: Array, uvs: Array = None, *, rounded: bool = True) -> Shape:
    """A grid of points, whose columns run to the right and whose rows run up, as seen from the front."""
    points = np.asarray(points, float)
    colors, shape = np.broadcast_to(colors, points.shape), Shape()
    closed = np.allclose(points[:, 0], points[:, -1])
    across = np.gradient(points, axis=1)
    if closed:
        across[:, 0] = across[:, -1] = points[:, 1] - points[:, -2]
    normals = unit(np.cross(across, np.gradient(points, axis=0)))
    for row, column in np.ndindex(points.shape[0] - 1, points.shape[1] - 1):
        at = np.array([row, row, row + 1, row + 1]), np.array([column, column + 1, column + 1, column])
        distinct = np.abs(points[at] - np.roll(points[at], 1, axis=0)).max(axis=1) > 1e-9
        at = at[0][distinct], at[1][distinct]
        if distinct.sum() >= 3:
            shape.add(
                material, colors[at], points[at], normals[at] if rounded else None, None if uvs is None else uvs[at]
            )
    return shape


def lathe(
    material: str, colors: Array, profile: Array, sides: int, *, rounded: bool = False, repeats: Point | None = None
) -> Shape:
    """Turns (radius, y) pairs, bottom first, about Y. `colors` is one, or one a pair; `repeats` wraps a texture."""
    radii, heights = np.asarray(profile, float).T[..., None]
    turns = np.linspace(0, 1, sides + 1)
    angles = 2 * np.pi * (turns + 0.5 / sides)
    if rounded:
        radii = np.maximum(radii, 1e-3)  # a true point has no normal
    points = np.stack(np.broadcast_arrays(radii * np.sin(angles), heights, radii * np.cos(angles)), axis=-1)
    uvs = None
    if repeats:
        lengths = np.append(0, np.cumsum(np.hypot(np.diff(radii[:, 0]), np.diff(heights[:, 0]))))
        uvs = np.stack(np.broadcast_arrays(turns, lengths[:, None] / lengths[-1]), axis=-1) * repeats
    return sheet(material, np.reshape(colors, (-1, 1, 3)), points, uvs, rounded=rounded)


def ball(material: str, color: Array, radius: float, sides: int = 16, repeats: Point | None = None) -> Shape:
    angles = np.linspace(0, np.pi, sides * 5 // 8 + 1)
    profile = radius * np.column_stack([np.sin(angles), -np.cos(angles)])
    return lathe(material, color, profile, sides, rounded=True, repeats=repeats)


def rope(color: Array, points: Array, width: float, material: str = "paint") -> Shape:
    """Beams that meet in mitres, so that no gap opens at a bend."""
    steps, shape = unit(np.diff(np.asarray(points, float), axis=0)), Shape()
    mitres = [steps[0], *(steps[:-1] + steps[1:]), steps[-1]]
    for along, joints in zip(steps, pairwise(zip(points, mitres, strict=True)), strict=True):
        ring = _square_round(along, width)
        start, end = (ring + at - np.outer(ring @ mitre / (along @ mitre), along) for at, mitre in joints)
        shape += prism(material, color, start, end, caps="none")
    return shape


def lump(material: str, color: Array, seed: int, roughness: float, *, fine: bool = False) -> Shape:
    """A dented sphere of radius 1, with 20 faces or 80."""
    golden = (1 + 5**0.5) / 2
    corners = unit(np.array([np.roll((0, a, b * golden), k) for k in range(3) for a in (-1, 1) for b in (-1, 1)]))
    triangles = [t for t in combinations(corners, 3) if min(a @ b for a, b in combinations(t, 2)) > 0.4]
    triangles = [t if np.linalg.det(t) > 0 else t[::-1] for t in triangles]
    if fine:
        halved = [(a, b, c, unit(a + b), unit(b + c), unit(c + a)) for a, b, c in triangles]
        triangles = [t for a, b, c, p, q, r in halved for t in ((a, p, r), (p, b, q), (r, q, c), (p, q, r))]
    shape = Shape()
    for points in np.array(triangles):
        x, y, z = np.rint(points * 97).T
        shape.add(material, color, points * (1 + roughness * (2 * hashed(x + 300 * y, z, seed)[:, None] - 1)))
    return shape
