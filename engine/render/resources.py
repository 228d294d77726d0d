"""The caches that all of a renderer's scenes share."""

from engine.gpu.context import Device
from engine.gpu.drawing.deformation import PoseTexture
from engine.gpu.drawing.meshes import MeshCache
from engine.gpu.drawing.stream import DrawStream
from engine.gpu.owned import release_all
from engine.gpu.shader_library import ShaderLibrary
from engine.gpu.textures.cache import TextureCache
from engine.render.geometry.coplanar.layers import LayerCache
from engine.render.geometry.merge import MergeCache


class Resources:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.shaders, self.internal_shaders = ShaderLibrary(device), ShaderLibrary(device)
        self.textures, self.poses, self.stream = TextureCache(device), PoseTexture(device), DrawStream(device)
        self.meshes, self.merges, self.layers = MeshCache(device, self.stream), MergeCache(), LayerCache()

    def release(self) -> None:
        self.meshes.keep_only(())
        self.textures.keep_only(())
        release_all(self.shaders, self.internal_shaders, self.stream, self.poses)
