"""The directions in which a glossy surface reflects."""

from typing import NamedTuple

import numpy as np

from engine.baking.light.tracing.rays import dot
from engine.core.arrays import Floats, normalized


class Lobe(NamedTuple):
    """By point and ray."""

    rays: Floats
    unmasked: Floats  # the share of each one's light that gets past the other microfacets, by Smith
    incidence: Floats  # the cosine from its microfacet's normal


def frames_round(normals: Floats) -> Floats:
    """(points, 3, 3), with the normal last. They turn smoothly but round one direction that few surfaces face."""
    sideways = normalized(np.cross(normals, np.array([0.53, 0.61, 0.59], np.float32)) + np.float32(1e-9))
    return np.stack([sideways, np.cross(normals, sideways), normals], axis=1).astype(np.float32)


def ggx_lobe(normals: Floats, to_eye: Floats, alphas: Floats, u: Floats, v: Floats) -> Lobe:
    """GGX's visible normals, by Dupuy and Benyoub's spherical caps. `u` and `v` are (points, rays), from 0 to 1."""
    frames, stretch = frames_round(normals), np.column_stack([alphas, alphas, np.ones_like(alphas)]).astype(np.float32)
    to_eye = (frames @ to_eye[..., None])[..., 0]
    to_eye[:, 2] = to_eye[:, 2].clip(0.02)
    squashed = normalized(to_eye * stretch).astype(np.float32)[:, None]
    heights = (1 - u) * (1 + squashed[..., 2]) - squashed[..., 2]
    radii, angles = np.sqrt((1 - heights**2).clip(0)), v * np.float32(2 * np.pi)
    caps = np.stack([radii * np.cos(angles), radii * np.sin(angles), heights], axis=2)
    halfway = normalized((caps + squashed) * stretch[:, None]).astype(np.float32)
    incidence = dot(halfway, to_eye[:, None])
    local = 2 * incidence[..., None] * halfway - to_eye[:, None]
    rising = local[..., 2].clip(1e-4)
    unmasked = 2 * rising / (rising + np.sqrt(stretch[:, :1] ** 2 * (1 - rising**2) + rising**2))
    return Lobe(normalized(local @ frames).astype(np.float32), unmasked, incidence)
