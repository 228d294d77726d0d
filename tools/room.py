"""A small lamp-lit glTF level, for the lighting tutorial and the tests of editing."""

import base64
import json

import numpy as np


def write_room(path, furniture=()):
    """A room of 8 by 8 by 3 under the node `Ceiling`, with a red `Crate`, a `Bulb` and a camera that looks down.

    Each piece of `furniture` is a box: its name, material, centre and size.
    """
    corners = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)], np.float32)
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    cube = corners[quads[:, [0, 1, 2, 0, 2, 3]].ravel()]
    colors = {"floor": (0.5, 0.45, 0.35), "wall": (0.7, 0.7, 0.7), "roof": (0.1, 0.2, 0.8), "crate": (0.7, 0.1, 0.05)}
    colors["wood"] = (0.3, 0.14, 0.05)
    boxes = {
        "Floor": ("floor", (0, -0.1, 0), (8.4, 0.2, 8.4)),
        "Ceiling": ("roof", (0, 3.1, 0), (8.4, 0.2, 8.4)),
        "Crate": ("crate", (-2, 0.5, -2), (1, 1, 1)),
        "West": ("wall", (-4.1, 1.5, 0), (0.2, 3, 8)),
        "East": ("wall", (4.1, 1.5, 0), (0.2, 3, 8)),
        "North": ("wall", (0, 1.5, -4.1), (8.4, 3, 0.2)),
        "South": ("wall", (0, 1.5, 4.1), (8.4, 3, 0.2)),
    }
    nodes = [
        {"name": name, "mesh": list(colors).index(material), "translation": place, "scale": size}
        for name, (material, place, size) in boxes.items()
    ]
    nodes[2]["extras"] = {"loot": "rope"}
    nodes += [
        {"name": "Walls", "children": [3, 4, 5, 6]},
        {"name": "Bulb", "translation": [-2.5, 2.2, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"name": "Above", "camera": 0, "translation": [0, 12, 5.596], "rotation": [-0.5372996, 0, 0, 0.8433914]},
    ]
    for name, material, place, size in furniture:
        nodes.append({"name": name, "mesh": list(colors).index(material), "translation": place, "scale": size})
    roots = [0, 1, 2, 7, 8, 9]
    if furniture:
        roots.append(len(nodes))
        nodes.append({"name": "Furniture", "children": list(range(10, len(nodes)))})
    bounds = {"min": [-0.5] * 3, "max": [0.5] * 3}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 6, "range": 9}]}},
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.9, "znear": 0.1}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": n}]} for n in range(len(colors))],
        "materials": [
            {"name": name, "pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": 0}}
            for name, color in colors.items()
        ],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": len(cube), "type": "VEC3", **bounds}],
        "bufferViews": [{"buffer": 0, "byteLength": cube.nbytes}],
        "buffers": [
            {
                "byteLength": cube.nbytes,
                "uri": "data:application/octet-stream;base64," + base64.b64encode(cube).decode(),
            }
        ],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document), encoding="utf-8")
    return path
