"""A parsed model as bytes: a checksum, a JSON description, then its arrays end to end. Nothing in it is executed."""

import dataclasses
import json
import struct
import zlib
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from engine.core.diagnostics import Diagnostic
from engine.formats.models.model import ImageReference, Model, ModelMaterial, ModelObject, Primitive

_PREFIX = struct.Struct("<IQ")  # the checksum of all that follows, and the description's size
_COLUMNS = (("positions", "<f4", 3), ("triangles", "<u4", 3), ("normals", "<f4", 3))
_COLUMNS_IF_ANY = (("uvs", "<f4", 2), ("colors", "<f4", 4), ("tangents", "<f4", 4))


def write_archive(file: BinaryIO, model: Model, warnings: list[Diagnostic], stamp: object) -> None:
    """For models that embed no image and share no primitive. `stamp` is any JSON value."""
    primitives = [primitive for item in model.objects for primitive in item.primitives]
    placed = [item.transform for item in model.objects if item.transform is not None]
    description = {
        "stamp": stamp,
        "files": model.files,
        "warnings": [(warning.path, warning.line, warning.message) for warning in warnings],
        "materials": [dataclasses.asdict(material) for material in model.materials],
        "names": [item.name for item in model.objects],
        "sizes": [len(item.primitives) for item in model.objects],
        "placed": [int(item.transform is not None) for item in model.objects],
        "primitive_materials": [primitive.material for primitive in primitives],
    }
    pieces = [np.array(placed, "<f8")]
    for name, kind, _ in (*_COLUMNS, *_COLUMNS_IF_ANY):
        arrays = [getattr(primitive, name) for primitive in primitives]
        description[name] = [0 if array is None else len(array) for array in arrays]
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
        offset = 128 * sum(description["placed"])
        transforms = iter(data[:offset].view("<f8").reshape(-1, 4, 4))
        columns = []
        for name, kind, width in (*_COLUMNS, *_COLUMNS_IF_ANY):
            bounds = np.cumsum([0, *description[name]]).tolist()
            rows = data[offset : offset + 4 * width * bounds[-1]].view(kind).reshape(-1, width)
            columns.append([rows[start:end] if start < end else None for start, end in pairwise(bounds)])
            offset += rows.nbytes
        primitives = map(Primitive, description["primitive_materials"], *columns)
        objects = tuple(
            ModelObject(name, tuple(islice(primitives, size)), next(transforms) if placed else None)
            for name, size, placed in zip(
                description["names"], description["sizes"], description["placed"], strict=True
            )
        )
        materials = tuple(ModelMaterial(**_restored(fields)) for fields in description["materials"])
        warnings = [Diagnostic("warning", Path(where), line, text) for where, line, text in description["warnings"]]
        return Model(path, objects, materials, self.files), warnings


def _restored(fields: dict[str, Any]) -> dict[str, Any]:
    """Undo what JSON does to tuples, paths and image references."""
    restored = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
    images: dict[ImageReference, ImageReference] = {}  # an image that fills two slots stays one object
    for key, value in restored.items():
        if isinstance(value, dict):
            image = dataclasses.replace(ImageReference(**_restored(value)), named_in=Path(value["named_in"]))
            restored[key] = images.setdefault(image, image)
    return restored
