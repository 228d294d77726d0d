"""Detailed rocks, trees and terrain with no levels of their own, as an artist would export them."""

import math

import numpy as np

from engine.core.arrays import Floats, Ints, Pixels, normalized
from engine.scene.mesh import Mesh


def rock(triangles: int, seed: int = 0) -> Mesh:
    """A lumpy boulder about two units wide that rests on y = 0. It has a UV seam from pole to pole."""
    rings = round(math.sqrt(triangles / 4)) + 1
    uvs, grid = _grid(round(triangles / (2 * rings - 2)), rings)
    turn, rise = 2 * np.pi * (uvs[:, 0] % 1), np.pi * uvs[:, 1]
    across = np.where(uvs[:, 1] % 1, np.sin(rise), 0)
    sphere = np.stack([across * np.sin(turn), -np.cos(rise), across * np.cos(turn)], axis=1) + 0.0
    positions = sphere * (1 + 0.16 * _noise(sphere, 1.8, 5, seed))[:, None] * (1, 0.7, 0.85) + (0, 0.4, 0)
    _, points = np.unique(sphere, axis=0, return_inverse=True)
    welded = np.zeros((points.max() + 1, 3))
    welded[points] = positions
    faces = grid[(points[grid] != points[grid[:, [1, 2, 0]]]).all(axis=1)]
    return Mesh(positions, faces, Mesh(welded, points[faces]).normals[points], uvs * (4, 2))


def terrain(triangles: int, side: float = 1000) -> Mesh:
    """Hills over a square that is centred on the origin."""
    cells = round(math.sqrt(triangles / 2))
    uvs, faces = _grid(cells, cells)
    flat = (uvs - 0.5) @ np.array([(side, 0, 0), (0, 0, -side)])
    flat[:, 1] = 0.018 * side * _noise(flat / side, 12, 7, seed=1)
    return Mesh(flat, faces, uvs=uvs * 40)


def tree(cards: int, seed: int = 0) -> tuple[Mesh, Mesh]:
    """A trunk and a crown of leaf cards, about eight units high."""
    uvs, faces = _grid(10, 12)
    turn, height = 2 * np.pi * (uvs[:, 0] % 1), 5.5 * uvs[:, 1]
    outwards = np.stack([np.sin(turn), np.zeros_like(turn), np.cos(turn)], axis=1)
    spine = np.stack([0.15 * np.sin(height), height, np.zeros_like(turn)], axis=1)
    trunk = Mesh(spine + outwards * (0.3 - 0.04 * height)[:, None], faces, outwards, uvs)

    random = np.random.default_rng(seed)
    boughs = normalized(random.normal(size=(14, 3))) * (1.7, 1.5, 1.7) + (0, 5.2, 0)
    offsets = normalized(random.normal(size=(cards, 3))) * random.uniform(0.3, 1.1, (cards, 1))
    normals = normalized(offsets + random.normal(scale=0.4, size=(cards, 3)))
    across = normalized(np.cross(normals, random.normal(size=(cards, 3))))
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    corners = 22 / math.sqrt(cards) * (square - 0.5) @ np.stack([across, np.cross(normals, across)], axis=1)
    corners += (boughs[np.arange(cards) % len(boughs)] + offsets)[:, None]
    quads = 4 * np.arange(cards)[:, None] + (0, 1, 2, 0, 2, 3)
    return trunk, Mesh(corners.reshape(-1, 3), quads.ravel(), normals.repeat(4, axis=0), np.tile(square, (cards, 1)))


def leaf_texture(side: int = 64) -> Pixels:
    """A spray of five leaves, cut out by its alpha."""
    y, x = (np.indices((side, side)) + 0.5) / side - 0.5
    reach, petals = 2 * np.hypot(x, y), np.abs(np.cos(2.5 * np.arctan2(y, x)))
    color = np.array([52, 104, 36]) + reach[..., None] * (30, 36, 8)
    return np.dstack([color, 255 * (reach < 0.3 + 0.68 * petals)]).astype(np.uint8)


def mottled(color: tuple[int, int, int], side: int = 128) -> Pixels:
    """Blotches of a colour that tile."""
    y, x = 2 * np.pi * np.indices((side, side)).reshape(2, -1) / side
    torus = np.stack([np.cos(x) + np.sin(y), np.sin(x), np.cos(y)], axis=1)
    shade = 1 + 0.12 * _noise(torus, 3, 4, seed=sum(color)).reshape(side, side, 1)
    return np.clip(shade * color, 0, 255).astype(np.uint8)


def scattered(count: int, spacing: float, scales: tuple[float, float], seed: int = 0) -> Floats:
    """Matrices on a jittered square grid round the origin, each with a turn and a size of its own."""
    random, side = np.random.default_rng(seed), math.ceil(math.sqrt(count))
    cells = np.stack(np.divmod(np.arange(count), side), axis=1) - (side - 1) / 2
    turn, scale = random.uniform(0, 2 * np.pi, count), random.uniform(*scales, count)
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, 0, 0] = matrices[:, 2, 2] = scale * np.cos(turn)
    matrices[:, 2, 0], matrices[:, 0, 2], matrices[:, 1, 1] = scale * np.sin(turn), -scale * np.sin(turn), scale
    matrices[:, 3, [0, 2]] = spacing * (cells + random.uniform(-0.35, 0.35, (count, 2)))
    return matrices


def _grid(columns: int, rows: int) -> tuple[Floats, Ints]:
    """The UVs and the triangles of a unit square."""
    uvs = np.stack(np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)), axis=2).reshape(-1, 2)
    cells = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).reshape(-1, 1)
    return uvs, (cells + np.array([0, 1, columns + 2, 0, columns + 2, columns + 1])).reshape(-1, 3)


def _noise(points: Floats, frequency: float, octaves: int, seed: int) -> Floats:
    """Waves in random directions. Each octave is twice as fine as the last, and less than half as high."""
    random, total = np.random.default_rng(seed), np.zeros(len(points))
    for octave in range(octaves):
        for wave in normalized(random.normal(size=(4, 3))) * frequency * 2**octave:
            total += 0.5 * 0.42**octave * np.sin(np.einsum("ij,j->i", points, wave) + random.uniform(0, 7))
    return total
