"""Runs the slow parts of a task on another thread, and the rest between the window's frames."""

import sys
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from typing import Any

# A task yields a function to have it run in the background, and gets its result or its exception back.
# It yields None to let the window draw a frame.
Task = Generator[Callable[[], Any] | None, Any, None]

# Each call into C gives up Python's lock, and a frame makes hundreds. By default each would then wait 5 ms for it.
_SWITCH_SECONDS = 0.0002


class Worker:
    """One task at a time. `wake` is called, from either thread, when `advance` has something to do."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._task: Task | None = None
        self._job: Future[Any] = Future()
        self._waking = threading.Lock()

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def start(self, task: Task) -> None:
        sys.setswitchinterval(min(sys.getswitchinterval(), _SWITCH_SECONDS))
        self._task, self._job = task, Future()
        self._job.set_result(None)

    def advance(self, patience: float | None = 0) -> None:
        """Carry the task on, waiting up to `patience` seconds for each background part. None waits to the end."""
        while (task := self._task) and wait([self._job], patience).done:
            self._task = None  # stays so if the task ends or raises
            try:
                work = task.throw(error) if (error := self._job.exception()) else task.send(self._job.result())
            except StopIteration:
                return
            self._task, self._job = task, Future()
            if work:
                # A daemon, so that closing the window does not wait for a long load.
                threading.Thread(target=self._run, args=(work, self._job), name="worker", daemon=True).start()
                continue
            self._job.set_result(None)
            if patience is not None:
                self._wake()
                return

    def close(self) -> None:
        """`wake` is not called after this."""
        with self._waking:
            self._task, self._wake = None, lambda: None

    def _run(self, work: Callable[[], Any], job: Future[Any]) -> None:
        try:
            job.set_result(work())
        except BaseException as error:
            job.set_exception(error)
        with self._waking:
            self._wake()
