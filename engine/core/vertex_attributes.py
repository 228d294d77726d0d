"""The attributes that a vertex can have. Model readers, meshes, joining and vertex buffers all follow this table."""

from typing import NamedTuple


class VertexAttribute(NamedTuple):
    name: str  # of the (V, width) array on a primitive or a mesh
    widths: tuple[int, ...]
    default: tuple[float, ...]  # for a mesh without it; it also fills up a narrower array
    glsl_name: str
    gpu_type: str  # as numpy and moderngl both spell it
    buffer: str = "main"  # any other is made only for a mesh whose program reads it


VERTEX_ATTRIBUTES = (
    VertexAttribute("positions", (3,), (0, 0, 0), "in_position", "f4"),
    VertexAttribute("normals", (3,), (0, 0, 0), "in_normal", "f4"),
    VertexAttribute("uvs", (2,), (0, 0), "in_uv", "f4"),
    VertexAttribute("colors", (3, 4), (1, 1, 1, 1), "in_color", "f2"),
    VertexAttribute("tangents", (4,), (0, 0, 0, 0), "in_tangent", "f2"),
    VertexAttribute("uvs2", (2,), (0, 0), "in_uv2", "f4", "uv2"),  # a mesh without them repeats its first set
    VertexAttribute("joints", (4,), (0, 0, 0, 0), "sw_in_joints", "u2", "skin"),
    VertexAttribute("weights", (4,), (1, 0, 0, 0), "sw_in_weights", "f4", "skin"),
)
