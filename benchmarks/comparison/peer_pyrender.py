"""The grid in pyrender: with a node for each object, or with its instancing.

It has no levels of detail, so each object is given, for nothing, the one that it has in the first frame.
"""

import os
import sys
from pathlib import Path
from time import perf_counter

import numpy as np

from comparison.exchange import World
from comparison.figures import SIZE
from comparison.remote import serve

_VERTEX_SHADER = """#version 330 core
layout(location = 0) in vec3 position;
layout(location = NORMAL_LOC) in vec3 normal;
layout(location = TEXCOORD_0_LOC) in vec2 uv;
layout(location = INST_M_LOC) in mat4 instance;
uniform mat4 M;
uniform mat4 V;
uniform mat4 P;
out vec3 v_normal;
out vec2 v_uv;
void main() {
    v_normal = mat3(M) * (mat3(instance) * normal);
    v_uv = uv;
    gl_Position = P * (V * (M * (instance * vec4(position, 1.0))));
}"""


class Pyrender:
    def __init__(self, path: str, way: str) -> None:
        np.infty = np.inf  # noqa: NPY201  # pyrender predates numpy 2
        import OpenGL

        OpenGL.ERROR_CHECKING = False
        if sys.platform == "linux":
            os.environ["PYOPENGL_PLATFORM"] = "egl"
            from OpenGL.raw.EGL import _errors

            _errors._error_checker = None  # which PyOpenGL forgets to define when checking is off
        import pyrender
        from pyrender.shader_program import ShaderProgramCache

        self._world = world = World(path)
        self._scene = pyrender.Scene(bg_color=[*world.background, 1.0])
        sampler = pyrender.Sampler(pyrender.GLTF.LINEAR, pyrender.GLTF.LINEAR_MIPMAP_NEAREST)
        textures = [pyrender.Texture(sampler=sampler, source=p, source_channels="RGBA") for p in world.textures]
        materials = [pyrender.MetallicRoughnessMaterial(baseColorTexture=texture) for texture in textures]
        for group in world.groups():
            centres = group.centre @ group.transforms[:, :3, :3] + group.transforms[:, 3, :3]
            levels = np.digitize(np.linalg.norm(centres - world.cameras[0, 3, :3], axis=1), world.radii)
            for level in np.unique(levels):
                shape, poses = group.levels[level], group.transforms[levels == level].swapaxes(1, 2)
                primitive = pyrender.Primitive(
                    shape.positions,
                    shape.normals,
                    texcoord_0=shape.uvs,
                    indices=shape.triangles,
                    material=materials[group.texture],
                    poses=poses if way == "instances" else None,
                )
                mesh = pyrender.Mesh([primitive])
                for pose in [None] if way == "instances" else poses:
                    self._scene.add(mesh, pose=pose)
        self._camera = self._scene.add(pyrender.PerspectiveCamera(np.radians(world.fov), world.near, world.far))

        # The flat pass sets no lights, and reads its shaders from this folder.
        folder, self._flags = Path(path).parent, pyrender.RenderFlags.FLAT | pyrender.RenderFlags.RGBA
        (folder / "flat.vert").write_text(_VERTEX_SHADER, encoding="utf-8")
        (folder / "flat.frag").write_text(world.fragment_shader, encoding="utf-8")
        self._renderer = pyrender.OffscreenRenderer(*SIZE)
        self._renderer._renderer._program_cache = ShaderProgramCache(str(folder))

    def frame(self, index: int) -> dict[str, float]:
        started = perf_counter()
        self._scene.set_pose(self._camera, self._world.cameras[index].T)
        self._picture, _ = self._renderer.render(self._scene, self._flags)
        return {"ms": 1000 * (perf_counter() - started)}

    def driver(self) -> str:
        from OpenGL import GL

        self._renderer._platform.make_current()
        return GL.glGetString(GL.GL_RENDERER).decode()

    def picture(self) -> np.ndarray:
        self.frame(0)
        return self._picture


if __name__ == "__main__":
    serve(Pyrender)
