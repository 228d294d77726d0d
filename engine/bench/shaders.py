"""What the variant cache saves, and the counts which prove that it works."""

import gc
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

from engine.bench.child import driver_cache, in_new_process
from engine.bench.flight import flight, look_around, stops
from engine.bench.frames import FRAME_SECONDS
from engine.bench.levels import DEMO_LEVEL, LevelRequest, level_request, open_level
from engine.bench.swatches import Swatches
from engine.bench.variants import VARIANT_COUNT, gallery
from engine.render.renderer import Renderer
from engine.scene.material import Material
from engine.scene.scene import Scene
from engine.shading.features import SHADOWED

Result = dict[str, Any]
TIMED_MATERIALS, SHARING_MATERIALS = 2 * VARIANT_COUNT, 1000
_SIZE = 320, 180  # no variant depends on it
_FRAMES_A_LEG, _FRAMES_A_TURN = 4, 4
_RECEIVER_SHADER = Path(__file__).with_name("receiver.fs")


def measure_shaders(
    level: LevelRequest | None, quality: str, folder: Path, progress: Callable[[int, int], None]
) -> Result:
    """With no level the generated variants are timed, and the flight is through the demo."""
    (cache := folder / "driver").mkdir()
    job = {"level": level, "quality": quality}
    steps: list[tuple[Callable[..., Result], Path | None, dict[str, Any]]] = [
        (with_library, cache, job),
        (with_library, cache, job),
        (without_library, None, job),
        (count_sharing, cache, {}),
        (fly, cache, job | {"level": level or level_request(DEMO_LEVEL)}),
    ]
    results = []
    for function, kept_in, arguments in steps:
        results.append(in_new_process(function, driver_cache(kept_in), **arguments))
        progress(len(results), len(steps))
    cold, warm, uncached, sharing, flown = results
    runs = {"no_cache": uncached, "cold": cold["first"], "library_warm": cold["again"], "disk_warm": warm["first"]}
    report = {
        "renderer": cold["renderer"],
        "quality": quality,
        "materials": cold["materials"],
        "variants": cold["variants"],
        "runs": runs,
        "sharing": sharing,
        "flight": flown,
    }
    return report | {"failures": list(wrong_counts(report))}


def wrong_counts(report: Result) -> Iterator[str]:
    variants, runs, sharing, flown = (report[name] for name in ("variants", "runs", "sharing", "flight"))
    for name, expected in (("cold", variants), ("library_warm", 0), ("disk_warm", variants)):
        if runs[name]["misses"] != expected:
            yield f"the {name} run made {runs[name]['misses']} builds, not {expected}"
    if sharing["builds"] != sharing["keys"]:
        yield f"{sharing['materials']:,} materials over {sharing['keys']} keys made {sharing['builds']} builds"
    if flown["late_compiles"] or flown["late_builds"]:
        yield f"the flight had {flown['late_compiles']} late compiles and {flown['late_builds']} late builds"


def with_library(level: LevelRequest | None, quality: str) -> Result:
    """Prepare every material, and then a copy of each, as reloading a level does."""
    swatches = _swatches(level)
    with Renderer.headless(*_SIZE, quality=quality) as renderer:
        renderer.prepare(swatches.scene(()))
        first, again = (swatches.scene(swatches.materials, copied=copied) for copied in (False, True))
        result = {"renderer": renderer.name, "materials": len(swatches.materials), "first": _timed(renderer, first)}
        return result | {"variants": len(renderer.shaders), "again": _timed(renderer, again)}


def without_library(level: LevelRequest | None, quality: str) -> Result:
    """Each material is prepared alone, after the last one's programs have been freed."""
    swatches = _swatches(level)
    # A caster has a shadow pass only while something receives shadows.
    receiver = Material(SHADOWED, shader=_RECEIVER_SHADER) if swatches.has_shadows else None
    bare, total = swatches.scene((), also=receiver), Result()
    with Renderer.headless(*_SIZE, quality=quality) as renderer:
        renderer.prepare(bare)
        for material in swatches.materials:
            run = _timed(renderer, swatches.scene([material], also=receiver))
            run["hits"] -= receiver is not None
            total = {name: total.get(name, 0) + value for name, value in run.items()}
            gc.collect()
            renderer.prepare(bare)
        return total or _timed(renderer, bare)


def count_sharing() -> Result:
    scene = gallery(SHARING_MATERIALS)
    with Renderer.headless(*_SIZE, quality="fast") as renderer:
        _build(renderer, scene)
        counts = {"builds": renderer.shaders.misses, "hits": renderer.shaders.hits}
    return {"materials": len(scene.materials), "keys": VARIANT_COUNT} | counts


def fly(level: LevelRequest, quality: str) -> Result:
    """Between the level's viewpoints, and once round at each."""
    opened = open_level(level)
    route = stops(opened.scene, [viewpoint.camera for viewpoint in opened.viewpoints], _SIZE[0] / _SIZE[1])
    cameras = flight(route, _FRAMES_A_LEG * (len(route) - 1) + 1)
    cameras += [camera for stop in route for camera in look_around(stop, _FRAMES_A_TURN)[1:]]
    with Renderer.headless(*_SIZE, quality=quality) as renderer:
        renderer.prepare(opened.scene)
        builds = renderer.shaders.misses
        for index, camera in enumerate(cameras):
            stats = renderer.render(opened.scene, camera, 7 * index * FRAME_SECONDS)
        late = {"late_compiles": stats.late_compiles, "late_builds": renderer.shaders.misses - builds}
    return {"level": str(level["path"]), "frames": len(cameras), "variants": builds} | late


def _swatches(level: LevelRequest | None) -> Swatches:
    return Swatches(open_level(level).scene if level else gallery(TIMED_MATERIALS))


def _build(renderer: Renderer, scene: Scene) -> None:
    for _, error in renderer.problems(scene):
        raise error


def _timed(renderer: Renderer, scene: Scene) -> Result:
    def counters() -> Result:
        library = renderer.shaders
        times = {"assembly_ms": 1000 * library.assembly_seconds, "link_ms": 1000 * library.link_seconds}
        return times | {"hits": library.hits, "misses": library.misses}

    before = counters()
    _build(renderer, scene)  # textures are uploaded here too, and stay out of the times
    started = perf_counter()
    renderer.prepare(scene)
    renderer.ctx.finish()
    first_draw_ms = 1000 * (perf_counter() - started)
    run = {name: value - before[name] for name, value in counters().items()}
    return run | {"first_draw_ms": first_draw_ms, "total_ms": run["assembly_ms"] + run["link_ms"] + first_draw_ms}
