"""The caches that all of a renderer's scenes share."""

from typing import get_args

import numpy as np

from engine.gpu.context import Device
from engine.gpu.meshes import MeshCache
from engine.gpu.shader_library import ShaderLibrary
from engine.gpu.stream import DrawStream
from engine.gpu.textures import TextureCache
from engine.render.geometry.merge import MergeCache
from engine.scene.mesh import Mesh
from engine.scene.texture import Image, SamplerKind


class Resources:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.shaders = ShaderLibrary(device)
        self.own_shaders = ShaderLibrary(device)  # for the depth pass, which is no material's variant
        self.textures = TextureCache(device)
        self.meshes = MeshCache(device)
        self.merges = MergeCache()
        # White, for a sampler that nothing fills. Not 1x1, which drivers compile a shader of its own for.
        flat, cube = (Image(np.full((layers, 2, 2, 4), 255, np.uint8)) for layers in (1, 6))
        self.blanks = {kind: cube if kind == "samplerCube" else flat for kind in get_args(SamplerKind)}
        self.warm_up_mesh = Mesh([(-1, -1, 0), (3, -1, 0), (-1, 3, 0)], [(0, 1, 2)], uvs=[(0, 0), (1, 0), (0, 1)])
        self.warm_up_stream = DrawStream(device)
        self.warm_up_stream.send_commands(np.array([[3, 1, 0, 0, 0]], np.uint32))

    def release(self) -> None:
        self.meshes.keep_only((), set())
        self.textures.keep_only(())
        for part in (self.shaders, self.own_shaders, self.warm_up_stream):
            part.release()
