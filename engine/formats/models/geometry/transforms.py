"""Between a matrix and its translation, rotation and scale. A matrix has its translation in the last row."""

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Floats, Vec3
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


def decompose(matrix: Floats) -> tuple[Vec3, Quaternion, Vec3]:
    """Shear is lost. A mirror goes into the scale along X."""
    scale = np.linalg.norm(matrix[:3, :3], axis=1)
    scale[0] *= -1 if np.linalg.det(matrix[:3, :3]) < 0 else 1
    (a, b, c), (d, e, f), (g, h, i) = matrix[:3, :3] / np.where(scale == 0, 1, scale)[:, None]
    # Each row is the quaternion times one of its components. The largest of them is the most exact.
    products = np.array(
        [
            [1 + a - e - i, b + d, c + g, f - h],
            [b + d, 1 - a + e - i, f + h, g - c],
            [c + g, f + h, 1 - a - e + i, b - d],
            [f - h, g - c, b - d, 1 + a + e + i],
        ]
    )
    rotation = products[products.diagonal().argmax()]
    return tuple(matrix[3, :3].tolist()), tuple((rotation / np.linalg.norm(rotation)).tolist()), tuple(scale.tolist())
