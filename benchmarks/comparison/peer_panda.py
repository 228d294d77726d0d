"""The grid in Panda3D: with a LODNode for each object, or merged by hand into chunks with a LODNode each."""

import itertools
import sys
from collections import defaultdict
from time import perf_counter

import numpy as np
from panda3d import core

from comparison.exchange import Shape, World
from comparison.figures import SIZE
from comparison.remote import serve

_VERTEX_SHADER = """#version 330 core
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 p3d_ModelMatrix;
in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec2 p3d_MultiTexCoord0;
out vec3 v_normal;
out vec2 v_uv;
void main() {
    v_normal = mat3(p3d_ModelMatrix) * p3d_Normal;
    v_uv = p3d_MultiTexCoord0;
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
}"""
_SETTINGS = """
textures-power-2 none
sync-video false
gl-check-errors false
notify-level-egldisplay error
"""


class Stage:
    """A scene graph, its camera, and a buffer that is read back in every frame."""

    def __init__(self, settings: str, fov: float, planes: tuple[float, float], background: list[float]) -> None:
        display = "p3headlessgl" if sys.platform == "linux" else "pandagl"
        core.load_prc_file_data("", f"load-display {display}\n{_SETTINGS}{settings}")
        self._root = core.NodePath("root")
        lens = core.PerspectiveLens()
        lens.set_fov(np.degrees(2 * np.arctan(np.tan(np.radians(fov) / 2) * SIZE[0] / SIZE[1])), fov)
        lens.set_near_far(*planes)
        self._camera = self._root.attach_new_node(core.Camera("camera", lens))
        self._engine, self._picture = core.GraphicsEngine.get_global_ptr(), core.Texture()
        wanted = core.FrameBufferProperties()
        wanted.set_rgba_bits(8, 8, 8, 8)
        wanted.set_depth_bits(24)
        pipe = core.GraphicsPipeSelection.get_global_ptr().make_default_pipe()
        size, flags = core.WindowProperties.size(*SIZE), core.GraphicsPipe.BF_refuse_window
        buffer = self._engine.make_output(pipe, "picture", 0, wanted, size, flags)
        buffer.set_clear_color((*background, 1))
        buffer.add_render_texture(self._picture, core.GraphicsOutput.RTM_copy_ram)
        buffer.make_display_region().set_camera(self._camera)

    def _prepare(self) -> None:
        self._root.premunge_scene(self._engine.get_window(0).get_gsg())
        self._root.prepare_scene(self._engine.get_window(0).get_gsg())

    def _place_camera(self, index: int) -> None:
        raise NotImplementedError

    def frame(self, index: int) -> dict[str, float]:
        started = perf_counter()
        self._place_camera(index)
        self._engine.render_frame()
        self._picture.get_ram_image()
        return {"ms": 1000 * (perf_counter() - started)}

    def driver(self) -> str:
        self._engine.open_windows()
        return self._engine.get_window(0).get_gsg().get_driver_renderer()

    def picture(self) -> np.ndarray:
        self.frame(0)
        return np.frombuffer(self._picture.get_ram_image_as("RGB"), np.uint8).reshape(SIZE[1], SIZE[0], 3)[::-1]


class Panda(Stage):
    """Objects are grouped by square cells `cell` units wide, so that Panda3D culls a cell at a time."""

    def __init__(self, path: str, way: str, cell: str) -> None:
        self._world = world = World(path)
        super().__init__(
            "coordinate-system y-up-right\ngl-version 3 3", world.fov, (world.near, world.far), world.background
        )
        self._cell = float(cell)
        fragment = world.fragment_shader.replace("image", "p3d_Texture0")
        self._root.set_shader(core.Shader.make(core.Shader.SL_GLSL, _VERTEX_SHADER, fragment))
        self._root.set_attrib(core.DepthTestAttrib.make(core.RenderAttrib.M_less))
        self._states = [core.RenderState.make(core.TextureAttrib.make(_texture(pixels))) for pixels in world.textures]
        {"objects": self._add_objects, "chunks": self._add_chunks}[way]()
        self._prepare()

    def _place_camera(self, index: int) -> None:
        self._camera.set_mat(core.LMatrix4f(*self._world.cameras[index].ravel()))

    def _add_objects(self) -> None:
        cells = defaultdict(lambda: self._root.attach_new_node("cell"))
        for group in self._world.groups():
            switch = core.NodePath(self._switch([{group.texture: shape} for shape in group.levels], group.centre))
            for matrix, key in zip(group.transforms.reshape(-1, 16).tolist(), self._cells_of(group), strict=True):
                switch.copy_to(cells[key]).set_mat(core.LMatrix4f(*matrix))

    def _add_chunks(self) -> None:
        """What `flatten_strong` makes, one Geom for each texture, but sooner."""
        cells = defaultdict(lambda: defaultdict(list))
        for group in self._world.groups():
            for matrix, key in zip(group.transforms, self._cells_of(group), strict=True):
                cells[key][group.texture].append((group.levels, matrix))
        for (x, z), by_texture in cells.items():
            levels = [
                {texture: _merged(members, level) for texture, members in by_texture.items()}
                for level in range(len(self._world.radii) + 1)
            ]
            self._root.attach_new_node(self._switch(levels, ((x + 0.5) * self._cell, 0.5, (z + 0.5) * self._cell)))

    def _cells_of(self, group) -> list[tuple[int, ...]]:
        return list(map(tuple, (group.transforms[:, 3, [0, 2]] // self._cell).astype(int).tolist()))

    def _switch(self, levels: list[dict[int, Shape]], centre) -> core.LODNode:
        node = core.LODNode("levels")
        node.set_center(core.LPoint3(*centre))
        for shapes, (near, far) in zip(levels, itertools.pairwise([0, *self._world.radii, 1e9]), strict=True):
            child = core.GeomNode("level")
            for texture, shape in shapes.items():
                child.add_geom(_geom(shape), self._states[texture])
            node.add_switch(far, near)
            node.add_child(child)
        return node


def _merged(members: list[tuple[list[Shape], np.ndarray]], level: int) -> Shape:
    parts, first = [], 0
    for levels, matrix in members:
        positions, normals, uvs, triangles = levels[level]
        parts.append((positions @ matrix[:3, :3] + matrix[3, :3], normals @ matrix[:3, :3], uvs, triangles + first))
        first += len(positions)
    return Shape(*map(np.concatenate, zip(*parts, strict=True)))


def _geom(shape: Shape) -> core.Geom:
    vertices = core.GeomVertexData("shape", core.GeomVertexFormat.get_v3n3t2(), core.Geom.UH_static)
    vertices.modify_array_handle(0).copy_data_from(np.concatenate(shape[:3], axis=1, dtype=np.float32))
    triangles = core.GeomTriangles(core.Geom.UH_static)
    triangles.set_index_type(core.Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(shape.triangles.astype(np.uint32))
    geom = core.Geom(vertices)
    geom.add_primitive(triangles)
    return geom


def _texture(pixels: np.ndarray) -> core.Texture:
    texture = core.Texture()
    texture.setup_2d_texture(pixels.shape[1], pixels.shape[0], core.Texture.T_unsigned_byte, core.Texture.F_rgba8)
    texture.set_ram_image_as(pixels[::-1].tobytes(), "RGBA")
    texture.set_minfilter(core.SamplerState.FT_linear_mipmap_nearest)
    return texture


if __name__ == "__main__":
    serve(Panda)
