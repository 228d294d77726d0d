"""From an editor's save to the changed pixel in the real window, on a level of 100,000 triangles at 1280x720.

    python -m benchmarks.reload [--light direct|full]

It needs Xvfb and xdotool. The floor is the time from a turn of the wheel to its frame, which has nothing to reload.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.level_reload import MATERIALS, write_terrain
from tools.desktop import Viewer, x_server

REPEATS = 9
# Each edit turns one channel of the whole terrain on or off: the uniform red, the texture green, the shader blue.
HOOK = """uniform float red;
uniform sampler2D paint;
void surface(inout Surface s) {{ s.color = vec3(red, texture(paint, s.uv).g, {}) + 0.1 * s.color; }}
"""
ENTRY = """<material name="t{}" shader="land">
<uniform name="red" value="{}"/><uniform name="paint" value="paint.png"/></material>"""


def edits(folder):
    def table(step):
        return f"<matlist>{''.join(ENTRY.format(n, step % 2) for n in range(MATERIALS))}</matlist>"

    # A constant that no run has used keeps the driver's disk cache from helping.
    def blue(step):
        return step % 2 + np.random.default_rng().uniform(0, 0.01)

    return {
        "uniform": lambda step: (folder / "material.xml").write_text(table(step), "utf-8"),
        "texture": lambda step: Image.new("RGB", (512, 512), (0, step % 2 * 255, 0)).save(folder / "paint.png"),
        "shader": lambda step: (folder / "land.fs").write_text(HOOK.format(f"{blue(step):.9f}"), "utf-8"),
    }


def screen_in(folder):
    """The X server's own pixels, as RGB. Asking it for screenshots would take a third of the two cores."""
    data = np.memmap(Path(folder, "Xvfb_screen0"), np.uint8, "r")
    header = data[:100].view(">u4")  # an XWD file
    width, height, start = header[4], header[5], header[0] + 12 * header[19]
    return data[start : start + 4 * width * height].reshape(height, width, 4)[..., 2::-1]


def milliseconds_until(viewer, act, changed):
    time.sleep(1)  # the window comes to rest
    act()
    start = time.perf_counter()
    viewer.until(changed, "the edit", pause=0.003)
    return (time.perf_counter() - start) * 1000


def redraw_time(viewer, screen, wheel):
    def row():
        return screen[300].tobytes()

    time.sleep(1)
    before = row()
    # Not `click`, which returns only after a pause of its own.
    return milliseconds_until(
        viewer, lambda: viewer.send("mousedown", wheel, "mouseup", wheel), lambda: row() != before
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--light", choices=("direct", "full"), default="full")
    flags = "--no-ui", "--background", "1,1,1", "--light", parser.parse_args().light
    with tempfile.TemporaryDirectory() as scratch, x_server(shared_in=scratch) as display:
        (folder := Path(scratch, "level")).mkdir()
        write_terrain(folder, 200)
        for number in range(MATERIALS):
            Image.new("RGB", (512, 512), "grey").save(folder / f"t{number}.png")
        for edit in edits(folder).values():
            edit(0)

        screen = screen_in(scratch)
        with Viewer(display, folder, "land.obj", *flags, size=(1280, 720)) as viewer:
            viewer.until(lambda: viewer.shows((255, 255, 255), (5, 5)), "the level")
            for channel, (name, edit) in enumerate(edits(folder).items()):
                times = [
                    milliseconds_until(
                        viewer,
                        lambda e=edit, s=step: e(s),
                        lambda c=channel, s=step: (screen[360, 640, c] > 128) == s % 2,
                    )
                    for step in range(1, REPEATS + 1)
                ]
                print(f"{name:8} median {statistics.median(times):4.0f} ms, slowest {max(times):4.0f} ms")
            floors = [redraw_time(viewer, screen, 4 + step % 2) for step in range(REPEATS)]
            print(f"{'floor':8} median {statistics.median(floors):4.0f} ms")


if __name__ == "__main__":
    main()
