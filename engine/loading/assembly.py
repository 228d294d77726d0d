"""One load, from the level's path to its scene."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from engine.core.diagnostics import Diagnostic, InputError, Report
from engine.core.folders import base_name
from engine.formats.level.models import ModelEntry
from engine.formats.level.reader import LevelFile, parse_level_file, read_level_file
from engine.formats.level.rows import FileName
from engine.formats.material_xml import MaterialEntry, parse_material_table
from engine.formats.text.decoding import read_text
from engine.loading.assets.images import Images
from engine.loading.authored.lamp_changes import warn_of_idle_changes
from engine.loading.authored.rules import ObjectRule, Rules
from engine.loading.authored.views import MAX_MARKERS, model_markers, start_camera
from engine.loading.context import Context
from engine.loading.looks.choice import checked_look, look_names
from engine.loading.looks.naming import with_default_of
from engine.loading.materials.animations import Animations
from engine.loading.materials.resolve import Materials
from engine.loading.placement.layout import Layout
from engine.loading.placement.placer import Placer
from engine.loading.props import Props
from engine.loading.records import Budget, Drafts, Leftovers, Level, LevelOptions
from engine.loading.stage import Stage
from engine.scene.scene import Scene

T = TypeVar("T")


def assemble(path: Path, options: LevelOptions, drafts: Drafts, context: Context, *, apply_table: bool) -> Level:
    for folder in options.search:
        if not folder.is_dir():
            context.report.warn(folder, None, "this folder to search for images does not exist")
    file = _level_file(path, drafts.level, context).in_look(options.look)
    images = Images(context)
    animations = Animations(_animation_files(file, options, context), images, context)
    table = _table(drafts.table, context) if apply_table else {}
    props = Props(file, options, context)
    read = [lod.model for lods in props.files for lod in lods]
    looks, look = look_names(file, read, context), None
    with context.tolerating():
        look = checked_look(options.look, looks, file.path)
    worn = _sound(file.looks[look].materials, context) if look and look in file.looks and apply_table else {}
    materials = Materials(with_default_of(table, worn), images, animations, context, read, worn)
    written = (ObjectRule(**entry.values, line=entry.line) for entry in file.all("object"))
    rules = Rules([*written, *(ObjectRule(pattern, visible=False) for pattern in options.hide)])
    scene = Scene()
    scene.player = props.files[0][0].model.player if props.files else None
    layout = Layout(scene, Placer(props.gather(materials), file.path), rules, materials.provenance, context)
    stage, models = Stage(scene, layout, rules, materials, context), layout.models
    applied = stage.apply(file, options)

    nodes = (node.name for placed in models for node in placed.model.nodes)
    rules.warn_of_unmatched(file.path, nodes, {entry.name for entry in file.models}, context.report)
    warn_of_idle_changes(file, models, context.report)
    markers = tuple(itertools.islice((marker for model in models for marker in model_markers(model)), MAX_MARKERS))
    names = tuple(dict.fromkeys(prop.shape.name for model in models for prop in model.source.props))
    navmesh = None
    with context.tolerating():
        navmesh = context.named_file(named, file.path) if (named := file.values("navmesh").get("file")) else None
    scene.note_model_names({material: each.model_name for material, each in materials.provenance.items()})
    scene.warnings = list(context.report)
    return Level(
        scene=scene,
        path=path,
        root=context.search.root,
        material_file=context.search.material_file or context.search.new_material_file,
        navmesh=navmesh,
        applied=applied,
        apply=stage.apply,
        warnings=tuple(context.report),
        errors=tuple(context.errors),
        provenance=materials.provenance,
        object_names=names,
        leftovers=Leftovers(materials.unused_entries, props.unmatched_groups(names), animations.unplayed),
        notes=tuple(_unused_level_file(path, context)) if file.path.suffix.lower() != ".xml" else (),
        budget=next((Budget(entry.line, **entry.values) for entry in file.all("budget")), None),
        origins=layout.origins,
        markers=markers,
        start=start_camera(markers, scene.player),
        clips=tuple(dict.fromkeys(clip.name for model in models for clip in model.source.clips)),
        playing=tuple(dict.fromkeys(clip.name for model in models for clip in model.source.playing)),
        duration=max((model.source.rig.duration for model in models if model.source.rig), default=0.0),
        looks=looks,
        look=look,
        layout=layout,
    )


def _level_file(path: Path, draft: str | None, context: Context) -> LevelFile:
    """A bare model becomes a level with one model entry, whose `file.line` is None."""
    if os.path.isdir(path):  # noqa: PTH112
        inside = context.search.folders.find(path, "level.xml")
        example = f", such as '{inside}'" if inside else ""
        raise InputError(path, None, f"this is a folder; name a model or a level file{example}")
    if path.suffix.lower() != ".xml":
        if draft is None:
            return LevelFile(path, (ModelEntry(path.stem, FileName(path.name)),))
        path = path.with_suffix(".xml")
    file = _parsed(parse_level_file, path, draft, context)
    if not file.models:
        context.report.warn(path, None, 'the level has nothing to draw; add <model file="..."/>')
    return file


def _unused_level_file(model: Path, context: Context) -> Iterator[Diagnostic]:
    """The window saves the edits to a bare `town.glb` in `town.xml`, and they would seem lost."""
    if path := context.search.folders.find(model.parent, f"{model.stem}.xml"):
        with contextlib.suppress(InputError):  # it may be another program's file
            if model.name in (base_name(entry.file.name) for entry in read_level_file(path, Report()).models):
                yield Diagnostic("warning", model, None, f"the level file {path} exists; open that to see its edits")


def _table(draft: str | None, context: Context) -> dict[str, MaterialEntry]:
    table: dict[str, MaterialEntry] = {}
    search = context.search
    if path := search.material_file or (None if draft is None else search.new_material_file):
        with context.tolerating():
            table = _parsed(parse_material_table, path, draft, context)
    return _sound(table, context)


def _sound(entries: Mapping[str, MaterialEntry], context: Context) -> dict[str, MaterialEntry]:
    if errors := [error for entry in entries.values() for error in entry.errors]:
        context.fail(InputError.of(errors))
    return dict(entries)


def _parsed(parse: Callable[[str, Path, Report], T], path: Path, draft: str | None, context: Context) -> T:
    def read(report: Report, _: set[Path]) -> T:
        return parse(read_text(path) if draft is None else draft, path, report)

    return context.cache.read((parse, draft), path, context.report, read)


def _animation_files(file: LevelFile, options: LevelOptions, context: Context) -> list[Path]:
    if options.animations:
        return [options.animations]
    paths = []
    for entry in file.all("animations"):
        with context.tolerating():
            paths.append(context.named_file(entry.values["file"], file.path))
    root, data = context.search.root, context.search.data_folder
    usual = (context.settings_file(data, "animations") if data else None) or context.settings_file(root, "animations")
    is_named = usual and any(path.resolve().with_suffix("") == usual.resolve().with_suffix("") for path in paths)
    return [*paths, usual] if usual and not is_named else paths
