"""What goes into loading a level, and what comes out."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from engine.core.diagnostics import Diagnostic
from engine.formats.level_xml import UpAxis
from engine.formats.material_xml import MaterialEntry
from engine.formats.settings.groups import AnimationGroup, LodGroup
from engine.loading.materials.provenance import MaterialProvenance
from engine.scene.camera import Camera
from engine.scene.material import Material
from engine.scene.scene import Scene

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class LevelOptions:
    """Files that replace the ones a level picks up by itself, more folders for images, and the models' up axis."""

    materials: Path | None = None
    animations: Path | None = None
    radii: Path | None = None
    lod: tuple[Path, ...] = ()
    search: tuple[Path, ...] = ()
    up: UpAxis = "y"

    def __post_init__(self) -> None:
        for name in ("materials", "animations", "radii"):
            if (path := getattr(self, name)) is not None:
                object.__setattr__(self, name, Path(path))
        for name in ("lod", "search"):
            paths = getattr(self, name)
            paths = [paths] if isinstance(paths, str | os.PathLike) else paths or ()
            object.__setattr__(self, name, tuple(map(Path, paths)))
        if self.up not in ("y", "z"):
            raise ValueError(f"up must be 'y' or 'z', not {self.up!r}")


@dataclass(frozen=True)
class Viewpoint:
    name: str
    caption: str
    camera: Camera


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
    viewpoints: tuple[Viewpoint, ...]
    warnings: tuple[Diagnostic, ...]
    errors: tuple[Diagnostic, ...]  # what a tolerant load stepped over
    provenance: Mapping[Material, MaterialProvenance]
    object_names: tuple[str, ...]
    leftovers: Leftovers

    @property
    def resolutions(self) -> Mapping[Material, MaterialProvenance]:
        return self.provenance
