"""Fields for the attributes of a level file's element, as its row of the schema describes them."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from slimgui import imgui

from engine.editing.document import relative_name
from engine.editing.xml_tree import Node
from engine.formats.level.looks import identity_of
from engine.formats.level.rows import AttributeRow
from engine.formats.level.schema import ELEMENTS
from engine.viewer import theme
from engine.viewer.editor import IMAGE_SUFFIXES, SKY_SUFFIXES
from engine.viewer.panels import fields
from engine.viewer.panels.files import Picker, files_under
from engine.viewer.panels.widgets import choice, em, label
from engine.viewer.session import Session

_SUFFIXES = {"lut": (".cube",)}  # any other file is an image
_UNWRITTEN = {  # what an automatic value amounts to
    "ambient": "the sky's light",
    "background": "the sky",
    "end_color": "as color",
    "focus": "at the target",
    "ortho": "perspective",
}
FILES: Picker[Path | None] = Picker()  # one list is open at a time


class ElementFields:
    """The fields of one element. `node` is None while no file holds it.

    A label is amber while its value is not saved, and blue where it lies over the level's or a model's.
    """

    def __init__(self, session: Session, tag: str, node: Node | None) -> None:
        self._session, self._tag, self._node = session, tag, node
        layers = session.live.workspace.layers
        self._stack = layers.stack_of(node) if node else ()
        is_lamp_change = tag == "light" and node is not None and not node.get("position")
        self._lies_over = len(self._stack) > 1 or is_lamp_change or bool(node and node.parent is layers.look)

    def named(self, text: str, name: str | None = None) -> str:
        """Draws a label for an attribute, and returns an id for its field."""
        name, stack = name or text, self._stack
        is_written = bool(stack and stack[-1].attributes.get(name)) and name != identity_of(self._tag)
        color = theme.OVERRIDDEN if is_written and self._lies_over else theme.MUTED
        label(text, theme.EDITED if any(node.is_edited(name) for node in stack) else color)
        if self._node and is_written and (name != "position" or len(stack) > 1) and imgui.is_item_hovered():
            imgui.set_tooltip(f"A right click takes this value out of the {'look' if len(stack) > 1 else 'file'}.")
            if imgui.is_mouse_clicked(imgui.MouseButton.RIGHT):
                with self._session.editor.attempt():
                    self._session.editor.edits.reset(self._node, name)
        imgui.set_next_item_width(-1)
        return f"##{text}{self._tag}"

    def draw(
        self,
        values: Mapping[str, Any],
        *,
        leaving_out: Collection[str] = (),
        limits: Mapping[str, tuple[float, float]] = {},
    ) -> dict[str, Any]:
        """Draws a field for each attribute that `values` has. Returns those that were changed; None removes one.

        `limits` narrows the range of a number.
        """
        changes: dict[str, Any] = {}
        for row in ELEMENTS[self._tag].attributes:
            if row.name not in values or row.name in leaving_out:
                continue
            if row.kind == "file":
                changes.update(self._file(row.name, values[row.name]))
            elif row.kind == "text" or row.kind == "choice" or row.first is not None or values[row.name] is not None:
                value = self._written(row.name) if row.kind == "text" else values[row.name]
                changes.update(self._row(row, value, *limits.get(row.name, (row.low, row.high))))
        return changes

    def _written(self, name: str) -> str:
        return next((text for node in reversed(self._stack) if (text := node.get(name)) is not None), "")

    def _file(self, name: str, value: Any) -> Iterable[tuple[str, Any]]:
        live, path = self._session.live, getattr(value, "path", None)
        current = path.name if isinstance(path, Path) else self._written(name) or "none"
        suffixes = _SUFFIXES.get(name, (*IMAGE_SUFFIXES, *SKY_SUFFIXES))
        root = live.level.root if live.level else live.path.parent
        if chosen := FILES.draw(self.named(name), current, lambda: [("none", None), *files_under(root, suffixes)]):
            yield name, chosen[0] and relative_name(chosen[0], live.workspace.level.path.parent)

    def _row(self, row: AttributeRow, value: Any, low: float, high: float) -> Iterable[tuple[str, Any]]:
        """A value that can be automatic has a box before its field."""
        key = self.named(row.name)
        if row.first is not None and row.kind != "choice":
            is_automatic, words = value is None or value == "auto", _UNWRITTEN.get(row.name, "automatic")
            if fields.switch(f"{words * is_automatic}#{key}auto", is_automatic) is not None:
                yield row.name, row.first if is_automatic else "auto" if row.kind == "exposure" else None
            if is_automatic:
                return
            imgui.set_item_tooltip(words.capitalize())
            imgui.same_line()
            imgui.set_next_item_width(-1)
        if (new := _field(key, row, value, low, high, self._session.controls.height / 100)) is not None:
            yield row.name, None if new == "" else new


def _field(key: str, row: AttributeRow, value: Any, low: float, high: float, speed: float) -> Any:
    """Returns None unless the user changed it. `speed` is how far a point moves for a pixel of dragging."""
    match row.kind:
        case "text":
            return fields.text(key, value)
        case "switch":
            return fields.switch(key, value)
        case "choice":
            options = (None, *row.choices) if row.first or value is None else row.choices
            new = choice(key, value, options, "automatic" if row.first else "none")
            return (new or "") if new != value else None
        case "color":
            return fields.color(key, value, 1)
        case "point":
            return fields.vector(key, value, speed)
        case "numbers":
            numbers = fields.vector(key, value, (max(map(abs, value)) or 0.5) / 150)
            return numbers and tuple(min(max(number, low), high) for number in numbers)
        case "direction":
            return direction if (direction := fields.vector(key, value, 0.01)) and any(direction) else None
        case "range":
            if not (ends := fields.vector(key, value, 0.3)):
                return None
            upper = min(max(ends[1], low + 0.1), high)
            return min(max(ends[0], low), upper), upper
        case "integer":
            return fields.whole(key, value, int(max(low, -fields.LARGEST)), int(min(high, fields.LARGEST)))
    if row.slider:
        return None if (number := fields.slider(key, value, *row.slider)) is None else min(max(number, low), high)
    return fields.number(key, value, max(low, -fields.LARGEST), min(high, fields.LARGEST))


class SingleFields(ElementFields):
    """For an element that a level has once, and that need not exist yet."""

    def __init__(self, session: Session, tag: str, heading: str | None = None) -> None:
        self.node = session.live.workspace.layers.single(tag)
        super().__init__(session, tag, self.node)
        imgui.separator_text(heading or tag.title())

    def set(self, changes: Mapping[str, Any]) -> None:
        if changes:
            self._session.editor.set_surroundings(self._tag, **changes)

    def rows(self, values: Mapping[str, Any], **options: Any) -> None:
        """The options are those of `draw`."""
        self.set(self.draw(values, **options))


def order_buttons(session: Session, node: Node) -> None:
    """They move an element among those of its kind. The next widget shares their line."""
    for key, direction, step in (("earlier", imgui.Dir.UP, -1), ("later", imgui.Dir.DOWN, 1)):
        if imgui.arrow_button(key, direction):
            with session.editor.attempt():
                session.editor.edits.reorder(node, step)
        imgui.set_item_tooltip(f"Move it {key} in the list.")
        imgui.same_line(spacing=em(0.15))
