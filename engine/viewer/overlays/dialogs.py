"""The boxes in the middle of the window: the list of keys, and the two questions about unsaved edits."""

from slimgui import imgui

from engine.viewer import theme
from engine.viewer.keys import KEYS
from engine.viewer.panels.widgets import em, floating, paragraph
from engine.viewer.session import Session


def draw_keys() -> None:
    width, height = imgui.get_io().display_size
    columns = 1 if height > em(1.35 * len(KEYS) + 5) or width < em(56) else 2
    rows = -(-len(KEYS) // columns)
    imgui.set_next_window_size_constraints((0, 0), (width, height))
    imgui.set_next_window_focus()
    with floating("keys", (width / 2, height / 2), (0.5, 0.5)):
        if imgui.begin_table("keys", 2 * columns):
            for row in range(rows):
                imgui.table_next_row()
                for key, action in KEYS[row::rows]:
                    for text, color in ((key + " ", theme.EDITED), (action + " ", theme.TEXT)):
                        imgui.table_next_column()
                        imgui.text_colored(color, text)
            imgui.end_table()


def draw_quit_question(session: Session) -> None:
    names = " and ".join(document.path.name for document in session.live.workspace.edited)
    answer = _ask(f"Save your edits to {names} before quitting?", "Save and quit", "Quit without saving", "Cancel")
    if answer is not None:
        session.panels.show("quit", False)
    if answer == 1 or (answer == 0 and session.save()):
        session.request("close")


def draw_recovery_offer(session: Session) -> None:
    answer = _ask("This level had unsaved edits when its window last closed. Restore them?", "Restore", "Discard")
    if answer == 0:
        session.restore()
    elif answer == 1:
        session.recovery.decline()


def _ask(question: str, *answers: str) -> int | None:
    """Returns the number of the answer that was clicked. Enter gives the first."""
    io = imgui.get_io()
    width, height = io.display_size
    chosen = 0 if imgui.is_key_pressed(imgui.Key.KEY_ENTER, False) and not io.want_text_input else None
    with floating("question", (width / 2, height / 2), (0.5, 0.5)):
        if imgui.is_window_appearing():
            imgui.set_window_focus()
        paragraph(question, width=min(width - em(2), em(32)))
        imgui.spacing()
        for number, answer in enumerate(answers):
            chosen = number if imgui.button(answer) else chosen
            imgui.same_line()
    return chosen
