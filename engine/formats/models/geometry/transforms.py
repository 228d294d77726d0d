"""Between a matrix and its translation, rotation and scale. A matrix has its translation in the last row."""

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Floats, Vec3, normalized
from engine.formats.models.model import Quaternion


def compose(translation: ArrayLike, rotation: ArrayLike, scale: ArrayLike) -> Floats:
    """(N, 4, 4) from (N, 3) translations, (N, 4) xyzw quaternions of any length, and (N, 3) scales."""
    x, y, z, w = np.asarray(rotation, np.float64).T
    norm = x * x + y * y + z * z + w * w
    s = 2 / np.where(norm > 1e-30, norm, np.inf)
    turn = [
        [1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)],
        [s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)],
        [s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)],
    ]
    matrices = np.zeros((len(s), 4, 4))
    matrices[:, :3, :3] = np.transpose(turn, (2, 0, 1)) * np.asarray(scale)[:, :, None]
    matrices[:, 3, :3], matrices[:, 3, 3] = translation, 1
    return matrices


def decompose_all(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """The inverse of `compose`. Shear is lost, and a mirror goes into the scale along X."""
    linear = matrices[:, :3, :3]
    scales = np.linalg.norm(linear, axis=2)
    scales[:, 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)
    (a, b, c), (d, e, f), (g, h, i) = (linear / np.where(scales == 0, 1, scales)[:, :, None]).transpose(1, 2, 0)
    # Each row is the quaternion times one of its components. The largest of them is the most exact.
    products = np.array(
        [
            [1 + a - e - i, b + d, c + g, f - h],
            [b + d, 1 - a + e - i, f + h, g - c],
            [c + g, f + h, 1 - a - e + i, b - d],
            [f - h, g - c, b - d, 1 + a + e + i],
        ]
    )
    rotations = products[products.diagonal().argmax(axis=1), :, np.arange(len(matrices))]
    return matrices[:, 3, :3].copy(), normalized(rotations), scales


def decompose(matrix: Floats) -> tuple[Vec3, Quaternion, Vec3]:
    translation, rotation, scale = (tuple(rows[0].tolist()) for rows in decompose_all(matrix[None]))
    return translation, rotation, scale
