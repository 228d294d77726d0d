"""The meshes and textures of the generated scenes."""

import colorsys

import numpy as np

from engine.core.arrays import Floats, Pixels
from engine.scene.mesh import Mesh

SHAPE_COUNT, TEXTURE_COUNT = 8, 16
_SIDES_AND_RINGS = ((10, 5), (6, 3), (6, 1))  # 100, 36 and 12 triangles
_TEXTURE_SIDE = 64


def shape_levels(shape: int) -> tuple[Mesh, ...]:
    """A closed solid about one unit wide that stands on y = 0, at three levels of detail."""
    return tuple(_turned(shape, sides, rings) for sides, rings in _SIDES_AND_RINGS)


def _turned(shape: int, sides: int, rings: int) -> Mesh:
    around, up = np.meshgrid(np.linspace(0, 1, sides + 1), np.linspace(0, 1, rings + 2)[1:-1])
    uvs = np.concatenate([np.stack([around.ravel(), up.ravel()], axis=1), [(0.5, 0), (0.5, 1)]])
    turn, rise = 2 * np.pi * uvs[:, 0], uvs[:, 1]
    radius = 0.5 * np.sqrt(1 - (2 * rise - 1) ** 2) * (1 + 0.2 * np.sin((3 + shape) * rise + shape))
    height = 0.9 + 0.1 * shape
    positions = np.stack([radius * np.sin(turn), height * rise, radius * np.cos(turn)], axis=1)
    outwards = (positions - (0, height / 2, 0)) / (1, height**2, 1)

    row, side = sides + 1, np.arange(sides)
    corners = (np.arange(rings - 1)[:, None] * row + side).reshape(-1, 1)
    walls = (corners + np.array([0, 1, row + 1, 0, row + 1, row])).reshape(-1, 3)
    top_ring, pole = (rings - 1) * row + side, np.full(sides, rings * row)
    caps = [np.stack([pole, side + 1, side], axis=1), np.stack([pole + 1, top_ring, top_ring + 1], axis=1)]
    normals = outwards / np.linalg.norm(outwards, axis=1, keepdims=True)
    return Mesh(positions, np.concatenate([walls, *caps]), normals, uvs)


def block(repeats: float) -> Mesh:
    """A unit cube that stands on y = 0, with the texture `repeats` times across each face."""
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    positions: list[Floats] = []
    normals: list[Floats] = []
    for axis in range(3):
        for sign in (1, -1):
            normal, across, along = np.roll(np.eye(3), -axis, axis=0) * [[sign], [sign], [1]]
            positions.append((square - 0.5) @ [across, along] + normal / 2 + (0, 0.5, 0))
            normals.append(np.tile(normal, (4, 1)))
    triangles = (4 * np.arange(6)[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3)
    return Mesh(np.concatenate(positions), triangles, np.concatenate(normals), np.tile(square * repeats, (6, 1)))


def checks(index: int) -> Pixels:
    """Squares in two shades of a hue of its own, as RGBA."""
    rows, columns = np.indices((_TEXTURE_SIDE, _TEXTURE_SIDE)) // (8 << index % 2)
    shades = [(*colorsys.hsv_to_rgb(index / TEXTURE_COUNT, 0.55, value), 1) for value in (0.7, 0.95)]
    return np.asarray(np.rint(255 * np.array(shades))[(rows + columns) % 2], np.uint8)
