"""Vertex and index buffers."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from itertools import repeat

import moderngl
import numpy as np

from engine.core.arrays import Ints
from engine.core.vertex_attributes import VERTEX_ATTRIBUTES
from engine.gpu.context import Device
from engine.gpu.deformation import morph_texture
from engine.gpu.program import Program
from engine.gpu.raw import GL
from engine.gpu.stream import FADE, INSTANCE_BYTES, POSE, DrawStream
from engine.gpu.textures.table import TableTexture
from engine.scene.mesh import Mesh

# One layout for every mesh, because drivers compile a shader again for each layout that they meet.
_BUFFERS = {each.buffer: [a for a in VERTEX_ATTRIBUTES if a.buffer == each.buffer] for each in VERTEX_ATTRIBUTES}
_VERTEX_TYPES = {
    buffer: np.dtype([(each.name, each.gpu_type, len(each.default)) for each in attributes])
    for buffer, attributes in _BUFFERS.items()
}
_LARGEST_HALF = 65504
_VERTICES_AT_ONCE = 1 << 13

# How many floats each instance attribute has, and the first of them.
_INSTANCE_ATTRIBUTES = {
    "sw_model_x": (4, 0),
    "sw_model_y": (4, 4),
    "sw_model_z": (4, 8),
    "sw_in_fade": (1, FADE),
    "sw_in_pose": (1, POSE),
}
_FLOAT, _TRIANGLES, _UNSIGNED_INT, _ARRAY_BUFFER = map(int, (GL.FLOAT, GL.TRIANGLES, GL.UNSIGNED_INT, GL.ARRAY_BUFFER))


class VertexArray:
    """One mesh as one program reads it, with the instances of one stream from `first` on."""

    def __init__(self, device: Device, program: Program, mesh: "GpuMesh", stream: DrawStream, first: int) -> None:
        self.array = device.ctx.vertex_array(program.linked, [], index_buffer=mesh.indices)
        for name, _, default, glsl_name, gpu_type, buffer in VERTEX_ATTRIBUTES:
            if (location := program.attributes.get(glsl_name)) is not None:
                vertex, layout = _VERTEX_TYPES[buffer], f"{len(default)}{gpu_type}"
                offset = vertex.fields[name][1]  # type: ignore[index]
                self.array.bind(location, "f", mesh.vertices(buffer), layout, offset, vertex.itemsize)
        used = [name for name in _INSTANCE_ATTRIBUTES if name in program.attributes]
        self._instance_attributes = [(program.attributes[name], *_INSTANCE_ATTRIBUTES[name]) for name in used]
        for location, floats, offset in self._instance_attributes:
            start = first * INSTANCE_BYTES + 4 * offset
            self.array.bind(location, "f", stream.instances, f"{floats}f", start, INSTANCE_BYTES, 1)
        self._gl, self._stream = device.gl, stream
        self.bind = (device.gl.BindVertexArray, (self.array.glo,))

    def draw_each(self, commands: Ints, point_attribute: Callable[..., None], draw: Callable[..., None]) -> None:
        """What one indirect draw does, for OpenGL 3.3. That has no base instance, so the attributes move instead.

        The last two arguments are glVertexAttribPointer and glDrawElementsInstanced. The calls are chained as
        iterators, so that no Python runs between them.
        """
        indices, counts, first_indices, _, first_instances = commands.T.astype(np.int64)
        starts = first_instances * INSTANCE_BYTES
        self._gl.BindBuffer(_ARRAY_BUFFER, self._stream.instances.glo)
        moves = [
            map(partial(point_attribute, location, floats, _FLOAT, 0, INSTANCE_BYTES), (starts + 4 * offset).tolist())
            for location, floats, offset in self._instance_attributes
        ]
        arguments = indices.tolist(), repeat(_UNSIGNED_INT), (4 * first_indices).tolist(), counts.tolist()
        deque(zip(*moves, map(draw, repeat(_TRIANGLES), *arguments), strict=True), 0)


class GpuMesh:
    def __init__(self, device: Device, mesh: Mesh) -> None:
        self._device, self._mesh = device, mesh
        self.indices = device.ctx.buffer(mesh.triangles)
        self._buffers: dict[str, moderngl.Buffer] = {}
        self._arrays: dict[tuple[Program, DrawStream, int], VertexArray] = {}
        self._morphs: TableTexture | None = None
        self.vertices("main")

    def morphs(self) -> TableTexture:
        self._morphs = self._morphs or morph_texture(self._device, self._mesh)
        return self._morphs

    def vertices(self, name: str) -> moderngl.Buffer:
        """One of the vertex buffers, sent on first use."""
        if name not in self._buffers:
            count, size = len(self._mesh.positions), _VERTEX_TYPES[name].itemsize
            buffer = self._buffers[name] = self._device.ctx.buffer(reserve=count * size)
            for start in range(0, count, _VERTICES_AT_ONCE):
                part = _interleaved(self._mesh, name, slice(start, start + _VERTICES_AT_ONCE))
                buffer.write(part.view(np.uint8), start * size)
        return self._buffers[name]

    def read_by(self, program: Program, stream: DrawStream, first: int) -> VertexArray:
        """One for each use, because Mesa compiles the vertex shader again for an array that keeps changing."""
        key = program, stream, first
        if key not in self._arrays:
            self._arrays[key] = VertexArray(self._device, program, self, stream, first)
        return self._arrays[key]

    def forget_programs_except(self, kept: set[Program]) -> None:
        for key in [key for key in self._arrays if key[0] not in kept or key[1].released]:
            self._arrays.pop(key).array.release()

    def release(self) -> None:
        self.forget_programs_except(set())
        self.indices.release()
        if self._morphs:
            self._morphs.release()
        for buffer in self._buffers.values():
            buffer.release()


def _interleaved(mesh: Mesh, buffer: str, part: slice) -> np.typing.NDArray[np.void]:
    vertex = _VERTEX_TYPES[buffer]
    plain = np.array([tuple(attribute.default for attribute in _BUFFERS[buffer])], vertex)
    vertices = plain.view(f"V{vertex.itemsize}").repeat(len(mesh.positions[part])).view(vertex)
    for attribute in _BUFFERS[buffer]:
        if (values := mesh.attribute(attribute.name)) is None:
            continue
        column = vertices[attribute.name]
        if column.dtype == values.dtype:  # copying rows as opaque bytes takes half as long as float by float
            row = f"V{values.itemsize * values.shape[1]}"
            column.view(row)[:] = np.ascontiguousarray(values[part]).view(row)
        else:
            column[:, : values.shape[1]] = values[part].clip(-_LARGEST_HALF, _LARGEST_HALF)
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
