"""The light that reaches patches straight from the sun and the lamps. It follows lamps.frag."""

from typing import NamedTuple

import numpy as np

from engine.baking.light.inputs import Lamp, Lights
from engine.baking.light.tracing.patches import SAMPLES
from engine.baking.light.tracing.rays import FAR, batches, dot, towards
from engine.baking.light.tracing.surfaces import Spots, Surfaces
from engine.baking.threads import in_parallel
from engine.core.arrays import Floats, Ints, Vec3, normalized


class _Reached(NamedTuple):
    """What a white light of intensity 1 gives the patches that it reaches."""

    patches: Ints
    amounts: Floats


class DirectLight:
    """Remembers each light's shadows, so that changing one light casts no rays for the others."""

    def __init__(self, surfaces: Surfaces, spots: Spots, spacing: float) -> None:
        self._surfaces, self._spacing = surfaces, spacing
        self._normals = surfaces.normals[spots.face]
        self._points = surfaces.positions(spots) + self._normals * max(4 * surfaces.margin, 0.005 * spacing)
        self._by_x = np.argsort(self._points[:, 0])
        self._sorted_x = self._points[self._by_x, 0]
        self._known: dict[Lamp | Vec3, _Reached] = {}

    def irradiance(self, lights: Lights) -> Floats:
        sources: list[tuple[Lamp | Vec3, Vec3]] = [(lights.sun_direction, lights.sun_color), *lights.lamps]
        shining = [(source, color) for source, color in sources if any(color)]
        self._known = {source: self._known[source] for source, _ in shining if source in self._known}
        total = np.zeros((len(self._points) // SAMPLES, 3), np.float32)
        for source, color in shining:
            if source not in self._known:
                self._known[source] = self._lamp(source) if isinstance(source, Lamp) else self._sun(source)
            patches, amounts = self._known[source]
            total[patches] += amounts[:, None] * np.array(color, np.float32)
        return total

    def _sun(self, world_direction: Vec3) -> _Reached:
        direction = normalized(self._surfaces.space.direction(world_direction))
        amounts = self._normals @ direction
        facing = np.flatnonzero(amounts > 0)
        rays = np.broadcast_to(direction, (len(facing), 3)), np.full(len(facing), FAR)
        return _by_patch(facing, amounts[facing] * self._unshadowed(facing, *rays))

    def _lamp(self, lamp: Lamp) -> _Reached:
        position = self._surfaces.space.point(lamp.position)
        near = self._by_x[slice(*np.searchsorted(self._sorted_x, [position[0] - lamp.range, position[0] + lamp.range]))]
        directions, distances = towards(self._points.take(near, axis=0), position)
        window = np.maximum(1 - np.minimum(distances / max(lamp.range, 1e-9), 1) ** 4, 0)
        # A patch that all but touches the lamp would stand for more light than the lamp has.
        size = max(lamp.range / 200, 0.2 * self._spacing)
        amounts = dot(directions, self._normals.take(near, axis=0)) * (window / np.maximum(distances, size)) ** 2
        if lamp.direction and lamp.cone:
            inner, outer = np.cos(np.radians(lamp.cone)).tolist()
            cosines = -directions @ normalized(self._surfaces.space.direction(lamp.direction))
            amounts *= ((cosines - outer) / max(inner - outer, 1e-3)).clip(0, 1) ** 2
        lit = np.flatnonzero(amounts > 0)
        if lamp.shadows:
            in_fixture = lamp.fixture / np.abs(directions[lit] @ self._surfaces.space.rotation.T).max(axis=1)
            amounts[lit] *= self._unshadowed(near[lit], directions[lit], distances[lit] - in_fixture)
        return _by_patch(near[lit], amounts[lit])

    def _unshadowed(self, samples: Ints, directions: Floats, reach: Floats) -> Floats:
        tracer, origins = self._surfaces.shadow_tracer, self._points.take(samples, axis=0)
        blocked = in_parallel(
            lambda rows: tracer.blocked(origins[rows], directions[rows], reach[rows]), batches(len(reach))
        )
        result: Floats = 1 - np.concatenate([np.zeros(0, np.float32), *blocked])
        return result


def _by_patch(samples: Ints, amounts: Floats) -> _Reached:
    sums = np.bincount(samples // SAMPLES, amounts)
    patches = np.flatnonzero(sums)
    return _Reached(patches.astype(np.int32), (sums[patches] / SAMPLES).astype(np.float32))
