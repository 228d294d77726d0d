"""The level's picture, kept between frames so that the panels can change without it being drawn again."""

import itertools
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import moderngl
from PIL import Image

from engine.core.diagnostics import Diagnostic
from engine.core.files import replacing
from engine.render.settings import Stats
from engine.viewer.live_level import as_diagnostics
from engine.viewer.session import Session


class Picture:
    """`errors` is why the last attempt to draw failed. The picture from before it is still there."""

    def __init__(self, ctx: moderngl.Context, size: tuple[int, int]) -> None:
        self._ctx = ctx
        self._target = self._new_target(size)
        self._drawn: tuple[object, ...] | None = None
        self._prepared = -1
        self.errors: tuple[Diagnostic, ...] = ()
        self.stats: Stats | None = None
        self.frame_times: deque[float] = deque(maxlen=120)

    def _new_target(self, size: tuple[int, int]) -> moderngl.Framebuffer:
        target = self._ctx.framebuffer(self._ctx.renderbuffer(size))
        target.clear(0.13, 0.14, 0.16, 1)
        return target

    def prepare(self, session: Session, size: tuple[int, int], progress: Callable[[int, int], None] | None) -> None:
        """Warm whatever the last change calls for."""
        if size != self._target.size:
            self.release()
            self._target, self._drawn = self._new_target(size), None
        if self._prepared != session.live.revision:
            self._prepared, self.errors = session.live.revision, ()
            try:
                session.renderer.prepare(session.live.scene, target=self._target, progress=progress)
            except Exception as error:
                self.errors = as_diagnostics(error, session.live.path)

    def update(self, session: Session) -> None:
        state = (session.live.revision, session.controls.camera, session.clock.time if session.live.is_animated else 0)
        if state == self._drawn or self.errors:
            return
        self._drawn, started = state, time.perf_counter()
        try:
            self.stats = session.renderer.render(
                session.live.scene, session.controls.camera, session.clock.time, target=self._target
            )
        except Exception as error:
            self.errors = as_diagnostics(error, session.live.path)
        self._ctx.finish()  # or the time would be that of queueing the commands
        self.frame_times.append(time.perf_counter() - started)

    def show(self, screen: moderngl.Framebuffer) -> None:
        self._ctx.copy_framebuffer(screen, self._target)

    def save(self, stem: str) -> Path:
        """As the first free `STEM-001.png` in the current folder."""
        path = next(path for number in itertools.count(1) if not (path := Path(f"{stem}-{number:03}.png")).exists())
        image = Image.frombytes("RGB", self._target.size, self._target.read(), "raw", "RGB", 0, -1)
        with replacing(path) as file:
            image.save(file, "PNG")
        return path

    def release(self) -> None:
        for resource in (self._target, *self._target.color_attachments):
            resource.release()
