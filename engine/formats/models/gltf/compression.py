"""Geometry that Draco or meshoptimizer has compressed. What a stream claims is paid for before it is decoded."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.formats.models.gltf.document import Entry

MESHOPT_EXTENSIONS = ("EXT_meshopt_compression", "KHR_meshopt_compression")
DRACO_EXTENSION = "KHR_draco_mesh_compression"
_DRACO_BYTES_PER_TRIANGLE = 64

Spend = Callable[[int, Entry], None]


def decode_meshopt(data: memoryview, stream: Entry, spend: Spend) -> memoryview:
    import meshopt

    count, stride = stream.integer("count"), stream.integer("byteStride")
    spend(count * max(stride, 1), stream)
    try:
        rows = meshopt.decode_gltf_buffer(
            bytes(data), count, stride, stream.text("mode"), stream.text("filter", "NONE")
        )
    except (ValueError, RuntimeError, TypeError) as error:
        stream.fail(f"is cut short or corrupt ({error}); export the model again")
    return memoryview(rows.reshape(-1).view(np.uint8))


def decode_draco(data: memoryview, stream: Entry, spend: Spend) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    """The (T, 3) triangles, and the (V, width) values of each attribute that the stream holds."""
    import DracoPy

    named, content = stream.child("attributes"), bytes(data)
    numbers = {name: named.integer(name) for name in named}
    try:
        claimed = _claimed_by_draco(io.BytesIO(content))
    except (IndexError, RecursionError):
        stream.fail("is cut short or corrupt; export the model again")
    spend(_DRACO_BYTES_PER_TRIANGLE * claimed, stream)
    try:
        mesh = DracoPy.decode(content)
        attributes = {name: mesh.get_attribute_by_unique_id(number)["data"] for name, number in numbers.items()}
        return np.reshape(mesh.faces, (-1, 3)), {name: rows.reshape(len(rows), -1) for name, rows in attributes.items()}
    except MemoryError:
        raise
    except Exception:  # the library has no one kind of exception
        stream.fail("is cut short or corrupt; export the model again")


def _claimed_by_draco(stream: io.BytesIO) -> int:
    """The larger of the counts of faces and of vertices, which follow the header and any metadata."""

    def number() -> int:
        value = 0
        for shift in range(0, 64, 7):
            byte = stream.read(1)[0]
            value |= (byte & 127) << shift
            if byte < 128:
                break
        return value

    def skip_metadata() -> None:
        for _ in range(number()):
            stream.read(stream.read(1)[0])
            stream.read(min(number(), 1 << 32))
        for _ in range(number()):
            stream.read(stream.read(1)[0])
            skip_metadata()

    header = stream.read(11)
    if header[:8] != b"DRACO\x02\x02\x01":  # glTF allows this one version, and no point cloud under a mesh
        raise IndexError
    if header[10] & 0x80:
        for _ in range(number()):
            number()
            skip_metadata()
        skip_metadata()
    if header[8] == 1:  # the edgebreaker method first names its traversal
        stream.read(1)
    return max(number(), number())
