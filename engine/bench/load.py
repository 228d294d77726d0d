"""The time from a file to its first picture. Every opening is made by a new process."""

import importlib
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from engine.bench.child import driver_cache, in_new_process
from engine.bench.levels import LevelRequest, open_level
from engine.bench.memory import peak_megabytes
from engine.bench.scenes import grid
from engine.render.renderer import Renderer

Opening = dict[str, Any]
# The loader imports these when it first needs them.
_LATE_IMPORTS = (
    "engine.loading.assembly",
    "engine.formats.models.obj.reader",
    "engine.formats.models.ac3d.reader",
    "engine.formats.models.gltf.reader",
)


def open_here(subject: LevelRequest | int, size: Sequence[int], quality: str | None) -> Opening:
    """A number is a generated grid of so many objects. Starting Python and OpenGL is left out."""
    for module in _LATE_IMPORTS:
        importlib.import_module(module)
    with Renderer.headless(*size, quality=quality) as renderer:
        started = perf_counter()
        scene = grid(subject).scene() if isinstance(subject, int) else open_level(subject).scene
        loaded = perf_counter()
        renderer.prepare(scene)
        renderer.ctx.finish()
        prepared, peak_when_ready = perf_counter(), peak_megabytes()
        stats = renderer.render(scene)
        renderer.read()
        drawn = perf_counter()
        return {
            "renderer": renderer.name,
            "quality": renderer.quality,
            "load_ms": 1000 * (loaded - started),
            "prepare_ms": 1000 * (prepared - loaded),
            "ready_ms": 1000 * (prepared - started),
            "first_frame_ms": 1000 * (drawn - prepared),
            "draw_calls": stats.draw_calls,
            "triangles": stats.triangles,
            "ready_memory_mb": peak_when_ready,
            "peak_memory_mb": peak_megabytes(),
        }


def open_once(subject: LevelRequest | int, size: Sequence[int], quality: str | None, folder: Path) -> Opening:
    """With the parse cache and the driver's cache under `folder`, as `models` and `driver`."""
    (folder / "driver").mkdir(parents=True, exist_ok=True)
    environment = driver_cache(folder / "driver") | {"SHADEWRIGHT_CACHE": str(folder)}
    return in_new_process(open_here, environment, subject=subject, size=size, quality=quality)


def measure_load(
    subject: LevelRequest | int,
    size: Sequence[int],
    quality: str | None,
    rounds: int,
    folder: Path,
    progress: Callable[[int, int], None],
) -> dict[str, Any]:
    """`first` has empty caches, and `again` those that `first` left."""
    openings: dict[str, list[Opening]] = {"first": [], "again": []}
    for index in range(rounds):
        caches = folder / f"caches{index}"
        for step, found in enumerate(openings.values(), 1):
            found.append(open_once(subject, size, quality, caches))
            progress(2 * index + step, 2 * rounds)
        shutil.rmtree(caches, ignore_errors=True)
    sample = openings["first"][0]
    header = {"renderer": sample["renderer"], "quality": sample["quality"], "size": list(size), "rounds": rounds}
    return header | {name: _summary(found) for name, found in openings.items()}


def _summary(openings: Sequence[Opening]) -> dict[str, Any]:
    totals = [opening["ready_ms"] + opening["first_frame_ms"] for opening in openings]
    stages = ("load_ms", "prepare_ms", "first_frame_ms")
    return {
        **{name: float(np.median([opening[name] for opening in openings])) for name in stages},
        "median_ms": float(np.median(totals)),
        "p99_ms": float(np.percentile(totals, 99)),
        "load_share": sum(opening["load_ms"] for opening in openings) / sum(totals),
        "draw_calls": openings[0]["draw_calls"],
        "triangles": openings[0]["triangles"],
        "peak_memory_mb": max(filter(None, (opening["peak_memory_mb"] for opening in openings)), default=None),
    }
