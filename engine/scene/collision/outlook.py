"""The place on an area lamp from which its one shadow map sees most."""

import numpy as np

from engine.core.arrays import Floats, Vec3
from engine.scene.collision.index import Shape, ray_distances
from engine.scene.environment import PointLight, lamp_sides
from engine.scene.scene import Scene

CENTRED = 0.0, 0.0, 0.0
_GRID = np.stack(np.meshgrid(*[(0, -1, 1)] * 2), axis=2).reshape(-1, 2)  # the centre comes first
_STEP = 0.17  # of a side
_SLOPES = np.stack(np.meshgrid(*[np.linspace(-0.6, 0.6, 5)] * 2), axis=2).reshape(-1, 2)
_ENOUGH, _LEAST_GAIN = 0.9, 0.1  # shares of the rays
_MOST_TRIANGLES = 5_000


def clearest_offset(scene: Scene, lamp: PointLight) -> Vec3:
    """A lamp that fills a window has its centre behind the glazing bars, which from there would hide the whole room."""
    if not (lamp.size and lamp.direction) or lamp.motion:
        return CENTRED
    sides, position, reach = lamp_sides(lamp.direction, lamp.roll), np.array(lamp.position), min(lamp.size) / 3
    offsets = _STEP * _GRID * lamp.size @ sides
    rays = np.divide(lamp.direction, np.linalg.norm(lamp.direction)) + _SLOPES @ sides
    ends = position + offsets[:, None] + reach * np.vstack([rays, CENTRED])
    low, high = ends.min(axis=(0, 1)), ends.max(axis=(0, 1))
    corners = scene.collider.triangles_in(low, high, time=0, wanted=_stops_light)

    def clear_share(offset: Floats) -> float:
        distances = ray_distances(corners[:_MOST_TRIANGLES, None], position + offset, rays)[0]
        return float((distances.min(axis=0, initial=np.inf) > reach).mean())

    if (at_centre := clear_share(offsets[0])) >= _ENOUGH:
        return CENTRED
    shares = [at_centre + _LEAST_GAIN, *map(clear_share, offsets[1:])]
    x, y, z = offsets[np.argmax(shares)].tolist()
    return x, y, z


def _stops_light(shape: Shape) -> bool:
    return shape.group.drawn and shape.material.alpha_mode == "opaque"
