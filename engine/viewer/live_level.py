"""A level that can be loaded again and again, and that keeps its last good state when a file is broken."""

import contextlib
import dataclasses
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from engine.core.diagnostics import Diagnostic, InputError, Report
from engine.editing.material_edits import Edits, Setting
from engine.editing.material_writer import save_edits
from engine.loading.assets.cache import AssetCache
from engine.loading.level import Level, LevelLoader, Viewpoint
from engine.loading.placement.lamps import lamps_for
from engine.navmesh.overlay import is_navmesh
from engine.render.renderer import Renderer
from engine.scene.environment import Sun
from engine.scene.material import Material
from engine.scene.scene import Scene
from engine.viewer.live_navmesh import LiveNavmesh
from engine.viewer.options import ViewerOptions

_EMPTY_BACKGROUND = (0.13, 0.14, 0.16)


class LiveLevel:
    """`scene` is always fit to draw. `errors` says what is wrong with the files now, whatever `scene` shows.

    `level` is None for a navmesh alone, and until something has loaded. `revision` counts the changes to the picture.
    """

    def __init__(self, path: Path, options: ViewerOptions, renderer: Renderer) -> None:
        self.path = path
        self.scene = Scene(_EMPTY_BACKGROUND)
        self.level: Level | None = None
        self.navmesh = LiveNavmesh(options.level.up)
        self.edits = Edits()
        self.errors: tuple[Diagnostic, ...] = ()
        self.warnings: tuple[Diagnostic, ...] = ()
        self.is_stale = False  # an older state is shown
        self.is_animated = False
        self.dropped_edits: list[Setting] = []  # by the last reload
        self.revision = 0
        self._options, self._renderer = options, renderer
        self._loader = LevelLoader(path, options.level)
        self._shown_errors: tuple[Diagnostic, ...] = ()
        self._loaded_sun: Sun | None = None
        self._has_own_lights: bool | None = None

    @property
    def watched(self) -> frozenset[Path]:
        own = {Path(os.path.abspath(path)) for path in (self.path, self.navmesh.path) if path}  # noqa: PTH100
        return self._loader.watched if own <= self._loader.watched else self._loader.watched | own

    @property
    def viewpoints(self) -> tuple[Viewpoint, ...]:
        return self.level.viewpoints if self.level else ()

    def touch(self) -> None:
        """Have the picture drawn again."""
        self.revision += 1

    def reload(self, *, afresh: bool = False) -> None:
        """Never raises. What is new among the errors and warnings goes to stderr."""
        if afresh:
            self._loader = LevelLoader(self.path, self._options.level)
        errors = Report()
        known = {*self.errors, *self.warnings}
        self.dropped_edits = []
        self.is_stale = self.level is not None
        if self.level is None and (self.navmesh.is_alone or is_navmesh(self.path)):
            self._options.staging.apply_surroundings(self.scene)
            with _collecting(errors, self.path):
                self.navmesh.load(self.path, alone=True)
        else:
            with _collecting(errors, self.path):
                self._load_level(errors)
            path = self._options.navmesh or (self.level.navmesh if self.level else None)
            with _collecting(errors, path):
                self.navmesh.load(path, alone=False)
        self.navmesh.attach(self.scene)
        self.errors = tuple(errors)
        has_clouds = bool(self.scene.sky.clouds and not self.scene.background)
        self.is_animated = has_clouds or any(map(_moves, self.scene.materials))
        self.revision += 1
        _print(diagnostic for diagnostic in (*self.warnings, *self.errors) if diagnostic not in known)

    def _load_level(self, errors: Report) -> None:
        level = self._loader.load(tolerant=True)
        self._options.staging.apply_surroundings(level.scene)
        errors.extend(level.errors)
        for material, error in self._renderer.problems(level.scene):
            material.broken = True
            errors.extend(error.diagnostics)
        self.warnings = level.warnings
        if self.level and self._is_a_step_back(tuple(errors)):
            return
        # A sun that was turned in the window stays so, until the files turn it.
        turned, sun = self.scene.sun, level.scene.sun
        if turned and sun and self._loaded_sun and sun.direction == self._loaded_sun.direction:
            level.scene.sun = dataclasses.replace(sun, direction=turned.direction)
        self._loaded_sun = sun and dataclasses.replace(sun)
        self.level, self.scene, self._shown_errors, self.is_stale = level, level.scene, tuple(errors), False
        self._has_own_lights = None
        with self._relighting(any(setting.name == "emissive" for setting in self.edits.pending)):
            self.dropped_edits = self.edits.show_in(level)

    def _is_a_step_back(self, errors: tuple[Diagnostic, ...]) -> bool:
        """Whether a load has new errors. A fault that was only uncovered by mending another file does not count."""
        old = {(error.path, error.message) for error in self._shown_errors}
        if all((error.path, error.message) in old for error in errors):
            return False
        return not old or not {path for path, _ in old}.isdisjoint(error.path for error in errors)

    def edit(
        self, material: Material, name: str, value: Any, *, is_uniform: bool = False, glsl_type: str | None = None
    ) -> None:
        if self.level:
            with self._relighting(name == "emissive"):
                self.edits.change(
                    self.level.provenance[material], name, value, is_uniform=is_uniform, glsl_type=glsl_type
                )
            self.revision += 1

    def revert(self, only: Setting | None = None) -> None:
        with self._relighting(True):
            self.edits.revert(only)
        self.revision += 1

    def save(self) -> Path:
        """Raises InputError, and keeps the edits, when they cannot be saved."""
        path = save_edits(self._loader, self.edits)
        self.edits.pending.clear()
        self.reload()
        return path

    @contextlib.contextmanager
    def _relighting(self, glow_changes: bool) -> Iterator[None]:
        """A level with no lights of its own gets lamps from what glows, as it will when it is next loaded."""
        if glow_changes and self._has_own_lights is None:
            self._has_own_lights = self.scene.lights != lamps_for(self.scene, AssetCache())
        yield
        if glow_changes and not self._has_own_lights:
            self.scene.lights = lamps_for(self.scene, AssetCache())


def _moves(material: Material) -> bool:
    clocks = any(stage.mentions("u_time") for stage in material.shader.stages)
    return bool(clocks or material.animation or any(material.texture_velocity))


def as_diagnostics(error: Exception, path: Path | None) -> tuple[Diagnostic, ...]:
    """Any failure as messages, since no edit may close the window. A fault of our own leaves its traceback too."""
    if isinstance(error, InputError):
        return error.diagnostics
    if isinstance(error, MemoryError):
        return (Diagnostic("error", path, None, "out of memory; close other programs or split the level"),)
    traceback.print_exception(error)
    return (Diagnostic("error", path, None, f"Shadewright failed on this level ({error!r}); please report it"),)


@contextlib.contextmanager
def _collecting(errors: Report, path: Path | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        errors.extend(as_diagnostics(error, path))


def _print(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        print(diagnostic, file=sys.stderr, flush=True)
