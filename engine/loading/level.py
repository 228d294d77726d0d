"""From a model file or a level file to a scene, once or again and again."""

from collections.abc import Iterable
from pathlib import Path

from engine.formats.level_xml import UpAxis
from engine.loading.assets.cache import AssetCache
from engine.loading.materials.provenance import MaterialProvenance
from engine.loading.records import Level, LevelOptions, PathLike, Viewpoint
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
) -> Scene:
    """Load a model file or a level file. Bad input raises InputError; the rest is in `scene.warnings`.

    `materials`, `animations`, `radii` and `lod` (the second level first) replace the files that are picked up by
    themselves. `search` names more folders with images, and `up` is the model's own up axis.
    """
    options = LevelOptions(materials, animations, radii, lod, search, up)  # type: ignore[arg-type]  # it converts them
    return LevelLoader(path, options).load().scene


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
        return self._cache.watched

    def watched_named(self, names: set[str]) -> set[Path]:
        """Those of `watched` with one of these file names, without the cost of listing all."""
        return self._cache.watched_named(names)

    def load(self, *, tolerant: bool = False) -> Level:
        """With `tolerant`, a faulty material is marked `broken` and a faulty table or settings file is left out.

        Each such fault is in `Level.errors`. A faulty model or level file raises InputError all the same.
        """
        from engine.loading.assembly import assemble

        with self._cache.loading():
            return assemble(self.path, self.options, self._cache, tolerant=tolerant, apply_table=self._apply_table)
