"""`view`: the live preview."""

from typing import Annotated

import typer

from engine.cli import options as flags
from engine.cli.groups import with_groups
from engine.viewer.keys import KEYS

# Click re-wraps a paragraph unless it begins with this character.
_KEY_LIST = "\b\nControls:\n" + "\n".join(f"  {key:<14}{action}" for key, action in KEYS)


def register(app: typer.Typer) -> None:
    app.command(epilog=_KEY_LIST)(with_groups(view))


def view(
    level: flags.LevelArgument,
    no_ui: Annotated[bool, typer.Option("--no-ui", help="Hide the panels. Errors still show.")] = False,
    size: flags.SizeOption = None,
    navmesh: flags.NavmeshOption = None,
    *,
    staging: flags.ViewFlags,
    drawing: flags.RendererFlags,
    options: flags.LevelFlags,
) -> None:
    """Show a level in a window that follows every edit to its files."""
    from engine.viewer.launch import ViewerOptions, open_level

    viewer = ViewerOptions(
        level=options,
        staging=staging,
        renderer=drawing,
        size=size,
        navmesh=navmesh,
        panels=not no_ui,
    )
    open_level(level, viewer)
