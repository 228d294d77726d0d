"""A MaterialX document as a USD layer. The library's wheel lacks the plug-in that does this."""

from pathlib import Path
from typing import Any

from pxr import Sdf, Tf, Usd, UsdShade

from engine.formats.text.decoding import parse_decimal
from engine.formats.text.xml_document import Element, read_xml

_MOST_DEPTH = 16
_TYPES = {1: Sdf.ValueTypeNames.Float, 2: Sdf.ValueTypeNames.Float2, 3: Sdf.ValueTypeNames.Float3}


def materialx_layer(path: Path) -> Any:
    """Each material is at /MaterialX/Materials/NAME, with the nodes that feed it below it."""
    document, layer = read_xml(path, "materialx"), Sdf.Layer.CreateAnonymous()
    stage = Usd.Stage.Open(layer)
    stage.SetDefaultPrim(stage.DefinePrim("/MaterialX"))
    stage.DefinePrim("/MaterialX/Materials")
    for element in _children(document, "surfacematerial"):
        material = UsdShade.Material.Define(stage, f"/MaterialX/Materials/{_name(element)}")
        socket = _named(element, "surfaceshader")
        if socket and (feed := _feed(socket, document, document, material.GetPrim(), 0)):
            material.CreateSurfaceOutput("mtlx").ConnectToSource(feed)
    return layer


def _name(element: Element) -> str:
    return str(Tf.MakeValidIdentifier(element.attributes.get("name", "")))


def _children(element: Element, tag: str) -> list[Element]:
    return [child for child in element.children if child.tag == tag]


def _named(scope: Element, name: str | None) -> Element | None:
    return next((child for child in scope.children if name and child.attributes.get("name") == name), None)


def _feed(socket: Element, scope: Element, document: Element, material: Any, depth: int) -> Any:
    """The output of the node that `socket` names. `scope` is the document or the graph in which the name holds."""
    if graph := _named(scope, socket.attributes.get("nodegraph")):
        output = _named(graph, socket.attributes.get("output"))
        socket, scope = output or next(iter(_children(graph, "output")), socket), graph
    if not (node := _named(scope, socket.attributes.get("nodename"))) or depth > _MOST_DEPTH:
        return None
    stage, place = material.GetStage(), material.GetPath().AppendChild(f"{_name(scope)}_{_name(node)}")
    if not (shader := UsdShade.Shader.Get(stage, place)):
        shader = UsdShade.Shader.Define(stage, place)
        shader.CreateIdAttr(f"ND_{node.tag}_{node.attributes.get('type')}")
        for own in _children(node, "input"):
            if feed := _feed(own, scope, document, material, depth + 1):
                shader.CreateInput(_name(own), Sdf.ValueTypeNames.Token).ConnectToSource(feed)
            else:
                prefix = (document.attributes | scope.attributes).get("fileprefix", "")
                _set(shader, _name(own), _named(scope, own.attributes.get("interfacename")) or own, prefix)
    return shader.CreateOutput(Tf.MakeValidIdentifier(socket.attributes.get("output", "out")), Sdf.ValueTypeNames.Token)


def _set(shader: Any, name: str, socket: Element, prefix: str) -> None:
    text, kind = socket.attributes.get("value", ""), socket.attributes.get("type")
    numbers = tuple(map(parse_decimal, map(str.strip, text.split(","))))[:3]
    if text and kind == "filename":
        shader.CreateInput(name, Sdf.ValueTypeNames.Asset).Set(prefix + text)
    elif kind == "string":
        shader.CreateInput(name, Sdf.ValueTypeNames.String).Set(text)
    elif None not in numbers:
        shader.CreateInput(name, _TYPES[len(numbers)]).Set(numbers if len(numbers) > 1 else numbers[0])
