"""What lies directly on the picture: errors, captions, markers, the list of keys and the progress bar."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from slimgui import imgui

from engine.core.arrays import Floats
from engine.core.diagnostics import Diagnostic, printable
from engine.scene.camera import Camera
from engine.viewer import theme
from engine.viewer.keys import KEYS
from engine.viewer.panels.widgets import em, floating, paragraph, shortened_paths
from engine.viewer.session import Session

_ERRORS_SHOWN = 5
_HINTS = {
    "orbit": "Drag to orbit, right drag to pan, wheel to zoom.",
    "fly": "Drag to look, W A S D to fly, Q E down and up.",
    "walk": "Drag to look, W A S D to walk, Space to jump.",
}
_LEGENDS = {
    "lod": "LOD view: green is the first level, then yellow, orange, red, violet and blue.",
    "wireframe": "Wireframe view.",
    "normals": "Normals view: red is +X, green +Y and blue +Z.",
    "collide": "Collide view: green stops a walker, and red lets it through.",
    "water": "Water view: blue is a water_surface.",
}
_BOX_EDGES = [(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit]


def describe(diagnostic: Diagnostic, session: Session) -> str:
    place = str(diagnostic.path or "") + (f":{diagnostic.line}" if diagnostic.line else "")
    root: Path = session.live.level.root if session.live.level else session.live.path.parent
    return shortened_paths(f"{place}: {diagnostic.message}" if place else diagnostic.message, root)


def draw_errors(session: Session, errors: Sequence[Diagnostic], top: float, right: float) -> None:
    if not (every := (*session.messages.failures, *errors)):
        return
    imgui.push_style_color(imgui.Col.WINDOW_BG, theme.ERROR_BACKGROUND)
    with floating("errors", (em(0.5), top), (0, 0), inert=True):
        width = max(min(right - em(1.5), em(55)), em(4))
        for error in every[:_ERRORS_SHOWN]:
            paragraph(describe(error, session), width=width)
        notes = [f"{len(every) - _ERRORS_SHOWN} more are in the terminal."] * (len(every) > _ERRORS_SHOWN)
        if errors:
            notes += ["This is the last good state."] * session.live.is_stale + ["Mend the file and save it."]
        paragraph(" ".join(notes or ["Esc closes this."]), theme.ERROR, width)
    imgui.pop_style_color()


def draw_caption(session: Session, right: float) -> None:
    """One line at the foot of the picture: news, else the viewpoint's caption, else how to move."""
    height = imgui.get_io().display_size[1]
    if session.messages.notice or session.controls.viewpoint:
        with floating("caption", (right / 2, height - em(1)), (0.5, 1), inert=True):
            width = min(right - em(2), em(42))
            if session.messages.notice:
                paragraph(session.messages.notice, width=width)
            elif viewpoint := session.controls.viewpoint:
                paragraph(viewpoint.name, theme.EDITED, width)
                if viewpoint.caption:
                    paragraph(viewpoint.caption, width=width)
        return
    count = min(len(session.live.viewpoints), 9)
    tour = "" if not count else f" 1 to {count} visit the viewpoints." if count > 1 else " 1 visits the viewpoint."
    click = "Click twice for a route." if session.live.navmesh.is_alone else "Click to inspect."
    hint = f"{_HINTS[session.controls.mode]} {click}{tour} F1 lists the keys."
    if session.renderer.debug:
        hint = f"{_LEGENDS[session.renderer.debug]} V shows the next."
    imgui.set_next_window_bg_alpha(0.6)
    imgui.push_style_var(imgui.StyleVar.WINDOW_PADDING, (em(0.5), em(0.2)))
    imgui.push_style_var(imgui.StyleVar.WINDOW_MIN_SIZE, (1, 1))
    with floating("hint", (em(0.5), height - em(0.5)), (0, 1), inert=True):
        paragraph(hint, width=max(right - em(1), em(4)))
    imgui.pop_style_var(2)


def draw_keys() -> None:
    width, height = imgui.get_io().display_size
    columns = 1 if height > em(1.35 * len(KEYS) + 5) else 2
    with floating("keys", (width / 2, height / 2), (0.5, 0.5)):
        if imgui.begin_table("keys", 2 * columns):
            for key, action in KEYS:
                for text, color in ((key + " ", theme.EDITED), (action + " ", theme.TEXT)):
                    imgui.table_next_column()
                    imgui.text_colored(color, text)
            imgui.end_table()


def draw_question(session: Session) -> None:
    width, height = imgui.get_io().display_size
    imgui.set_next_window_focus()
    with floating("question", (width / 2, height / 2), (0.5, 0.5)):
        imgui.text("Save your edits to material.xml before quitting?")
        imgui.spacing()
        if imgui.button("Save and quit"):
            session.panels.show("quit", False)
            if session.save():
                session.request("close")
        imgui.same_line()
        if imgui.button("Quit without saving"):
            session.request("close")
        imgui.same_line()
        if imgui.button("Cancel"):
            session.panels.show("quit", False)


def draw_loading(name: str) -> None:
    width, height = imgui.get_io().display_size
    # On the draw list, since a window would stay hidden for its first frame, and there is no second.
    place = (width / 3, height / 2 - height / 90 - em(1.5))
    imgui.get_foreground_draw_list().add_text(place, _ink(theme.TEXT, 1), printable(f"Loading {name}"))


def draw_markers(session: Session) -> None:
    """A box round the clicked part, and rings on the clicked point, the chosen problem and a route's start."""
    canvas, camera = imgui.get_background_draw_list(), session.controls.camera
    view = camera.view_matrix()
    near = -session.controls.level_size * 1e-4
    spot, ends = session.selection.spot if session.panels.page == "Materials" else None, session.live.navmesh.ends
    if spot:
        corners = spot.corners @ view[:3, :3] + view[3, :3]
        for edge in _BOX_EDGES:
            front, back = sorted(corners[list(edge)], key=lambda corner: corner[2])
            if front[2] < near:
                back = back if back[2] < near else front + (back - front) * (near - front[2]) / (back[2] - front[2])
                canvas.add_line(_on_screen(front, camera), _on_screen(back, camera), _ink(theme.EDITED, 0.55))
    points = [spot.point] if spot else []
    points += [np.array(problem.position)] if (problem := session.live.navmesh.problem) else []
    for point in points + ends * (len(ends) == 1):
        if (seen := point @ view[:3, :3] + view[3, :3])[2] < near:
            for color, thickness in (((0, 0, 0, 1), 0.25), (theme.EDITED, 0.12)):
                canvas.add_circle(_on_screen(seen, camera), em(0.7), _ink(color, 1), thickness=em(thickness))


def _ink(color: theme.Color, opacity: float) -> int:
    return imgui.color_convert_float4_to_u32((*color[:3], opacity))


def _on_screen(in_view: Floats, camera: Camera) -> tuple[float, float]:
    width, height = imgui.get_io().display_size
    scale = height / 2 / np.tan(np.radians(camera.fov) / 2) / -in_view[2]
    return float(width / 2 + in_view[0] * scale), float(height / 2 - in_view[1] * scale)
