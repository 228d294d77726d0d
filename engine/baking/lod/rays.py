"""Rays against triangles, through Embree."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from engine.baking.lod.cells import compacted
from engine.core.arrays import Bools, Floats, Ints


class Hits(NamedTuple):
    triangles: Ints  # -1 for a miss
    distances: Floats  # infinite for a miss
    weights: Floats  # (N, 3), of the triangle's corners

    def where(self, chosen: Bools) -> "Hits":
        return Hits(self.triangles[chosen], self.distances[chosen], self.weights[chosen])

    def interpolated(self, values: Floats, triangles: Ints) -> Floats:
        """A vertex attribute where each ray ends. It is meaningless for a miss."""
        corners = values.take(triangles.take(self.triangles, axis=0), axis=0)
        result: Floats = np.einsum("nc,nci->ni", self.weights, corners)
        return result


@cache
def _device() -> Any:
    """Each device starts threads of its own, which takes longer than most of what is built on it."""
    from embreex import rtcore

    return rtcore.EmbreeDevice()


class RayTarget:
    def __init__(self, positions: Floats, triangles: Ints) -> None:
        from embreex import mesh_construction, rtcore_scene

        self._scene = rtcore_scene.EmbreeScene(_device())
        vertices, corners = compacted(triangles)  # it copies them one by one
        mesh_construction.TriangleMesh(self._scene, positions[vertices].astype(np.float32), corners.astype(np.int32))

    def cast(self, origins: Floats, directions: Floats) -> Hits:
        """The first hit of each ray, on either side of a triangle."""
        found = self._scene.run(np.array(origins, np.float32), np.array(directions, np.float32), output=1)
        hit = found["primID"] >= 0
        u, v = np.where(hit, found["u"], 0), np.where(hit, found["v"], 0)
        return Hits(found["primID"], np.where(hit, found["tfar"], np.inf), np.stack([1 - u - v, u, v], axis=1))
