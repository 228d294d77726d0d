"""The inspector's upper part: the item that was selected last."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from slimgui import imgui

from engine.editing.contents import Contents, Item, Rows
from engine.editing.level_edits import placement_values, rounded
from engine.editing.level_nodes import is_placement
from engine.editing.outliner import label_of
from engine.editing.xml_tree import Node
from engine.formats.level.schema import ELEMENTS
from engine.viewer import theme
from engine.viewer.overlays.gizmo import TOOLS, Gizmo
from engine.viewer.panels import fields
from engine.viewer.panels.effects import edit_effect
from engine.viewer.panels.elements import ElementFields
from engine.viewer.panels.views import edit_viewpoint
from engine.viewer.panels.widgets import choice, em, figure, paragraph, title, toggle_button, triple
from engine.viewer.session import Session

_OWN_TO_EACH = ("name", "position", "min", "max")
_IDLE_IN_LAMPS = {
    "point": ("direction", "cone", "size", "roll"),
    "spot": ("size", "roll"),
    "area": ("cone", "radius"),
}
_MOST_PROPERTIES = 50
_MOST_ASKED = 2000  # of a selection's groups, for its switches and its materials


class ItemInspector:
    def __init__(self, gizmo: Gizmo) -> None:
        self._gizmo = gizmo
        self._state: tuple[object, ...] = ()
        self._rows: Rows = []
        self._triangles: list[int] = []
        self._left_out: list[str] = []  # the warnings that start with its name

    def draw(self, session: Session, contents: Contents, item: Item) -> None:
        if self._state != (state := (contents.applied, item)):
            self._state, self._rows = state, contents.rows(item)
            self._triangles = _triangles_by_lod(self._rows)
            messages = (warning.message for warning in contents.level.warnings)
            self._left_out = [
                text for text in messages if f"'{item.name}'" in text.partition(": ")[0] and text[0] == "'"
            ]
        title(label_of(item))
        if others := len(session.editor.items) - 1:
            paragraph(f"And {others:,} more. A value that is changed here goes to all of its kind.", theme.EDITED)
        for text in self._left_out:
            paragraph(text, theme.WARNING)
        imgui.push_id(str(id(item.node)))  # a value that is being typed must not pass to the next selection
        if item in contents.lamps:
            self._lamp(session, contents, item)
        elif item.kind == "effect" and item.node and item in contents.things:
            edit_effect(session, item.node, contents.things[item])
        elif item in contents.things:
            self._thing(session, item)
        elif item.kind == "viewpoint":
            edit_viewpoint(session, item)
        elif marker := contents.markers.get(item):
            paragraph("An empty node of a model file." + " The player starts here." * marker.is_start, theme.MUTED)
            figure("Position", triple(marker.position, ", "))
            _properties(marker.properties)
        elif item.kind == "rule":
            paragraph("An element of the level file that overrides something else.", theme.MUTED)
            if imgui.button("Remove"):
                session.editor.delete()
        elif item.kind in ("model", "instance", "collection", "object"):
            self._objects(session, contents, item)
        imgui.pop_id()

    def _objects(self, session: Session, contents: Contents, item: Item) -> None:
        origin = contents.level.origins[self._rows[0][0]] if self._rows else None
        file = origin.model.name if origin and origin.model else "a model file"
        if item.node and item.kind in ("instance", "model") and is_placement(item.node):
            self._placement(session, item, item.node)
        elif item.kind == "model":
            paragraph(f"{file} is placed by its instances or by a scatter.", theme.MUTED)
        elif item.number is not None:
            paragraph(f"One of a scatter of {file}. The scatter places it, so it cannot be moved.", theme.MUTED)
        else:
            paragraph(f"Part of {file}. It can be hidden or overridden here, but not moved.", theme.MUTED)
        spot = session.selection.spot
        name = item.name or (spot.object_name if spot else "")
        if name and (groups := [group for group, _ in self._rows[:_MOST_ASKED] if item.name or group.name == name]):
            if not item.name:
                imgui.separator_text("Every object of this name")
                paragraph(name, theme.MUTED)
            _overrides(session, item, name, groups)
        if self._triangles:
            figure("Triangles", " / ".join(f"{count:,}" for count in self._triangles))
            imgui.set_item_tooltip("At each level of detail.")
        if spot:
            figure("Clicked at", triple(tuple(spot.point), ", ") + f" (LOD {spot.lod})" * (spot.lods > 1))
            if toggle_button("Add a lamp here", False, "Key: L"):
                session.add.lamp(spot)
        if origin and item.kind != "collection" and (item.kind == "object" or len(self._rows) == 1):
            _properties(origin.properties)
        materials = dict.fromkeys(part.material for group, _ in self._rows[:_MOST_ASKED] for part in group.all_lods[0])
        if len(materials) > 1 and (current := session.selection.material) in materials:
            names = [material.name.replace("##", "# #") for material in materials]
            changed, index = imgui.combo(fields.named("Material"), list(materials).index(current), names)
            if changed:
                session.selection.material = list(materials)[index]

    def _placement(self, session: Session, item: Item, node: Node) -> None:
        values = session.editor.values(item)
        speeds = {"position": session.controls.height / 100, "rotation": 0.5, "scale": 0.005}
        for part, speed in speeds.items():
            new = fields.vector(fields.named(part, node.is_edited(part)), values[part], speed)
            if new and (part != "scale" or all(new)):
                _change(session, item, placement_values(**{part: new}))
        self._tools(session, item)

    def _lamp(self, session: Session, contents: Contents, item: Item) -> None:
        editor, origin = session.editor, contents.lamp_origins[item]
        values = editor.values(item) or vars(contents.lamps[item].at(session.clock.time))
        kind = "area" if values["size"] else "spot" if values["cone"] else "point"
        rows, hidden = ElementFields(session, "light", editor.element(item)), _IDLE_IN_LAMPS[kind]
        if origin.model:
            paragraph(f"Part of {origin.model.name}. What you leave alone here still comes from it.", theme.MUTED)
            hidden = (*hidden, "name", "position")
        elif (chosen := choice(fields.named("kind"), kind, tuple(_IDLE_IN_LAMPS))) != kind:
            side = round(session.controls.height / 1.8, 2)
            shape = {"cone": (25.0, 35.0)} if chosen == "spot" else {"size": (side, side)} if chosen == "area" else {}
            aim = {"direction": rounded(values["direction"] or (0, -1, 0))} if shape else {}
            _change(session, item, dict.fromkeys(("direction", "cone", "size", "roll")) | aim | shape)
        imgui.begin_disabled(not (item.node or item.name))
        _change(session, item, rows.draw(values, leaving_out=hidden))
        self._tools(session, item)
        imgui.end_disabled()
        _properties(origin.properties)

    def _thing(self, session: Session, item: Item) -> None:
        """Any other repeated element."""
        values, rows = session.editor.values(item), ElementFields(session, item.kind, item.node)
        _change(session, item, rows.draw(values))
        if "min" in ELEMENTS[item.kind].by_name:
            has_box = fields.switch(rows.named("in a box", "min"), values["min"] is not None)
            if has_box is not None:
                corners = np.array([[-1.5], [1.5]]) * session.controls.height + session.controls.view.target
                low, high = (rounded(corner, 2) if has_box else None for corner in corners)
                _change(session, item, {"min": low, "max": high})
        self._tools(session, item)

    def _tools(self, session: Session, item: Item) -> None:
        if item in session.editor.poses:
            self._gizmo_tools()
            if item.node:
                if toggle_button("Duplicate", False, "Key: Ctrl+D"):
                    session.editor.duplicate()
                imgui.same_line(spacing=em(0.15))
        if toggle_button("Remove" if item.node else "Put out", False, "Key: Delete"):
            session.editor.delete()

    def _gizmo_tools(self) -> None:
        gizmo = self._gizmo
        chosen = gizmo.tool
        for tool in TOOLS:
            chosen = tool if toggle_button(tool.title(), tool == gizmo.tool, "Key: T") else chosen
            imgui.same_line(spacing=em(0.15))
        imgui.same_line(spacing=em(0.6))
        _, snaps = imgui.checkbox("Snap", gizmo.snaps)
        imgui.set_item_tooltip("Or hold Ctrl while dragging.")
        imgui.same_line()
        imgui.set_next_item_width(-1)
        step = fields.number("##step", gizmo.steps[gizmo.tool], 1e-4)
        gizmo.configure(chosen, snaps, step or gizmo.steps[gizmo.tool])


def _change(session: Session, item: Item, changes: Mapping[str, Any]) -> None:
    """In the item, and in the others of its kind that are selected, but for what tells them apart."""
    if changes:
        shared = {name: value for name, value in changes.items() if name not in _OWN_TO_EACH}
        alike = {each: shared for each in session.editor.items if each.kind == item.kind and shared}
        alike = {each: values for each, values in alike.items() if session.editor.values(each)}
        session.editor.change(alike | {item: changes}, f"changing the {' and '.join(changes)} of")


def _overrides(session: Session, item: Item, name: str, groups: list[Any]) -> None:
    """Switches that write an <object> rule."""

    def any_says(attribute: str) -> bool:
        own = ((getattr(group, attribute), part.material) for group in groups for part in group.lods[0])
        return any(getattr(material, attribute) if value is None else value for value, material in own)

    is_visible = any(map(session.editor.is_visible, groups))
    states = {
        "visible": is_visible,
        "collide": any_says("collide") and is_visible,
        "cast_shadows": any_says("cast_shadows"),
    }
    states["collide"] |= any(group.collide_only and group.collide is not False for group in groups)
    for number, (attribute, state) in enumerate(states.items()):
        if number:
            imgui.same_line()
        if (value := fields.switch(f"{attribute}##rule", state)) is not None:
            editor = session.editor
            others = [each for each in editor.items if each != item and each.kind in ("object", "collection")]
            with editor.attempt(), editor.edits.step(f"switching {attribute} of {name}"):
                for each, own_name in [(item, name), *((each, each.name) for each in others if each.name)]:
                    editor.set_rule(each, attribute, value, own_name)


def _triangles_by_lod(rows: Rows) -> list[int]:
    counts = np.zeros(max((len(group.lods) for group, _ in rows), default=0), np.int64)
    for group, which in rows:
        for lod in range(len(counts)):
            parts = group.lods[min(lod, len(group.lods) - 1)]
            counts[lod] += len(which) * sum(len(part.mesh.triangles) for part in parts)
    return list(counts.tolist())


def _properties(properties: Mapping[str, Any]) -> None:
    if properties:
        imgui.separator_text("Custom properties")
        for _, (name, value) in zip(range(_MOST_PROPERTIES), properties.items(), strict=False):
            figure(name, str(value))
