"""Gathers one model's files (its levels of detail and their radii) into props that are ready to place."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from engine.core.diagnostics import InputError, did_you_mean
from engine.core.files import read_bytes
from engine.core.folders import base_name
from engine.formats.level_xml import FileName, ModelEntry
from engine.formats.models.reader import MODEL_SUFFIXES
from engine.formats.settings.dat import MARKER, MAX_DAT_BYTES
from engine.formats.settings.groups import LodGroup
from engine.formats.text.xml_document import shortened
from engine.loading.context import Context
from engine.loading.lod import check_count, match_groups, matches_any, read_radii, sibling_lods
from engine.loading.materials.resolve import Materials
from engine.loading.models import LoadedModel, Piece, load_model, shapes_of
from engine.loading.placement.placer import Placed, Prop
from engine.loading.records import LevelOptions
from engine.scene.instances import Part
from engine.scene.material import Material


def named_file(file: FileName, level: Path, context: Context) -> Path:
    """A file that the level file names."""
    if found := context.search.file(file.name, level):
        return found
    inner = file.name.replace("\\", "/").rpartition("/")[0]
    homes = () if inner.startswith("/") else (level.parent, context.search.root)
    wanted = Path(base_name(file.name))
    names = (name for home in homes for name in context.search.folders.names_in(home, inner))
    # A shared suffix alone makes any two short names look alike.
    near = (name for name in names if did_you_mean(wanted.stem, [Path(name).stem]))
    hint = did_you_mean(wanted.name, near) or "; a path is relative to this file, or to the root"
    raise InputError(level, file.line, f"cannot find '{shortened(file.name)}'{hint}")


def _looks_like_radii(path: Path) -> bool:
    try:
        data = read_bytes(path, MAX_DAT_BYTES)
    except InputError:
        return False
    return data.startswith(MARKER) or bool(re.search(rb"(?m)^[ \t]*f_\w*[ \t]*=", data))


class Props:
    def __init__(self, level: Path, options: LevelOptions, materials: Materials, context: Context) -> None:
        self._level, self._options, self._materials, self._context = level, options, materials, context
        self._groups: dict[LodGroup, None] = {}
        self.names: dict[str, None] = {}

    @property
    def unmatched_groups(self) -> list[LodGroup]:
        names = list(self.names)
        return [group for group in self._groups if group.pattern not in self.names and not matches_any(group, names)]

    def gather(self, entry: ModelEntry, *, is_first: bool) -> Placed:
        context, is_bare = self._context, entry.file.line is None
        path = self._level if is_bare else self._model_file(entry.file)
        files = [load_model(path, context)]
        lods = list(self._options.lod) if is_first else []
        lods = lods or [self._model_file(file) for file in entry.lods] or sibling_lods(path, context)
        files += [load_model(lod, context) for lod in lods]
        shapes = shapes_of(files, context)
        names = tuple(dict.fromkeys(shape.name for shape in shapes))
        self.names.update(dict.fromkeys(names))
        groups: Mapping[str, LodGroup] = {}
        with context.tolerating():
            groups = self._radii(entry, path, names, lods)

        materials: dict[tuple[int, int], Material] = {}

        def part(piece: Piece) -> Part:
            if (key := (piece.file, piece.material)) not in materials:
                materials[key] = self._material(files[piece.file], piece.material)
            return Part(piece.mesh, materials[key])

        props = []
        for shape in shapes:
            group = groups.get(shape.name)
            parts = [[part(piece) for piece in lod] for lod in (shape.lods if group else shape.lods[:1])]
            props.append(Prop(shape.name, parts, group.radii if group else None, shape.transforms))
        return Placed(entry, props, (entry.up or self._options.up) == "z")

    def _model_file(self, file: FileName) -> Path:
        path = named_file(file, self._level, self._context)
        if path.suffix.lower() not in MODEL_SUFFIXES:
            cause = f"'{shortened(file.name)}' is not in a model format; name one of {', '.join(MODEL_SUFFIXES)}"
            raise InputError(self._level, file.line, cause)
        return path

    def _material(self, file: LoadedModel, number: int) -> Material:
        model = file.model
        return self._materials.get(model.materials[number], model.path, number, number in file.with_vertex_alpha)

    def _radii(
        self, entry: ModelEntry, path: Path, names: tuple[str, ...], lods: Sequence[Path]
    ) -> Mapping[str, LodGroup]:
        is_bare, count = entry.file.line is None, len(lods) + 1
        if self._options.radii and (matched := self._matched(self._options.radii, path, names, count, is_bare)):
            return matched
        if self._options.radii and is_bare:
            return {}
        if isinstance(entry.radii, tuple):
            group = LodGroup("", entry.radii, self._level, entry.file.line)
            check_count(group, path, count)
            return dict.fromkeys(names, group)
        if entry.radii:
            return self._matched(named_file(entry.radii, self._level, self._context), path, names, count, False)
        sibling = self._context.settings_file(path.parent, path.stem)
        if sibling and (lods or self._holds_radii(sibling)):
            return self._matched(sibling, path, names, count, True)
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
        self, file: Path, model: Path, names: tuple[str, ...], count: int, is_for_one_model: bool
    ) -> Mapping[str, LodGroup]:
        """A file that several models share has groups of other lengths, which are no fault of this model."""
        groups = read_radii(file, self._context)
        self._groups.update(dict.fromkeys(groups))
        matched = self._context.cache.derive(("matched", groups, names), lambda: match_groups(groups, names))
        for group in groups if is_for_one_model else dict.fromkeys(matched.values()):
            check_count(group, model, count)
        return matched
