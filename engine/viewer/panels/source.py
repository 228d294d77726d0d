"""The selected material's assembled GLSL, as the driver gets it."""

from collections.abc import Callable

from slimgui import imgui

from engine.core.diagnostics import InputError, printable
from engine.shading.assemble import ProgramSource
from engine.viewer import theme
from engine.viewer.panels.widgets import em, paragraph, rows_in_view, toggle_button
from engine.viewer.session import Session


class SourceWindow:
    def __init__(self, look: theme.Theme, copy_text: Callable[[str], None]) -> None:
        self._look, self._copy_text = look, copy_text
        self._shows_vertex = False
        self._source: ProgramSource | None = None
        self._state: object = None
        self._scrolled_for: object = None

    def draw(self, session: Session, top: float, right: float) -> None:
        if (material := session.selection.material) is None:
            return
        if self._state != (state := (material, session.live.revision)):
            self._state = state
            try:
                self._source = session.renderer.program_source(session.live.scene, material)
            except InputError:
                self._source = None
        height = imgui.get_io().display_size[1] - top - em(2.5)
        imgui.set_next_window_pos((em(0.5), top), imgui.Cond.APPEARING)
        imgui.set_next_window_size((min(right - em(0.5), em(46)), height), imgui.Cond.APPEARING)
        session.panels.show("source", imgui.begin("Assembled source", True, imgui.WindowFlags.NO_COLLAPSE)[1])
        if self._source:
            self._listing(self._source, material.name)
        else:
            paragraph("This material's shader does not compile.", theme.ERROR)
        imgui.end()

    def _listing(self, source: ProgramSource, name: str) -> None:
        for text, is_vertex in (("Vertex", True), ("Fragment", False)):
            if toggle_button(text, is_vertex == self._shows_vertex):
                self._shows_vertex = is_vertex
            imgui.same_line()
        text = source.vertex if self._shows_vertex else source.fragment
        stage = source.maps.get("vertex" if self._shows_vertex else "fragment")
        own = stage.user_lines if stage else range(0)
        if imgui.button("Copy"):
            self._copy_text(text)
        if own:
            imgui.same_line()
            imgui.text_colored(theme.EDITED, "Your lines are in this colour.")
        imgui.begin_child("lines", window_flags=imgui.WindowFlags.HORIZONTAL_SCROLLBAR)
        imgui.push_font(self._look.code_font, theme.FONT_SIZE - 1)
        lines = text.split("\n")
        for number in rows_in_view(len(lines)):
            imgui.text_colored(theme.MUTED, f"{number + 1:4}")
            imgui.same_line()
            imgui.text_colored(
                theme.EDITED if number in own else theme.TEXT, printable(lines[number][:1000].expandtabs(4))
            )
        if self._scrolled_for != (listing := (name, self._shows_vertex)):
            self._scrolled_for = listing
            imgui.set_scroll_y(max(own.start - 3, 0) * imgui.get_text_line_height_with_spacing())
        imgui.pop_font()
        imgui.end_child()
