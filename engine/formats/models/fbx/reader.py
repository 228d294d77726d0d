"""Joins Assimp's meshes and hierarchy with the materials, lamps, cameras, skins and clips in an FBX file's records."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.core.arrays import Floats, normalized
from engine.core.diagnostics import InputError, Report
from engine.core.files import read_bytes
from engine.formats.limits import MAX_MODEL_BYTES, is_placeable
from engine.formats.models.assimp.scene import ImportedNode, ImportedScene, MeshTable, checked, import_scene
from engine.formats.models.fbx.animation import Mounting, read_clips
from engine.formats.models.fbx.document import Document, FbxObject
from engine.formats.models.fbx.materials import Materials
from engine.formats.models.fbx.placement import (
    CAMERA_AXES,
    LAMP_AXES,
    geometric_transform,
    local_transforms,
    read_camera,
    read_lamp,
)
from engine.formats.models.fbx.records import BINARY_SIGNATURE, Root, parse_records
from engine.formats.models.fbx.skins import skinned
from engine.formats.models.geometry.transforms import decompose
from engine.formats.models.model import Model, ModelMaterial, Node, Skin
from engine.formats.text.decoding import decode_text

_HELPER_MARK = "_$AssimpFbx$_"  # in the name of a node that Assimp adds for a pivot or an offset
# Assimp's binding refuses a file with a line in it, and passes over geometry of a kind that it does not know.
_LINE_KIND = re.compile(rb'Line(?:(?<=GeometryS\x04\0\0\0Line)|(?<=", "Line)(?=" \{))')
_DUPLICATE = re.compile(r"^(?:[^|]*+\|)+?([^|]++)\|Dupli\|[\d|]*+$")  # Blender's `Owner|Name|Dupli|3` for an instance
_IDENTITY = np.eye(4)


def read_fbx(path: Path, report: Report) -> Model:
    data = read_bytes(path, MAX_MODEL_BYTES)
    if not data.startswith(BINARY_SIGNATURE):
        data = decode_text(data, path).encode()  # Assimp reads only UTF-8
    document = Document(root := parse_records(data, path))
    if not document.each("Geometry"):
        return Model(path)
    scene = import_scene(path, _for_assimp(data, root), "FBX")
    parts = {
        "blend shapes": ("Deformer", "BlendShape"),
        "NURBS surfaces": ("Geometry", "NurbsSurface"),
        "lines": ("Geometry", "Line"),
    }
    if left_out := [
        words for words, (kind, sub) in parts.items() if any(o.subkind == sub for o in document.each(kind))
    ]:
        report.warn(path, None, f"left out of FBX files: {', '.join(left_out)}; export the model as .glb to keep them")
    try:
        with np.errstate(all="ignore"):
            return checked(_model(path, document, scene))
    except ValueError as error:
        raise InputError(path, None, f"the FBX file cannot be read: {error}; export it again") from None


def _for_assimp(data: bytes, root: Root) -> bytes:
    """Its binding also refuses a name that is not UTF-8. Every change keeps its length, and so the file's offsets."""
    copy = bytearray(data)
    for offset, text in root.legacy_strings.items():
        copy[offset : offset + len(text)] = _in_ascii(text).encode()
    return _LINE_KIND.sub(b"Skip", copy)


def _in_ascii(name: str) -> str:
    return "".join(letter if letter.isascii() else chr(ord("a") + ord(letter) % 26) for letter in name)


def _by_name(items: list[FbxObject]) -> dict[str, FbxObject]:
    """Under each name that Assimp may have seen. The first of a name wins."""
    return {_in_ascii(item.name): item for item in reversed(items)} | {item.name: item for item in reversed(items)}


