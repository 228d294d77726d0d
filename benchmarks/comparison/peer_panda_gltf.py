"""A glTF file in Panda3D, with its cheapest lighting: one light for each vertex, and no shadows."""

import json

import gltf
from panda3d import core

from comparison.peer_panda import Stage
from comparison.remote import serve


class PandaGltf(Stage):
    def __init__(self, path: str, view: str) -> None:
        self._view = json.loads(view)
        super().__init__("", self._view["fov"], (0.5, 2000), self._view["background"])
        self._root.attach_new_node(gltf.load_model(path, gltf.GltfSettings(legacy_materials=True, no_srgb=True)))
        sun, sky = core.DirectionalLight("sun"), core.AmbientLight("sky")
        sun.set_direction((-1, 1, -2))
        sky.set_color((0.3, 0.3, 0.3, 1))
        for light in (sun, sky):
            self._root.set_light(self._root.attach_new_node(light))
        self._prepare()

    def _place_camera(self, index: int) -> None:
        eye, target = (core.LPoint3(x, -z, y) for x, y, z in self._view["stops"][index])  # the loader turns Y up to Z
        self._camera.set_pos(eye)
        self._camera.look_at(target)


if __name__ == "__main__":
    serve(PandaGltf)
