"""Model files as meshes, and the files of one model's levels of detail as one list of shapes."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.core.arrays import Floats, frozen
from engine.core.diagnostics import Report, did_you_mean
from engine.formats.models.model import Model, ModelObject, Primitive
from engine.formats.text.xml_document import shortened
from engine.loading.assets.parse_cache import read_model_cached
from engine.loading.context import Context
from engine.scene.mesh import Mesh
from engine.scene.mesh_joining import join_meshes

_ARRAYS = ("positions", "triangles", "normals", "uvs", "colors", "tangents")
_IDENTITY = frozen(np.eye(4))
_UNNAMED = re.compile(r"default|object_\d+")  # what the readers call an object with no name
_LOD_MARK = re.compile(r"(?:[ _.-]?lod[ _]?\d{0,2}|[ _.-](?:high|hi|medium|mid|low|lo)|\.\d{3})$")


@dataclass(frozen=True, eq=False)
class LoadedModel:
    model: Model
    meshes: Mapping[Primitive, Mesh]
    with_vertex_alpha: frozenset[int]  # materials


class Piece(NamedTuple):
    mesh: Mesh
    file: int  # the level of detail whose file has its material
    material: int


@dataclass(frozen=True, eq=False)
class Shape:
    """The objects of one model that have the same name and the same meshes."""

    name: str
    lods: tuple[tuple[Piece, ...], ...]
    transforms: Floats  # (N, 4, 4) to the model's space


def load_model(path: Path, context: Context) -> LoadedModel:
    def read(report: Report, others: set[Path]) -> LoadedModel:
        model = read_model_cached(path, report)
        others.update(model.files)
        if not model.objects:
            report.warn(path, None, "the model has no faces, so there is nothing to draw")
        return _with_meshes(model, context.cache.previous("model", path))

    return context.cache.read("model", path, context.report, read)


def _with_meshes(model: Model, before: LoadedModel | None) -> LoadedModel:
    """A mesh that the last reading had is kept, so an edit to an MTL file or to one object uploads little."""
    known: dict[Hashable, Mesh] = {_fingerprint(mesh): mesh for mesh in (before.meshes.values() if before else ())}
    meshes: dict[Primitive, Mesh] = {}
    for primitive in dict.fromkeys(primitive for item in model.objects for primitive in item.primitives):
        arrays: list[Any] = [
            array if (array := getattr(primitive, name)) is None else frozen(array) for name in _ARRAYS
        ]
        mesh = known.get(_fingerprint(primitive)) if known else None
        same = mesh and all(np.array_equal(new, getattr(mesh, name)) for name, new in zip(_ARRAYS, arrays, strict=True))
        meshes[primitive] = mesh if mesh and same else Mesh(*arrays)
    with_alpha = (p.material for p in meshes if p.colors is not None and p.colors[:, 3].min() < 0.998)
    return LoadedModel(model, meshes, frozenset(with_alpha))


def _fingerprint(mesh: Mesh | Primitive) -> Hashable:
    return len(mesh.positions), len(mesh.triangles), mesh.positions[:: len(mesh.positions) // 16 + 1].tobytes()


def shapes_of(files: Sequence[LoadedModel], context: Context) -> tuple[Shape, ...]:
    """`files` are the levels of detail. An object that a file lacks keeps the meshes of the level before."""
    shapes, warnings = context.cache.derive(("shapes", *files), lambda: _shapes(files))
    context.report.extend(warnings)
    return shapes


def _shapes(files: Sequence[LoadedModel]) -> tuple[tuple[Shape, ...], Report]:
    report = Report()
    first = _by_name(files[0].model)
    later = [_paired(_by_name(file.model), first) for file in files[1:]]
    named = [first, *later]
    for file, objects in zip(files[1:], later, strict=True):
        if strays := [name for name in objects if name not in first]:
            more = f" and {len(strays) - 1} more" if len(strays) > 1 else ""
            cause = f"{files[0].model.path.name} lacks the object '{shortened(strays[0])}'{more}, never drawn from here"
            report.warn(file.model.path, None, cause + (did_you_mean(strays[0], first) or "; objects match by name"))
    grouped: dict[tuple[str, tuple[tuple[Piece, ...], ...]], list[Floats]] = defaultdict(list)
    moved: dict[Hashable, Mesh] = {}
    for name, namesakes in first.items():
        for index, item in enumerate(namesakes):
            lods: list[tuple[Piece, ...]] = []
            for lod, (file, objects) in enumerate(zip(files, named, strict=True)):
                found = objects.get(name, [])
                matches = found[index:] if index == len(namesakes) - 1 else found[index : index + 1]
                pieces = tuple(piece for match in matches for piece in _pieces(match, item, file, lod, moved))
                lods.append(pieces if matches else lods[-1])
            grouped[name, tuple(lods)].append(_matrix(item))
    return tuple(Shape(name, lods, frozen(np.array(rows))) for (name, lods), rows in grouped.items()), report


def _by_name(model: Model) -> dict[str, list[ModelObject]]:
    named = defaultdict(list)
    for item in model.objects:
        named[item.name].append(item)
    return dict(named)


def _paired(objects: dict[str, list[ModelObject]], first: Mapping[str, object]) -> dict[str, list[ModelObject]]:
    """Two files of one object each are a pair if one has no name, or the names differ as `Oak` and `Oak_LOD1` do."""
    if len(first) == len(objects) == 1:
        (name,), (other,) = first, objects
        plain = {_LOD_MARK.sub("", written.casefold()) for written in (name, other)}
        if len(plain) == 1 or any(map(_UNNAMED.fullmatch, plain)):
            return {name: objects[other]}
    return objects


def _matrix(item: ModelObject) -> Floats:
    return _IDENTITY if item.transform is None else np.asarray(item.transform, np.float64)


def _pieces(
    item: ModelObject, first: ModelObject, file: LoadedModel, lod: int, moved: dict[Hashable, Mesh]
) -> Iterator[Piece]:
    """The meshes of `item` in the space of `first`, since all levels of one object share a matrix."""
    own, shared = _matrix(item), _matrix(first)
    relative = None if own is shared or np.array_equal(own, shared) else own @ np.linalg.pinv(shared)
    for primitive in item.primitives:
        mesh = file.meshes[primitive]
        if relative is not None:
            key = (mesh, (relative.round(6) + 0.0).tobytes())
            mesh = moved[key] = moved.get(key) or join_meshes([mesh], relative[None])
        yield Piece(mesh, lod, primitive.material)
