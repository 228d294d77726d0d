"""Turns the keys and the mouse, where no panel has taken them, into actions and camera motion."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from slimgui import imgui
from slimgui.imgui import Key, MouseButton

from engine.viewer.controls import Motion
from engine.viewer.session import Session

_CLICK_SLOP = 4
_AXES = (
    ((Key.KEY_D, Key.KEY_RIGHT_ARROW), (Key.KEY_A, Key.KEY_LEFT_ARROW)),
    ((Key.KEY_E,), (Key.KEY_Q,)),
    ((Key.KEY_W, Key.KEY_UP_ARROW), (Key.KEY_S, Key.KEY_DOWN_ARROW)),
)


class Input:
    def __init__(self, io: Any, session: Session) -> None:
        self._io, self._session = io, session
        self._dragged: float | None = None  # since a button went down on the picture
        self._is_double = False
        self._with_control: dict[Key, Callable[[], Any]] = {Key.KEY_S: session.save, Key.KEY_Q: session.quit}
        self._plain: dict[Key, Callable[[], Any]] = {
            Key.KEY_O: partial(session.set_mode, "orbit"),
            Key.KEY_F: partial(session.set_mode, "fly"),
            Key.KEY_G: partial(session.set_mode, "walk"),
            Key.KEY_HOME: session.controls.go_home,
            Key.KEY_M: partial(session.panels.toggle_page, "Materials"),
            Key.KEY_V: session.next_debug_view,
            Key.KEY_N: lambda: session.show_navmesh(not session.live.navmesh.visible),
            Key.KEY_R: lambda: session.set_routing(not session.live.navmesh.routing),
            Key.KEY_P: session.clock.toggle,
            Key.KEY_H: partial(session.panels.show, "panels"),
            Key.KEY_ESCAPE: session.dismiss,
            Key.KEY_F1: partial(session.panels.show, "keys"),
            Key.KEY_F5: partial(session.request, "reload"),
            Key.KEY_F12: partial(session.request, "screenshot"),
            **{Key[f"KEY_{(number + 1) % 10}"]: partial(session.visit, number) for number in range(10)},
        }

    def read(self) -> Motion:
        io = self._io
        typing = io.want_text_input
        for key, action in (self._with_control if io.key_ctrl else {} if typing or io.key_alt else self._plain).items():
            if imgui.is_key_pressed(key, False):
                action()
        steering = not (typing or io.key_ctrl or io.key_alt or io.key_super)
        right, up, forward = (
            float(any(map(imgui.is_key_down, more)) - any(map(imgui.is_key_down, less))) * steering
            for more, less in _AXES
        )
        drag = self._drag()
        turning = imgui.is_mouse_down(MouseButton.LEFT) and not io.key_shift
        return Motion(
            turn=drag if turning else (0, 0),
            pan=(0, 0) if turning else drag,
            wheel=0 if io.want_capture_mouse else io.mouse_wheel,
            move=(right, up, forward),
            hurry=io.key_shift,
            jump=steering and imgui.is_key_pressed(Key.KEY_SPACE, False),
        )

    def _drag(self) -> tuple[float, float]:
        """A press and release with no drag between them is a click."""
        io = self._io
        width, height = io.display_size
        buttons = (MouseButton.LEFT, MouseButton.RIGHT, MouseButton.MIDDLE)
        if self._dragged is None:
            if any(map(imgui.is_mouse_clicked, buttons)) and not io.want_capture_mouse:
                self._dragged, self._is_double = 0, imgui.is_mouse_double_clicked(MouseButton.LEFT)
            return 0, 0
        across, down = io.mouse_delta
        self._dragged += math.hypot(across, down)
        is_drag = self._dragged > _CLICK_SLOP
        if not any(map(imgui.is_mouse_down, buttons)):
            self._dragged = None
            if imgui.is_mouse_released(MouseButton.LEFT) and not is_drag:
                act = self._session.orbit_round if self._is_double else self._session.click
                act((io.mouse_pos[0] + 0.5) / width, (io.mouse_pos[1] + 0.5) / height)
        return (across / height, down / height) if is_drag else (0, 0)
