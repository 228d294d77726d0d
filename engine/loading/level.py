"""From a model file or a level file to a scene, once or again and again."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.core.diagnostics import Report
from engine.core.folders import Folders
from engine.formats.level.models import UpAxis
from engine.loading.assets.cache import AssetCache
from engine.loading.assets.search import Search
from engine.loading.context import Context, Progress
from engine.loading.materials.provenance import MaterialProvenance
from engine.loading.records import Drafts, Level, LevelOptions, PathLike, Viewpoint
from engine.scene.environment import Exposure, LightMode
from engine.scene.looks import Looks
from engine.scene.scene import Scene

__all__ = ["Level", "LevelLoader", "LevelOptions", "MaterialProvenance", "Viewpoint", "load_level"]


def load_level(
    path: PathLike,
    *,
    materials: PathLike | None = None,
    animations: PathLike | None = None,
    radii: PathLike | None = None,
    lod: Iterable[PathLike] = (),
    search: Iterable[PathLike] = (),
    up: UpAxis = "y",
    light: LightMode | None = None,
    exposure: Exposure | None = None,
    sky: PathLike | None = None,
    auto_lod: float | None = None,
    clip: str | None = None,
    hide: Iterable[str] = (),
    blender: PathLike | None = None,
    look: str | None = None,
) -> Scene:
    """Load a model file or a level file. Bad input raises InputError; the rest is in `scene.warnings`.

    `materials`, `animations`, `radii` and `lod` (the second level first) replace the files that are picked up by
    themselves. `search` names more folders with images, and `up` is the model's own up axis. `light`, `exposure`,
    `sky` and `auto_lod` replace the level's own. `clip` names the one clip to play, or is "none". `hide` has patterns
    of objects to hide. `blender` is the program that opens `.blend` files. `look` names a look or a material variant.
    """
    given: list[Any] = [materials, animations, radii, lod, search, up]  # the options convert them
    given += [light, exposure, sky, auto_lod, clip, hide, blender, look]
    return LevelLoader(path, LevelOptions(*given)).load().scene


class LevelLoader:
    """Each `load` looks everything up anew, and reads only the files that changed since the last one.

    Every load gives a new scene with new materials. Meshes, images and animations that did not change are the same
    objects as before, so a renderer uploads nothing for them. With `apply_table` false, material.xml is left out.
    """

    def __init__(self, path: PathLike, options: LevelOptions | None = None, *, apply_table: bool = True) -> None:
        self.path = Path(path)
        self.options = options or LevelOptions()
        self._apply_table = apply_table
        self._cache = AssetCache()

    @property
    def watched(self) -> frozenset[Path]:
        """The absolute path of every file that the last load read, or looked for in vain, even if it failed.

        A name is also found in another letter case, so compare these with `casefold`.
        """
        return frozenset(Path(os.path.abspath(name)) for name in self._cache.watched)  # noqa: PTH100

    @property
    def watched_as_text(self) -> frozenset[str]:
        """The same files, not all as absolute paths. There can be thousands, and a Path costs ten times as much."""
        return self._cache.watched

    def load(
        self,
        *,
        tolerant: bool = False,
        keep_last_good: bool = False,
        level_text: str | None = None,
        table_text: str | None = None,
        progress: Progress = lambda label, fraction: None,
    ) -> Level:
        """With `tolerant`, a faulty material is marked `broken` and a faulty table or settings file is left out.

        Each such fault is in `Level.errors`. A faulty model or level file raises InputError all the same, unless
        `keep_last_good` is set and an earlier load read it. `level_text` and `table_text` are as in `Drafts`.
        """
        return self._load(self.options, Drafts(level_text, table_text), tolerant, keep_last_good, progress)

    def _load(
        self, options: LevelOptions, drafts: Drafts, tolerant: bool, keep_last_good: bool, progress: Progress
    ) -> Level:
        from engine.loading.assembly import assemble

        errors = Report()
        with self._cache.loading(errors if keep_last_good else None, options.look):
            search = Search(self.path, options, Folders(self._cache.watch_name))
            context = Context(self._cache, search, tolerant, errors=errors, progress=progress)
            level = assemble(self.path, options, drafts, context, apply_table=self._apply_table)

        def in_look(name: str) -> Scene:
            return self._load(replace(options, look=name), drafts, tolerant, keep_last_good, progress).scene

        # A level with no looks must not keep its loader, and all that it has parsed, alive.
        level.scene.offer_looks(Looks(level.looks, in_look) if level.looks else {}, options.look)
        return level
