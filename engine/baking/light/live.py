"""Keeps a bake up to date with a scene that is being edited."""

import importlib.util
import math
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

from engine.baking.jobs import Bake, BakeQueue
from engine.baking.light.baker import LightBaker
from engine.baking.light.gathering.live import LiveGather
from engine.baking.light.inputs import Job, SunLight, Swatch
from engine.baking.light.packing import Baked, nothing_baked
from engine.baking.light.reader import SceneReader
from engine.core.arrays import Floats, Vec3
from engine.scene.material import Material
from engine.scene.scene import Scene

LABEL = "Baking light"
_NO_RAYS = "bounce light needs the embreex package, which is not installed; levels are drawn with direct light"
_REST = 0.25  # seconds without a change, after which a drag counts as over
_FIRST_FRAMES = 1.5  # seconds that are left to the window after a result from the disk
_LONGEST_DELAY = 5.0  # for light that never rests, as in a cycle of day and night


class Moment(NamedTuple):
    """What a frame knows of the light besides its scene. `sky` must be a new array when it changes."""

    sun: SunLight
    sky: Floats
    eye: Vec3 | None
    time: float
    measure_hooks: Callable[[], Mapping[Material, Swatch]]


class LiveLight:
    """`baked` is the latest result. It stays until the next one is whole, even across scenes, so nothing flashes."""

    def __init__(self) -> None:
        self.baked: Baked = nothing_baked()
        self.warning: str | None = None  # why the scene has no bounce light
        self.is_frozen = False  # then `update` starts no bake and takes none
        self.baker, self.gather = LightBaker(), LiveGather()
        self._reader, self._queue = SceneReader(), BakeQueue("light bake")
        self._bakes: list[tuple[Job, Bake[Baked]]] = []  # in the background, in order
        self._readying: tuple[Job, Bake[Baked]] | None = None
        self._job: Job | None = None
        self._posed: tuple[Job, float | None, Job] | None = None
        self._stamp: object = None
        self._sky: Floats | None = None
        # When changes that no job holds yet were seen.
        self._moved_at: float | None = None
        self._relit_at: tuple[float, float] | None = None  # the first and the last

    @property
    def refining(self) -> tuple[str, float] | None:
        if self.is_current:
            return self.gather.refining
        return LABEL, self._bakes[0][1].share_done if self._bakes else 0.0

    @property
    def is_current(self) -> bool:
        return not self._bakes and self._moved_at is None and self._relit_at is None

    def posed_job(self, time: float | None) -> Job:
        """The job of a current bake, with what clips move. `time` is None where nothing does."""
        assert self._job
        if not self._posed or self._posed[0] is not self._job or self._posed[1] != time:
            self._posed = self._job, time, self._reader.posed(self._job, time or 0.0)
        return self._posed[2]

    def update(
        self,
        scene: Scene,
        moment: Moment,
        background: bool = False,
        on_progress: Callable[[str, float], None] | None = None,
    ) -> None:
        """Call it once a frame."""
        if self.is_frozen:
            return
        now = self._note_changes(scene, moment.sun, moment.sky, background)
        if not background:
            self._stop_background_work()
        if job := self._next_job(scene, moment, now if background else math.inf):
            if background:
                self._submit(job)
            else:
                self._bake_now(job, on_progress)
        while self._bakes and self._bakes[0][1].future.done():
            job, bake = self._bakes.pop(0)
            self.baked = bake.future.result()
            if not self._bakes and self.baked.result and not self.baker.is_traced:
                # The result came from the disk. Without this, the first change of light would pay for the whole bake.
                self._queue.hold(_FIRST_FRAMES)
                self._readying = job, self._queue.submit(partial(self.baker.compute, job), patience=math.inf)

    def hold(self) -> None:
        """Leave the CPU to the caller until it has rested."""
        self._queue.hold(_REST)

    def paused(self) -> AbstractContextManager[None]:
        """Leaves the CPU to the caller."""
        return self._queue.paused()

    def release(self) -> None:
        self.gather.release()
        self._stop()

    def _submit(self, job: Job) -> None:
        """New geometry stops the bake in hand. New light waits for it, and replaces whatever else is waiting."""
        for earlier, bake in (*self._bakes, *filter(None, [self._readying])):
            bake.patience = min(bake.patience, _LONGEST_DELAY)
            if earlier.geometry is not job.geometry or not (bake.future.running() or bake.future.done()):
                bake.cancel()
        self._bakes = [each for each in self._bakes if not each[1].is_cancelled]
        self._bakes.append((job, self._queue.submit(partial(self.baker.bake, job))))

    def _stop(self) -> None:
        self._queue.stop()
        self._bakes, self._readying = [], None

    def _note_changes(self, scene: Scene, sun: SunLight, sky: Floats, background: bool) -> float:
        now, reader = time.monotonic(), self._reader
        moved, stamp = reader.geometry_changed(scene, leaves_out_props=not background), (sun, reader.light_stamp(scene))
        relit = stamp != self._stamp or sky is not self._sky
        if moved:
            self._moved_at = now
        if relit:
            self._relit_at = self._relit_at[0] if self._relit_at else now, now
            self._stamp, self._sky = stamp, sky
        if (moved or relit) and self.baked.placement.any():
            self.hold()
        return now

    def _next_job(self, scene: Scene, moment: Moment, now: float) -> Job | None:
        reader, focus = self._reader, self.baked.focus
        rebuild = not reader.has_read(scene) or (self._moved_at is not None and now - self._moved_at > _REST)
        relight = self._relit_at and (now - self._relit_at[1] > _REST or now - self._relit_at[0] > _LONGEST_DELAY)
        has_left = bool(focus.step) and not self._bakes and focus.moved_to(moment.eye) != focus
        if not (rebuild or reader.doors_changed(moment.time) or relight or has_left):
            return None
        self._relit_at, reader.swatches = None, moment.measure_hooks()
        if rebuild or reader.materials_need_rays():
            reader.read_geometry(scene, moment.time)
            self._moved_at, self._stamp = None, (moment.sun, reader.light_stamp(scene))
            self.warning = None if importlib.util.find_spec("embreex") else _NO_RAYS
        if self.warning:
            return None
        job, last = reader.job(scene, moment.sun, moment.sky, moment.eye), self._job
        self._job = job
        return None if last and _is_same(job, last) and not has_left else job

    def _stop_background_work(self) -> None:
        if self._bakes:
            self._job, self._relit_at = None, (0.0, 0.0)  # bake it again, here
        if self._bakes or self._readying:
            self._stop()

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
    same_light = (a.sun, a.lamps, a.air, a.bounces) == (b.sun, b.lamps, b.air, b.bounces)
    return job.geometry is last.geometry and a.sky is b.sky and job.finishes == last.finishes and same_light
