"""The directions in which a probe measures light, and those of its rays."""

from functools import cache

import numpy as np

from engine.baking.light.tracing.grid import lattice
from engine.baking.light.tracing.rays import sphere
from engine.core.arrays import Floats, Ints, frozen, normalized

_AROUND = lattice(3, 3, 3) - 1
# A probe keeps the irradiance for these 18 normals: the six axes, and the twelve directions between two of them.
NORMALS: Floats = normalized(_AROUND[np.isin(np.abs(_AROUND).sum(axis=1), (1, 2))].astype(np.float32))
# The eight corners of a cell cast eight different sets of rays, so that blending them evens out the noise.
RAY_SETS = 8
FIRST_RAYS = 64  # so many rays at the start of a set are evenly spread by themselves


def nearest_normal(directions: Floats) -> Ints:
    result: Ints = (directions @ NORMALS.T).argmax(axis=-1)
    return result


@cache
def ray_sets(count: int) -> Floats:
    """(8, count, 3)."""
    spiral = sphere(count)
    first = np.unique((sphere(FIRST_RAYS) @ spiral.T).argmax(axis=1))
    spiral = spiral[np.concatenate([first, np.setdiff1d(np.arange(count), first)])]
    turns = np.linalg.qr(np.random.default_rng(0).normal(size=(RAY_SETS, 3, 3))).Q
    result: Floats = frozen((spiral @ turns).astype(np.float32))
    return result


def cosine_weights(directions: Floats) -> Floats:
    """(18, rays): from radiance to irradiance. Each row adds up to 1, so that even light comes out exactly."""
    weights = np.maximum(NORMALS @ directions.T, 0)
    result: Floats = weights / weights.sum(axis=1, keepdims=True)
    return result


def sky_along(sky: Floats, directions: Floats) -> Floats:
    """The mean radiance of an equirectangular sky round each direction, so that a small sun in it is not missed."""
    height, width, _ = sky.shape
    down, round_ = np.meshgrid(
        (np.arange(height) + 0.5) / height, (np.arange(width) + 0.5) / width - 0.5, indexing="ij"
    )
    down, round_ = np.pi * down.ravel(), 2 * np.pi * round_.ravel()
    texels = np.stack([np.sin(down) * np.sin(round_), np.cos(down), -np.sin(down) * np.cos(round_)], axis=1)
    cosines = directions.astype(np.float32) @ texels.T.astype(np.float32)
    nearest, radiance = cosines.argmax(axis=0), sky.reshape(-1, 3)
    areas = np.bincount(nearest, np.sin(down), len(directions))[:, None]
    sums = np.stack([np.bincount(nearest, np.sin(down) * channel, len(directions)) for channel in radiance.T], axis=1)
    return np.where(areas > 0, sums / np.maximum(areas, 1e-9), radiance[cosines.argmax(axis=1)]).astype(np.float32)
