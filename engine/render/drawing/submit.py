"""Recording a pass's draws as GL calls, and replaying them."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.gpu.blocks import FRAME_BINDING, new_block
from engine.gpu.context import Device
from engine.gpu.drawing.flushing import FlushingDraws
from engine.gpu.drawing.recording import Call, Pipeline, Recorder, replay
from engine.gpu.drawing.stream import DrawStream
from engine.gpu.raw import GL
from engine.gpu.state import DrawState, state_bindings
from engine.gpu.targets import Rect, Target
from engine.render.drawing.draw_lists import DrawLists, Run
from engine.render.materials.mesh_pass import MeshPass
from engine.render.view import VIEW_FLOATS, View

_CLEARING = Pipeline(state_bindings(DrawState()))
_ONE_PIXEL = 0, 0, 1, 1
_ANY_SAMPLES_PASSED = int(GL.ANY_SAMPLES_PASSED)
_FRAMEBUFFER, _COLOR_AND_DEPTH = int(GL.FRAMEBUFFER), GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT


class Recording(NamedTuple):
    """The calls that follow a change to the `first` pipeline, and leave the `last` one set."""

    first: Pipeline
    last: Pipeline
    calls: list[Call]
    draw_calls: int


class _Scope(partial[object]):
    """A call that is made on leaving a `with` block."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self()


class Submitter:
    """Makes every GL call of a frame's passes, and counts the draws and the driver's time.

    `values` are the frame block's. They reach the GPU with the next `use_view`.
    """

    def __init__(self, device: Device, stream: DrawStream) -> None:
        self.gl, self._device, self._stream = device.gl, device, stream
        self.recorder, self.lists = Recorder(device.gl), DrawLists(stream)
        block, self._buffer = new_block(device.ctx, "frame.glsl")
        self.values, self._floats = block[0], block.view(np.float32)
        # A software driver's threads compete for this thread's core, so there only its own time counts.
        self.clock = time.thread_time if device.profile.is_software else time.perf_counter
        self.is_rehearsal = False  # then every draw and clear touches one pixel
        self.draw_calls, self.driver_seconds = 0, 0.0
        self.has_work = False  # set by every draw, clear and copy
        self._current: Pipeline | None = None

    def start_frame(self) -> None:
        profile, stream = self._device.profile, self._stream
        self._is_indirect = profile.indirect_draws
        self._draw = stream.draw_indirect if profile.indirect_draws else stream.draw_each
        self._flushing = FlushingDraws(self.gl, stream, self._draw) if profile.flush_between_draws else None
        self.draw_calls, self.driver_seconds, self._current = 0, 0.0, None
        self.gl.Enable(GL.SCISSOR_TEST)  # moderngl switches it off whenever it binds a framebuffer
        self._buffer.bind_to_uniform_block(FRAME_BINDING)
        stream.bind()

    def set_values(self, block: Floats) -> None:
        self._floats[:] = block

    def use_view(self, view: View, eye: Floats | None = None) -> None:
        """`eye` is what shaders take for the camera's position, where that is not the view's own."""
        self._floats[:VIEW_FLOATS] = view.floats
        if eye is not None:
            self._floats[VIEW_FLOATS - 3 : VIEW_FLOATS] = eye
        self._buffer.orphan()  # so that no earlier draw is waited for
        self._buffer.write(self._floats)

    def use_target(self, target: Target, viewport: Rect | None = None, scissor: Rect | None = None) -> None:
        self.gl.BindFramebuffer(_FRAMEBUFFER, target.name)
        self.gl.Viewport(*(viewport := viewport or target.rect))
        self.gl.Scissor(*(_ONE_PIXEL if self.is_rehearsal else scissor or viewport))
        if self._flushing:
            self._flushing.start_pass()

    def use_pipeline(self, pipeline: Pipeline) -> None:
        if pipeline is not self._current:
            replay(self.recorder.transition(self._current, pipeline))
            self._current = pipeline

    def forget_pipeline(self) -> None:
        """Call it after anything else has changed the GL state."""
        self._current = None

    def clear(self, red: float = 0, green: float = 0, blue: float = 0, alpha: float = 0, *, depth: bool = True) -> None:
        """Clears the colour and the depth of the target, within its scissor rectangle."""
        self.use_pipeline(_CLEARING)
        self.gl.ClearColor(red, green, blue, alpha)
        self.in_driver(self.gl.Clear, _COLOR_AND_DEPTH if depth else GL.COLOR_BUFFER_BIT)

    def clear_if_blank(self, target: Target, value: float) -> None:
        """Fills all of a new target, even in a rehearsal."""
        if target.is_blank:
            self.use_target(target)
            self.gl.Scissor(*target.rect)
            self.clear(value, value, value, value)

    def build_mipmaps(self, target: Target, last_level: int) -> None:
        assert target.color
        if target.is_blank or not self.is_rehearsal:
            self.in_driver(target.color.build_mipmaps, 0, last_level)
        target.is_blank = False

    def counting(self, query: int) -> "_Scope":
        """Notes in the query whether any draw in the scope passes the depth test."""
        self.gl.BeginQuery(_ANY_SAMPLES_PASSED, query)
        return _Scope(self.gl.EndQuery, _ANY_SAMPLES_PASSED)

    def only_if(self, query: int | None) -> "_Scope":
        """The GPU skips the draws in the scope unless the query counted some. A rehearsal skips nothing."""
        if query is None or self.is_rehearsal:
            return _Scope(tuple)
        self.in_driver(self.gl.BeginConditionalRender, query, GL.QUERY_WAIT)
        return _Scope(self.gl.EndConditionalRender)

    def draw(self, runs: Iterable[Run], mesh_pass: MeshPass) -> None:
        self.play(self.record(runs, mesh_pass))

    def record(self, runs: Iterable[Run], mesh_pass: MeshPass) -> Recording | None:
        """Neighbouring runs that have the same pipeline in this pass become one draw. Returns None for no draws."""
        draws: list[list[Any]] = []
        last, end = None, -1
        for bucket, start, stop in runs:
            if pipeline := bucket.pipelines.get(mesh_pass):
                if pipeline is last and start == end:
                    draws[-1][2] = stop
                else:
                    draws.append([last := pipeline, start, stop])
                end = stop
        if last is None:
            return None
        calls: list[Call] = []
        transition, draw, previous = self.recorder.transition, self._flushing or self._draw, draws[0][0]
        for pipeline, start, stop in draws:
            if pipeline is not previous:
                calls += transition(previous, previous := pipeline)
            calls.append(partial(draw, start, stop - start))
        count = len(draws) if self._is_indirect else sum(1 for _, a, b in draws for _ in self._stream.calls(a, b - a))
        return Recording(draws[0][0], last, calls, count)

    def play(self, recording: Recording | None) -> None:
        if recording:
            self.use_pipeline(recording.first)
            self.in_driver(replay, recording.calls)
            self._current = recording.last
            self.draw_calls += recording.draw_calls

    def in_driver(self, work: Callable[..., object], *arguments: object) -> None:
        """Calls `work`, whose time counts as the driver's. A software driver shades vertices in this thread."""
        started = self.clock()
        work(*arguments)
        self.driver_seconds += self.clock() - started
        self.has_work = True

    def release(self) -> None:
        self._buffer.release()