def _model(path: Path, document: Document, scene: ImportedScene) -> Model:
    imported = _without_helpers(scene.nodes)
    to_metres = imported[0].transform.copy()
    to_metres[:3, :3] = normalized(to_metres[:3, :3]) * document.metres
    imported[0] = replace(imported[0], transform=to_metres)
    sources = _sources(imported, document)
    nodes, mountings = _nodes(imported, sources, document)
    materials, by_name = Materials(document, path), _by_name(document.each("Material"))

    def read_material(source: FbxObject | None) -> ModelMaterial:
        unnamed = f"material_{len(table.materials)}"
        return materials.read(source, unnamed) if source else ModelMaterial(unnamed)

    table = MeshTable(read_material)
    skins: list[Skin] = []
    for place, (item, source) in enumerate(zip(imported, sources, strict=True)):
        primitives, skin = item.primitives, None
        if source and not primitives and _has_faces(source):  # Assimp drops a corrupt mesh without a word
            raise ValueError(f"the mesh of '{source.name[:80]}' is corrupt")
        if source and (found := skinned(source, primitives, mountings)):
            primitives, skin = found[0], len(skins)
            skins.append(found[1])
        # Two materials may have one name, so the node's own come first.
        own = _by_name(source.connected("Material")) if source else {}
        names = [str(scene.materials[primitive.material].get("NAME", "")) for primitive in primitives]
        if (mesh := table.add(primitives, [own.get(name) or by_name.get(name) for name in names])) is not None:
            nodes[place] = replace(nodes[place], name=nodes[place].name or f"object_{place}", mesh=mesh, skin=skin)
    clips = read_clips(document, mountings)
    for place in {channel.node for clip in clips for channel in clip.channels}:
        translation, rotation, scale = decompose(_IDENTITY if (matrix := nodes[place].transform) is None else matrix)
        nodes[place] = replace(nodes[place], translation=translation, rotation=rotation, scale=scale)
    return Model(path, tuple(nodes), tuple(table.meshes), tuple(table.materials), (), tuple(skins), clips)


def _has_faces(node: FbxObject) -> bool:
    return any(len(mesh.record.child("PolygonVertexIndex").array()) > 2 for mesh in node.connected("Geometry", "Mesh"))


def _without_helpers(nodes: list[ImportedNode]) -> list[ImportedNode]:
    """Each helper's transform goes into the nodes below it."""
    kept: list[ImportedNode] = []
    below: list[tuple[int | None, Floats]] = []  # for each node: its children's parent, and the way to that parent
    for node in nodes:
        parent, above = (None, _IDENTITY) if node.parent is None else below[node.parent]
        if _HELPER_MARK in node.name and parent is not None and not node.primitives:
            below.append((parent, node.transform @ above))
        else:
            below.append((len(kept), _IDENTITY))
            kept.append(replace(node, parent=parent, transform=node.transform @ above))
    return kept


def _sources(nodes: list[ImportedNode], document: Document) -> list[FbxObject | None]:
    """The record of each node. Assimp keeps the order of children, and changes names that are empty or repeated."""
    children = defaultdict(list)
    for place, node in enumerate(nodes):
        children[node.parent].append(place)
    sources: list[FbxObject | None] = [document.root, *[None] * (len(nodes) - 1)]
    for place, source in enumerate(sources):
        listed = [item for slot, item in source.inputs if item.kind == "Model" and not slot] if source else []
        by_name = _by_name(listed)
        for order, child in enumerate(children[place]):
            sources[child] = listed[order] if len(listed) == len(children[place]) else by_name.get(nodes[child].name)
    return sources


def _nodes(
    imported: list[ImportedNode], sources: list[FbxObject | None], document: Document
) -> tuple[list[Node], dict[FbxObject, Mounting]]:
    """The nodes, still without meshes."""
    nodes: list[Node] = []
    mountings: dict[FbxObject, Mounting] = {}
    turns: list[Floats] = []  # from our axes of a lamp or a camera to FBX's
    for item, source in zip(imported, sources, strict=True):
        if not is_placeable(item.transform):
            raise ValueError(f"'{item.name[:80]}' is placed at NaN, or out of range")
        lamp, camera = (read_lamp(source, document), read_camera(source, document)) if source else (None, None)
        turns.append(_IDENTITY if item.primitives else LAMP_AXES if lamp else CAMERA_AXES if camera else _IDENTITY)
        transform = turns[-1] @ item.transform @ (_IDENTITY if item.parent is None else turns[item.parent].T)
        node = Node(item.name, item.parent, transform, hidden=item.parent is not None and nodes[item.parent].hidden)
        if source:
            before = turns[-1] @ geometric_transform(source)
            own = before @ local_transforms(source, {})[0]
            after = np.linalg.solve(own, transform) if abs(np.linalg.det(own)) > 1e-30 else _IDENTITY
            mountings[source] = Mounting(len(nodes), before, after)
            hidden = node.hidden or source.number("Visibility", 1) == 0
            node = replace(
                node,
                name=_DUPLICATE.sub(r"\1", source.name),
                lamp=lamp,
                camera=camera,
                hidden=hidden,
                extras=source.custom_properties(),
            )
        nodes.append(node)
    return nodes, mountings
