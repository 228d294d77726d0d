"""One load, from the level's path to its scene."""

import os
from pathlib import Path

from engine.core.diagnostics import InputError
from engine.core.folders import Folders
from engine.formats.level_xml import FileName, LevelFile, ModelEntry, read_level_file
from engine.formats.material_xml import MaterialEntry, read_material_table
from engine.loading.assets.cache import AssetCache
from engine.loading.assets.images import Images
from engine.loading.assets.search import Search
from engine.loading.context import Context
from engine.loading.materials.animations import Animations
from engine.loading.materials.resolve import Materials
from engine.loading.placement.lamps import lamps_for
from engine.loading.placement.placer import Placer
from engine.loading.props import Props, named_file
from engine.loading.records import Leftovers, Level, LevelOptions, Viewpoint
from engine.scene.camera import Camera
from engine.scene.environment import Fog, PointLight, Sky, Sun
from engine.scene.scene import Scene


def assemble(path: Path, options: LevelOptions, cache: AssetCache, *, tolerant: bool, apply_table: bool) -> Level:
    context = Context(cache, Search(path, options, Folders(cache.watch_name)), tolerant)
    for folder in options.search:
        if not folder.is_dir():
            context.report.warn(folder, None, "this folder to search for images does not exist")
    file = _level_file(path, context)
    images = Images(context)
    animations = Animations(_animation_files(file, options, context), images, context)
    materials = Materials(_table(context) if apply_table else {}, images, animations, context)
    props = Props(path, options, materials, context)
    models = [props.gather(entry, is_first=entry is file.models[0]) for entry in file.models]

    scene = _surroundings(file)
    Placer(models, path, context).fill(scene)
    scene.lights = scene.lights or lamps_for(scene, cache)
    navmesh = None
    with context.tolerating():
        navmesh = named_file(file.navmesh, path, context) if file.navmesh else None
    scene.warnings = list(context.report)
    return Level(
        scene,
        path,
        context.search.root,
        context.search.material_file or context.search.new_material_file,
        navmesh,
        tuple(Viewpoint(entry.name, entry.caption, Camera(**entry.camera)) for entry in file.viewpoints),
        tuple(context.report),
        tuple(context.errors),
        materials.provenance,
        tuple(props.names),
        Leftovers(materials.unused_entries, props.unmatched_groups, animations.unplayed),
    )


def _level_file(path: Path, context: Context) -> LevelFile:
    """A bare model becomes a level with one model entry, whose `file.line` is None."""
    if os.path.isdir(path):  # noqa: PTH112
        inside = context.search.folders.find(path, "level.xml")
        example = f", such as '{inside}'" if inside else ""
        raise InputError(path, None, f"this is a folder; name a model or a level file{example}")
    if path.suffix.lower() != ".xml":
        return LevelFile(path, (ModelEntry(path.stem, FileName(path.name)),), {})
    file = context.cache.read("level", path, context.report, lambda report, _: read_level_file(path, report))
    if not file.models:
        context.report.warn(path, None, 'the level has nothing to draw; add <model file="..."/>')
    return file


def _table(context: Context) -> dict[str, MaterialEntry]:
    table: dict[str, MaterialEntry] = {}
    if path := context.search.material_file:
        with context.tolerating():
            table = context.cache.read("table", path, context.report, lambda r, _: read_material_table(path, r))
    if errors := [error for entry in table.values() for error in entry.errors]:
        context.fail(InputError.of(errors))
    return table


def _animation_files(file: LevelFile, options: LevelOptions, context: Context) -> list[Path]:
    if options.animations:
        return [options.animations]
    paths = []
    for name in file.animations:
        with context.tolerating():
            paths.append(named_file(name, file.path, context))
    root = context.search.root
    usual = context.settings_file(root, "data/animations") or context.settings_file(root, "animations")
    is_named = usual and any(path.resolve().with_suffix("") == usual.resolve().with_suffix("") for path in paths)
    return [*paths, usual] if usual and not is_named else paths


def _surroundings(file: LevelFile) -> Scene:
    scene = Scene()
    for name, value in file.settings.items():
        setattr(scene, name, value)
    sun = Sun(**file.sun or {})
    scene.sun = sun if sun.intensity else None
    scene.sky = Sky(**file.sky or {})
    scene.fog = Fog(**file.fog) if file.fog else None
    scene.lights = [PointLight(**light) for light in file.lights]
    scene.camera = Camera(**file.camera) if file.camera else None
    return scene
