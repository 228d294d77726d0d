"""The rows that time our own frames."""

import dataclasses
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from comparison.figures import SIZE, Figure, Run, Unavailable
from comparison.floor import Floor
from comparison.remote import Remote
from comparison.sides import Ours, same_picture, save_picture, take_turns
from engine import Renderer
from engine.bench import scenes
from engine.bench.child import driver_cache, in_new_process
from engine.bench.frames import timed_frame
from engine.bench.variants import VARIANT_COUNT, gallery


def floor(run: Run) -> Iterator[Figure]:
    for objects, frames in ((10_000, 60), (100_000, 30)):
        layout, label = scenes.grid(objects), f"{objects:,} objects"
        with Ours(layout.scene()) as ours, Floor(layout) as merged:
            yield same_picture(run, label, {"ours": ours.picture(), "floor": merged.picture()}, 0.1)
            we, they = take_turns([ours, merged], run.count(frames))
        for name, result, triangles in (("ours", we, we["triangles"]), ("floor", they, merged.triangles)):
            yield Figure(
                f"{label}: {name}, {triangles:,.0f} triangles, {result['draw_calls']:.0f} draws", result["ms"], "ms"
            )
        yield Figure(f"{label}: frame time over the floor", we["ms"] / they["ms"], "x", at_most=1.3)


def cpu(run: Run) -> Iterator[Figure]:
    with Ours(scenes.grid(100_000).scene()) as still, Ours(scenes.grid(10_000).scene(), moving=True) as moving:
        resting, hopping = take_turns([still, moving], run.count(40))
    yield Figure("100,000 still objects", resting["cpu_ms"], "ms", at_most=4)
    yield Figure("10,000 moving objects, in render", hopping["cpu_ms"], "ms", at_most=4)
    yield Figure("10,000 moving objects, with assigning 128 groups' transforms", hopping["all_cpu_ms"], "ms")


def million(run: Run) -> Iterator[Figure]:
    with (
        Remote(sys.executable, "sides", run.folder, 100_000) as small,
        Remote(sys.executable, "sides", run.folder, 1_000_000) as large,
    ):
        few, many = take_turns([small, large], run.count(15))
        less, more = small.ask("peak_megabytes"), large.ask("peak_megabytes")
    yield Figure("1,000,000 objects: frame", many["ms"], "ms")
    yield Figure("1,000,000 objects: CPU time", many["cpu_ms"], "ms")
    yield Figure("CPU time over that of 100,000", many["cpu_ms"] / few["cpu_ms"], "x", at_most=12)
    if less is None or more is None:
        raise Unavailable("this system does not tell a process's peak memory")
    yield Figure("peak memory over that of 100,000", more / less, "x", at_most=12)
    yield Figure("peak memory", more, "MB", at_most=1024)


def town(run: Run) -> Iterator[Figure]:
    dense = scenes.town()
    # What culling gains depends on what the hidden things would have cost, so the town is also drawn with no LOD.
    detailed = tuple(group._replace(levels=group.levels[:1], radii=(0,)) for group in dense.groups)
    layouts = {
        "town": dense,
        "town with no LOD": scenes.SceneArrays(detailed, dense.camera),
        "open field": scenes.grid(30_000),
    }
    for label, layout in layouts.items():
        with Ours(layout.scene()) as culled, Ours(layout.scene(), occlusion_culling=False) as plain:
            on, off = take_turns([culled, plain], run.count(48))
            save_picture(run, label, culled.picture())
            changed, skipped = _walk(culled, plain, run.count(30))
        in_frustum, is_town = round(off["objects_drawn"]), label == "town"
        must_skip = is_town and culled.renderer.is_software  # a GPU starts to cull only at more triangles
        yield Figure(f"{label}: pixels changed by culling, on a walk", changed, at_most=0, check=True)
        yield Figure(f"{label}: objects skipped on it", skipped, at_least=1 if must_skip else None, check=must_skip)
        yield Figure(f"{label}: objects in the frustum, with {off['triangles']:,.0f} triangles", in_frustum)
        yield Figure(f"{label}: of those, found hidden", 100 * on["objects_occluded"] / in_frustum, "%")
        yield Figure(f"{label}: mean frame with occlusion culling", on["mean_ms"], "ms")
        # Means, because a median would hide the frames in which a resting culler tries again.
        gain = off["mean_ms"] / on["mean_ms"]
        yield Figure(f"{label}: faster than frustum culling alone", gain, "x", at_least=2.5 if is_town else None)


def _walk(culled: Ours, plain: Ours, frames: int) -> tuple[int, int]:
    """Pixels changed and objects skipped, while going past a crossing with the head turning to see round corners."""
    start, changed, skipped = culled.scene.camera, 0, 0
    for share in np.linspace(0, 1, frames):
        step = np.array([0, 0, -30 * share])
        target = start.target + step + (25 * np.sin(9 * share), 0, 0)
        camera = dataclasses.replace(start, eye=start.eye + step, target=target)
        pictures = []
        for side in (culled, plain):
            skipped += side.renderer.render(side.scene, camera).objects_occluded
            pictures.append(side.renderer.read())
        changed += int((pictures[0] != pictures[1]).any(axis=2).sum())
    return changed, skipped


def stutter(run: Run) -> Iterator[Figure]:
    environment = driver_cache(None) | {"PYTHONPATH": str(Path(__file__).parent.parent)}
    result = in_new_process(_turn_to_the_gallery, environment, frames=30)
    times, median = result["times"], statistics.median(result["times"])
    yield Figure("objects drawn before the turn", result["before"], at_most=0, check=True)
    yield Figure("objects drawn after it, each a variant", result["after"], at_least=VARIANT_COUNT, check=True)
    yield Figure("late compiles", result["late_compiles"], at_most=0)
    yield Figure("median frame of that view", median, "ms")
    yield Figure("first frame over the median", times[0] / median, "x")
    yield Figure("slowest frame over the median", max(times) / median, "x", at_most=2)


def _turn_to_the_gallery(frames: int) -> dict:
    scene = gallery()
    away = dataclasses.replace(scene.camera, target=2 * np.array(scene.camera.eye))
    with Renderer.headless(*SIZE, quality="fast") as renderer:
        before = [timed_frame(renderer, scene, away, index) for index in range(5)]
        after = [timed_frame(renderer, scene, scenes.swaying(scene.camera, index), index) for index in range(frames)]
    return {
        "times": [frame.ms for frame in after],
        "before": before[-1].stats.objects_drawn,
        "after": after[0].stats.objects_drawn,
        "late_compiles": after[-1].stats.late_compiles,
    }
