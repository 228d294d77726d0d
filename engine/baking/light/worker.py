"""Bakes on a thread, so that the window keeps drawing."""

import contextlib
import threading
import time
from collections.abc import Iterator

from engine.baking.light.baker import LightBaker
from engine.baking.light.inputs import Job
from engine.baking.light.packing import Baked

_FIRST_FRAMES = 1.5  # seconds
_LONGEST_WAIT = 10.0  # seconds of one bake, so that a scene which never rests still gets its light


class _GivenUpError(Exception):
    pass


class Worker:
    """Bakes the latest job. New geometry stops the bake in hand, and new light waits for it."""

    def __init__(self, baker: LightBaker) -> None:
        self._baker = baker
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._waiting: Job | None = None
        self._result: Baked | BaseException | None = None
        self._fraction: float | None = None
        self._resume_at = self._patience = 0.0
        self._stopping = self._is_paused = False

    @property
    def progress(self) -> float | None:
        """None when every job is baked and taken."""
        with self._lock:
            return self._fraction or 0.0 if self._waiting or self._result else self._fraction

    def submit(self, job: Job) -> None:
        with self._lock:
            self._waiting = job
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="light bake", daemon=True)
                self._thread.start()

    def hold(self, seconds: float) -> None:
        """Leave the CPU to the window for a while."""
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """A result may still come from the disk."""
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False

    def take(self) -> Baked | None:
        with self._lock:
            result, self._result = self._result, None
        if isinstance(result, BaseException):
            raise result
        return result

    def stop(self) -> None:
        """Give up all work, and wait for the thread to end."""
        self._stopping = True
        if thread := self._thread:
            thread.join()
        self._stopping, self._waiting, self._result = False, None, None

    def _run(self) -> None:
        while job := self._next():
            try:
                with contextlib.suppress(_GivenUpError):
                    self._bake(job)
            except BaseException as error:  # `take` raises it in the thread that draws
                self._finish(error)

    def _next(self) -> Job | None:
        with self._lock:
            job, self._waiting = None if self._stopping else self._waiting, None
            self._fraction, self._thread = (0.0, self._thread) if job else (None, None)
            return job

    def _bake(self, job: Job) -> None:
        def report(fraction: float) -> None:
            self._fraction = fraction
            self._yield(job)

        self._patience = _LONGEST_WAIT
        self._wait_out_hold()  # even reading the cache takes a core from the frame that shows the change
        self._finish(self._baker.bake(job, report))
        if not self._baker.is_traced and not self._waiting:
            # The result came from the disk. Without this, the first change of light would pay for the whole bake.
            self.hold(_FIRST_FRAMES)
            self._baker.compute(job, lambda _: self._yield(job))

    def _finish(self, result: Baked | BaseException) -> None:
        with self._lock:
            self._result, self._fraction = result, None

    def _yield(self, job: Job) -> None:
        while not self._stopping and self._is_paused:
            time.sleep(0.05)
        self._wait_out_hold()
        if self._stopping or ((waiting := self._waiting) and waiting.geometry is not job.geometry):
            raise _GivenUpError

    def _wait_out_hold(self) -> None:
        while not self._stopping and self._patience > 0 and time.monotonic() < self._resume_at:
            time.sleep(0.02)
            if self._fraction is not None or self._waiting:  # nobody waits for work that only readies a relight
                self._patience -= 0.02
