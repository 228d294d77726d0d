"""Shared vertex and index buffers. The meshes of one page are drawn with one vertex array, and can share a draw."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from engine.core.vertex_attributes import CUSTOM_ATTRIBUTES, LOCATIONS, VERTEX_ATTRIBUTES
from engine.gpu.context import Device
from engine.gpu.drawing.deformation import morph_texture
from engine.gpu.drawing.recording import Command
from engine.gpu.drawing.stream import DrawStream
from engine.gpu.raw import GL
from engine.gpu.textures.table import TableTexture
from engine.scene.mesh import Mesh

_BUFFERS = {each.buffer: [a for a in VERTEX_ATTRIBUTES if a.buffer == each.buffer] for each in VERTEX_ATTRIBUTES}
_VERTEX_TYPES = {
    buffer: np.dtype([(each.name, each.gpu_type, len(each.default)) for each in attributes])
    for buffer, attributes in _BUFFERS.items()
}
_GL_TYPES = {"f4": GL.FLOAT, "f2": GL.HALF_FLOAT, "u2": GL.UNSIGNED_SHORT}
_LARGEST_HALF = 65504
_VERTICES_AT_ONCE = 1 << 13
# A driver can allocate a page between two frames. A larger mesh gets a page of its own size.
_PAGE_VERTICES, _PAGE_INDICES = 1 << 17, 1 << 19


class _FreeList:
    """A first-fit allocator."""

    def __init__(self, size: int) -> None:
        self._gaps = [range(size)]

    def fits(self, count: int) -> bool:
        return any(len(gap) >= count for gap in self._gaps)

    def take(self, count: int) -> range:
        index, gap = next(found for found in enumerate(self._gaps) if len(found[1]) >= count)
        self._gaps[index] = gap[count:]
        return gap[:count]

    def give_back(self, spans: Iterable[range]) -> None:
        gaps, self._gaps = sorted(filter(None, (*self._gaps, *spans)), key=lambda gap: gap.start), []
        for gap in gaps:
            joins = self._gaps and self._gaps[-1].stop == gap.start
            self._gaps.append(range(self._gaps.pop().start, gap.stop) if joins else gap)


class MeshPage:
    """`layout` names its vertex buffers."""

    def __init__(self, device: Device, stream: DrawStream, layout: tuple[str, ...], vertices: int, indices: int):
        self._gl, self.layout = (gl := device.gl), layout
        self.free_vertices, self.free_indices = _FreeList(vertices), _FreeList(indices)
        self._indices = device.ctx.buffer(reserve=4 * indices)
        self._buffers = {name: device.ctx.buffer(reserve=vertices * _VERTEX_TYPES[name].itemsize) for name in layout}
        (self.vertex_array,) = gl.new_names("VertexArrays", 1)
        gl.BindVertexArray(self.vertex_array)
        gl.BindBuffer(GL.ELEMENT_ARRAY_BUFFER, self._indices.glo)
        for location, (name, _, default, gpu_type, buffer) in zip(LOCATIONS, VERTEX_ATTRIBUTES, strict=True):
            if name == "uvs2" and buffer not in layout:
                name, buffer = "uvs", "main"
            if buffer in layout:
                vertex = _VERTEX_TYPES[buffer]
                offset = vertex.fields[name][1]  # type: ignore[index]
                gl.BindBuffer(GL.ARRAY_BUFFER, self._buffers[buffer].glo)
                gl.EnableVertexAttribArray(location)
                gl.VertexAttribPointer(location, len(default), _GL_TYPES[gpu_type], 0, vertex.itemsize, offset)
        stream.attach()
        gl.BindVertexArray(0)

    def add(self, mesh: Mesh) -> tuple[range, range]:
        """Returns the vertices and the indices that the mesh now has."""
        numbers = mesh.indices
        vertices, indices = self.free_vertices.take(len(mesh.positions)), self.free_indices.take(len(numbers))
        self._indices.write(numbers, 4 * indices.start)
        for name, buffer in self._buffers.items():
            for start in range(0, len(vertices), _VERTICES_AT_ONCE):
                part = _interleaved(mesh, name, slice(start, start + _VERTICES_AT_ONCE))
                buffer.write(part.view(np.uint8), vertices[start] * part.itemsize)
        return vertices, indices

    def release(self) -> None:
        self._gl.delete_names("VertexArrays", [self.vertex_array])
        for buffer in (self._indices, *self._buffers.values()):
            buffer.release()


class GpuMesh(NamedTuple):
    page: MeshPage
    vertices: range
    indices: range
    morphs: TableTexture | None
    commands: tuple[Command, ...]  # they choose points, lines or triangles


class MeshCache:
    """A mesh that clips deform is kept apart from the same mesh at rest, since it has more attributes."""

    def __init__(self, device: Device, stream: DrawStream) -> None:
        self._device, self._stream = device, stream
        self._pages: list[MeshPage] = []
        self._meshes: dict[tuple[Mesh, bool], GpuMesh] = {}

    def get(self, mesh: Mesh, deforms: bool) -> GpuMesh:
        if (mesh, deforms) not in self._meshes:
            custom = [name for name in CUSTOM_ATTRIBUTES if getattr(mesh, name) is not None]
            page = self._page_for(mesh, ("main", *["uv2"] * (mesh.uvs2 is not None), *["skin"] * deforms, *custom))
            vertices, indices = page.add(mesh)
            morphs = morph_texture(self._device, mesh, vertices.start) if deforms else None
            self._meshes[mesh, deforms] = GpuMesh(page, vertices, indices, morphs, self._stream.choosing(mesh.corners))
        return self._meshes[mesh, deforms]

    def keep_only(self, used: Iterable[tuple[Mesh, bool]]) -> None:
        dropped = [self._meshes.pop(key) for key in self._meshes.keys() - set(used)]
        for morphs in filter(None, (mesh.morphs for mesh in dropped)):
            morphs.release()
        living = {mesh.page for mesh in self._meshes.values()}
        for page in self._pages:
            if page in living:
                page.free_vertices.give_back(mesh.vertices for mesh in dropped if mesh.page is page)
                page.free_indices.give_back(mesh.indices for mesh in dropped if mesh.page is page)
            else:
                page.release()
        self._pages = [page for page in self._pages if page in living]

    def _page_for(self, mesh: Mesh, layout: tuple[str, ...]) -> MeshPage:
        vertices, indices = len(mesh.positions), len(mesh.indices)
        for page in self._pages:
            if page.layout == layout and page.free_vertices.fits(vertices) and page.free_indices.fits(indices):
                return page
        if vertices < _PAGE_VERTICES // 2 and indices < _PAGE_INDICES:
            vertices, indices = _PAGE_VERTICES, _PAGE_INDICES
        self._pages.append(MeshPage(self._device, self._stream, layout, vertices, indices))
        return self._pages[-1]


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
