"""Vertex and index buffers."""

from collections.abc import Iterable

import moderngl
import numpy as np

from engine.arrays import Floats
from engine.gpu.context import Device
from engine.gpu.program import Program
from engine.gpu.stream import INSTANCE_BYTES
from engine.scene.mesh import Mesh

# One layout for every mesh, because drivers compile a shader again for each layout that they meet.
_VERTEX = np.dtype(
    [
        ("in_position", "f4", 3),
        ("in_normal", "f4", 3),
        ("in_uv", "f4", 2),
        ("in_color", "f2", 4),
        ("in_tangent", "f2", 4),
    ]
)
_VERTEX_FORMATS = {"in_position": "3f", "in_normal": "3f", "in_uv": "2f", "in_color": "4f2", "in_tangent": "4f2"}
_VERTICES_AT_ONCE = 1 << 16

_INSTANCE_FORMATS = {
    "sw_model_x": ("4f", 0),
    "sw_model_y": ("4f", 16),
    "sw_model_z": ("4f", 32),
    "sw_in_fade": ("1f", 48),
}


class VertexArray:
    """One mesh as one program reads it."""

    def __init__(self, device: Device, program: Program, mesh: "GpuMesh") -> None:
        self.array = device.ctx.vertex_array(program.linked, [], index_buffer=mesh.indices)
        self._bind, self._name = device.gl.BindVertexArray, self.array.glo
        for name, layout in _VERTEX_FORMATS.items():
            if name in program.attributes:
                offset = _VERTEX.fields[name][1]  # type: ignore[index]
                self.array.bind(program.attributes[name], "f", mesh.vertices, layout, offset, _VERTEX.itemsize)
        used = [name for name in _INSTANCE_FORMATS if name in program.attributes]
        self._instance_attributes = [(program.attributes[name], *_INSTANCE_FORMATS[name]) for name in used]
        self._instances: moderngl.Buffer | None = None
        self._first = -1

    def bind(self, instances: moderngl.Buffer, first: int) -> None:
        """Read instances from `first` on. OpenGL 3.3 has no base instance, so the attributes move instead."""
        if first != self._first or instances is not self._instances:
            self._instances, self._first = instances, first
            for location, layout, offset in self._instance_attributes:
                self.array.bind(location, "f", instances, layout, first * INSTANCE_BYTES + offset, INSTANCE_BYTES, 1)
        self._bind(self._name)


class GpuMesh:
    def __init__(self, device: Device, mesh: Mesh) -> None:
        self._device, ctx = device, device.ctx
        self.indices = ctx.buffer(mesh.triangles)
        self.vertices = ctx.buffer(reserve=len(mesh.positions) * _VERTEX.itemsize)
        for start in range(0, len(mesh.positions), _VERTICES_AT_ONCE):
            part = _interleaved(mesh, slice(start, start + _VERTICES_AT_ONCE))
            self.vertices.write(part.view(np.uint8), start * _VERTEX.itemsize)
        self._arrays: dict[Program, VertexArray] = {}

    def read_by(self, program: Program) -> VertexArray:
        if program not in self._arrays:
            self._arrays[program] = VertexArray(self._device, program, self)
        return self._arrays[program]

    def forget_programs_except(self, kept: set[Program]) -> None:
        for program in self._arrays.keys() - kept:
            self._arrays.pop(program).array.release()

    def release(self) -> None:
        self.forget_programs_except(set())
        self.indices.release()
        self.vertices.release()


def _interleaved(mesh: Mesh, part: slice) -> Floats:
    vertices = np.zeros(len(mesh.positions[part]), _VERTEX)
    vertices["in_position"], vertices["in_normal"], vertices["in_color"] = mesh.positions[part], mesh.normals[part], 1
    if mesh.uvs is not None:
        vertices["in_uv"] = mesh.uvs[part]
    if mesh.colors is not None:
        vertices["in_color"][:, : mesh.colors.shape[1]] = mesh.colors[part].clip(-65504, 65504)
    if mesh.tangents is not None:
        vertices["in_tangent"] = mesh.tangents[part].clip(-65504, 65504)
    return vertices


class MeshCache:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._meshes: dict[Mesh, GpuMesh] = {}

    def get(self, mesh: Mesh) -> GpuMesh:
        if mesh not in self._meshes:
            self._meshes[mesh] = GpuMesh(self._device, mesh)
        return self._meshes[mesh]

    def keep_only(self, meshes: Iterable[Mesh], programs: set[Program]) -> None:
        for mesh in self._meshes.keys() - set(meshes):
            self._meshes.pop(mesh).release()
        for kept in self._meshes.values():
            kept.forget_programs_except(programs)
