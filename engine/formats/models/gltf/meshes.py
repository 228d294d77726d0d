"""glTF mesh primitives as triangles."""

import numpy as np

from engine.core.arrays import Floats, Ints, linear_to_srgb
from engine.core.diagnostics import Report
from engine.formats.limits import MAX_COORDINATE, is_placeable
from engine.formats.models.geometry.normals import unit_normals
from engine.formats.models.geometry.polygons import Polygons
from engine.formats.models.gltf.buffers import Buffers
from engine.formats.models.gltf.document import Entry
from engine.formats.models.gltf.materials import Materials
from engine.formats.models.model import Primitive

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_WORKING_BYTES_PER_TRIANGLE = 96


def read_primitive(entry: Entry, buffers: Buffers, materials: Materials, report: Report) -> Primitive | None:
    """None when it has no triangles."""
    mode, attributes = entry.integer("mode", _TRIANGLES), entry.child("attributes")
    if mode not in (_TRIANGLES, _STRIP, _FAN):
        report.warn(entry.path, None, "lines and points are skipped; only faces are drawn")
        return None
    if "POSITION" not in attributes:
        report.warn(entry.path, None, f"{entry.place} has no positions, and is skipped")
        return None
    if "targets" in entry:
        report.warn(entry.path, None, "morph targets are not supported; the base shape is drawn")
    count = buffers.count(attributes, "POSITION")
    triangles = _triangles(entry, buffers, mode, count)
    if not len(triangles):
        return None
    flat = "NORMAL" not in attributes
    if flat:  # glTF asks for flat shading then, so no two triangles share a vertex
        buffers.spend(_WORKING_BYTES_PER_TRIANGLE * len(triangles), entry)
        rows: Ints | None = triangles.ravel()
        triangles = np.arange(triangles.size, dtype=np.uint32).reshape(-1, 3)
    else:
        rows, triangles = _compacted(triangles, count)

    def attribute(key: str, *widths: int) -> Floats | None:
        if key not in attributes:
            return None
        if (found := buffers.count(attributes, key)) != count:
            attributes.fail(f"has {found:,} items, and POSITION has {count:,}", key)
        values = buffers.floats(attributes, key, widths, rows)
        if not is_placeable(values):
            report.warn(entry.path, None, f"{attributes.place}.{key} has NaN or infinite values, which are replaced")
            values[~(np.abs(values) <= MAX_COORDINATE)] = key.startswith("COLOR")
        return values

    positions = buffers.floats(attributes, "POSITION", (3,), rows)
    if not is_placeable(positions):
        row = int(np.argmin(np.abs(positions) <= MAX_COORDINATE)) // 3
        attributes.fail(f"is NaN or infinite at vertex {row if rows is None else rows[row]}", "POSITION")
    material, uv_set = materials.of(entry)
    uvs = attribute(f"TEXCOORD_{uv_set}", 2)
    if uvs is not None:
        uvs[:, 1] = 1 - uvs[:, 1]
    normals = _normals(positions, triangles, attribute("NORMAL", 3))
    tangents = None if flat else attribute("TANGENT", 4)
    if tangents is not None and not tangents[:, :3].any():
        tangents = None
    return Primitive(material, positions, triangles, normals, uvs, _colors(attribute("COLOR_0", 3, 4)), tangents)


def _triangles(entry: Entry, buffers: Buffers, mode: int, vertex_count: int) -> Ints:
    if "indices" in entry:
        indices = buffers.indices(entry, "indices")
        if len(indices) and indices.max() >= vertex_count:
            entry.fail(f"reach vertex {indices.max():,}, which is out of range: there are {vertex_count:,}", "indices")
    else:
        buffers.spend(16 * vertex_count, entry)
        indices = np.arange(vertex_count, dtype=np.uint32)
    if mode == _TRIANGLES or len(indices) < 3:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    buffers.spend(24 * len(indices), entry)
    triangles = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    if mode == _FAN:
        triangles[:, 0] = indices[0]
    else:
        triangles[1::2] = triangles[1::2, [0, 2, 1]]
    # Strips are joined by triangles that name a vertex twice.
    a, b, c = triangles.T
    drawn: Ints = triangles[(a != b) & (b != c) & (a != c)]
    return drawn


def _compacted(triangles: Ints, vertex_count: int) -> tuple[Ints | None, Ints]:
    """The vertices in use, or None for all, and the triangles over those. Primitives often share one large accessor."""
    if vertex_count > 4 * triangles.size:
        rows, numbers = np.unique(triangles, return_inverse=True)
        return rows, numbers.astype(np.uint32).reshape(-1, 3)
    used = np.zeros(vertex_count, bool)
    used[triangles] = True
    if used.all():
        return None, triangles
    return np.flatnonzero(used), (np.cumsum(used) - 1).astype(np.uint32)[triangles]


def _normals(positions: Floats, triangles: Ints, given: Floats | None) -> Floats:
    """A vertex with no usable normal takes that of one of its triangles."""
    normals, usable = unit_normals(np.zeros_like(positions) if given is None else given)
    if not usable.all():
        lacking = triangles[~usable[triangles].all(axis=1)].ravel()
        of_faces = unit_normals(Polygons(positions, lacking, np.full(len(lacking) // 3, 3)).face_normals())[0]
        needed = ~usable[lacking]
        normals[lacking[needed]] = np.repeat(of_faces, 3, axis=0)[needed]
    return normals


def _colors(linear: Floats | None) -> Floats | None:
    if linear is None:
        return None
    colors = np.ones((len(linear), 4), np.float32)
    colors[:, : linear.shape[1]] = linear.clip(0, 1)
    for channel in range(3):
        colors[:, channel] = linear_to_srgb(colors[:, channel])
    return colors
