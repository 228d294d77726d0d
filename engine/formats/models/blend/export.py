"""Runs inside Blender, and exports what Blender would render as a GLB, with notes beside it as JSON.

It is never imported, and it changes the scene only in memory. It works with Blender 3.4 and later.
"""

import base64
import json
import math
import re
import struct
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found, unused-ignore]
import numpy as np

# Artists hide these from the render, and still mean them to collide.
COLLISION_NAME = re.compile(r"^U(CX|BX|SP|CP)_|-(conv)?colonly(\.\d+)?$", re.IGNORECASE)
LUMENS_PER_WATT = 683
TO_Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
# The names differ between versions, so each is passed only if the exporter knows it.
OPTIONS = {
    **dict.fromkeys(("use_visible", "use_renderable", "use_active_scene", "export_apply", "export_extras"), True),
    **dict.fromkeys(("export_cameras", "export_lights", "export_current_frame"), True),
    **dict.fromkeys(("convert_lighting_mode", "export_import_convert_lighting_mode"), "SPEC"),
    "export_format": "GLB",
    "export_gn_mesh": False,
}


def layers(
    layer: Any, names: tuple[str, ...] = (), renders: bool = True
) -> Iterator[tuple[Any, tuple[str, ...], bool]]:
    """Each collection that the view layer includes, with the names down to it, and whether it is rendered."""
    yield layer, names, renders
    for child in layer.children:
        if not child.exclude:
            yield from layers(child, (*names, child.name), renders and not child.collection.hide_render)


def show_as_rendered() -> None:
    """The exporter sees the viewport's state, so that is made the same as the render's."""
    scene, collections, rendered = bpy.context.scene, dict[Any, dict[str, None]](), set()
    for collection in bpy.data.collections:
        collection.hide_viewport = collection.hide_render
    for layer, names, renders in list(layers(bpy.context.view_layer.layer_collection)):
        layer.hide_viewport = False
        for item in layer.collection.objects:
            collections.setdefault(item, {}).update(dict.fromkeys(names))
            if renders:
                rendered.add(item)
    for item in bpy.data.objects:
        if COLLISION_NAME.search(item.name) or item == scene.camera:
            item.hide_render = False
            if item in collections and item not in rendered:
                scene.collection.objects.link(item)
        item.hide_viewport = item.hide_render
        for modifier in item.modifiers:
            modifier.show_viewport = modifier.show_render
            if modifier.type in ("SUBSURF", "MULTIRES"):
                modifier.levels = modifier.render_levels
    scene.render.simplify_subdivision = scene.render.simplify_subdivision_render
    bpy.context.view_layer.update()
    for item, names_above in collections.items():
        item.hide_set(False)
        if names_above:
            item["shadewright_collections"] = "\n".join(names_above)


def gather_instances() -> dict[str, str]:
    """What particles, geometry nodes, vertices and faces place. The exporter gets one object for each mesh among it.

    Gives the matrices of each such object, by its name: float32 with Y up and the translation last, in base64.
    """
    meshes, found = dict[int, Any](), dict[tuple[Any, int], tuple[str, list[Any]]]()
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        source, owner = instance.object, instance.is_instance and instance.parent.original
        # Blender lists a curve's own surface as an instance of it, and the exporter knows of collections.
        if owner and owner.instance_type != "COLLECTION" and owner.type == "MESH" and source.type == "MESH":
            if (key := source.data.as_pointer()) not in meshes:
                meshes[key] = source.data.copy()
                for slot, material in enumerate(meshes[key].materials):
                    meshes[key].materials[slot] = material and material.original
            found.setdefault((owner, key), (source.original.name, []))[1].append(np.array(instance.matrix_world))
    placed = {}
    for (owner, key), (name, matrices) in found.items():
        item = bpy.data.objects.new(name, meshes[key])
        bpy.context.scene.collection.objects.link(item)
        item["shadewright_collections"] = "\n".join(filter(None, (owner.get("shadewright_collections"), owner.name)))
        turned = TO_Y_UP @ np.array(matrices) @ TO_Y_UP.T
        placed[item.name] = base64.b64encode(turned.transpose(0, 2, 1).astype("<f4").tobytes()).decode()
    for owner in {owner for owner, _ in found}:
        for child in owner.children if owner.instance_type != "NONE" else ():
            child.hide_render = child.hide_viewport = True
        owner.instance_type = "NONE"
        owner.hide_render = owner.hide_viewport = not owner.show_instancer_for_render
        for modifier in owner.modifiers:
            modifier.show_viewport &= modifier.type != "PARTICLE_SYSTEM"
    return placed


