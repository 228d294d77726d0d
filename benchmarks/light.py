"""What full light costs, at 1280x720 and fast quality.

    python -m benchmarks.light [ROW ...] [--level FILE] [--viewpoint NAME] [--against TREE]

The rows are start, frame, relight, still, island, area and lamps. The first four take any interior as `--level`, and
without one they use nine lamp-lit rooms. `still` is `render` with no flags, beside the checkout that `--against` names.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from engine import Renderer, load_level
from engine.bench.child import driver_cache, in_new_process
from engine.bench.levels import level_request, open_level
from engine.bench.memory import peak_megabytes
from engine.demo import LEVEL
from tools.room import write_room

SIZE = (1280, 720)


def write_rooms(folder, count):
    write_room(folder / "room.gltf")
    side = int(np.ceil(np.sqrt(count)))
    places = "".join(f'<instance position="{8.4 * (n % side):.1f} 0 {8.4 * (n // side):.1f}"/>' for n in range(count))
    path = folder / f"rooms{count}.xml"
    view = '<camera eye="3 1.7 3" target="-2 0.8 -2"/><sun direction="0.5 1 0.3"/>'
    path.write_text(f'<level version="2"><model file="room.gltf">{places}</model>{view}</level>', "utf-8")
    return path


def opened(arguments):
    level = open_level(level_request(arguments.level))
    cameras = {viewpoint.name: viewpoint.camera for viewpoint in level.viewpoints}
    level.scene.camera = cameras[arguments.viewpoint] if arguments.viewpoint else level.scene.camera or level.start
    return level.scene


def start(arguments, folder):
    environment = os.environ | driver_cache(folder / "start") | {"SHADEWRIGHT_CACHE": str(folder / "start")}

    def seconds(mode):
        flags = ["--quality", "fast", "--light", mode, "-o", folder / "start.png"]
        flags += ["--viewpoint", arguments.viewpoint] if arguments.viewpoint else []
        started, command = time.perf_counter(), [sys.executable, "-m", "engine", "render", arguments.level, *flags]
        subprocess.run(command, env=environment, check=True, capture_output=True)
        return time.perf_counter() - started

    cold, _ = seconds("full"), seconds("direct")
    full, direct = np.median([(seconds("full"), seconds("direct")) for _ in range(5)], axis=0)
    print(f"first complete picture: {cold:.1f} s with nothing cached (target 20)")
    print(f"cached: {full:.2f} s, {full - direct:.2f} s more than in direct light (target 1)")


def frame(arguments, _folder):
    scenes = [opened(arguments) for _ in range(2)]
    scenes[1].lighting.mode = "direct"
    with Renderer.headless(*SIZE, quality="fast") as full, Renderer.headless(*SIZE, quality="fast") as direct:

        def milliseconds(renderer, scene):
            started = time.perf_counter()
            renderer.render(scene)
            renderer.read()
            return 1000 * (time.perf_counter() - started)

        times = [list(map(milliseconds, (full, direct), scenes)) for _ in range(25)]
    with_bounce, without = np.median(times[5:], axis=0)
    print(f"a still frame: {with_bounce:.0f} ms, {with_bounce / without:.2f}x the direct {without:.0f} ms (target 1.6)")


def relight(arguments, _folder):
    """From the disk cache, as on any start but the first."""
    with Renderer.headless(*SIZE, quality="fast") as renderer:
        renderer.render(opened(arguments))
    scene, seconds = opened(arguments), []
    with Renderer.headless(*SIZE, quality="fast", background=True) as renderer:
        for turn in range(5):
            x, y, z = scene.sun.direction
            scene.sun.direction = (0.8 * x - 0.6 * z, y, 0.6 * x + 0.8 * z) if turn else (x, y, z)
            started, stats = time.perf_counter(), renderer.render(scene)
            while renderer.refining:
                time.sleep(0.3)  # as the window does
                stats = renderer.render(scene)
            seconds.append(time.perf_counter() - started)
            time.sleep(0 if turn else 3)  # an artist's first look round
    later = statistics.median(seconds[2:])
    print(f"the bounce follows the sun in {seconds[1]:.1f} s at its first move, and {later:.1f} s later on (target 3)")
    print(f"late compiles: {stats.late_compiles}")


def still(arguments, folder):
    def cpu_seconds(tree, cache, *flags):
        environment = os.environ | driver_cache(cache) | {"SHADEWRIGHT_CACHE": str(cache), "PYTHONPATH": str(tree)}
        command = [sys.executable, "-m", "engine", "render", arguments.level.absolute(), "-o", folder / "still.png"]
        before = os.times()
        subprocess.run([*command, *flags], env=environment, cwd=tree, check=True, capture_output=True)
        return sum(os.times()[2:4]) - sum(before[2:4])

    trees = [Path(__file__).parents[1], *filter(None, [arguments.against])]
    caches = [Path(tempfile.mkdtemp(dir=folder)) for _ in trees]
    cold, *warm = (list(map(cpu_seconds, trees, caches)) for _ in range(4))
    first = [np.median([cpu_seconds(trees[0], Path(tempfile.mkdtemp(dir=folder)), "--samples", "1") for _ in range(3)])]
    first += [
        np.median([cpu_seconds(tree, Path(tempfile.mkdtemp(dir=folder))) for _ in range(3)]) for tree in trees[1:]
    ]
    rows = ("a first picture of one sample", first, 1.5), ("a still with nothing cached", cold, None)
    for name, (own, *other), target in (*rows, ("a still with everything cached", np.median(warm, axis=0), 3)):
        ratio = f", {own / other[0]:.2f}x the other's" + (f" (target {target})" if target else "") if other else ""
        print(f"{name}: {own:.1f} s of CPU{ratio}")
    largest = max(path.stat().st_size for path in caches[0].rglob("*.npz"))
    print(f"the largest cache entry: {largest / 2**20:.1f} MB (target 20)")


def bake(level):
    """The seconds from linked shaders to the end of the bake, and the peak memory."""
    scene = load_level(level, auto_lod=0)
    with Renderer.headless(64, 36, quality="fast") as renderer:
        times = []
        renderer.on_progress = lambda *_: times.append(time.perf_counter())
        renderer.problems(scene)
        started = time.perf_counter()
        renderer.prepare(scene)
    return times[-1] - started, peak_megabytes()


def baked_afresh(level, folder):
    from benchmarks import light  # a new process cannot find `__main__`

    return in_new_process(light.bake, {"SHADEWRIGHT_CACHE": tempfile.mkdtemp(dir=folder)}, level=level)


def island(_arguments, folder):
    seconds, megabytes = baked_afresh(LEVEL, folder)
    print(f"the island bakes in {seconds:.1f} s (target 30), and peaks at {megabytes:.0f} MB (target 1,500)")


def area(_arguments, folder):
    small, large = (baked_afresh(write_rooms(folder, count), folder)[0] for count in (4, 40))
    print(f"4 rooms bake in {small:.1f} s and 40 in {large:.1f} s: {large / small:.1f}x (target 12)")


def lamps(_arguments, folder):
    def level(count):
        places = np.random.default_rng(0).uniform((-3, 0.5, -3), (20, 2.5, 20), (count, 3))
        lights = "".join('<light position="{:.2f} {:.2f} {:.2f}" range="5"/>'.format(*place) for place in places)
        path = write_rooms(folder, 9)
        path.write_text(path.read_text("utf-8").replace("</level>", f"{lights}</level>"), "utf-8")
        return path

    few, many = (baked_afresh(level(count), folder)[0] for count in (100, 1000))
    print(f"100 lamps bake in {few:.1f} s and 1,000 in {many:.1f} s: {many / few:.1f}x (target 12)")


def main():
    rows = {row.__name__: row for row in (start, frame, relight, still, island, area, lamps)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(rows))
    parser.add_argument("--level", type=Path)
    parser.add_argument("--viewpoint")
    parser.add_argument("--against", type=Path, metavar="TREE")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SHADEWRIGHT_CACHE"] = scratch
        arguments.level = arguments.level or write_rooms(Path(scratch), 9)
        for name in arguments.rows:
            rows[name](arguments, Path(scratch))


if __name__ == "__main__":
    main()
