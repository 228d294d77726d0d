"""Keeps a bake up to date with a scene that is being edited."""

import importlib.util
import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from engine.baking.light.baker import LightBaker
from engine.baking.light.inputs import Job
from engine.baking.light.packing import Baked, nothing_baked
from engine.baking.light.reader import SceneReader, TooLargeError
from engine.baking.light.worker import Worker
from engine.core.arrays import Floats, Vec3
from engine.scene.scene import Scene

LABEL = "Baking light"
_REST = 0.25  # seconds without a change, after which a drag counts as over
_LONGEST_DELAY = 5.0  # for light that never rests, as in a cycle of day and night


class LiveLight:
    """`baked` is the latest result. It stays until the next one is whole, even across scenes, so nothing flashes."""

    def __init__(self) -> None:
        self.baked: Baked = nothing_baked()
        self.warning: str | None = None  # why the scene has no bounce light
        self.is_frozen = False  # then `update` starts no bake and takes none
        self.baker = LightBaker()
        self._reader, self._worker = SceneReader(), Worker(self.baker)
        self._job: Job | None = None
        self._stamp: object = None
        self._sky: Floats | None = None
        # When changes that no job holds yet were seen.
        self._moved_at: float | None = None
        self._relit_at: tuple[float, float] | None = None  # the first and the last

    @property
    def refining(self) -> tuple[str, float] | None:
        progress = self._worker.progress
        if progress is None and self._moved_at is None and self._relit_at is None:
            return None
        return LABEL, progress or 0.0

    def update(
        self,
        scene: Scene,
        sun: tuple[Vec3, Vec3],
        sky: Floats,
        background: bool = False,
        on_progress: Callable[[str, float], None] | None = None,
    ) -> None:
        """Call it once a frame. `sun` is a direction and a linear colour. `sky` must be a new array when it changes."""
        if self.is_frozen:
            return
        now = self._note_changes(scene, sun, sky)
        if not background:
            self._stop_background_work()
        if job := self._next_job(scene, sun, sky, now if background else math.inf, background):
            if background:
                self._worker.submit(job)
            else:
                self._bake_now(job, on_progress)
        self.baked = self._worker.take() or self.baked

    def hold(self) -> None:
        """Leave the CPU to the caller until it has rested."""
        self._worker.hold(_REST)

    def paused(self) -> AbstractContextManager[None]:
        """Leaves the CPU to the caller."""
        return self._worker.paused()

    def release(self) -> None:
        self._worker.stop()

    def _note_changes(self, scene: Scene, sun: tuple[Vec3, Vec3], sky: Floats) -> float:
        now, reader = time.monotonic(), self._reader
        moved, stamp = reader.geometry_changed(scene), (sun, reader.light_stamp(scene))
        relit = stamp != self._stamp or sky is not self._sky
        if moved:
            self._moved_at = now
        if relit:
            self._relit_at = self._relit_at[0] if self._relit_at else now, now
            self._stamp, self._sky = stamp, sky
        if (moved or relit) and self.baked.placement.any():
            self.hold()
        return now

    def _next_job(self, scene: Scene, sun: tuple[Vec3, Vec3], sky: Floats, now: float, background: bool) -> Job | None:
        reader = self._reader
        rebuild = not reader.has_read(scene) or (self._moved_at is not None and now - self._moved_at > _REST)
        relight = self._relit_at and (now - self._relit_at[1] > _REST or now - self._relit_at[0] > _LONGEST_DELAY)
        if not rebuild and not relight:
            return None
        self._relit_at = None
        if rebuild or reader.materials_need_rays():
            self._moved_at, self.warning = None, self._read_geometry(scene, background)
            self._stamp = sun, reader.light_stamp(scene)
        if self.warning:
            self._worker.stop()
            self.baked, self._job = nothing_baked(), None
            return None
        job, last = reader.job(scene, *sun, sky), self._job
        self._job = job
        return None if last and _is_same(job, last) else job

    def _read_geometry(self, scene: Scene, background: bool) -> str | None:
        try:
            self._reader.read_geometry(scene, with_moved_props=background)
        except TooLargeError as error:
            return f"{error} at most; it is drawn with direct light"
        if importlib.util.find_spec("embreex") is None:
            return "bounce light needs the embreex package, which is not installed; levels are drawn with direct light"
        return None

    def _stop_background_work(self) -> None:
        if self._worker.progress is not None:
            self._job, self._relit_at = None, (0.0, 0.0)  # bake it again, here
        self._worker.stop()

    def _bake_now(self, job: Job, on_progress: Callable[[str, float], None] | None) -> None:
        def report(fraction: float) -> None:
            if on_progress:
                on_progress(LABEL, fraction)

        try:
            self.baked = self.baker.bake(job, report)
        except BaseException:  # such as Ctrl+C: the next frame must try again
            self._job, self._relit_at = None, (0.0, 0.0)
            raise
        report(1.0)


def _is_same(job: Job, last: Job) -> bool:
    a, b = job.lights, last.lights
    same_light = (a.sun_direction, a.sun_color, a.lamps) == (b.sun_direction, b.sun_color, b.lamps) and a.sky is b.sky
    return job.geometry is last.geometry and job.finishes == last.finishes and same_light
