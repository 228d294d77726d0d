"""Gathers one model's files (its levels of detail and their radii) into props that are ready to place."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engine.core.diagnostics import InputError
from engine.core.files import read_bytes
from engine.formats.level.models import ModelEntry
from engine.formats.level.reader import LevelFile
from engine.formats.level.rows import FileName
from engine.formats.models.model import Clip
from engine.formats.models.reader import MODEL_SUFFIXES
from engine.formats.settings.dat import MARKER, MAX_DAT_BYTES
from engine.formats.settings.groups import LodGroup
from engine.formats.text.xml_document import shortened
from engine.loading.authored.clips import check_choice, playing
from engine.loading.context import Context
from engine.loading.lod import check_count, match_groups, read_radii, sibling_lods
from engine.loading.looks.variants import in_variant
from engine.loading.materials.resolve import Materials
from engine.loading.models import LoadedModel, load_model
from engine.loading.records import LevelOptions
from engine.loading.shapes import Piece, Shape, shapes_of
from engine.scene.animation.rig import Rig
from engine.scene.instances import Part
from engine.scene.loose import LooseMesh
from engine.scene.material import Material


@dataclass(frozen=True, eq=False)
class Prop:
    """A shape with its materials and radii. Named levels of detail that no file gives radii for have None."""

    shape: Shape
    lods: Sequence[Sequence[Part]]
    radii: Sequence[float] | None


@dataclass(frozen=True, eq=False)
class ModelSource:
    """A `<model>` entry with all that it brings to the level."""

    entry: ModelEntry
    index: int
    file: LoadedModel
    props: Sequence[Prop]
    z_up: bool
    has_lights: bool
    has_cameras: bool
    clips: tuple[Clip, ...]  # those on offer
    playing: tuple[Clip, ...]
    rig: Rig | None  # for a model with anything to pose


def _looks_like_radii(path: Path) -> bool:
    try:
        data = read_bytes(path, MAX_DAT_BYTES)
    except InputError:
        return False
    return data.startswith(MARKER) or bool(re.search(rb"(?m)^[ \t]*f_\w*[ \t]*=", data))


class Props:
    """Reads the model files of a level. `gather` then gives each entry its materials, radii and clips."""

    def __init__(self, level: LevelFile, options: LevelOptions, context: Context) -> None:
        self._level, self._options, self._context = level, options, context
        self._groups: dict[tuple[LodGroup, ...], None] = {}
        self.files: list[list[LoadedModel]] = []  # for each entry, its levels of detail
        for index, entry in enumerate(level.models):
            context.progress(f"Reading {entry.name}", index / len(level.models))
            self.files.append(self._read(entry, list(options.lod) if index == 0 else []))

    def unmatched_groups(self, names: tuple[str, ...]) -> list[LodGroup]:
        groups = tuple(dict.fromkeys(group for groups in self._groups for group in groups))
        matched = {group for matches in self._matches(groups, names).values() for group in matches}
        return [group for group in groups if group not in matched]

    def gather(self, materials: Materials) -> list[ModelSource]:
        if self._options.clip:
            clips = [clip for files in self.files for clip in files[0].model.clips]
            with self._context.tolerating():
                check_choice(clips, self._options.clip, self._level.path, None)
        return [self._source(index, materials) for index in range(len(self.files))]

    def _read(self, entry: ModelEntry, lods: list[Path]) -> list[LoadedModel]:
        context, blender = self._context, self._options.blender
        path = self._level.path if entry.file.line is None else self._model_file(entry.file)
        first = load_model(path, blender, context)
        lods = lods or [self._model_file(file) for file in entry.lods] or sibling_lods(path, context)
        files = [first, *(load_model(lod, blender, context) for lod in lods)]
        return [in_variant(file, self._options.look, context) for file in files]

    def _model_file(self, file: FileName) -> Path:
        path = self._context.named_file(file, self._level.path)
        if path.suffix.lower() not in MODEL_SUFFIXES:
            cause = f"'{shortened(file.name)}' is not in a model format; name one of {', '.join(MODEL_SUFFIXES)}"
            raise InputError(self._level.path, file.line, cause)
        return path

    def _source(self, index: int, materials: Materials) -> ModelSource:
        entry, file = self._level.models[index], self.files[index][0]
        model = file.model
        if entry.clip:
            with self._context.tolerating():
                check_choice(model.clips, entry.clip, self._level.path, entry.line)
        choice = self._options.clip or ("all" if entry.clip is None else entry.clip)
        clips = playing(model.clips, choice) if choice else ()
        rig = None
        if clips or model.skins or any(mesh[0].morph_positions is not None for mesh in model.meshes):
            rig = self._context.cache.derive(("rig", file, clips), lambda: Rig(model.nodes, clips))
        return ModelSource(
            entry,
            index,
            file,
            self._props(entry, self.files[index], materials, rig),
            z_up=(entry.up or self._options.up) == "z",
            has_lights=entry.lights is not False,
            has_cameras=entry.cameras is not False,
            clips=model.clips if choice else (),
            playing=clips,
            rig=rig,
        )

    def _props(
        self, entry: ModelEntry, files: Sequence[LoadedModel], materials: Materials, rig: Rig | None
    ) -> list[Prop]:
        shapes = shapes_of(files, self._context)
        groups: Mapping[str, LodGroup] = {}
        with self._context.tolerating():
            groups = self._radii(entry, [file.model.path for file in files], shapes)
        made: dict[tuple[int, int, int, bool], Material] = {}

        def part(piece: Piece) -> Part:
            is_flat = isinstance(piece.mesh, LooseMesh) and not piece.mesh.has_normals  # no light could shape it
            if (key := (piece.file, piece.material, piece.mesh.corners, is_flat)) not in made:
                file, number = files[piece.file], piece.material
                vertices = key[1:3] in file.with_vertex_colors, key[1:3] in file.with_vertex_alpha
                keys = rig.values.get(("material", number)) if rig and not piece.file else None
                own = replace(file.model.materials[number], lit=False) if is_flat else file.model.materials[number]
                made[key] = materials.get(own, file.model.path, number, *vertices, keys)
            return Part(piece.mesh, made[key])

        props = []
        for shape in shapes:
            group = groups.get(shape.name)
            radii = group.radii if group and len(group.radii) == len(shape.lods) else None
            lods = shape.lods if radii or shape.has_named_lods else shape.lods[:1]
            props.append(Prop(shape, [[part(piece) for piece in lod] for lod in lods], radii))
        return props

    def _radii(self, entry: ModelEntry, paths: Sequence[Path], shapes: Sequence[Shape]) -> Mapping[str, LodGroup]:
        """`paths` are the model and its LOD files."""
        is_bare, (path, *lods) = entry.file.line is None, paths
        if self._options.radii and (matched := self._matched(self._options.radii, paths, shapes, is_bare)):
            return matched
        if self._options.radii and is_bare:
            return {}
        if isinstance(entry.radii, tuple):
            group = LodGroup("", entry.radii, self._level.path, entry.file.line)
            if all(len(shape.lods) != len(entry.radii) for shape in shapes):
                richest = max(shapes, key=lambda shape: len(shape.lods), default=None)
                check_count(group, path, len(richest.lods if richest else paths), richest)
            return {shape.name: group for shape in shapes}
        if entry.radii:
            return self._matched(self._context.named_file(entry.radii, self._level.path), paths, shapes, False)
        sibling = self._context.settings_file(path.parent, path.stem)
        if sibling and (lods or self._holds_radii(sibling)):
            return self._matched(sibling, paths, shapes, True)
        if lods:
            advice = f"write {path.stem}.ini with a group for each object, or name a file with --radii"
            self._context.report.warn(lods[0], None, f"there are no radii, so only the first level is drawn; {advice}")
        return {}

    def _holds_radii(self, path: Path) -> bool:
        """A file with the model's name may be another program's, and must not keep the model from loading."""
        try:
            read_radii(path, self._context)
        except InputError as error:
            if _looks_like_radii(path):
                raise
            first = error.diagnostics[0]
            self._context.report.warn(first.path, first.line, f"not taken as the model's LOD radii: {first.message}")
            return False
        return True

    def _matched(
        self, file: Path, paths: Sequence[Path], shapes: Sequence[Shape], is_for_one_model: bool
    ) -> Mapping[str, LodGroup]:
        """A file that several models share has groups of other lengths, which are no fault of this model."""
        groups = read_radii(file, self._context)
        self._groups[groups] = None
        by_name = {shape.name: shape for shape in reversed(shapes)}
        matched = {name: matches[0] for name, matches in self._matches(groups, tuple(by_name)[::-1]).items()}
        if is_for_one_model and not any(shape.has_named_lods for shape in shapes):
            for group in groups:
                check_count(group, paths[0], len(paths))
        for name, group in matched.items():
            check_count(group, paths[0], len(by_name[name].lods), by_name[name])
        return matched

    def _matches(self, groups: tuple[LodGroup, ...], names: tuple[str, ...]) -> dict[str, list[LodGroup]]:
        return self._context.cache.derive(("matches", groups, names), lambda: match_groups(groups, names))
