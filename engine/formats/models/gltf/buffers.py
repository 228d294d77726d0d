"""glTF buffers, their views, and accessors as arrays."""

import base64
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Floats, Ints
from engine.core.files import read_bytes
from engine.formats.limits import DECODED_BYTES_ALLOWANCE, DECODED_BYTES_PER_FILE_BYTE, MAX_MODEL_BYTES
from engine.formats.models.companions import find_companion
from engine.formats.models.gltf.compression import DRACO_EXTENSION, MESHOPT_EXTENSIONS, decode_draco, decode_meshopt
from engine.formats.models.gltf.document import Entry

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_NETWORK = re.compile(r"\s*(?:(?!file:)[a-z][a-z0-9+.-]+:)?//", re.IGNORECASE)


def is_network_address(uri: str) -> bool:
    return bool(_NETWORK.match(uri[:100].replace("\\", "/")))


def embedded_bytes(uri: str) -> bytes | None:
    """The content of a data URI, or None for any other. Raises ValueError when it is corrupt."""
    if uri[:5].lower() != "data:":
        return None
    header, _, content = uri.partition(",")
    content_bytes = unquote_to_bytes(content)
    return base64.b64decode(content_bytes + b"==") if header.lower().endswith(";base64") else content_bytes


def local_name(uri: str, folder: Path) -> str:
    """Names should be percent-encoded, but some exporters write them as they are."""
    name = re.sub(r"^file:/*(?=/|[a-z]:)", "", uri, flags=re.IGNORECASE)
    return name if "%" not in name or find_companion(folder, name)[0] else unquote(name)


