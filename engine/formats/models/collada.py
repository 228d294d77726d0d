"""Collada models (.dae). Assimp reads the meshes and materials. Names, lamps and cameras come from the XML."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

from engine.core.arrays import Floats, Vec3, srgb_to_linear
from engine.core.diagnostics import InputError, Report
from engine.core.files import read_bytes
from engine.core.material_schema import Wrap
from engine.formats.limits import MAX_COORDINATE, MAX_MODEL_BYTES
from engine.formats.models.assimp.scene import ImportedScene, MeshTable, checked, import_scene
from engine.formats.models.colors import lamp_of, srgb_of, unit
from engine.formats.models.model import ImageReference, Lamp, Model, ModelCamera, ModelMaterial, Node
from engine.formats.models.phong import roughness_of, with_highlights
from engine.formats.text.decoding import decode_text, parse_decimal

Element = etree._Element
_DIFFUSE, _EMISSIVE, _HEIGHT, _NORMALS, _OPACITY = "1", "4", "5", "6", "8"  # Assimp's kinds of texture
_NO_MATERIAL = "DefaultMaterial"  # Assimp's own name for it
_WRAPS: dict[int, Wrap] = {1: "clamp", 2: "mirror"}
_CONSTANT, _PHONG, _BLINN = 9, 3, 4  # Assimp's shading models


def read_collada(path: Path, report: Report) -> Model:
    document = _Document(read_bytes(path, MAX_MODEL_BYTES), path)
    parts = {"skin": "skins", "morph": "morph targets", "channel": "animation"}
    if left_out := [words for tag, words in parts.items() if document.has(tag)]:
        report.warn(
            path, None, f"left out of Collada files: {', '.join(left_out)}; export the model as .glb to keep them"
        )
    if document.has("lines", "linestrips"):
        report.warn(path, None, "lines and points are skipped; only faces are drawn")
    if not document.has("triangles", "polylist", "polygons", "tristrips", "trifans"):
        return Model(path)
    scene = import_scene(path, document.still_faces(), "Collada")
    table = MeshTable[int](lambda number: document.material(scene, number))
    nodes: list[Node] = []
    for imported in scene.nodes:
        mesh = table.add(imported.primitives, [primitive.material for primitive in imported.primitives])
        element = document.node(imported.name) if nodes else None
        name = "" if not nodes else imported.name if element is None else element.get("name") or imported.name
        if name.startswith("$ColladaAutoName$"):
            name = ""
        node = Node(name or ("" if mesh is None else f"object_{len(nodes)}"), imported.parent, imported.transform, mesh)
        if element is not None:
            node = replace(node, lamp=document.lamp(element), camera=document.camera(element))
            if (bind_shape := document.bind_shape(element)) is not None:
                node = replace(node, parent=0, transform=bind_shape)
        nodes.append(node)
    return checked(Model(path, tuple(nodes), tuple(table.meshes), tuple(table.materials)))


class _Document:
    def __init__(self, data: bytes, path: Path) -> None:
        self._path = path
        parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, huge_tree=True)
        try:
            self._root = etree.fromstring(decode_text(data, path).lstrip().encode(), parser)
        except etree.XMLSyntaxError as error:
            raise InputError(
                path, error.lineno, f"the Collada file is cut short or not valid XML: {error.msg}"
            ) from None
        if not str(self._root.tag).endswith("COLLADA"):
            raise InputError(path, self._root.sourceline, "this is not a Collada file, whose root element is <COLLADA>")
        self._from_blender = "Blender" in self._root.findtext("{*}asset//{*}authoring_tool", "")
        self._by_id = {
            item.get("id"): item for item in self._root.iter("{*}node", "{*}light", "{*}camera", "{*}controller")
        }

    def has(self, *tags: str) -> bool:
        return next(self._root.iter(*(f"{{*}}{tag}" for tag in tags)), None) is not None

    def still_faces(self) -> bytes:
        """The file without its animation and its lines. Assimp's binding refuses lines, and SketchUp writes them."""
        etree.strip_elements(
            self._root, "{*}lines", "{*}linestrips", "{*}library_animations", "{*}library_animation_clips"
        )
        for library in self._root.findall("{*}library_materials")[:1]:
            # Assimp gives faces with no material the one whose id sorts first.
            space = str(library.tag).removesuffix("library_materials")
            blank = etree.SubElement(library, f"{space}material", id="!", name=_NO_MATERIAL)
            etree.SubElement(blank, f"{space}instance_effect", url="#!")
            effect = etree.SubElement(etree.SubElement(self._root, f"{space}library_effects"), f"{space}effect", id="!")
            etree.SubElement(effect, f"{space}profile_COMMON")
        return etree.tostring(self._root, encoding="utf-8")

    def node(self, name: str) -> Element | None:
        return self._by_id.get(name)

    def _target(self, owner: Element, kind: str) -> Element | None:
        use = owner.find(f"{{*}}instance_{kind}")
        return None if use is None else self._by_id.get(use.get("url", "#").removeprefix("#"))

    def bind_shape(self, node: Element) -> Floats | None:
        """What places a skinned mesh in the scene, in its bind pose. Its node does not."""
        controller = self._target(node, "controller")
        if controller is None or (skin := controller.find("{*}skin")) is None:
            return None
        matrix = np.eye(4)
        if len(numbers := _numbers(skin, "bind_shape_matrix")) == 16:
            matrix[:, :3] = np.reshape(numbers, (4, 4)).T[:, :3]
        return matrix

    def lamp(self, node: Element) -> Lamp | None:
        light = self._target(node, "light")
        if light is None or (shape := light.find("{*}technique_common/{*}*")) is None:
            return None
        kind, color = str(shape.tag).rpartition("}")[2], (*_numbers(shape, "color"), 1.0, 1.0, 1.0)[:3]
        if kind == "directional":
            return lamp_of("sun", color, 1 / math.pi if self._from_blender else 1)
        scale = 1 / (4 * math.pi**2) if self._from_blender else 1  # it writes watts into the colour
        if kind != "spot":
            return lamp_of("point", color, scale) if kind == "point" else None
        outer = min(max(_number(shape, "falloff_angle", 180) / 2, 0.01), 90.0)
        softness = unit(_number(shape, "falloff_exponent", 0)) if self._from_blender else 0.15
        return lamp_of("spot", color, scale, (outer * (1 - softness), outer))

    def camera(self, node: Element) -> ModelCamera | None:
        camera = self._target(node, "camera")
        if camera is None or (lens := camera.find("{*}optics/{*}technique_common/{*}*")) is None:
            return None
        near, far = (max(_number(lens, tag, 0), 0) or None for tag in ("znear", "zfar"))
        aspect = max(_number(lens, "aspect_ratio", 1.5), 0.01)
        if not str(lens.tag).endswith("perspective"):
            return ModelCamera(None, near, far, 2 * abs(_number(lens, "ymag", _number(lens, "xmag", 1) / aspect)))
        across = math.degrees(2 * math.atan(math.tan(math.radians(_number(lens, "xfov", 60)) / 2) / aspect))
        return ModelCamera(min(max(_number(lens, "yfov", across), 0.1), 170.0), near, far)

    def material(self, scene: ImportedScene, number: int) -> ModelMaterial:
        values: dict[str, Any] = scene.materials[number]
        name, files = str(values.get("NAME", "")), values.get("TEXTURES", {})
        if name in ("", _NO_MATERIAL):
            return ModelMaterial(f"material_{len(scene.materials) - 1}")
        maps = {kind: ImageReference(str(names[0]), self._path) for kind, names in files.items() if names}
        if texture := maps.get(_DIFFUSE):
            wrap_u, wrap_v = (_WRAPS.get(values.get(f"MAPPINGMODE_{axis}_BASE", 0), "repeat") for axis in "UV")
            texture = replace(texture, wrap=(wrap_u, wrap_v)) if {wrap_u, wrap_v} != {"repeat"} else texture
        opacity_map, glow = maps.get(_OPACITY), self._color(values.get("COLOR_EMISSIVE"))
        opacity = unit(_finite(values.get("OPACITY"), 1)) or 1.0  # many exporters write 0 for opaque
        material = ModelMaterial(
            name,
            color=None if texture else self._color(values.get("COLOR_DIFFUSE"), limit=1),
            opacity=opacity if opacity < 1 else None,
            emissive=(1.0, 1.0, 1.0) if _EMISSIVE in maps else glow if glow and max(glow) > 0 else None,
            texture=texture,
            opacity_map=texture if texture and opacity_map and opacity_map.name == texture.name else opacity_map,
            emissive_map=maps.get(_EMISSIVE),
            bump_map=maps.get(_NORMALS) or maps.get(_HEIGHT),
        )
        if values.get("SHADING_MODEL") == _CONSTANT:  # its emission is all that shows, as in baked scans
            shown = material.emissive_map or texture
            return replace(
                material, lit=False, color=material.emissive, texture=shown, emissive=None, emissive_map=None
            )
        if values.get("SHADING_MODEL") in (_PHONG, _BLINN) and (tint := self._color(values.get("COLOR_SPECULAR"), 1)):
            return with_highlights(material, tint, roughness_of(_finite(values.get("SHININESS"), 10)))
        return material

    def _color(self, values: object, limit: float = MAX_COORDINATE) -> Vec3 | None:
        """Blender writes linear light. The format itself means colours as they are shown."""
        if not isinstance(values, list) or len(values) < 3:
            return None
        given = [min(_finite(value, 0), limit) for value in values[:3]]
        return srgb_of(given if self._from_blender else srgb_to_linear(given).tolist())


def _finite(value: object, default: float) -> float:
    return float(value) if isinstance(value, int | float) and abs(value) <= MAX_COORDINATE else default


def _numbers(owner: Element, tag: str) -> list[float]:
    return [_finite(parse_decimal(word), 0) for word in owner.findtext(f"{{*}}{tag}", "").split()[:16]]


def _number(owner: Element, tag: str, default: float) -> float:
    return next(iter(_numbers(owner, tag)), default)
