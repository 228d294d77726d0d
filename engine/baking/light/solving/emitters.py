"""The light that reaches probes straight from small emissive surfaces.

A probe's own rays would hit a candle by luck, which makes blotches. So such surfaces become a cloud of points, and
each probe sends shadow rays to the points that matter most to it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.baking.light.tracing.basis import NORMALS
from engine.baking.light.tracing.grid import keys_of
from engine.baking.light.tracing.palette import LUMINANCE, Palette
from engine.baking.light.tracing.rays import batches, dot, towards
from engine.baking.light.tracing.surfaces import Spots, Surfaces, pick, spread_over
from engine.baking.threads import in_parallel
from engine.core.arrays import Bools, Floats

_LARGE_SHARE = 0.15  # of all patches: a material that covers so many is left to the probes' own rays
_CANDIDATES, _POINTS = 32_768, 512
_SHADOW_RAYS = 64
_CLUSTER = 4  # in cells
_NEGLIGIBLE = 2e-5


class _Cloud(NamedTuple):
    positions: Floats
    normals: Floats
    two_sided: Bools
    radiance: Floats
    areas: Floats


def small_emitters(surfaces: Surfaces, spots: Spots, palette: Palette) -> Bools:
    """For each material, whether it is sampled directly."""
    counts = np.bincount(surfaces.material[spots.face >> 1], minlength=len(palette.emissive))
    result: Bools = palette.emits & (counts <= _LARGE_SHARE * len(spots.face))
    return result


def emitted_irradiance(
    surfaces: Surfaces,
    palette: Palette,
    materials: Bools,
    probes: Floats,
    spacing: float,
    progress: Callable[[float], None],
) -> Floats:
    """(18, probes, 3)."""
    result = np.zeros((len(NORMALS), len(probes), 3), np.float32)
    cloud = _cloud(surfaces, palette, materials, spacing)
    if cloud is None:
        return result
    powers, heights = cloud.radiance @ LUMINANCE * cloud.areas, dot(cloud.positions, cloud.normals)
    lowest = np.where(cloud.two_sided, np.float32(-1), np.float32(0))

    def light(rows: slice) -> None:
        points = probes[rows]
        squared = sum((points[:, axis, None] - cloud.positions[:, axis]) ** 2 for axis in range(3)) + cloud.areas
        above = points @ cloud.normals.T - heights
        unshadowed = np.maximum(above, above * lowest) * powers / (squared * np.sqrt(squared))
        near = np.flatnonzero(unshadowed.sum(axis=1) > _NEGLIGIBLE)
        # The root keeps a bright emitter behind a wall from taking every ray.
        chances = np.sqrt(unshadowed[near], dtype=np.float64)
        chances /= chances.sum(axis=1, keepdims=True)
        marks = (
            np.arange(len(near))[:, None] + (np.arange(_SHADOW_RAYS) + (near[:, None] * 0.618 + 0.5) % 1) / _SHADOW_RAYS
        )
        chosen = np.searchsorted(chances.cumsum(), marks).clip(max=max(chances.size - 1, 0))
        point = chosen % _POINTS
        directions, distances = towards(points[near, None], cloud.positions[point])
        # Each point is a disc, which keeps its light finite close by.
        amounts = (
            np.abs(dot(directions, cloud.normals[point]))
            * cloud.areas[point]
            / (np.pi * distances**2 + cloud.areas[point])
        )
        amounts /= np.maximum(chances.ravel()[chosen] * _SHADOW_RAYS, 1e-20)
        reach = distances.ravel() * 0.999 - max(20 * surfaces.margin, 0.02 * spacing)
        blocked = surfaces.tracer.blocked(
            np.repeat(points[near], _SHADOW_RAYS, axis=0), directions.reshape(-1, 3), reach
        )
        amounts[blocked.reshape(amounts.shape)] = 0
        cosines = np.maximum(NORMALS @ directions.swapaxes(1, 2), 0)
        result[:, rows.start + near] = (cosines @ (cloud.radiance[point] * amounts[..., None])).swapaxes(0, 1)

    work = batches(len(probes), 2 * _SHADOW_RAYS)
    for done, _ in enumerate(in_parallel(light, work)):
        progress(done / len(work))
    return result


def _cloud(surfaces: Surfaces, palette: Palette, materials: Bools, spacing: float) -> _Cloud | None:
    triangles = np.flatnonzero(materials[surfaces.material] & (surfaces.areas > 0))
    if not len(triangles):
        return None
    chances = np.sqrt(surfaces.areas[triangles], dtype=np.float64)
    chosen = pick(chances, _CANDIDATES)
    spots = spread_over(2 * triangles[chosen])
    areas = surfaces.areas[triangles[chosen]] * chances.sum() / (chances[chosen] * _CANDIDATES)
    positions = surfaces.positions(spots)
    radiance = surfaces.emission(spots, palette) * surfaces.cover(spots.face >> 1, spots.u, spots.v)[:, None]
    powers = radiance @ LUMINANCE * areas
    if not powers.any():
        return None

    # A faint cluster gets more than its share of the points, or a lake of lava would leave none for the candles.
    cells = ((positions - surfaces.bounds[0]) / spacing).clip(0).astype(np.int32)
    clusters = np.unique(keys_of(cells // _CLUSTER), return_inverse=True)[1]
    weights = powers / np.maximum(np.bincount(clusters, powers), 1e-30)[clusters] ** 0.7
    order = np.lexsort((keys_of(cells), clusters))
    kept = order[pick(weights[order], _POINTS)]
    areas = areas[kept] * weights.sum() / (weights[kept] * _POINTS)
    faces = spots.face[kept]
    sides = surfaces.normals[faces], surfaces.two_sided[faces >> 1]
    return _Cloud(positions[kept], *sides, radiance[kept].astype(np.float32), areas.astype(np.float32))
