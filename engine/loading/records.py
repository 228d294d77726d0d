"""What goes into loading a level, and what comes out."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.core.arrays import Vec3
from engine.core.diagnostics import Diagnostic
from engine.formats.level.models import UpAxis
from engine.formats.level.reader import LevelFile
from engine.formats.material_xml import MaterialEntry
from engine.formats.settings.groups import AnimationGroup, LodGroup
from engine.loading.materials.provenance import MaterialProvenance
from engine.loading.origins import Origin
from engine.scene import values
from engine.scene.camera import Camera
from engine.scene.environment import Exposure, LightMode
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material
from engine.scene.scene import Scene

if TYPE_CHECKING:
    from engine.loading.placement.layout import Layout

PathLike = str | os.PathLike[str]
# The option that replaces an attribute of a level file, by its tag and name.
FLAGS = {
    ("level", "auto_lod"): "auto_lod",
    ("lighting", "mode"): "light",
    ("lighting", "exposure"): "exposure",
    ("sky", "image"): "sky",
}


@dataclass(frozen=True)
class LevelOptions:
    """The flags of every command that takes a level, and the keywords of `load_level`. None leaves it to the level."""

    materials: Path | None = None
    animations: Path | None = None
    radii: Path | None = None
    lod: tuple[Path, ...] = ()
    search: tuple[Path, ...] = ()
    up: UpAxis = "y"
    light: LightMode | None = None
    exposure: Exposure | None = None
    sky: Path | None = None
    auto_lod: float | None = None
    clip: str | None = None
    hide: tuple[str, ...] = ()
    blender: Path | None = None
    look: str | None = None

    def __post_init__(self) -> None:
        for name in ("materials", "animations", "radii", "sky", "blender"):
            if (path := getattr(self, name)) is not None:
                object.__setattr__(self, name, Path(path))
        for name in ("lod", "search"):
            paths = getattr(self, name)
            paths = [paths] if isinstance(paths, str | os.PathLike) else paths or ()
            object.__setattr__(self, name, tuple(map(Path, paths)))
        patterns: str | Iterable[str] = self.hide or ()
        object.__setattr__(self, "hide", (patterns,) if isinstance(patterns, str) else tuple(patterns))
        for pattern in self.hide:
            values.instance("each of hide", pattern, str)
        values.choice("up", self.up, ("y", "z"))
        values.choice("light", self.light, ("direct", "full", None))
        values.instance("clip", self.clip or "", str)
        values.instance("look", self.look or "", str)


@dataclass(frozen=True)
class Viewpoint:
    name: str
    caption: str
    camera: Camera
    model: Path | None = None  # the model whose camera it is; None for one in the level file
    sun: Vec3 | None = None  # the direction towards the sun in this view, in place of the level's
    look: str | None = None

    def scene_in(self, scene: Scene) -> Scene:
        """The level in this view's look, unless it was loaded in one."""
        return scene.looks[self.look] if self.look and self.look in scene.looks and not scene.look else scene


@dataclass(frozen=True)
class Marker:
    """An empty node of a model, in world space."""

    name: str
    position: Vec3
    forward: Vec3  # its -Z, which is +Y in Blender
    properties: Mapping[str, Any]
    is_start: bool


@dataclass(frozen=True)
class Drafts:
    """Unsaved XML to load in place of the files. For a bare `town.glb`, `level` is read as `town.xml` beside it."""

    level: str | None = None
    table: str | None = None


@dataclass(frozen=True)
class Budget:
    """Limits that `check` holds the level to. None is no limit."""

    line: int | None
    triangles: float | None = None
    texture_mb: float | None = None
    draw_calls: float | None = None
    variants: float | None = None


@dataclass(frozen=True, eq=False)
class Applied:
    """What applying a level file to a scene gave."""

    file: LevelFile
    viewpoints: tuple[Viewpoint, ...]  # the level file's, then the models' cameras
    lamp_origins: tuple[Origin, ...]  # for each of `scene.lights`: the level file's, then the models'
    is_exact: bool  # the scene is just what a load of this file would give
    made: Mapping[str, Any]  # by tag, what its element became: for a repeated one, a list


@dataclass
class Leftovers:
    """Entries, groups and animations that nothing uses. Only `check` reports them."""

    entries: list[MaterialEntry] = field(default_factory=list)
    lod_groups: list[LodGroup] = field(default_factory=list)
    animations: list[AnimationGroup] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Level:
    """A loaded level: its scene, and what the tools need to know about the files behind it."""

    scene: Scene
    path: Path
    root: Path
    material_file: Path  # the one in use, or where one would be created
    navmesh: Path | None
    applied: Applied  # by the load
    apply: Callable[[LevelFile, LevelOptions], Applied]  # shows an edited file with the same models in `scene`
    warnings: tuple[Diagnostic, ...]
    errors: tuple[Diagnostic, ...]  # what a tolerant load stepped over
    provenance: Mapping[Material, MaterialProvenance]
    object_names: tuple[str, ...]
    leftovers: Leftovers
    notes: tuple[Diagnostic, ...]  # for whoever looks at the level; they are no fault, so `check` leaves them out
    budget: Budget | None
    origins: Mapping[InstanceGroup, Origin]
    markers: tuple[Marker, ...]
    start: Camera | None  # where a player starts
    clips: tuple[str, ...]
    playing: tuple[str, ...]
    duration: float  # of the longest clip that plays
    looks: tuple[str, ...] = ()
    look: str | None = None  # the one that `scene` is in
    layout: "Layout | None" = None

    @property
    def viewpoints(self) -> tuple[Viewpoint, ...]:
        return self.applied.viewpoints

    @property
    def resolutions(self) -> Mapping[Material, MaterialProvenance]:
        return self.provenance
