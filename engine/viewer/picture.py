"""The level's picture, kept between frames so that the panels can change without it being drawn again."""

import itertools
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import moderngl
from PIL import Image

from engine.core.diagnostics import Diagnostic, InputError
from engine.core.files import replacing
from engine.render.sampling import STILL_SAMPLES
from engine.render.settings import PassTime, Stats
from engine.viewer.live.loading import as_diagnostics
from engine.viewer.overlays.outline import SCREEN_VERTEX, Outline
from engine.viewer.session import Session

_SLOWEST_FRAME = 0.08  # seconds. With the panels, that is 10 frames a second
_SCALES = (1, 0.7, 0.5, 0.35, 0.25)  # few, since each needs targets of its own
_EARLY_SCALE = 0.5
_REST_SECONDS = 0.25  # after the camera's last move, before the picture is drawn in full
_REFINE_SECONDS = 0.3
_FRAMES_IN_FLIGHT = 2  # a GPU is seldom further behind the window than this
_COPY_FRAGMENT = """#version 330 core
uniform sampler2D u_picture;
in vec2 v_uv;
out vec4 out_color;
void main() {
    out_color = vec4(texture(u_picture, v_uv).rgb, 1.0);
}
"""


class Picture:
    """While the camera moves, a picture that is slow to draw is drawn smaller and stretched. At rest it settles, one
    sample a frame, into the still that `render` gives.

    `errors` is why the last attempt to draw failed. The picture from before it is still there.
    """

    def __init__(self, ctx: moderngl.Context, session: Session) -> None:
        self.errors: tuple[Diagnostic, ...] = ()
        self.stats: Stats | None = None
        self.frame_times: deque[float] = deque(maxlen=120)
        self.scale: float = 1  # of the picture that is shown
        self._ctx, self._session = ctx, session
        self._copy = ctx.vertex_array(ctx.program(vertex_shader=SCREEN_VERTEX, fragment_shader=_COPY_FRAGMENT), [])
        self._outline = Outline(ctx)
        self._size = (1, 1)
        self._targets: dict[float, moderngl.Framebuffer] = {}
        self._seconds: dict[float, deque[float]] = {scale: deque(maxlen=3) for scale in _SCALES}
        self._prepared: tuple[object, ...] = ()
        self._drawn: tuple[object, ...] = ()
        self._selected: tuple[object, ...] = ()
        self._outlined: tuple[object, ...] = ()
        self._revision = -1
        self._camera = session.controls.view
        self._moved_at = self._drawn_at = 0.0
        self._changed_at = 0.0  # by the camera, an edit or the time
        self._steps: Iterator[Stats] | None = None  # the samples that are left
        self._is_rough = self._was_refining = False  # a rough picture was drawn while things changed
        self._recent: deque[Stats | None] = deque([None], maxlen=_FRAMES_IN_FLIGHT + 1)  # one for each window frame

    @property
    def passes(self) -> list[PassTime]:
        """Of the picture that was shown a few frames ago, since asking waits until the GPU has finished that one."""
        return stats.passes if (stats := self._recent[0]) else []

    @property
    def is_unfinished(self) -> bool:
        """It should be drawn again although nothing has changed: in full, with what was baked, or one more sample."""
        now = time.monotonic()
        if self.errors or self._is_rough:
            return not self.errors and now > max(self._moved_at, self._changed_at) + _REST_SECONDS
        if self._was_refining:  # drawing takes time from the bake, so a slow picture is drawn less often
            return now > self._drawn_at + max(_REFINE_SECONDS, 3 * self.frame_times[-1])
        return self._steps is not None and now > self._changed_at + _REST_SECONDS

    def prepare(self, size: tuple[int, int], progress: Callable[[int, int], None] | None) -> None:
        """Warm the shaders of a new scene, or of new options."""
        live, renderer = self._session.live, self._session.renderer
        camera = self._session.controls.camera
        self._resize(size)
        if self._revision != live.revision:
            self._revision, self.errors = live.revision, ()
        state = (
            live.scene,
            renderer.quality,
            renderer.transparency,
            renderer.unlit,
            renderer.debug,
            bool(camera.aperture),
        )
        if state != self._prepared and self._session.has_view:
            self._prepared, renderer.expects_samples = state, STILL_SAMPLES
            try:
                target = self._target(self.scale if self.stats else 1)
                renderer.prepare(live.scene, camera, target=target, progress=progress)
            except Exception as error:
                self.errors = as_diagnostics(error, live.path)

    def warm_spare(self) -> None:
        """Warm the shaders of one of the other looks, if one has been loaded."""
        spares = self._session.live.spares
        if scene := spares.cold:
            with suppress(InputError):  # it is reported when the look is shown
                self._session.renderer.effect_errors(scene)
                self._session.renderer.prepare_spare(scene, self._target(_SCALES[-1]))  # not where the samples add up
            spares.mark_warm()

    def draw_draft(self, size: tuple[int, int]) -> None:
        """A fault is left for the real picture to report."""
        session = self._session
        self._resize(size)
        with suppress(InputError):
            session.renderer.draw_draft(session.live.scene, session.starting_camera(), self._target(1))

    def draw_early(self, size: tuple[int, int]) -> None:
        """A glimpse while the rest of the shaders are warmed. A fault is left for the real picture to report."""
        session, scale = self._session, _EARLY_SCALE if self._session.renderer.is_software else 1
        self._resize(size)
        with suppress(InputError):
            session.renderer.draw_early(session.live.scene, session.starting_camera(), self._target(scale))
            self.scale = scale

    def update(self, *, in_full: bool = False) -> None:
        session, live, camera = self._session, self._session.live, self._session.controls.view
        if not session.has_view:
            return
        if camera is not self._camera:
            self._camera, self._moved_at = (
                camera,
                time.monotonic() if self.stats and self._drawn[3:] == (live.scene,) else 0,
            )
        state = (live.revision, camera, session.clock.time if live.is_animated else 0, live.scene)
        is_new, now = state != self._drawn, time.monotonic()
        if not self.errors and (is_new or self.is_unfinished or (in_full and self._is_rough)):
            if is_new or self._is_rough or self._was_refining:
                is_moving = not in_full and now < self._moved_at + _REST_SECONDS
                self._begin(is_moving=is_moving, is_changing=is_moving or (is_new and not in_full))
            self._drawn, self._changed_at = state, now if is_new else self._changed_at
            self._draw()
        self._recent.append(self.stats)
        items = session.editor.items if "panels" in session.panels.shown else []
        selected = (items, live.revision, live.scene, session.clock.time if self._outline.is_animated else None)
        if self._selected != selected:
            self._selected = selected
            self._outline.select(session.editor.rows(items), session.clock.time)
        if self._outlined != (outlined := (selected, camera, self._size)):
            self._outlined = outlined
            self._outline.update(camera, self._size)

    def show(self, screen: moderngl.Framebuffer, ui_scale: float) -> None:
        picture = self._target(self.scale).color_attachments[0]
        screen.use()
        self._ctx.enable_only(moderngl.NOTHING)
        picture.filter = (moderngl.NEAREST if self.scale == 1 else moderngl.LINEAR,) * 2  # type: ignore[union-attr]
        picture.use(0)  # type: ignore[union-attr]
        self._copy.render(vertices=3)
        self._outline.draw(screen, round(2 * ui_scale))

    def save(self, stem: str) -> Path:
        """As the first free `STEM-001.png` in the current folder."""
        self._session.controls.slide = 0  # a screenshot has no panels to clear
        self.update(in_full=True)
        path = next(path for number in itertools.count(1) if not (path := Path(f"{stem}-{number:03}.png")).exists())
        image = Image.frombytes("RGB", self._size, self._target(1).read(), "raw", "RGB", 0, -1)
        with replacing(path) as file:
            image.save(file, "PNG")
        return path

    def release(self) -> None:
        self._release_targets()
        for resource in (self._outline, self._copy.program, self._copy):
            resource.release()

    def _resize(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._release_targets()
            self._size, self._drawn, self.scale, self._steps = size, (), 1, None

    def _begin(self, *, is_moving: bool, is_changing: bool) -> None:
        """The first of several samples has only a part of each shadow's softness, so what changes gets a lone one."""
        session, renderer = self._session, self._session.renderer
        self.scale, settles = self._scale_for_moving() if is_moving else 1, renderer.quality == "high"
        self._is_rough = is_changing and (settles or self.scale < 1)
        shot, target = (session.live.scene, self._camera, session.clock.time), self._target(self.scale)
        samples = STILL_SAMPLES if settles and not is_changing else 1
        self._steps = renderer.settle(*shot, target=target, samples=samples)

    def _draw(self) -> None:
        """The next sample, if one is left."""
        session, renderer, started = self._session, self._session.renderer, time.perf_counter()
        try:
            if (stats := next(self._steps or iter(()), None)) is None:
                self._steps, self._was_refining = None, False
                return
            self.stats, self._was_refining = stats, renderer.refining is not None
        except Exception as error:
            self.errors, self._steps = as_diagnostics(error, session.live.path), None
        if renderer.is_software:  # its frame is the time that it takes to fill the pixels. A GPU must not be stalled
            self._ctx.finish()
        self.frame_times.append(time.perf_counter() - started)
        self._seconds[self.scale].append(self.frame_times[-1])
        self._drawn_at = time.monotonic()

    def _scale_for_moving(self) -> float:
        """One size smaller when frames are too slow, and one larger when that would be quick enough."""
        index, seconds = _SCALES.index(self.scale), min(self._seconds[self.scale], default=0)
        if seconds > _SLOWEST_FRAME:
            quick = (scale for scale in _SCALES[index + 1 :] if seconds * (scale / self.scale) ** 1.5 < _SLOWEST_FRAME)
            return next(quick, _SCALES[-1])
        larger = _SCALES[max(index - 1, 0)]
        slowest = max(self._seconds[self.scale], default=0)
        return larger if slowest * (larger / self.scale) ** 2 < _SLOWEST_FRAME else self.scale

    def _target(self, scale: float) -> moderngl.Framebuffer:
        if scale not in self._targets:
            width, height = (max(round(side * scale), 1) for side in self._size)
            texture = self._ctx.texture((width, height), 4)
            texture.repeat_x = texture.repeat_y = False
            self._targets[scale] = self._ctx.framebuffer(texture)
            self._targets[scale].clear(0.13, 0.14, 0.16, 1)
        return self._targets[scale]

    def _release_targets(self) -> None:
        for target in self._targets.values():
            for resource in (target, *target.color_attachments):
                resource.release()
        self._targets = {}
