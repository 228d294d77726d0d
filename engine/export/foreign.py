"""Stops an export that would pass on an image that is not the level's own."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from engine.core.diagnostics import Diagnostic, InputError
from engine.core.material_schema import MAPS
from engine.formats.images.reader import IMAGE_SUFFIXES
from engine.loading.ownership import OwnImages
from engine.loading.records import Level, LevelOptions
from engine.scene.scene import Scene
from engine.scene.textures.texture import Texture

PICTURE_SUFFIXES = (*IMAGE_SUFFIXES, ".hdr", ".exr")


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


def shown_files(scene: Scene) -> Iterator[Path]:
    """The image files of a scene, whatever their names end in."""
    values = [value for effect in scene.effects for value in effect.uniforms.values()]
    for material in scene.materials:
        values += (*(getattr(material, name) for name in ("texture", *MAPS)), *material.uniforms.values())
        for frame in material.animation.frames if material.animation else ():
            yield from frame.files
    yield from (file for value in values if isinstance(value, Texture) for file in value.image.files)
    if scene.sky.image and scene.sky.image.path:
        yield scene.sky.image.path


def refuse_foreign(level: Level, options: LevelOptions, more: Iterable[Path] = ()) -> None:
    """Raises InputError, with one line for each folder. Blender draws a World's images into the sky, so they count."""
    files = {*shown_files(level.scene), *more}
    for placed in level.layout.models if level.layout else ():
        files.update(path for path in placed.model.files if is_picture(path) and path.is_file())
    own, folders = OwnImages(level, options), dict[Path, Path]()
    for file in sorted(file for file in files if not own.includes(file)):
        folders.setdefault(Path(os.path.realpath(file)).parent, file)
    if folders:
        cause = "lies outside the level's folders, and an export would pass it on; if it should, add"
        raise InputError.of(
            Diagnostic("error", level.path, None, f"'{file}' {cause} --search '{folder}'")
            for folder, file in folders.items()
        )
