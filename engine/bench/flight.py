"""A path for the camera through a level."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats, normalized
from engine.scene.camera import Camera
from engine.scene.scene import Scene

_ORBIT_STOPS = 4


def stops(scene: Scene, viewpoints: Sequence[Camera], aspect: float) -> list[Camera]:
    """The level's viewpoints. With fewer than two, a spiral inwards from its camera, so that every LOD is met."""
    if len(viewpoints) > 1:
        return list(viewpoints)
    start = viewpoints[0] if viewpoints else scene.camera or scene.framed(aspect)
    back = np.subtract(start.eye, start.target)
    eyes = [start.target + 0.6**stop * _turned(back, stop / _ORBIT_STOPS) for stop in range(_ORBIT_STOPS)]
    return [replace(start, eye=tuple(eye)) for eye in eyes]


def flight(route: Sequence[Camera], frames: int) -> list[Camera]:
    """Straight from each stop to the next, in equal numbers of frames."""
    cameras = []
    for progress in np.linspace(0, len(route) - 1, frames).tolist():
        leg = min(int(progress), len(route) - 2)
        cameras.append(_between(route[leg], route[leg + 1], progress - leg))
    return cameras


def look_around(camera: Camera, frames: int) -> list[Camera]:
    forward = np.subtract(camera.target, camera.eye)
    return [replace(camera, target=tuple(camera.eye + _turned(forward, step / frames))) for step in range(frames)]


def _between(start: Camera, end: Camera, share: float) -> Camera:
    weights = np.array([1 - share, share])
    eye, views = weights @ [start.eye, end.eye], np.subtract([start.target, end.target], [start.eye, end.eye])
    direction = normalized(weights @ normalized(views))
    forward = direction * (weights @ np.linalg.norm(views, axis=1)) if direction.any() else views[0]
    return replace(start, eye=tuple(eye), target=tuple(eye + forward), fov=weights @ [start.fov, end.fov])


def _turned(vector: Floats, turns: float) -> Floats:
    cos, sin = math.cos(math.tau * turns), math.sin(math.tau * turns)
    return np.array([cos * vector[0] + sin * vector[2], vector[1], cos * vector[2] - sin * vector[0]])
