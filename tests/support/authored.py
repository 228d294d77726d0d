"""A glTF scene as a modelling program would export it, built node by node."""

import math

import numpy as np

from tests.support.model_files import Gltf

# A 2 by 2 square that faces +Z.
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, -1, 0], [1, 1, 0], [-1, 1, 0]], "<f4")
LOOKING_DOWN = [-math.sqrt(0.5), 0, 0, math.sqrt(0.5)]


class Export(Gltf):
    """Mesh 0 is the square. Each method adds a node and gives its number."""

    def __init__(self, generator="test"):
        super().__init__(SQUARE)
        self.json["nodes"], self.json["asset"]["generator"] = [], generator

    def empty(self, name, at=(0, 0, 0), parent=None, **more):
        nodes = self.json["nodes"]
        nodes.append({"name": name, "translation": list(at), **more})
        if parent is not None:
            nodes[parent].setdefault("children", []).append(len(nodes) - 1)
        return len(nodes) - 1

    def square(self, name, at=(0, 0, 0), parent=None, **more):
        return self.empty(name, at, parent, mesh=0, **more)

    def hidden_square(self, name, at=(0, 0, 0)):
        return self.square(name, at, extensions={"KHR_node_visibility": {"visible": False}})

    def lamp(self, name, at=(0, 0, 0), parent=None, *, kind="point", intensity=1, rotation=(0, 0, 0, 1), **more):
        """`intensity` is in the engine's units."""
        lights = self.json.setdefault("extensions", {}).setdefault("KHR_lights_punctual", {"lights": []})["lights"]
        lights.append({"type": kind, "intensity": intensity * math.pi, **more})
        extensions = {"KHR_lights_punctual": {"light": len(lights) - 1}}
        return self.empty(name, at, parent, rotation=list(rotation), extensions=extensions)

    def camera(self, name, at, fov=40, **more):
        cameras = self.json.setdefault("cameras", [])
        cameras.append({"type": "perspective", "perspective": {"yfov": math.radians(fov), "znear": 0.1}})
        return self.empty(name, at, camera=len(cameras) - 1, **more)

    def clip(self, name, moves):
        """`moves` gives for some nodes where they go, from the origin, in 2 seconds."""
        times = self.accessor([0, 2])
        samplers = [{"input": times, "output": self.accessor([(0, 0, 0), end])} for end in moves.values()]
        channels = [{"sampler": i, "target": {"node": node, "path": "translation"}} for i, node in enumerate(moves)]
        self.json.setdefault("animations", []).append({"name": name, "samplers": samplers, "channels": channels})

    def save(self, folder, name="town.gltf"):
        folder.write(name, self.text())
        return folder


def drawn(level):
    return [group.name for group in level.scene.objects if group.drawn]


def hit_at(level, x, time=None):
    """The name of what a ray along -Z meets."""
    hit = level.scene.raycast((x, 0.1, 50), (0, 0, -1), time=time)
    return hit and hit.object_name
