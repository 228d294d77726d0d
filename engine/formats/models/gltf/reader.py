"""glTF 2.0 models (.gltf and .glb): the static part of the default scene."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.core.arrays import Floats
from engine.core.diagnostics import Report
from engine.core.files import read_bytes
from engine.formats.limits import (
    MAX_COORDINATE,
    MAX_HIERARCHY_DEPTH,
    MAX_MODEL_BYTES,
    MAX_PLACED_PRIMITIVES,
    is_placeable,
)
from engine.formats.models.gltf.buffers import Buffers
from engine.formats.models.gltf.document import Entry, parse_container
from engine.formats.models.gltf.materials import Materials
from engine.formats.models.gltf.meshes import read_primitive
from engine.formats.models.model import Model, Node, Primitive, world_transforms

_SUPPORTED = (
    *("KHR_texture_transform", "KHR_materials_unlit", "KHR_materials_emissive_strength", "KHR_mesh_quantization"),
    *("EXT_texture_webp", "MSFT_texture_dds"),
)
_APPROXIMATED = {
    "KHR_lights_punctual": "the level's own sun and sky stand in for its lights",  # Blender marks it as required
    "KHR_materials_pbrSpecularGlossiness": "its diffuse colour and glossiness are used",
    "KHR_materials_specular": "its factor is used, and not its colour or textures",
    "KHR_materials_transmission": "it is drawn as blended glass, without refraction",
}
_IDENTITY = tuple(np.eye(4).ravel().tolist())


def read_gltf(path: Path, report: Report) -> Model:
    data = read_bytes(path, MAX_MODEL_BYTES)
    document, binary_chunk = parse_container(data, path)
    _check_features(document, report)
    buffers = Buffers(document, binary_chunk, len(data))
    materials = Materials(document, buffers, report)
    entries, meshes, skins = document.children("nodes"), document.children("meshes"), document.children("skins")
    walked = dict(_walk(document, entries))
    nodes = list(walked.values())
    transforms: dict[int, Floats | None] = {}
    for number, world in zip(walked, world_transforms(nodes), strict=True):
        if world is not None and not is_placeable(world):
            entries[number].fail(f"is moved or scaled beyond {MAX_COORDINATE:g}")
        transforms[number] = world
    primitives: dict[int, tuple[Primitive, ...]] = {}
    kept: dict[int, int] = {}
    placed = 0
    for place, number in enumerate(walked):
        if "mesh" not in (entry := entries[number]):
            continue
        if (mesh := entry.index("mesh", meshes)) not in primitives:
            read = (read_primitive(part, buffers, materials, report) for part in meshes[mesh].children("primitives"))
            primitives[mesh] = tuple(primitive for primitive in read if primitive)
        if (placed := placed + len(primitives[mesh])) > MAX_PLACED_PRIMITIVES:
            entry.fail(f"takes the scene over the limit of {MAX_PLACED_PRIMITIVES:,} placed primitives")
        name = entry.text("name") or meshes[mesh].text("name") or f"object_{number}"
        node = replace(nodes[place], name=name, mesh=kept.setdefault(mesh, len(kept)) if primitives[mesh] else None)
        if "skin" in entry:
            report.warn(path, None, "skins are not supported; the mesh is drawn in its bind pose")
            bound = _bind_transform(skins[entry.index("skin", skins)], transforms, buffers, transforms[number])
            nodes.append(replace(node, parent=None, transform=bound))
        else:
            nodes[place] = node
    if meshes and not primitives:
        report.warn(path, None, "the file has meshes, but no node of its scene places one")
    used = tuple(primitives[mesh] for mesh in kept)
    return Model(path, tuple(nodes), used, tuple(materials.used), tuple(dict.fromkeys(buffers.files)))


def _check_features(document: Entry, report: Report) -> None:
    for name in document.texts("extensionsRequired"):
        if name not in _SUPPORTED and name not in _APPROXIMATED:
            advice = "without compression" if any(part in name for part in ("compression", "basisu")) else "without it"
            document.fail(f"requires the extension {name[:100]}, which is not supported; export it {advice}")
    for name in document.texts("extensionsUsed"):
        if name in _APPROXIMATED:
            report.warn(document.path, None, f"the extension {name} is approximated: {_APPROXIMATED[name]}")
        elif name not in _SUPPORTED:
            report.warn(document.path, None, f"the extension {name[:100]} is not supported, and is ignored")
    if document.children("animations"):
        report.warn(document.path, None, "animations are not played; the model is drawn at rest")


def _walk(document: Entry, nodes: list[Entry]) -> Iterator[tuple[int, Node]]:
    """Each node of the scene, parents first, with its number in the file."""
    children = [_node_list(node, "children", nodes) for node in nodes]
    if scenes := document.children("scenes"):
        scene = scenes[document.index("scene", scenes) if "scene" in document else 0]
        roots = list(dict.fromkeys(_node_list(scene, "nodes", nodes)))
    else:
        roots = list(range(len(nodes)))
    # Some exporters list every node in the scene, children too.
    parents = _parents(nodes, children)
    listed = set(roots)
    pending = [(root, 1) for root in reversed(roots) if parents.get(root) not in listed]
    places: dict[int, int] = {}
    while pending:
        number, depth = pending.pop()
        if number in places:
            continue
        if depth > MAX_HIERARCHY_DEPTH:
            nodes[number].fail(f"is nested deeper than the limit of {MAX_HIERARCHY_DEPTH:,}")
        places[number] = len(places)
        parent = places[parents[number]] if depth > 1 else None
        yield number, Node(nodes[number].text("name"), parent, _local_transform(nodes[number]))
        pending += [(child, depth + 1) for child in reversed(children[number])]


def _node_list(owner: Entry, key: str, nodes: list[Entry]) -> list[int]:
    numbers = owner.integers(key)
    if numbers and max(numbers) >= len(nodes):
        owner.fail(f"names node {max(numbers)}, and there are only {len(nodes)}", key)
    return numbers


def _parents(nodes: list[Entry], children: list[list[int]]) -> dict[int, int]:
    """Fails unless the nodes form trees."""
    parents: dict[int, int] = {}
    for parent, numbers in enumerate(children):
        for child in numbers:
            if parents.setdefault(child, parent) != parent:
                nodes[child].fail("has two parents, or is part of a cycle; the nodes should form a tree")
    reached = [number for number in range(len(nodes)) if number not in parents]
    for number in reached:
        reached += set(children[number])
    if len(reached) < len(nodes):
        nodes[min(set(range(len(nodes))) - set(reached))].fail("is part of a cycle; the nodes should form a tree")
    return parents


def _local_transform(node: Entry) -> Floats | None:
    """glTF's column-major order, read as rows, is the layout with the translation in the last row."""
    if "matrix" in node:
        matrix = np.reshape(node.numbers("matrix", _IDENTITY), (4, 4))
        if np.abs(matrix[:3, 3]).max() > 1e-4:
            node.fail("is not affine; it should be column-major, with the translation last", "matrix")
        matrix[:, 3] = 0, 0, 0, 1
        return matrix
    if not ("translation" in node or "rotation" in node or "scale" in node):
        return None
    x, y, z, w = node.numbers("rotation", (0, 0, 0, 1))
    norm = x * x + y * y + z * z + w * w
    s = 2 / norm if norm > 1e-30 else 0
    matrix = np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w), 0],
            [s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w), 0],
            [s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y), 0],
            [*node.numbers("translation", (0, 0, 0)), 1.0],
        ]
    )
    if "scale" in node:
        matrix[:3] *= np.reshape(node.numbers("scale", (1, 1, 1)), (3, 1))
    return matrix


def _bind_transform(
    skin: Entry, transforms: dict[int, Floats | None], buffers: Buffers, fallback: Floats | None
) -> Floats | None:
    """The joints place a skinned mesh, and its own node does not. In the bind pose they all agree, so one will do."""
    joints = skin.integers("joints")
    if not joints or joints[0] not in transforms:
        return fallback
    joint = transforms[joints[0]]
    if "inverseBindMatrices" not in skin or not buffers.count(skin, "inverseBindMatrices"):
        return joint
    matrix = buffers.floats(skin, "inverseBindMatrices", (16,), np.zeros(1, int)).reshape(4, 4)
    if not is_placeable(matrix):
        return fallback
    placed = matrix @ (np.eye(4) if joint is None else joint)
    placed[:, 3] = 0, 0, 0, 1
    return placed if is_placeable(placed) else fallback
