import threading

import pytest

from engine.viewer.live.worker import Worker


def counting(steps):
    for step in range(3):
        steps.append(step)
        yield None


def test_a_pause_gives_the_window_a_frame_and_asks_for_the_next():
    steps, wakes = [], []
    worker = Worker(lambda: wakes.append(len(steps)))
    worker.start(counting(steps))
    worker.advance()
    worker.advance()
    assert (steps, wakes, worker.is_busy) == ([0, 1], [1, 2], True)
    worker.advance(patience=None)
    assert (steps, worker.is_busy) == ([0, 1, 2], False)


def test_work_runs_on_another_thread_and_its_result_or_error_comes_back():
    def task():
        assert (yield threading.get_ident) != threading.get_ident()
        yield lambda: 1 / 0

    worker = Worker(lambda: None)
    worker.start(task())
    with pytest.raises(ZeroDivisionError):
        worker.advance(patience=None)
    assert not worker.is_busy
