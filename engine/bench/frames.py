"""Frame times."""

from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from engine.bench.memory import peak_megabytes
from engine.render.renderer import Renderer
from engine.render.settings import Stats
from engine.scene.camera import Camera
from engine.scene.scene import Scene

FRAME_SECONDS = 1 / 30  # of the scene's own clock
_UNTIMED_FRAMES = 2


class Frame(NamedTuple):
    ms: float
    stats: Stats


def timed_frame(renderer: Renderer, scene: Scene, camera: Camera, index: int) -> Frame:
    """Reading the picture back is part of the time, since only that proves that the driver has finished."""
    started = perf_counter()
    stats = renderer.render(scene, camera, index * FRAME_SECONDS)
    renderer.read()
    return Frame(1000 * (perf_counter() - started), stats)


def measure_frames(
    renderer: Renderer, scene: Scene, cameras: Sequence[Camera], progress: Callable[[int, int], None]
) -> dict[str, Any]:
    renderer.prepare(scene)
    for index in range(_UNTIMED_FRAMES):
        timed_frame(renderer, scene, cameras[0], index - _UNTIMED_FRAMES)
    frames = []
    for index, camera in enumerate(cameras):
        frames.append(timed_frame(renderer, scene, camera, index))
        progress(index + 1, len(cameras))
    return summary(frames) | {"peak_memory_mb": peak_megabytes()}


def summary(frames: Sequence[Frame]) -> dict[str, Any]:
    times, cpu_times = [frame.ms for frame in frames], [frame.stats.cpu_ms for frame in frames]
    counts = ("draw_calls", "triangles", "objects_drawn", "objects_occluded")
    return {
        "frames": len(frames),
        "median_ms": float(np.median(times)),
        "p99_ms": float(np.percentile(times, 99)),
        "slowest_ms": max(times),
        "cpu_ms": float(np.median(cpu_times)),
        "cpu_share": sum(cpu_times) / sum(times),
        **{name: round(np.median([frame.stats[name] for frame in frames])) for name in counts},
        "late_compiles": frames[-1].stats.late_compiles,
    }
