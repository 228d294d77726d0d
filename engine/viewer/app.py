"""The window's loop: wait for a reason, catch up with the files, and draw."""

import contextlib
import sys
import time
from pathlib import Path

from engine.core.diagnostics import InputError
from engine.render.renderer import Renderer
from engine.viewer.input import Input
from engine.viewer.options import ViewerOptions
from engine.viewer.panels.layout import Panels
from engine.viewer.panels.overlays import draw_loading
from engine.viewer.picture import Picture
from engine.viewer.session import Session
from engine.viewer.theme import ACCENT, TRACK, Theme
from engine.viewer.ui_backend import UiBackend
from engine.viewer.watcher import Watcher
from engine.viewer.window import Window

_LONGEST_SLEEP = 0.25  # Python sees Ctrl+C only between waits
_SHORTEST_FRAME = 1 / 144  # where the driver does not wait for the monitor
_PROGRESS_AFTER = 0.3


class App:
    def __init__(self, window: Window, path: Path, options: ViewerOptions) -> None:
        self._window = window
        with contextlib.ExitStack() as made:
            renderer = Renderer(window.ctx, **options.renderer)
            made.callback(renderer.release)
            self._ui = UiBackend(window.ctx)
            made.callback(self._ui.release)
            self._picture = Picture(window.ctx, window.pixel_size)
            made.callback(self._picture.release)
            self._watcher = Watcher(window.wake)
            made.callback(self._watcher.close)
            self._resources = made.pop_all()
        self._theme = Theme(self._ui.io)
        self._session = Session(path, options, renderer)
        self._input = Input(self._ui.io, self._session)
        self._panels = Panels(self._session, self._picture, self._theme, window.copy_text)
        self._last_frame = self._progress_due = time.monotonic()
        self._is_moving = False

    def run(self) -> None:
        window, session = self._window, self._session
        with self._resources, contextlib.suppress(KeyboardInterrupt):
            self._begin()
            draw_loading(session.live.path.name)
            self._ui.end()
            self._present(0)
            self._reload()
            while not session.take_request("close"):
                window.wait(0 if self._is_busy() else _LONGEST_SLEEP)
                if window.take_close_request():
                    session.quit()
                if (afresh := session.take_request("reload")) or self._watcher.take_change():
                    self._reload(afresh)
                if session.messages.expire():
                    window.redraw()
                if self._is_busy():
                    self._frame()

    def _is_busy(self) -> bool:
        playing = self._session.live.is_animated and not self._session.clock.paused
        return self._window.is_visible and bool(self._window.frames_due or self._is_moving or playing)

    def _reload(self, afresh: bool = False) -> None:
        session, started = self._session, time.time_ns()
        session.reload(afresh=afresh)
        self._watcher.follow(session.live.watched, started)
        self._window.redraw()

    def _frame(self) -> None:
        window, session, picture = self._window, self._session, self._picture
        time.sleep(max(self._last_frame + _SHORTEST_FRAME - time.monotonic(), 0))
        self._progress_due = time.monotonic() + _PROGRESS_AFTER
        known = picture.errors
        picture.prepare(session, window.pixel_size, self._on_warmed)
        revision = session.live.revision

        window.feed(self._ui.io)
        seconds = self._begin()
        if session.live.is_animated:
            session.clock.advance(seconds)
        motion = self._input.read()
        # A move that starts now must not count the time that the window slept.
        step = seconds if self._is_moving else min(seconds, 1 / 30)
        self._is_moving = session.controls.advance(motion, step, session.live.scene)
        if revision == session.live.revision:  # a change is drawn next frame, after its variants are warmed
            picture.update(session)
        if picture.errors and picture.errors != known:
            print(*picture.errors, sep="\n", file=sys.stderr, flush=True)
        if session.take_request("screenshot"):
            self._take_screenshot()
        self._panels.draw((*session.live.errors, *picture.errors))
        self._ui.end()
        self._present()
        if revision != session.live.revision:
            window.redraw()

    def _begin(self) -> float:
        window, now = self._window, time.monotonic()
        seconds, self._last_frame = now - self._last_frame, now
        self._session.controls.resize(*window.size)
        self._theme.rescale(window.ui_scale)
        self._ui.begin(window.size, window.pixel_size, seconds)
        return seconds

    def _present(self, progress: float | None = None) -> None:
        screen, (width, height) = self._window.ctx.screen, self._window.pixel_size
        # moderngl remembers the size that the window had when it opened.
        screen.viewport = screen.scissor = (0, 0, width, height)
        screen.use()
        self._picture.show(screen)
        self._ui.draw(screen)
        if progress is not None:
            for share, color in ((1, TRACK), (progress, ACCENT)):
                bar = (width // 3, height // 2, max(int(share * width / 3), 1), max(height // 90, 3))
                screen.clear(*color, viewport=bar)
        self._window.show_frame()

    def _on_warmed(self, done: int, total: int) -> None:
        """The panels stay as they were: a new ImGui frame would swallow a key, or let go of a slider."""
        if time.monotonic() > self._progress_due and done < total:
            self._present(done / total)
            self._window.wait(0)  # or the desktop calls the window hung
            self._window.redraw()
            self._progress_due = time.monotonic() + 0.1

    def _take_screenshot(self) -> None:
        session = self._session
        try:
            path = self._picture.save(session.live.path.stem)
        except InputError as error:
            session.messages.fail(error)
        else:
            session.messages.say(f"Saved {path.resolve()}")