class Buffers:
    """Loads a buffer when it is first read, and holds what the file decodes to within a budget."""

    def __init__(self, document: Entry, binary_chunk: memoryview | None, file_size: int) -> None:
        self._binary_chunk = binary_chunk
        self._buffers, self._views = document.children("buffers"), document.children("bufferViews")
        self._accessors = document.children("accessors")
        self._loaded: dict[int, memoryview] = {}
        self._unpacked: dict[int, memoryview] = {}
        self._from_draco: dict[Entry, NDArray[Any]] = {}
        self._by_file: dict[Path, bytes] = {}
        self._budget = DECODED_BYTES_ALLOWANCE + DECODED_BYTES_PER_FILE_BYTE * file_size
        self.files: list[Path] = []

    def spend(self, size: int, entry: Entry) -> None:
        """Call before taking `size` bytes of memory."""
        self._budget -= size
        if self._budget < 0:
            entry.fail(f"takes the model over the limit of {DECODED_BYTES_PER_FILE_BYTE} times the size of its files")

    def view(self, owner: Entry) -> tuple[memoryview, int]:
        """The bytes of `owner`'s buffer view, and its stride or 0."""
        view = self._views[number := owner.index("bufferView", self._views)]
        if number not in self._unpacked:
            if not (stream := next(filter(None, map(view.extension, MESHOPT_EXTENSIONS)), None)):
                return self._range(view), view.integer("byteStride", 0)
            self._unpacked[number] = decode_meshopt(self._range(stream), stream, self.spend)
        return self._unpacked[number], view.integer("byteStride", 0)

    def unpack_draco(self, primitive: Entry) -> Ints | None:
        """The triangles of a compressed primitive. Its accessors give the decoded values until the next call."""
        self._from_draco = {}
        if not (stream := primitive.extension(DRACO_EXTENSION)):
            return None
        triangles, decoded = decode_draco(self.view(stream)[0], stream, self.spend)
        attributes = primitive.child("attributes")
        self._from_draco = {self._accessor(attributes, key): rows for key, rows in decoded.items() if key in attributes}
        return triangles.astype(np.uint32)

    def count(self, owner: Entry, key: str) -> int:
        accessor = self._accessor(owner, key)
        return len(self._from_draco[accessor]) if accessor in self._from_draco else accessor.integer("count")

    def indices(self, owner: Entry, key: str) -> Ints:
        accessor = self._accessor(owner, key)
        values = self._values(accessor, (1,))[:, 0]
        if values.dtype.kind == "f":
            accessor.fail("holds indices, which should be integers")
        self.spend(4 * len(values), accessor)
        return values.astype(np.uint32)

    def floats(self, owner: Entry, key: str, widths: tuple[int, ...], rows: Ints | None = None) -> Floats:
        """A new float32 array of the accessor that `owner[key]` names, or of some of its rows."""
        accessor = self._accessor(owner, key)
        values = self._values(accessor, widths)
        self.spend(4 * values.shape[1] * len(values if rows is None else rows), accessor)
        floats = np.array(values if rows is None else values[rows], np.float32, order="C")
        # Colours are always normalised, though some exporters leave the flag out.
        if values.dtype.kind != "f" and (accessor.flag("normalized") or key.startswith("COLOR")):
            floats = np.maximum(floats / np.float32(np.iinfo(values.dtype).max), -1)
        return floats

    def _range(self, view: Entry) -> memoryview:
        number = view.index("buffer", self._buffers)
        if number not in self._loaded:
            self._loaded[number] = self._load(self._buffers[number])
        data, start, size = self._loaded[number], view.integer("byteOffset", 0), view.integer("byteLength")
        if start + size > len(data):
            view.fail(f"ends at byte {start + size:,} of a buffer of {len(data):,}; the buffer is cut short or stale")
        return data[start : start + size]

    def _accessor(self, owner: Entry, key: str) -> Entry:
        return self._accessors[owner.index(key, self._accessors)]

    def _values(self, accessor: Entry, widths: tuple[int, ...]) -> NDArray[Any]:
        kind, count = accessor.text("type"), accessor.integer("count")
        if (width := _WIDTHS.get(kind, 0)) not in widths:
            wanted = " or ".join(name for name, size in _WIDTHS.items() if size in widths)
            accessor.fail(f"is '{kind[:20]}', where its use needs {wanted}", "type")
        component = _component(accessor)
        if (decoded := self._from_draco.get(accessor)) is not None:
            if decoded.shape[1] != width:
                accessor.fail(f"is '{kind}', and its Draco stream has {decoded.shape[1]} numbers a vertex", "type")
            return decoded if decoded.dtype.kind == "f" else decoded.astype(component)
        if "bufferView" in accessor:
            values = self._strided(accessor, count, width, component)
        else:
            self.spend(count * width * 8, accessor)
            values = np.zeros((count, width), component)
        if "sparse" in accessor:
            sparse = accessor.child("sparse")
            changes, indices = sparse.integer("count"), sparse.child("indices")
            rows = self._strided(indices, changes, 1, _component(indices))[:, 0]
            if rows.dtype.kind != "u" or (changes and rows.max() >= count):
                indices.fail(f"should be unsigned integers under {count:,}")
            self.spend(values.nbytes, accessor)
            values = values.copy()
            values[rows] = self._strided(sparse.child("values"), changes, width, component)
        return values

    def _strided(self, owner: Entry, count: int, width: int, component: np.dtype[Any]) -> NDArray[Any]:
        data, stride = self.view(owner)
        start, size = owner.integer("byteOffset", 0), width * component.itemsize
        if 0 < stride < size:
            owner.fail(f"has items of {size} bytes in a buffer view whose stride is {stride}")
        if not count:
            return np.zeros((0, width), component)
        if (end := start + (count - 1) * (stride or size) + size) > len(data):
            owner.fail(f"claims {count:,} items, which need {end:,} bytes; its buffer view has {len(data):,}")
        return np.ndarray((count, width), component, data, start, (stride or size, component.itemsize))

    def _load(self, buffer: Entry) -> memoryview:
        uri = buffer.text("uri")
        if not uri:
            return buffer.fail("has no uri and no binary chunk") if self._binary_chunk is None else self._binary_chunk
        if is_network_address(uri):
            buffer.fail(f"is the network address '{uri[:100]}'; download the file and name it by its path", "uri")
        try:
            if (data := embedded_bytes(uri)) is not None:
                return memoryview(data)
        except ValueError:
            buffer.fail("is not valid base64", "uri")
        name = local_name(uri, buffer.path.parent)
        found, tried = find_companion(buffer.path.parent, name)
        if found is None:
            buffer.fail(f"names '{name[:200]}', which was not found; put it beside the model", "uri")
        self.files += tried
        if (real := found.resolve()) not in self._by_file:
            self._by_file[real] = read_bytes(found, MAX_MODEL_BYTES)
            self._budget += DECODED_BYTES_PER_FILE_BYTE * len(self._by_file[real])
        return memoryview(self._by_file[real])


def _component(entry: Entry) -> np.dtype[Any]:
    code = entry.integer("componentType")
    return np.dtype(_COMPONENTS.get(code) or entry.fail(f"is {code}, which glTF does not define", "componentType"))
