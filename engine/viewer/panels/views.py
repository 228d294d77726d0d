"""The Views page: the viewpoints, and the camera."""

import shlex
from typing import Any

from slimgui import imgui

from engine.editing.contents import Item
from engine.editing.document import spelled
from engine.editing.level_edits import camera_values, short
from engine.formats.level.schema import ELEMENTS
from engine.scene.camera import Camera
from engine.viewer import theme
from engine.viewer.panels import fields
from engine.viewer.panels.elements import ElementFields, order_buttons
from engine.viewer.panels.widgets import choice, em, label, list_row, paragraph, rows_in_view, toggle_button
from engine.viewer.session import Session

_ROWS = 10.5
_AXIS_VIEWS = {"Top": (1, 1), "Front": (2, 1), "Right": (0, 1), "Back": (2, -1), "Left": (0, -1), "Below": (1, -1)}


def views_page(session: Session) -> None:
    imgui.separator_text("Viewpoints")
    contents, selected = session.live.contents, session.editor.item
    if viewpoints := list(contents.viewpoints.items()) if contents else []:
        imgui.begin_child("viewpoints", (0, min(len(viewpoints), _ROWS) * imgui.get_text_line_height_with_spacing()))
        for number in rows_in_view(len(viewpoints)):
            item, viewpoint = viewpoints[number]
            if list_row(number, f"{(number + 1) % 10 if number < 10 else ' '}   {viewpoint.name}", item == selected):
                session.selection.choose(item)
                session.visit(number)
        imgui.end_child()
    if toggle_button("Keep this view", False, "Key: B"):
        session.editor.keep_view()
    imgui.same_line(spacing=em(0.15))
    if toggle_button("Start here", False, "Make this view the level's <camera>.") and contents:
        session.editor.set_surroundings("camera", **_aimed(session))
    if selected and selected.kind == "viewpoint":
        imgui.separator()
        edit_viewpoint(session, selected)
    _camera(session)


def edit_viewpoint(session: Session, item: Item) -> None:
    editor = session.editor
    if (node := item.node) is None:
        paragraph("This is a camera of a model file. To change it, keep the view as a new one.", theme.MUTED)
        return
    name = node.get("name") or ""
    imgui.push_id(str(id(node)))
    rows = ElementFields(session, "viewpoint", node)
    changes = rows.draw(dict.fromkeys(("name", "caption")))
    if session.live.level and (looks := session.live.level.looks):
        look = node.get("look") or None
        if (chosen := choice(rows.named("look"), look, (None, *looks), "none")) != look:
            changes["look"] = chosen
    imgui.pop_id()
    order_buttons(session, node)
    is_aimed = toggle_button("Use this view", False, "Replace its camera by the present one.")
    imgui.same_line(spacing=em(0.15))
    if imgui.button("Remove"):
        editor.delete()
    with editor.attempt():
        if changes:
            editor.edits.set(node, changes, f"changing the {' and '.join(changes)} of {name}")
        if is_aimed:
            editor.edits.set(node, _aimed(session), f"changing the view of {name}")


def _aimed(session: Session) -> dict[str, Any]:
    """The present camera's attributes, with None for those that an element must lose."""
    return dict.fromkeys(ELEMENTS["camera"].by_name) | camera_values(session.controls.camera.at(session.clock.time))


def lens_rows(session: Session) -> None:
    camera, node = session.controls.camera, session.lens.element
    imgui.separator_text("Lens")
    owner = node and (f"the viewpoint {node.get('name')}" if node.tag == "viewpoint" else "the level's <camera>")
    paragraph(f"Of {owner}." if owner else "Of this view. B keeps it as a viewpoint.", theme.MUTED)
    rows = ElementFields(session, node.tag if node else "camera", node)
    idle = ("fov", "focus", "aperture") if camera.ortho else ()
    changes = rows.draw(vars(camera), leaving_out=("eye", "target", "near", "far", *idle))
    # Each starts from what is seen now.
    if changes.get("focus") and not camera.focus:
        changes["focus"] = short(camera.focus_depth)
    if changes.get("ortho") and not camera.ortho:
        changes["ortho"] = short(camera.height_at(camera.focus_depth))
    if changes:
        session.lens.change(changes)
    if not camera.ortho and toggle_button("Click to focus", "focus" in session.panels.shown, "Or Ctrl+click."):
        session.panels.show("focus")


def _camera(session: Session) -> None:
    controls, size = session.controls, session.controls.level_size
    imgui.separator_text("Look along an axis")
    for name, (axis, sign) in _AXIS_VIEWS.items():
        if toggle_button(name, False, f"Key: {'Shift+' * (sign < 0)}{'XYZ'[axis]}"):
            controls.look_along(axis, sign)
        imgui.same_line(spacing=em(0.12))
    imgui.new_line()
    lens_rows(session)
    imgui.separator_text("Moving")
    label("Speed")
    flags = fields.CLAMP | imgui.SliderFlags.LOGARITHMIC
    _, speed = imgui.slider_float("##speed", controls.speed, 0.01, 20, "%.2fx", flags)
    height = fields.number(fields.named("Walker's height"), controls.height, size / 5000, max(size, controls.height))
    _, floating = imgui.checkbox(fields.named("Walker floats"), controls.walker.floating)
    controls.tune(speed, height or controls.chosen_height, floating)
    look = f" --look {shlex.quote(shown)}" if (shown := session.live.workspace.look) else ""
    paragraph(camera_flags(controls.camera.at(session.clock.time)) + look, theme.MUTED)


def camera_flags(camera: Camera) -> str:
    """The flags with which `render` draws this view. A close-up gets more decimals."""
    values = camera_values(camera)
    return " ".join(
        f"--{name} {spelled(value, old=',')}" for name, value in values.items() if name not in ("near", "far")
    )
