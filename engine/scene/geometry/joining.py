"""Several placed meshes as one."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats, Ints, concatenated_ranges, frozen, normalized
from engine.core.vertex_attributes import VERTEX_ATTRIBUTES, VertexAttribute
from engine.scene.mesh import Mesh


def join_meshes(meshes: Sequence[Mesh], matrices: Floats) -> Mesh:
    """Each mesh under the matrix at its index, in order. A mirrored one is rewound, to keep its front side.

    Morph targets are kept for a single mesh only.
    """
    vertex_counts = np.array([len(mesh.positions) for mesh in meshes])
    triangle_counts = np.array([len(mesh.triangles) for mesh in meshes])
    first_vertices = np.cumsum(vertex_counts) - vertex_counts
    triangles = np.concatenate([mesh.triangles for mesh in meshes])
    triangles += np.repeat(first_vertices, triangle_counts).astype(np.uint32)[:, None]
    present = [each for each in VERTEX_ATTRIBUTES if any(getattr(mesh, each.name) is not None for mesh in meshes)]
    arrays = {attribute.name: _joined(meshes, attribute) for attribute in present}

    placed = np.flatnonzero((matrices != np.eye(4)).any(axis=(1, 2)))
    vertices = concatenated_ranges(first_vertices[placed], vertex_counts[placed])
    owners = np.repeat(placed, vertex_counts[placed])
    linear = matrices[:, :3, :3]
    sides = np.where(np.linalg.det(linear) < 0, -1, 1).astype(np.float32)
    cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]]) * sides[:, None, None]
    positions, normals = arrays["positions"], arrays["normals"]
    positions[vertices] = _turned(positions[vertices], linear, owners) + matrices[owners, 3, :3]
    normals[vertices] = normalized(_turned(normals[vertices], cofactors, owners))
    if (tangents := arrays.get("tangents")) is not None:
        tangents[vertices, :3] = normalized(_turned(tangents[vertices, :3], linear, owners))
        tangents[vertices, 3] *= sides[owners]
    if len(meshes) == 1 and meshes[0].morph_positions is not None:
        arrays["morph_positions"] = meshes[0].morph_positions @ linear[0]
        if meshes[0].morph_normals is not None:
            lengths = np.linalg.norm(meshes[0].normals @ cofactors[0], axis=1, keepdims=True)
            arrays["morph_normals"] = meshes[0].morph_normals @ cofactors[0] / np.maximum(lengths, 1e-30)
    mirrored = np.repeat(sides < 0, triangle_counts)
    triangles[mirrored] = triangles[mirrored, ::-1]
    return Mesh(triangles=frozen(triangles), **{name: frozen(array) for name, array in arrays.items()})


def _turned(vectors: Floats, matrices: Floats, owners: Ints) -> Floats:
    x, y, z = (vectors[:, axis, None] * matrices[:, axis].take(owners, axis=0) for axis in range(3))
    result: Floats = x + y + z
    return result


def _joined(meshes: Sequence[Mesh], attribute: VertexAttribute) -> Floats:
    joined, start = np.empty((sum(len(mesh.positions) for mesh in meshes), len(attribute.default)), np.float32), 0
    for mesh in meshes:
        values, rows = mesh.attribute(attribute.name), joined[start : start + len(mesh.positions)]
        if values is None or values.shape != rows.shape:
            rows[:] = attribute.default
        if values is not None:
            rows[:, : values.shape[1]] = values
        start += len(rows)
    return joined
