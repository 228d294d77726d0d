"""The toolbar, and the side panel that shows one page at a time."""

from collections.abc import Callable, Sequence

from slimgui import imgui

from engine.core.diagnostics import Diagnostic
from engine.viewer import theme
from engine.viewer.controls import Mode
from engine.viewer.panels import overlays
from engine.viewer.panels.materials import MaterialsPage
from engine.viewer.panels.pages import navmesh_page, scene_page, statistics_page, warnings_page
from engine.viewer.panels.source import SourceWindow
from engine.viewer.panels.widgets import PINNED, em, floating, toggle_button
from engine.viewer.picture import Picture
from engine.viewer.session import Session
from engine.viewer.state import Page

_MODES: dict[Mode, str] = {"orbit": "O", "fly": "F", "walk": "G"}


class Panels:
    def __init__(self, session: Session, picture: Picture, look: theme.Theme, copy_text: Callable[[str], None]) -> None:
        self._session = session
        self._source = SourceWindow(look, copy_text)
        self._pages: dict[Page, Callable[[Session], None]] = {
            "Materials": MaterialsPage().draw,
            "Scene": scene_page,
            "Navmesh": navmesh_page,
            "Statistics": lambda session: statistics_page(session, picture),
            "Warnings": warnings_page,
        }

    def draw(self, errors: Sequence[Diagnostic]) -> None:
        session = self._session
        top, right = em(0.5), imgui.get_io().display_size[0] - em(0.5)
        if "panels" in session.panels.shown:
            overlays.draw_markers(session)
            toolbar_end, top = self._toolbar()
            if session.panels.page:
                right -= self._side_panel(session.panels.page, top, toolbar_end) + em(0.4)
            overlays.draw_caption(session, right)
            if "source" in session.panels.shown:
                self._source.draw(session, top, right)
        overlays.draw_errors(session, errors, top, right)
        if "keys" in session.panels.shown:
            overlays.draw_keys()
        if "quit" in session.panels.shown:
            overlays.draw_question(session)

    def _toolbar(self) -> tuple[float, float]:
        """Returns where there is room beside it and below it."""
        session, live = self._session, self._session.live
        imgui.push_style_var(imgui.StyleVar.WINDOW_PADDING, (em(0.3), em(0.3)))
        with floating("toolbar", (em(0.5), em(0.5)), (0, 0)):
            for mode, key in _MODES.items():
                if toggle_button(mode.title(), session.controls.mode == mode, f"Key: {key}"):
                    session.set_mode(mode)
                imgui.same_line(spacing=em(0.15))
            imgui.dummy((em(0.6), 0))
            offered = {"Materials": live.level, "Navmesh": live.navmesh.overlay, "Warnings": live.warnings}
            for page in self._pages:
                if offered.get(page, True) or page == session.panels.page:
                    imgui.same_line(spacing=em(0.15))
                    text = f"Warnings ({len(live.warnings)})###Warnings" if page == "Warnings" else page
                    if toggle_button(text, page == session.panels.page):
                        session.panels.toggle_page(page)
            imgui.same_line(spacing=em(0.9))
            if toggle_button("Keys", "keys" in session.panels.shown, "Key: F1"):
                session.panels.show("keys")
            if live.edits.pending:
                self._save_buttons()
            right, bottom = imgui.get_item_rect_max()
        imgui.pop_style_var()
        return right + em(0.7), bottom + em(0.7)

    def _save_buttons(self) -> None:
        session, count = self._session, len(self._session.live.edits.pending)
        imgui.same_line(spacing=em(0.9))
        imgui.push_style_color(imgui.Col.TEXT, theme.EDITED)
        wants_save = toggle_button(
            f"Save {count} edit{'s' * (count > 1)}###save", False, "To material.xml. Key: Ctrl+S"
        )
        imgui.pop_style_color()
        imgui.same_line(spacing=em(0.15))
        if imgui.button("Discard"):
            session.live.revert()
        if wants_save:
            session.save()

    def _side_panel(self, page: Page, top: float, toolbar_end: float) -> float:
        """Returns its width. It is no taller than its page needs."""
        width, height = imgui.get_io().display_size
        own_width = min(em(20.5), width / 2)
        if width - own_width > max(
            toolbar_end, em(46)
        ):  # room for the toolbar at its longest, so that the panel never jumps
            top = em(0.5)
        imgui.set_next_window_pos((width - em(0.5), top), pivot=(1, 0))
        imgui.set_next_window_size_constraints((own_width, 0), (own_width, max(height - top - em(0.5), em(3))))
        imgui.begin(page, flags=PINNED | imgui.WindowFlags.ALWAYS_AUTO_RESIZE)
        self._pages[page](self._session)
        imgui.end()
        return own_width
