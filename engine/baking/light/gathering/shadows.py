"""The shadows of area lamps, by rays. A shadow map sees from one place, and misses much of what hides a wide lamp."""

import numpy as np

from engine.baking.light.gathering.denoising import Guides, denoised
from engine.baking.light.solving.sources import Sources, shine
from engine.baking.light.tracing.rays import Tracer, dot
from engine.core.arrays import Floats

_FINEST = 0.25  # the radius of a penumbra, in points, under which they are all alike
_EVENNESS = 0.35  # evenly spread rays have less noise at a blocker's edge than in the bounce


def traced_shadow(tracer: Tracer, lamp: Sources, origins: Floats, normals: Floats, squares: Floats) -> Floats:
    """(points, 4): the share that is shaded, that over its penumbra's radius, its variance, and if light can come.

    `squares` is (2, points, rays), and gives each ray's place on the lamp.
    """
    count, targets = squares.shape[2], lamp.positions + (2 * squares.reshape(2, -1).T - 1) @ lamp.sides[0]
    origins = np.repeat(origins, count, axis=0)
    directions, clear, light = shine(lamp._replace(positions=targets, sides=0 * lamp.sides), origins)
    light *= dot(directions, np.repeat(normals, count, axis=0)).clip(0)
    cast = np.flatnonzero((light > 0) & (clear > 0))
    hits, sharpness = tracer.trace(origins[cast], directions[cast], clear[cast]), np.zeros_like(light)
    stopped, distances = cast[hits.triangle >= 0], hits.distance[hits.triangle >= 0]
    radii = np.linalg.norm(lamp.sides[0], axis=1).min() * distances / (clear[stopped] - distances).clip(1e-9)
    sharpness[stopped] = 1 / (radii + 1e-9)

    light, sharpness = light.reshape(-1, count), sharpness.reshape(-1, count)
    weights = light / light.sum(axis=1, keepdims=True).clip(1e-30)
    shade = (weights * (sharpness > 0)).sum(axis=1)
    variance = _EVENNESS * shade * (1 - shade).clip(0) * dot(weights, weights)
    return np.column_stack([shade, dot(weights, sharpness), variance, light.any(axis=1)])


def shadow_layer(found: Floats, guides: Guides) -> Floats:
    """Denoises what `traced_shadow` found, and gives the radius in points. It leaves out the variance."""
    shade, sharpness, variance, is_reached = np.moveaxis(found, 2, 0)
    sharpness = np.minimum(sharpness * guides.widths, shade / _FINEST)
    clearances = np.minimum(shade / (sharpness + 1e-9), guides.clearances)  # a narrow penumbra is to keep its detail
    guides = guides._replace(normals=guides.normals * is_reached[..., None], clearances=clearances)
    smooth, _ = denoised(np.dstack([shade, sharpness, variance]), guides, None, np.ones(1, np.float32))
    return np.dstack([smooth.clip(0, (1, 1 / _FINEST)), is_reached, 0 * shade])
