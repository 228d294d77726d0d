"""`view`: the live preview."""

from typing import Annotated

import typer

from engine.cli import options as flags
from engine.viewer.keys import KEYS

# Click re-wraps a paragraph unless it begins with this character.
_KEY_LIST = "\b\nControls:\n" + "\n".join(f"  {key:<14}{action}" for key, action in KEYS)


def register(app: typer.Typer) -> None:
    app.command(epilog=_KEY_LIST)(view)


def view(
    level: flags.LevelArgument,
    no_ui: Annotated[bool, typer.Option("--no-ui", help="Hide the panels. Errors still show.")] = False,
    size: flags.SizeOption = None,
    eye: flags.EyeOption = None,
    target: flags.TargetOption = None,
    fov: flags.FovOption = None,
    viewpoint: flags.ViewpointOption = None,
    sun: flags.SunOption = None,
    background: flags.BackgroundOption = None,
    unlit: flags.UnlitOption = False,
    debug: flags.DebugOption = None,
    navmesh: flags.NavmeshOption = None,
    quality: flags.QualityOption = None,
    transparency: flags.TransparencyOption = None,
    materials: flags.MaterialsOption = None,
    animations: flags.AnimationsOption = None,
    radii: flags.RadiiOption = None,
    lod: flags.LodOption = None,
    search: flags.SearchOption = None,
    up: flags.UpOption = None,
) -> None:
    """Show a level in a window that follows every edit to its files."""
    from engine.viewer.launch import ViewerOptions, open_level

    options = ViewerOptions(
        level=flags.level_options(materials, animations, radii, lod, search, up),
        staging=flags.ViewOptions(eye, target, fov, sun, background, viewpoint),
        renderer=flags.renderer_arguments(quality, transparency, unlit, debug),
        size=size,
        navmesh=navmesh,
        panels=not no_ui,
    )
    open_level(level, options)
