"""Editing in the real window at 1280x720: a drag, one edit of a large file, a load, and a large outliner.

    python -m benchmarks.editing [drag] [edit] [load] [outliner] [--frames N] [--instances N] [--triangles N] ...

It needs Xvfb, and `load` writes its files with trimesh.
Dragged and usual frames alternate in short runs, and each figure is a median.
"""

import argparse
import contextlib
import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.raycast import hills
from engine.core.diagnostics import Report
from engine.demo import LEVEL
from engine.editing.contents import Item
from engine.editing.gizmo.handles import Projection
from engine.editing.level_nodes import values_of
from engine.formats.level.reader import parse_level_file
from engine.viewer.app import App
from engine.viewer.options import ViewerOptions
from engine.viewer.window import Window
from tools.desktop import x_server

SIZE = (1280, 720)
TRIANGLE = "o part{0}\nv {1} 0 {2}\nv {1} 1 {2}\nv {1}.5 0 {2}\nf -3 -2 -1\n"


@contextlib.contextmanager
def opened(path):
    window = Window("Shadewright", SIZE)
    with contextlib.closing(window), contextlib.closing(App(window, path, ViewerOptions())) as app:
        settle(app)
        yield app, window


def position_of(node):
    return np.array(values_of(node).get("position", (0, 0, 0)))


def settle(app):
    """Until the level is loaded and its light is baked."""
    for _ in range(3):
        app.step()
        while app.session.progress:
            app.step()


def timed_step(app, window):
    window.redraw()
    start = time.perf_counter()
    app.step()
    return (time.perf_counter() - start) * 1000


def drag(arguments, _folder):
    with opened(LEVEL) as (app, window):
        session = app.session
        projection = Projection(session.controls.camera, SIZE)
        instances = [node for nodes in session.live.contents.elements.models.values() for node in nodes]
        for kind, nodes in (("lamp", session.live.workspace.level.root.all("light")), ("instance", instances)):
            places = projection.to_screen([position_of(node) for node in nodes])
            nearest = int(np.nanargmin(np.linalg.norm(places - np.divide(SIZE, 2), axis=1)))
            usual, dragged = [], []
            for _ in range(3):
                session.dismiss()
                settle(app)
                usual += [timed_step(app, window) for _ in range(arguments.frames)]
                session.select(Item(kind, node=nodes[nearest]))
                start = position_of(nodes[nearest])
                x, y = projection.to_screen(start) - (0, 60)  # on the upward arrow
                for event in (("move", x, y), ("button", 0, True), ("move", x, y - 1)):
                    window.add_event(*event)
                    app.step()
                for number in range(arguments.frames):
                    window.add_event("move", x, y - 2 - number)
                    dragged.append(timed_step(app, window))
                window.add_event("button", 0, False)
                app.step()
                assert position_of(nodes[nearest])[1] > start[1], "the drag missed the gizmo"
                session.editor.undo()
            usual, dragged = statistics.median(usual), statistics.median(dragged)
            print(f"dragging one {kind}: {dragged:.0f} ms a frame, {dragged / usual:.2f}x the usual {usual:.0f} ms")


def edit(arguments, folder):
    """CPU time of the window's thread: checking the edit, showing it in the scene, and copying it for a crash."""
    (folder / "crate.obj").write_text(TRIANGLE.format(0, 0, 0), "utf-8")
    rows = "".join(
        f'\n    <instance position="{n % 100} 0 {n // 100}" rotation="{n}"/>' for n in range(arguments.instances)
    )
    (level := folder / "crates.xml").write_text(
        f'<level>\n  <model file="crate.obj">{rows}\n  </model>\n</level>', "utf-8"
    )
    with opened(level) as (app, _):
        session, editor = app.session, app.session.editor
        model = session.live.workspace.level.root.first("model")
        start = time.thread_time()
        parse_level_file(level.read_text("utf-8"), level, Report())
        reading = time.thread_time() - start
        edits = {
            "moving one": lambda n: editor.edits.place(editor.item.node, "moving", position=(n, 1, 0)),
            "duplicating one": lambda _: editor.duplicate(),
            "removing one": lambda _: editor.delete(),
            "undoing": lambda _: editor.undo(),
            "adding a lamp": lambda _: session.add.lamp(None),
            "keeping a view": lambda _: editor.keep_view(),
            "turning the sun": lambda n: editor.set_surroundings("sun", direction=(n, 1, 1)),
            "switching collide, which starts a load": lambda n: editor.edits.set_rule("part0", "collide", n % 2 == 1),
        }
        for name, act in edits.items():
            times = []
            for number in range(arguments.frames):
                session.select(Item("instance", node=model.all("instance")[arguments.instances // 2 + number]))
                start = time.thread_time()
                act(number)
                session.update()
                times.append(time.thread_time() - start)
                session.update(None)
            median = statistics.median(times)
            print(
                f"among {arguments.instances:,} instances, {name}: {median * 1000:.0f} ms "
                f"(at most {max(times) * 1000:.0f}), {median / reading:.2f}x reading the file"
            )


def load(arguments, folder):
    import trimesh

    mesh = hills(round((arguments.triangles / 2) ** 0.5), 100)
    for suffix in ("glb", "obj"):
        path = folder / f"land.{suffix}"
        trimesh.creation.box().export(path)
        data = trimesh.Trimesh(mesh.positions, mesh.triangles, process=False).export(file_type=suffix)
        with opened(path) as (app, window):
            before, waits = app.session.live.level, []
            path.write_bytes(data.encode() if isinstance(data, str) else data)
            while app.session.live.level is before:
                waits.append(timed_step(app, window))
            *during, last = waits
            print(
                f"loading {len(mesh.triangles):,} triangles of {suffix}: {sum(during) / 1000:.1f} s, "
                f"longest wait {max(during):.0f} ms; then {last:.0f} ms to draw it"
            )


def outliner(arguments, folder):
    path = folder / "parts.obj"
    path.write_text("".join(TRIANGLE.format(n, n % 300, n // 300) for n in range(arguments.objects)), "utf-8")
    level = folder / "parts.xml"
    level.write_text('<level version="1"><model file="parts.obj"/></level>', "utf-8")
    with opened(level) as (app, window):
        closed = statistics.median(timed_step(app, window) for _ in range(20))
        app.session.panels.show("outliner")
        first, *shown = (timed_step(app, window) for _ in range(20))
        start = time.perf_counter()
        app.session.live.loaded.outliner.rows(app.session.live.workspace.level.root, "part12", ())
        print(
            f"outliner of {arguments.objects:,} objects: {first:.0f} ms to open, then "
            f"{statistics.median(shown):.0f} ms a frame against {closed:.0f} ms without it; "
            f"a search takes {(time.perf_counter() - start) * 1000:.0f} ms"
        )


def main():
    parts = {part.__name__: part for part in (drag, edit, load, outliner)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--frames", type=int, default=8)
    parser.add_argument("--instances", type=int, default=10_000)
    parser.add_argument("--triangles", type=int, default=1_000_000)
    parser.add_argument("--objects", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, x_server(SIZE) as display:
        os.environ.update(DISPLAY=display, SHADEWRIGHT_CACHE=str(Path(scratch, "cache")))
        (folder := Path(scratch, "level")).mkdir()
        for name in arguments.parts:
            parts[name](arguments, folder)


if __name__ == "__main__":
    main()