def replace_area_lights() -> None:
    """glTF has none. A spot over the whole half sphere is as bright along its axis at four times the power."""
    gain = 4 if bpy.app.version >= (4, 0) else math.pi  # area lights were dimmer before
    for name in [light.name for light in bpy.data.lights if light.type == "AREA"]:
        bpy.data.lights[name].type = "SPOT"
        spot = bpy.data.lights[name]
        spot.energy, spot.spot_size, spot.spot_blend = gain * spot.energy, math.pi, 1


def linked_files() -> dict[str, Any]:
    images = [image for image in bpy.data.images if image.users and image.source == "FILE" and not image.packed_file]
    users = [(image.filepath, image.library) for image in images] + [
        (item.filepath, None) for item in bpy.data.libraries
    ]
    files = [bpy.path.abspath(written, library=library) for written, library in users if written]
    files = [str(Path(file).resolve()) for file in files if not file.startswith(("//", "\\\\"))]
    warnings = [f"'{file}' was not found; mend its path in Blender" for file in files if not Path(file).is_file()]
    return {"files": files, "warnings": warnings}


def adjust(document: dict[str, Any]) -> None:
    """Puts the scene's own camera first, and the lights in a unit that leaves nothing to guess."""
    for light in document.get("extensions", {}).get("KHR_lights_punctual", {}).get("lights", []):
        light["intensity"] = light.get("intensity", 1) / LUMENS_PER_WATT
    document["asset"]["generator"] = "Shadewright"
    nodes, camera = document.get("nodes", []), bpy.context.scene.camera
    wanted = next((number for number, node in enumerate(nodes) if camera and node.get("name") == camera.name), None)
    siblings = [(number, node.get("children", [])) for number, node in enumerate(nodes)]
    siblings += [(-1, scene.get("nodes", [])) for scene in document.get("scenes", [])]
    while holder := next((pair for pair in siblings if wanted in pair[1]), None):
        holder[1].insert(0, holder[1].pop(holder[1].index(wanted)))
        wanted = holder[0]


def rewrite(glb: Path) -> None:
    data = glb.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    document = json.loads(data[20:end])
    adjust(document)
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(data) - end, len(text), b"JSON")
    glb.write_bytes(header + text + data[end:])


def keep_talking() -> None:
    """A Blender that stays silent is taken to have hung."""
    while True:
        print("Exporting", flush=True)
        time.sleep(2)


def main(glb: Path) -> None:
    if not bpy.data.filepath:
        return  # Blender has said why it could not open the file
    if bpy.app.version < (3, 4):
        raise RuntimeError(f"version {bpy.app.version_string} is too old, and 3.4 or later is needed")
    threading.Thread(target=keep_talking, daemon=True).start()
    vars(np).setdefault("bool", bool)  # the exporter of 3.4 uses this name, which numpy 1.24 lacks
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    notes = linked_files()
    show_as_rendered()
    notes["instances"] = gather_instances()
    replace_area_lights()
    known = bpy.ops.export_scene.gltf.get_rna_type().properties.keys()
    bpy.ops.export_scene.gltf(filepath=str(glb), **{name: value for name, value in OPTIONS.items() if name in known})
    rewrite(glb)
    glb.with_suffix(".json").write_text(json.dumps(notes), encoding="utf-8")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[-1]))
    except Exception as error:
        lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
        print("\nExport failed:", lines[-1] if lines else repr(error), flush=True)
        raise
