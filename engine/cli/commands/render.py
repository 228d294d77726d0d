"""`render`: a picture or an animation of a level, with no window."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.cli import options as flags
from engine.cli.groups import with_groups
from engine.cli.options import DEFAULT_SIZE, Size, ViewOptions
from engine.cli.output import json_text, print_diagnostics, progress_bar
from engine.cli.pictures import FORMATS, MAX_RECORDED_PIXELS, MOVING, check_writable, write_frames
from engine.core.arrays import Pixels
from engine.core.diagnostics import InputError, printable
from engine.core.files import write_bytes
from engine.loading.level import LevelLoader, LevelOptions, Viewpoint
from engine.navmesh.reader import is_navmesh
from engine.scene.scene import Scene

if TYPE_CHECKING:
    from engine.render.settings import Stats

DEFAULT_FPS = 25.0
_MAX_GIF_FPS = 50  # viewers slow a faster one down to 10
_MAX_FRAMES = 100_000


@dataclass(frozen=True)
class Timing:
    """One frame at `start`, or with a `duration` a recording from there."""

    start: float = 0.0
    duration: float | None = None
    fps: float = DEFAULT_FPS

    @property
    def frame_count(self) -> int:
        return max(1, round((self.duration or 0) * self.fps))


def register(app: typer.Typer) -> None:
    app.command()(with_groups(render))


def render(
    level: flags.LevelArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PNG", readable=False, help="A .png, .jpg, .webp or .gif file.")
    ],
    size: flags.SizeOption = None,
    navmesh: flags.NavmeshOption = None,
    time: Annotated[float | None, flags.number_option("--time", "SECONDS", -1e12, 1e12, "The moment to draw.")] = None,
    duration: Annotated[
        float | None, flags.number_option("--duration", "SECONDS", 0.001, 3600, "Record a .gif or .webp this long.")
    ] = None,
    fps: Annotated[float | None, flags.number_option("--fps", "N", 0.1, 240, "For --duration. Default: 25.")] = None,
    stats: Annotated[
        Path | None, typer.Option("--stats", metavar="JSON", readable=False, help="Write the frame's statistics.")
    ] = None,
    *,
    staging: flags.ViewFlags,
    drawing: flags.RendererFlags,
    options: flags.LevelFlags,
) -> None:
    """Draw a level to a picture or an animation, with no window."""
    if fps and not duration:
        raise typer.BadParameter("it goes with --duration", param_hint="--fps")
    render_level(
        level,
        output,
        options=options,
        view=staging,
        size=size or DEFAULT_SIZE,
        renderer_arguments=drawing,
        navmesh=navmesh,
        timing=Timing(time or 0.0, duration, fps or DEFAULT_FPS),
        stats=stats,
    )


def render_level(
    level: Path,
    output: Path,
    *,
    options: LevelOptions = LevelOptions(),  # noqa: B008  # frozen, as the next is
    view: ViewOptions = ViewOptions(),  # noqa: B008
    timing: Timing = Timing(),
    size: Size = DEFAULT_SIZE,
    renderer_arguments: Mapping[str, Any] | None = None,
    navmesh: Path | None = None,
    stats: Path | None = None,
) -> None:
    """The whole command: prints the warnings, writes `output`, and says so. Quality is high unless it is given."""
    from engine.render.renderer import Renderer

    _check_usage(output, stats, size, timing)
    outputs = [output, stats] if stats else [output]
    for path in outputs:
        check_writable(path)
    scene, viewpoints = _open(level, options, navmesh, outputs)
    camera = view.apply(scene, size.width / size.height, viewpoints)
    arguments = dict(renderer_arguments or {})
    arguments["quality"] = arguments.get("quality") or "high"
    last: list[Stats] = []

    def frames(renderer: Renderer, advance: Callable[[int, int], None]) -> Iterator[Pixels]:
        for index in range(timing.frame_count):
            last[:] = [renderer.render(scene, camera, timing.start + index / timing.fps)]
            yield renderer.read()
            advance(index + 1, timing.frame_count)

    with Renderer.headless(*size, **arguments) as renderer:
        with progress_bar("Compiling shaders") as advance:
            renderer.prepare(scene, progress=advance)
        with progress_bar("Drawing") as advance:
            write_frames(output, frames(renderer, advance), timing.fps, lossless=bool(arguments.get("unlit")))
    if stats:
        write_bytes(stats, json_text(last[0].as_dict()).encode())
    count = f", {timing.frame_count} frames" if timing.frame_count > 1 else ""
    print(printable(f"Wrote {output}: {size.width}x{size.height}{count}"))


def _check_usage(output: Path, stats: Path | None, size: Size, timing: Timing) -> None:
    suffix = output.suffix.lower()
    if timing.duration and suffix not in MOVING:
        raise typer.BadParameter("a recording's name must end in .gif or .webp", param_hint="--output")
    if timing.duration and suffix == ".gif" and timing.fps > _MAX_GIF_FPS:
        raise typer.BadParameter(f"a GIF plays at most {_MAX_GIF_FPS} a second; use .webp", param_hint="--fps")
    if timing.frame_count > _MAX_FRAMES or timing.frame_count * size.width * size.height > MAX_RECORDED_PIXELS:
        cause = f"{timing.frame_count:,} frames of {size.width}x{size.height} are too many to hold"
        raise typer.BadParameter(f"{cause}; lower --duration, --fps or --size")
    if suffix not in FORMATS and not os.path.isdir(output):  # noqa: PTH112
        raise typer.BadParameter(f"the name must end in one of {', '.join(FORMATS)}", param_hint="--output")
    if stats and os.path.realpath(stats) == os.path.realpath(output):
        raise typer.BadParameter("it names the same file as --output", param_hint="--stats")


def _open(
    path: Path, options: LevelOptions, navmesh: Path | None, outputs: list[Path]
) -> tuple[Scene, tuple[Viewpoint, ...]]:
    scene, viewpoints, inputs = Scene(), tuple[Viewpoint, ...](), {path}
    overlays = [(path, True)] if is_navmesh(path) else []
    if not overlays:
        loader = LevelLoader(path, options)
        level = loader.load()
        print_diagnostics(level.warnings)
        scene, viewpoints, navmesh = level.scene, level.viewpoints, navmesh or level.navmesh
        if existing := [output for output in outputs if output.exists()]:
            inputs |= loader.watched_named({name for path in existing for name in (path.name, path.resolve().name)})
    overlays += [(navmesh, False)] if navmesh else []
    for file, alone in overlays:
        from engine.navmesh.overlay import NavmeshOverlay

        NavmeshOverlay(file, alone=alone, up=options.up).attach(scene)
        inputs.add(file)
    for output in filter(Path.exists, outputs):
        real = output.resolve()
        if any(file.name in (output.name, real.name) and file.resolve() == real for file in inputs):
            raise InputError(output, None, "the level uses this file, and writing would overwrite it; name another")
    return scene, viewpoints
