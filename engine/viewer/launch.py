"""The viewer's one entry point."""

import os
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.diagnostics import InputError, did_you_mean, printable
from engine.viewer.options import NoDisplayError, ViewerOptions

if TYPE_CHECKING:
    from engine.viewer.window import Window

__all__ = ["NoDisplayError", "ViewerOptions", "open_level"]


def open_level(path: Path, options: ViewerOptions | None = None) -> None:
    """Show a level until its window is closed. Raises `NoDisplayError`, before any loading, where none can open."""
    options = options or ViewerOptions()
    # A broken file can be mended while the window waits, but a mistyped name cannot.
    for named in filter(None, (path, options.navmesh, options.level.materials, *options.level.lod)):
        if named.is_dir():
            raise InputError(named, None, "this is a folder; name a file")
        if not named.exists():
            raise InputError(
                named, None, "no such file" + did_you_mean(named.name, (p.name for p in named.parent.glob("*")))
            )
    if os.environ.get("XDG_SESSION_TYPE") == "wayland" and not _has_wayland():
        # glfw loads one of two libraries, and goes by the session's type alone.
        os.environ.setdefault("PYGLFW_LIBRARY_VARIANT", "x11")
    with ThreadPoolExecutor(1) as thread:
        thread.submit(import_module, "engine.viewer.app")  # while this one waits for the driver
        window = _open_window(path, options)
    try:
        from engine.viewer.app import App

        App(window, path, options).run()
    finally:
        window.close()


def _open_window(path: Path, options: ViewerOptions) -> "Window":
    try:
        from engine.viewer.window import Window
    except (ImportError, OSError) as error:
        raise NoDisplayError(
            None, None, f"cannot load the window library ({error}); reinstall glfw and slimgui"
        ) from None
    return Window(printable(f"{path.name} - Shadewright"), options.size)


def _has_wayland() -> bool:
    """A remote shell, a container or `sudo` can keep the session's type, but reach only its X server."""
    socket = Path(os.environ.get("XDG_RUNTIME_DIR", "/"), os.environ.get("WAYLAND_DISPLAY") or "wayland-0")
    return "WAYLAND_SOCKET" in os.environ or os.access(socket, os.W_OK)
