"""Keeping a software driver's threads busy. It shades vertices in the calling thread, and fills pixels in others.

Those idle until a flush hands them triangles, and each flush has a cost. So the vertex work between two flushes starts
short in every pass, and doubles. A huge cloud of points would queue faster than it is filled, at 150 bytes a point, so
it is drawn in parts that each wait for the last. No pixel changes.
"""

from collections.abc import Callable

from engine.gpu.drawing.stream import DrawStream
from engine.gpu.raw import RawGL

_FIRST_INDICES, _MOST_INDICES = 6_000, 96_000
_MOST_QUEUED_POINTS = 500_000


class FlushingDraws:
    def __init__(self, gl: RawGL, stream: DrawStream, draw: Callable[[int, int], None]) -> None:
        self._gl, self._stream, self._draw = gl, stream, draw
        self.start_pass()

    def start_pass(self) -> None:
        self._unflushed, self._limit = 0, _FIRST_INDICES

    def __call__(self, first: int, count: int) -> None:
        start = first
        for command, indices in enumerate(self._stream.indices_of(first, count), first + 1):
            self._unflushed += indices
            if indices > _MOST_QUEUED_POINTS and not self._stream.draws_triangles:
                self._draw(start, command - 1 - start)
                self._stream.draw_in_parts(command - 1, _MOST_QUEUED_POINTS, self._gl.Finish)
                start = command
            elif self._unflushed >= self._limit:
                self._draw(start, command - start)
                self._gl.Flush()
                start, self._unflushed, self._limit = command, 0, min(2 * self._limit, _MOST_INDICES)
        if start < first + count:
            self._draw(start, first + count - start)
