"""Point lights for the small glowing parts of a model, so that a lamp lights its room."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats, linear_to_srgb, srgb_to_linear
from engine.loading.assets.cache import AssetCache
from engine.loading.placement.surfaces import Patch, area_normals, world_triangles
from engine.scene.environment import PointLight
from engine.scene.scene import Scene

MAX_LAMPS = 16
_MIN_RADIANCE = 1.5  # exporters write 1 for a surface that is only meant to look unlit
_MAX_TRIANGLES = 200_000
_MAX_WIDTH = 0.4  # of the level's
_MAX_RANGE = 1.5
_DIMMEST = 0.02  # a lamp's range ends where it gives this much


class _Glow(NamedTuple):
    position: Floats
    area: float  # as seen from where it shines


def lamps_for(scene: Scene, cache: AssetCache) -> list[PointLight]:
    radiances = {
        material: srgb_to_linear(material.emissive)
        for material in scene.materials
        if max(material.emissive) > 1 and material.emissive_map is None and not material.broken
    }
    radiances = {material: light for material, light in radiances.items() if light.max() >= _MIN_RADIANCE}
    bounds = scene.bounds() if radiances else None
    if bounds is None:
        return []
    size = float(np.ptp(bounds, axis=0).max())
    lamps, drawn = [], [group for group in scene.objects if group.drawn]
    for material, radiance in radiances.items():
        parts = ((group, part) for group in drawn for part in group.lods[0] if part.material is material)
        patches = tuple(Patch(part.mesh, group.transforms.astype(np.float64).tobytes()) for group, part in parts)
        for glow in _cached_glows(patches, size, cache):
            # An exporter's brightness has no unit, so it is held to what lights the far wall fully.
            intensity = min(float(radiance.max()) * glow.area / math.pi, size * size)
            red, green, blue = linear_to_srgb(radiance / radiance.max())
            x, y, z = glow.position
            reach = min(math.sqrt(intensity / _DIMMEST), _MAX_RANGE * size)
            lamps.append(PointLight((x, y, z), (red, green, blue), intensity, reach))
    return sorted(lamps, key=lambda lamp: -lamp.intensity)[:MAX_LAMPS]


def _cached_glows(patches: tuple[Patch, ...], size: float, cache: AssetCache) -> list[_Glow]:
    if sum(patch.triangle_count for patch in patches) > _MAX_TRIANGLES:
        return []
    return cache.derive(("glows", patches, size), lambda: list(_glows(world_triangles(patches), size)))


def _glows(triangles: Floats, size: float) -> Iterator[_Glow]:
    """One for each small cluster of triangles that touch, the largest triangles first."""
    normals, areas = area_normals(triangles)
    centres, lows, highs = triangles.mean(axis=1), triangles.min(axis=1), triangles.max(axis=1)
    left = areas > 0
    for _ in range(MAX_LAMPS):
        if not left.any():
            return
        cluster, width = _cluster(lows, highs, left, int(np.argmax(areas * left)))
        left &= ~cluster
        if width <= _MAX_WIDTH * size:
            area = float(areas[cluster].sum())
            facing = normals[cluster].sum(axis=0) / area  # of length 1 for a panel, and 0 for a bulb
            centre = areas[cluster] @ centres[cluster] / area
            yield _Glow(centre + facing * 0.75 * width, area * max(float(np.linalg.norm(facing)), 0.25))


def _cluster(lows: Floats, highs: Floats, among: Bools, seed: int) -> tuple[Bools, float]:
    """The triangles that a box round `seed` gathers as it grows, and its width. The margin makes it grow fast."""
    cluster = np.arange(len(lows)) == seed
    while True:
        low, high = lows[cluster].min(axis=0), highs[cluster].max(axis=0)
        width = float((high - low).max())
        grown = among & ((highs >= low - width / 4) & (lows <= high + width / 4)).all(axis=1)
        if np.array_equal(grown, cluster):
            return cluster, width
        cluster = grown
