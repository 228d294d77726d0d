"""Time `navmesh check` on a generated navmesh, and on one ten times its size.

Run: python benchmarks/navmesh.py [VERTICES]. Each check is the real command in a process of its own. The mesh is uneven
terrain with buildings cut out and faces of very different sizes, in shuffled order, with one face that pierces it.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from engine.navmesh.layout import editor_text

RUNS = 3
# The child times itself from after its imports too, so that the ratio does not hide behind the start-up.
CHILD = """
import atexit, json, pathlib, re, sys, time
import engine.cli.commands.navmesh
from engine.cli.main import main

def report(started=time.process_time()):
    status = pathlib.Path("/proc/self/status")
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]) * 1024 / 1e6 if status.exists() else float("nan")
    print(json.dumps([time.process_time() - started, peak]), file=sys.stderr)

atexit.register(report)
main(sys.argv[1:])
"""


def write_navmesh(path, vertex_count):
    random = np.random.default_rng(0)
    side = round(vertex_count**0.5)
    x, z = np.meshgrid(*(np.cumsum(random.choice([0.3, 1, 3, 12], side)) - 2 * side for _ in range(2)))
    y = 20 * np.sin(x / 90) * np.cos(z / 70) + random.normal(0, 0.05, x.shape)
    positions = np.stack([x, y, z], axis=-1).reshape(-1, 3)
    rows, columns = np.mgrid[: side - 1, : side - 1]
    cells = (rows * side + columns)[(rows % 7 != 3) | (columns % 5 != 2)]
    triangles = (cells[:, None] + (0, side, side + 1, 0, side + 1, 1)).reshape(-1, 3)

    blade = positions[triangles[len(triangles) // 2]].mean(axis=0) + np.array([(0, -1, 0), (0.01, 1, 0), (0, 1, 0.01)])
    triangles = np.vstack([triangles, len(positions) + np.arange(3)])
    positions = np.vstack([positions, blade])
    order = random.permutation(len(positions))
    positions, triangles = positions[order], random.permutation(np.argsort(order)[triangles])
    heights = positions[triangles[:, 0], 1]
    wet, deep = heights < -8, heights < -14
    masks = {"ground": ~wet, "ladder": wet & ~wet, "water": wet & ~deep, "deepwater": deep}
    with path.open("wb") as file:
        file.writelines(editor_text(positions, [(name, triangles[mask]) for name, mask in masks.items()]))
    return [",".join(map(str, corner)) for corner in (positions.min(axis=0), positions.max(axis=0))]


def run(*arguments):
    """The result, the seconds in all, the processor seconds after the imports, and the peak megabytes (Linux only)."""
    started = time.perf_counter()
    command = [sys.executable, "-P", "-c", CHILD, "navmesh", *map(str, arguments), "--json"]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    return json.loads(finished.stdout), time.perf_counter() - started, *json.loads(finished.stderr.splitlines()[-1])


def main():
    base = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    timings = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "Infantry.obj"
        for count in (base, 10 * base):
            start, end = write_navmesh(path, count)
            result, whole, work, peak = min((run("check", path) for _ in range(RUNS)), key=lambda entry: entry[1])
            rules = [problem["rule"] for problem in result["problems"]]
            if rules != ["islands", "self_intersection"]:
                sys.exit(f"the planted face should give islands and self_intersection, not {rules[:10]}")
            print(
                f"check, {result['vertices']:,} vertices: {whole:.2f} s ({work:.2f} s CPU after imports), {peak:.0f} MB"
            )
            timings.append((whole, work))
            if count == base:
                route, whole, _, _ = run("path", path, f"--from={start}", f"--to={end}")
                print(f"path, corner to corner ({route['length']:,.0f} long): {whole:.2f} s")
    whole, work = np.divide(timings[1], timings[0])
    print(f"ten times the size takes {whole:.1f} times as long ({work:.1f} in CPU after imports)")


if __name__ == "__main__":
    main()
