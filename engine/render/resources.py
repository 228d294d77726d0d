"""The caches that all of a renderer's scenes share."""

import numpy as np

from engine.gpu.context import Device
from engine.gpu.deformation import PoseTexture
from engine.gpu.meshes import MeshCache
from engine.gpu.shader_library import ShaderLibrary
from engine.gpu.stream import IDENTITY_INSTANCE, DrawStream
from engine.gpu.textures.cache import TextureCache
from engine.render.geometry.coplanar.layers import LayerCache
from engine.render.geometry.merge import MergeCache
from engine.render.lod.baker import LodBaker
from engine.scene.mesh import Mesh


class Resources:
    def __init__(self, device: Device, background: bool = False) -> None:
        self.device = device
        self.shaders = ShaderLibrary(device)
        self.internal_shaders = ShaderLibrary(device)
        self.textures = TextureCache(device)
        self.meshes = MeshCache(device)
        self.merges = MergeCache()
        self.layers = LayerCache()
        self.poses = PoseTexture(device)
        self.lod_baker = LodBaker(background)
        self.warm_up_mesh = Mesh([(-1, -1, 0), (3, -1, 0), (-1, 3, 0)], [(0, 1, 2)], uvs=[(0, 0), (1, 0), (0, 1)])
        self.warm_up_stream = DrawStream(device)
        with self.warm_up_stream.writing_instances(1) as instances:
            instances[0] = IDENTITY_INSTANCE
        # Without indirect draws the instance attributes move, and Mesa compiles again after a few moves.
        draws = 1 if device.profile.indirect_draws else 8
        self.warm_up_stream.send_commands(np.array([[3, 1, 0, 0, draw % 2] for draw in range(draws)], np.uint32))

    def release(self) -> None:
        self.meshes.keep_only((), set())
        self.textures.keep_only(())
        for part in (self.shaders, self.internal_shaders, self.warm_up_stream, self.poses, self.lod_baker):
            part.release()
