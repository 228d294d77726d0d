"""A parsed model as bytes: a checksum, a JSON description, then its arrays end to end. Nothing in it is executed."""

import dataclasses
import json
import struct
import zlib
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from engine.core.diagnostics import Diagnostic
from engine.core.vertex_attributes import VERTEX_ATTRIBUTES
from engine.formats.models.model import ImageReference, Model, ModelMaterial, Node, Primitive

_PREFIX = struct.Struct("<IQ")  # the checksum of all that follows, and the description's size
_COLUMNS = {"triangles": "<u4"} | {attribute.name: "<f4" for attribute in VERTEX_ATTRIBUTES}


def write_archive(file: BinaryIO, model: Model, warnings: list[Diagnostic], stamp: object) -> None:
    """For still models that embed no image. `stamp` is any JSON value."""
    primitives = [primitive for mesh in model.meshes for primitive in mesh]
    placed = [node.transform for node in model.nodes if node.transform is not None]
    description = {
        "stamp": stamp,
        "files": model.files,
        "warnings": [(warning.path, warning.line, warning.message) for warning in warnings],
        "materials": [dataclasses.asdict(material) for material in model.materials],
        "nodes": [(node.name, node.parent, node.transform is not None, node.mesh) for node in model.nodes],
        "sizes": [len(mesh) for mesh in model.meshes],
        "primitive_materials": [primitive.material for primitive in primitives],
    }
    pieces = [np.array(placed, "<f8")]
    for name, kind in _COLUMNS.items():
        arrays = [getattr(primitive, name, None) for primitive in primitives]
        description[name] = [0 if array is None else array.shape for array in arrays]
        pieces += [np.ascontiguousarray(array, kind) for array in arrays if array is not None]
    text = json.dumps(description, default=str, separators=(",", ":")).encode()
    checksum = zlib.crc32(text)
    for piece in pieces:
        checksum = zlib.crc32(piece.data, checksum)
    file.write(_PREFIX.pack(checksum, len(text)) + text)
    file.writelines(piece.data for piece in pieces if piece.size)


class Archive:
    """Reads the description at once, and the arrays on request. A damaged file raises ValueError."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file = file
        self._checksum, length = _PREFIX.unpack(file.read(_PREFIX.size).ljust(_PREFIX.size, b"\xff"))
        if _PREFIX.size + length > size:
            raise ValueError("cut short")
        self._text = file.read(length)
        try:
            self._description = json.loads(self._text)
            self.stamp: object = self._description["stamp"]
            self.files = tuple(map(Path, self._description["files"]))
        except (KeyError, TypeError, RecursionError) as error:
            raise ValueError("not a description") from error

    def read(self, path: Path) -> tuple[Model, list[Diagnostic]]:
        data, description = np.fromfile(self._file, np.uint8), self._description
        if zlib.crc32(data.data, zlib.crc32(self._text)) != self._checksum:
            raise ValueError("wrong checksum")
        offset = 128 * sum(is_moved for _, _, is_moved, _ in description["nodes"])
        transforms = iter(data[:offset].view("<f8").reshape(-1, 4, 4))
        fields = [{"material": material} for material in description["primitive_materials"]]
        for name, kind in _COLUMNS.items():
            for arrays, shape in zip(fields, description[name], strict=True):
                if shape:
                    arrays[name] = np.ndarray(shape, kind, data, offset)
                    offset += arrays[name].nbytes
        primitives = (Primitive(**arrays) for arrays in fields)
        meshes = tuple(tuple(islice(primitives, size)) for size in description["sizes"])
        nodes = tuple(
            Node(name, parent, next(transforms) if is_moved else None, mesh)
            for name, parent, is_moved, mesh in description["nodes"]
        )
        materials = tuple(ModelMaterial(**_restored(fields)) for fields in description["materials"])
        warnings = [Diagnostic("warning", Path(where), line, text) for where, line, text in description["warnings"]]
        return Model(path, nodes, meshes, materials, self.files), warnings


def _restored(fields: dict[str, Any]) -> dict[str, Any]:
    """Undo what JSON does to tuples, paths and image references."""
    restored = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
    images: dict[ImageReference, ImageReference] = {}  # an image that fills two slots stays one object
    for key, value in restored.items():
        if isinstance(value, dict):
            image = dataclasses.replace(ImageReference(**_restored(value)), named_in=Path(value["named_in"]))
            restored[key] = images.setdefault(image, image)
    return restored
