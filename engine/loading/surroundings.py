"""The light, sky and air of a level: the defaults of its version, then its file, then the options."""

import dataclasses
from pathlib import Path

from engine.core.diagnostics import InputError
from engine.formats.level_xml import LevelFile
from engine.loading.context import Context
from engine.loading.records import LevelOptions
from engine.scene.camera import Camera
from engine.scene.environment import Fog, Lighting, Sky, SkyImage, Sun
from engine.scene.scene import Scene


def surroundings(file: LevelFile, options: LevelOptions, context: Context) -> Scene:
    """A scene with no objects and no lamps yet."""
    scene = Scene()
    if file.version >= 2:
        scene.lighting, scene.auto_lod, scene.expects_lights = Lighting("full"), 1.0, False
    _assign(scene, **file.settings)
    _assign(scene, auto_lod=options.auto_lod)
    _assign(scene.lighting, **file.lighting)
    _assign(scene.lighting, mode=options.light, exposure=options.exposure)
    sun = Sun(**file.sun or {})
    scene.sun = sun if sun.intensity else None
    scene.sky = Sky(**file.sky or {})
    with context.tolerating():
        if path := options.sky or _sky_path(file, context):
            scene.sky.image = context.cache.read("sky", path, context.report, lambda *_: SkyImage.read(path))
    if options.sky:
        scene.background = None
    scene.fog = Fog(**file.fog) if file.fog else None
    scene.camera = Camera(**file.camera) if file.camera else None
    return scene


def _assign(target: object, **values: object) -> None:
    for name, value in values.items():
        if value is not None:
            setattr(target, name, value)


def _sky_path(file: LevelFile, context: Context) -> Path | None:
    if file.sky_image is None:
        return None
    try:
        return context.search.image(file.sky_image.name, file.path) or context.named_file(file.sky_image, file.path)
    except InputError as error:  # like a missing texture, it must not keep the level from drawing
        context.report.extend(dataclasses.replace(each, severity="warning") for each in error.diagnostics)
        return None
