"""Shows edits in a loaded scene without loading it again, which is what makes a drag cheap."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.arrays import Floats
from engine.core.diagnostics import InputError, Report
from engine.core.folders import folded
from engine.core.material_schema import ATTRIBUTES
from engine.editing.contents import Contents
from engine.editing.history import Command, SetAttribute
from engine.editing.level_edits import placement_of, read_element
from engine.editing.xml_tree import Node
from engine.formats.level_xml import Instance
from engine.formats.material_xml import parse_material_table, parse_uniform
from engine.loading.materials.uniforms import declaration
from engine.loading.records import Viewpoint
from engine.scene.camera import Camera
from engine.scene.environment import Fog, Lighting, PointLight, Sky, Sun
from engine.scene.instances import InstanceGroup
from engine.scene.material import Material
from engine.scene.transforms import placements

SURROUNDINGS: dict[str, Any] = {"sun": Sun, "sky": Sky, "fog": Fog, "lighting": Lighting}
# The loader works more out from these: lamps from what glows, what floats, and how textures are sampled.
_MATERIAL_INPUTS = ("emissive", "water_surface", "filter", "wrap")


class Preview:
    """For one load of a level. It always shows a node's present state, so a command can be shown twice."""

    def __init__(self, contents: Contents) -> None:
        self._contents, self._level, self._scene = contents, contents.level, contents.level.scene
        self._own_rows: dict[Node, list[tuple[InstanceGroup, Any, Floats]]] = {}  # in their placement's space

    def show(self, commands: Iterable[Command]) -> bool:
        """Returns whether the scene is now just what a load would give. If not, it is near enough for a moment."""
        changes = dict.fromkeys((c.node, c.name if isinstance(c, SetAttribute) else None) for c in commands)
        is_exact = True
        for node, name in changes:
            try:
                is_exact &= self._show(node, name)
            except (InputError, ValueError):  # a load reports it
                is_exact = False
        return is_exact

    def _show(self, node: Node, name: str | None) -> bool:
        """A `name` of None means that the node came, went or changed places."""
        match node.tag:
            case "light":
                return self._lamp(node)
            case "viewpoint":
                return self._viewpoints(node)
            case "instance" | "model" if name in ("position", "rotation", "scale") and node.exists:
                return self._placement(node)
            case "material" if name and node.exists:
                return self._attribute(node, name)
            case "uniform" if node.exists:
                return self._uniform(node)
        return node.tag in SURROUNDINGS and node.exists and self._surroundings(node, name)

    def _surroundings(self, node: Node, name: str | None) -> bool:
        values = getattr(read_element(node), node.tag) or {}
        if name is None or name == "image" or (name == "mode" and name not in values):
            return False
        target = getattr(self._scene, node.tag) or SURROUNDINGS[node.tag](**values)
        setattr(target, name, values.get(name, getattr(SURROUNDINGS[node.tag](), name)))
        setattr(self._scene, node.tag, None if node.tag == "sun" and not target.intensity else target)
        return True

    def _lamp(self, node: Node) -> bool:
        self._contents.replace_lamp(node, PointLight(**read_element(node).lights[0].values) if node.exists else None)
        # A version 1 level with no lamp of its own gets lamps from what glows.
        return not self._level.invents_lamps and (self._level.version > 1 or bool(self._scene.lights))

    def _viewpoints(self, node: Node) -> bool:
        entries = [(each, read_element(each).viewpoints[0]) for each in (node.parent or node).all("viewpoint")]
        own = {
            each: Viewpoint(entry.name, entry.caption, Camera(**entry.camera), sun=entry.sun) for each, entry in entries
        }
        self._contents.replace_viewpoints(own)
        return True

    def _placement(self, node: Node) -> bool:
        contents = self._contents
        if not (rows := contents.rows_placed_by(node)):
            return False
        if node not in self._own_rows:
            inverse = np.linalg.inv(_matrix(placement_of(node, contents.elements.attributes)))
            self._own_rows[node] = [(group, which, group.transforms[which] @ inverse) for group, which in rows]
        placement = placement_of(node)
        for group, which, own in self._own_rows[node]:
            transforms = np.array(group.transforms, np.float64)
            transforms[which] = own @ _matrix(placement)
            group.transforms = transforms
        return not placement.floating and not contents.carries_others(node)

    def _materials(self, entry: Node) -> tuple[list[Material], bool]:
        """Those that take their settings from an entry first, and whether no other material depends on it."""
        name, provenance = folded(entry.get("name") or ""), self._level.provenance
        own = [material for material, origin in provenance.items() if folded(origin.entry_name) == name]
        is_inherited = any(origin.inherits and folded(origin.inherits.name) == name for origin in provenance.values())
        return own, name != "default" and not is_inherited and not any(material.broken for material in own)

    def _attribute(self, entry: Node, name: str) -> bool:
        if name not in ATTRIBUTES or ATTRIBUTES[name].kind == "map" or not (written := entry.attributes.get(name)):
            return False
        parsed = parse_material_table(f'<matlist><material name="x"{written}/></matlist>', Path(), Report())["x"]
        materials, is_exact = self._materials(entry)
        for material in materials if name in parsed.attributes else ():
            setattr(material, name, parsed.attributes[name])
        return is_exact and name in parsed.attributes and name not in _MATERIAL_INPUTS

    def _uniform(self, node: Node) -> bool:
        name, text = node.get("name") or "", node.get("value") or ""
        materials, is_exact = self._materials(node.parent or node)
        for material in materials:
            declared = declaration(material.shader, name)
            length = (declared.array_size or 1) if declared and name.isidentifier() else 1
            value = parse_uniform(text, declared.type, length) if declared else None
            if value is None:
                return False
            material.uniforms[name] = value
        return is_exact


def _matrix(placement: Instance) -> Floats:
    matrix = np.array(placements((0, 0, 0), placement.rotation, placement.scale)[0], np.float64)
    matrix[3, :3] = placement.position
    return matrix
