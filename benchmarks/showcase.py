"""The showcase in the real window at 1280x720: the time to its first picture, and its frame rate.

    python -m benchmarks.showcase [start] [frames]

It needs Xvfb. A first picture is timed from starting `python -m engine.demo` until the screen shows the sea.
That picture stands still. With empty caches it is the unlit draft, and with warm ones it is lit, at half the width and
with no bounce yet. The level is whole when the sea moves.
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
from PIL import ImageGrab

from benchmarks.editing import SIZE, opened, timed_step
from engine.bench.child import driver_cache
from engine.bench.scenes import swaying
from engine.demo import LEVEL
from tools.desktop import PATIENCE, x_server

SEA = (500, 640, 510, 650)
SETTLING_FRAMES, TIMED_FRAMES = 16, 24


def first_pictures(environment):
    """The seconds until the sea shows, and until it moves."""
    started, first = time.perf_counter(), None
    with subprocess.Popen([sys.executable, "-m", "engine.demo", "--size", "1280x720"], env=environment) as demo:
        try:
            while (seconds := time.perf_counter() - started) < PATIENCE:
                sea = ImageGrab.grab(SEA, xdisplay=environment["DISPLAY"])
                red, _, blue = sea.resize((1, 1)).getpixel((0, 0))
                if first and sea != first[1]:
                    return first[0], seconds
                if not first and blue > red + 40:
                    first = seconds, sea
                time.sleep(0.1)
        finally:
            demo.kill()
    raise RuntimeError("the window never showed a moving sea")


def start(folder):
    environment = os.environ | driver_cache(folder) | {"SHADEWRIGHT_CACHE": str(folder)}
    cold, lit = first_pictures(environment)
    subprocess.run([sys.executable, "-m", "engine.demo", "--quality", "fast", "-o", folder / "a.png"], env=environment)
    warm, moving = np.median([first_pictures(environment) for _ in range(3)], axis=0)
    print(f"empty caches: a first picture in {cold:.1f} s (target 8), and a lit one in {lit:.1f} s")
    print(f"warm caches: a first picture in {warm:.1f} s (target 3), which moves at {moving:.1f} s")


def frames(_folder):
    with opened(LEVEL) as (app, window):
        controls, rates = app.session.controls, []
        for viewpoint in app.session.live.viewpoints:
            moving = []
            for index in range(SETTLING_FRAMES + TIMED_FRAMES):
                controls.camera = swaying(viewpoint.camera, index)
                moving.append(timed_step(app, window))
            scale = app.picture.scale
            time.sleep(0.3)
            resting = [timed_step(app, window) for _ in range(6)]
            rates.append(1000 / statistics.mean(moving[SETTLING_FRAMES:]))
            print(
                f"{viewpoint.name:10} moving: {rates[-1]:4.1f} frames a second at {scale:.0%} of the size; "
                f"at rest: {1000 / statistics.median(resting):.1f} at {app.picture.scale:.0%}"
            )
        print(f"slowest while moving: {min(rates):.1f} (target 10); late compiles: {app.picture.stats.late_compiles}")


def main():
    parts = {part.__name__: part for part in (start, frames)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, x_server(SIZE) as display:
        os.environ.update(DISPLAY=display)
        for name in arguments.parts:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
