"""Our side of a comparison, and how sides take turns.

A side has `frame(index)`, which draws, reads back and returns at least `ms`, and `picture()`, which gives frame 0.
"""

import re
import statistics
from collections.abc import Mapping
from time import perf_counter
from typing import Any

import numpy as np
from PIL import Image

from comparison.figures import SIZE, Figure, Run
from comparison.remote import serve
from engine import Renderer, Scene
from engine.bench import scenes
from engine.bench.frames import FRAME_SECONDS, timed_frame
from engine.bench.memory import peak_megabytes

_UNTIMED_FRAMES = 2
_SAME_WITHIN = 8  # of 255


class Ours:
    def __init__(self, scene: Scene, *, moving: bool = False, **options: Any) -> None:
        self.scene, self.renderer = scene, Renderer.headless(*SIZE, quality="fast", **options)
        self._transforms_at = scenes.hopping(scene) if moving else None
        self.renderer.prepare(scene)

    def frame(self, index: int) -> dict[str, float]:
        assigning = 0.0
        if self._transforms_at:
            moved, started = self._transforms_at(index), perf_counter()
            for group, transforms in zip(self.scene.objects, moved, strict=True):
                group.transforms = transforms
            assigning = 1000 * (perf_counter() - started)
        ms, stats = timed_frame(self.renderer, self.scene, scenes.swaying(self.scene.camera, index), index)
        counts = {name: stats[name] for name in ("draw_calls", "triangles", "objects_drawn", "objects_occluded")}
        return {"ms": ms + assigning, "cpu_ms": stats.cpu_ms, "all_cpu_ms": stats.cpu_ms + assigning, **counts}

    def unwaited_ms(self, frames: int) -> float:
        """The mean frame when only the last is read back, so that a GPU draws one while Python readies the next."""
        cameras, started = [scenes.swaying(self.scene.camera, index) for index in range(frames)], perf_counter()
        for index, camera in enumerate(cameras):
            self.renderer.render(self.scene, camera, index * FRAME_SECONDS)
            self.renderer._device.gl.Flush()  # as a window's swap does
        self.renderer.read()
        return 1000 * (perf_counter() - started) / frames

    def picture(self) -> np.ndarray:
        self.frame(0)
        return self.renderer.read()

    def peak_megabytes(self) -> float | None:
        return peak_megabytes()

    def __enter__(self) -> "Ours":
        return self

    def __exit__(self, *_: object) -> None:
        self.renderer.release()


def take_turns(sides: list[Any], frames: int) -> list[dict[str, float]]:
    """Each side's medians, and its `mean_ms`. The order reverses every round, so none always follows the same one."""
    records: list[list[dict[str, float]]] = [[] for _ in sides]
    for index in range(-_UNTIMED_FRAMES, frames):
        for side, record in list(zip(sides, records, strict=True))[:: 1 if index % 2 else -1]:
            result = side.frame(index)
            record += [result] * (index >= 0)
    return [
        {key: statistics.median(frame[key] for frame in record) for key in record[0]}
        | {"mean_ms": statistics.mean(frame["ms"] for frame in record)}
        for record in records
    ]


def same_picture(
    run: Run, label: str, pictures: Mapping[str, np.ndarray], allowed_percent: float, block: int = 1
) -> Figure:
    """Rounding differs between two ways to place a vertex, so a few pixels on edges always do.

    With a `block`, the means of squares that wide are compared, for a side that must differ in fine detail.
    """
    for name, picture in pictures.items():
        save_picture(run, f"{label} {name}", picture)
    first, second = (np.array(Image.fromarray(p[..., :3]).reduce(block), int) for p in pictures.values())
    percent = 100 * float((np.abs(first - second).max(axis=2) > _SAME_WITHIN).mean())
    compared = "pixels" if block == 1 else f"{block}x{block} blocks"
    return Figure(f"{label}: {compared} that differ", percent, "%", allowed_percent, check=True)


def save_picture(run: Run, name: str, picture: np.ndarray) -> None:
    if run.pictures:
        file_name = re.sub(r"\W+", "_", name.replace(",", "").lower())
        Image.fromarray(picture[..., :3]).save(run.pictures / f"{file_name}.png")


def plain_fragment_shader() -> str:
    """The shared shader for a bare driver, where a sampler cannot be called `texture`."""
    text = scenes.SHARED_SHADER.read_text(encoding="utf-8")
    return "#version 330 core\n" + re.sub(r"\btexture\b(?!\()", "image", text)


if __name__ == "__main__":
    serve(lambda objects: Ours(scenes.grid(int(objects)).scene()))
