"""The Light page: the sun, the sky, the fog, and exposure. Its rows carry the names that the level file uses."""

import dataclasses
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from slimgui import imgui

from engine.editing.document import relative_name
from engine.editing.level_edits import read_element, rounded
from engine.scene.environment import Fog, Sun
from engine.viewer import theme
from engine.viewer.editor import IMAGE_SUFFIXES, SKY_SUFFIXES
from engine.viewer.panels import fields
from engine.viewer.panels.files import Picker, files_under
from engine.viewer.panels.widgets import choice, paragraph, toggle_button
from engine.viewer.session import Session

# What a value starts at when it is no longer automatic.
_FIRST_VALUES: dict[str, Any] = {
    "zenith": (0.3, 0.5, 0.85),
    "horizon": (0.75, 0.83, 0.92),
    "ground": (0.4, 0.38, 0.35),
    "color": (0.7, 0.75, 0.8),
    "exposure": 0.0,
    "fill": 0.03,
    "bloom": 0.3,
}


class _Element:
    """The rows of one element of the level file, which need not exist yet."""

    def __init__(self, session: Session, tag: str) -> None:
        self._editor, self._tag = session.editor, tag
        self.node = session.live.workspace.level.root.first(tag)
        imgui.separator_text(tag.title())

    def named(self, name: str, attribute: str | None = None) -> str:
        return fields.named(name, bool(self.node and self.node.is_edited(attribute or name))) + self._tag

    def set(self, name: str, value: Any) -> None:
        """None is a field that was not changed."""
        if value is not None:
            self._editor.set_surroundings(self._tag, **{name: value})

    def optional(self, name: str, value: Any, field: Callable[[str, Any], Any], unset: Any = None) -> None:
        """A value that is automatic while its box is ticked."""
        key = self.named(name)
        if (is_automatic := fields.switch(f"{'automatic' * (value is None)}#{key}auto", value is None)) is not None:
            self._editor.set_surroundings(self._tag, **{name: unset if is_automatic else _FIRST_VALUES[name]})
        if value is not None:
            imgui.set_item_tooltip("Automatic")
            imgui.same_line()
            imgui.set_next_item_width(-1)
            self.set(name, field(key, value))


class LightPage:
    def __init__(self) -> None:
        self._images: Picker[Path | None] = Picker()

    def draw(self, session: Session) -> None:
        if session.live.level is None:
            paragraph("No level is loaded.", theme.MUTED)
            return
        _sun(session)
        self._sky(session, session.live.level.root)
        _fog(session)
        _lighting(session)
        imgui.separator_text(f"Lamps ({len(session.live.scene.lights):,})")
        if toggle_button("Add a lamp", False, "At the point that was clicked last. L adds one under the pointer."):
            session.editor.add_lamp(session.selection.spot)
            session.panels.open("Inspector")

    def _sky(self, session: Session, root: Path) -> None:
        element, sky = _Element(session, "sky"), session.live.scene.sky
        current = sky.image.path.name if sky.image and sky.image.path else "none"
        suffixes = (*SKY_SUFFIXES, *IMAGE_SUFFIXES)
        if chosen := self._images.draw(
            element.named("image"), current, lambda: [("none", None), *files_under(root, suffixes)]
        ):
            folder = session.live.workspace.level.path.parent
            session.editor.set_surroundings("sky", image=chosen[0] and relative_name(chosen[0], folder))
        if sky.image:
            element.set("rotation", fields.slider(element.named("rotation"), sky.rotation, -180, 180, "%.0f"))
        else:
            for name in ("zenith", "horizon", "ground"):
                element.optional(name, getattr(sky, name), _color)
            element.set("clouds", fields.slider(element.named("clouds"), sky.clouds, 0, 1))
        element.set("intensity", fields.number(element.named("intensity"), sky.intensity))


def _sun(session: Session) -> None:
    element = _Element(session, "sun")
    # A sun of intensity 0 is not in the scene, but its other values are still in the file.
    written = (read_element(element.node).sun or {}) if element.node else {}
    sun = session.live.scene.sun or dataclasses.replace(Sun(**written), intensity=0)
    x, y, z = sun.direction
    bearing, height = math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))
    turned = fields.slider(element.named("bearing", "direction"), bearing, -180, 180, "%.0f")
    raised = fields.slider(element.named("height", "direction"), height, -20, 89, "%.0f")
    if turned is not None or raised is not None:
        bearing, height = (
            math.radians(bearing if turned is None else turned),
            math.radians(height if raised is None else raised),
        )
        level = math.cos(height)
        element.set("direction", rounded((math.sin(bearing) * level, math.sin(height), math.cos(bearing) * level)))
    element.set("color", _color(element.named("color"), sun.color))
    element.set("intensity", fields.number(element.named("intensity"), sun.intensity))


def _fog(session: Session) -> None:
    element, fog, editor = _Element(session, "fog"), session.live.scene.fog, session.editor
    if fields.switch(element.named("on", "end"), element.node is not None) is not None:
        with editor.attempt():
            if element.node:
                editor.edits.remove(element.node, "removing the fog")
            else:
                editor.edits.set_surroundings("fog", {"end": float(f"{2 * session.controls.level_size:.2g}")})
    elif element.node:
        fog = fog or Fog(**read_element(element.node).fog or {})
        element.set("start", fields.number(element.named("start"), fog.start, 0, fog.end * 0.99))
        element.set("end", fields.number(element.named("end"), fog.end, fog.start * 1.01 + 1e-3))
        element.optional("color", fog.color, _color)


def _lighting(session: Session) -> None:
    element, lighting = _Element(session, "lighting"), session.live.scene.lighting
    element.named("mode")
    if (mode := choice("mode", lighting.mode, ("direct", "full"))) != lighting.mode:
        element.set("mode", mode)
    stops = None if (exposure := lighting.effective_exposure) == "auto" else exposure
    element.optional("exposure", stops, lambda key, value: fields.slider(key, value, -5, 5, "%.1f stops"), "auto")
    element.optional("fill", lighting.fill, lambda key, value: fields.slider(key, value, 0, 0.3, "%.3f"))
    element.optional("bloom", lighting.bloom, lambda key, value: fields.slider(key, value, 0, 1))


def _color(key: str, value: tuple[float, ...]) -> tuple[float, ...] | None:
    return fields.color(key, value, 1)
