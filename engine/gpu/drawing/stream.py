"""What a frame sends to the GPU for all of its views: instances, and the indirect commands that draw them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.gpu.context import Device
from engine.gpu.drawing.recording import Command
from engine.gpu.raw import GL, address

# An instance is three matrix rows, its LOD fade, its deformation in the pose table, its row in a material page, and its
# random number.
FADE, POSE, MATERIAL, RANDOM, INSTANCE_FLOATS = 12, 13, 14, 15, 16
IDENTITY_INSTANCE = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0)
# The columns of a command, in GL's own layout.
INDEX_COUNT, INSTANCE_COUNT, FIRST_INDEX, BASE_VERTEX, FIRST_INSTANCE = range(5)
_INSTANCE_BYTES, _COMMAND_BYTES = 4 * INSTANCE_FLOATS, 20
_LOCATIONS = range(8, 12)  # as in instance.glsl
_FLOAT, _UNSIGNED_INT = int(GL.FLOAT), int(GL.UNSIGNED_INT)
_MODES = {1: 0x0000, 2: 0x0001, 3: int(GL.TRIANGLES)}  # by corners: GL_POINTS and GL_LINES


class _Runs(NamedTuple):
    """Chunks that follow one another with the same instance, which OpenGL 3.3 can draw in one call."""

    ends: list[int]  # for each command, the end of its run
    counts: Ints
    offsets: Ints  # in bytes
    base_vertices: Ints


def _runs_of(commands: Ints, *columns: Floats | Ints | None) -> _Runs:
    """`columns` have all that tells two instances apart."""
    is_single, heads = commands[:, INSTANCE_COUNT] == 1, commands[:, FIRST_INSTANCE]
    joins = is_single[1:] & is_single[:-1] & (np.diff(commands[:, FIRST_INDEX]) != 0)
    for column in columns:
        joins &= True if column is None else np.diff(column.take(heads)) == 0
    ends = np.append(np.flatnonzero(~joins) + 1, len(commands))
    counts, bases = (np.ascontiguousarray(commands[:, n], np.int32) for n in (INDEX_COUNT, BASE_VERTEX))
    offsets = 4 * commands[:, FIRST_INDEX].astype(np.intp)
    return _Runs(ends.repeat(np.diff(ends, prepend=0)).tolist(), counts, offsets, bases)


class DrawStream:
    def __init__(self, device: Device) -> None:
        self._gl, self._device = device.gl, device
        self._instances = device.ctx.buffer(reserve=_INSTANCE_BYTES, dynamic=True)
        self._command_buffer = device.ctx.buffer(reserve=_COMMAND_BYTES, dynamic=True)
        self._commands: Ints = np.zeros((0, 5), np.int32)
        self._find_runs = partial(_runs_of, self._commands)
        self._runs: _Runs | None = None
        self.uploads = 0
        self._mode = _MODES[3]

    def choosing(self, corners: int) -> tuple[Command, ...]:
        """The commands that make later draws join this many indices at a time."""
        return ((setattr, self, "_mode", _MODES[corners]),)

    def attach(self) -> None:
        """Makes the bound vertex array read its instances from here."""
        self._gl.BindBuffer(GL.ARRAY_BUFFER, self._instances.glo)
        for location in _LOCATIONS:
            self._gl.EnableVertexAttribArray(location)
            self._gl.VertexAttribDivisor(location, 1)
        self._point_at(0)

    def send(self, commands: Ints, records: Floats, rows: Ints, materials: Floats, fades: Floats | None) -> None:
        """The instances are these rows of `records`, each with its material and its fade."""
        size = len(rows) * _INSTANCE_BYTES
        if size > self._instances.size:
            self._instances.orphan(size * 3 // 2)
        instances = self._gl.map_for_writing(self._instances.glo, size).reshape(-1, INSTANCE_FLOATS)
        try:
            records.take(rows, axis=0, out=instances, mode="clip")  # "raise" would make a copy
            instances[:, MATERIAL] = materials
            if fades is not None:
                instances[:, FADE] = fades
        finally:
            self._gl.UnmapBuffer(GL.ARRAY_BUFFER)
        self._commands, self._runs = commands, None
        self._find_runs = partial(_runs_of, commands, rows, materials, fades)
        self._command_buffer.orphan(commands.nbytes)  # so that no earlier draw is waited for
        self._command_buffer.write(commands)
        self.uploads += 1

    def indices_of(self, first: int, count: int) -> list[int]:
        """How many each of these commands draws, in all its instances."""
        return [indices * instances for indices, instances in self._commands[first : first + count, :2].tolist()]

    def bind(self) -> None:
        if self._device.profile.indirect_draws:
            self._gl.BindBuffer(GL.DRAW_INDIRECT_BUFFER, self._command_buffer.glo)

    def draw_indirect(self, first: int, count: int) -> None:
        self._gl.MultiDrawElementsIndirect(self._mode, _UNSIGNED_INT, first * _COMMAND_BYTES, count, 0)

    def draw_each(self, first: int, count: int) -> None:
        """Does what an indirect draw does. OpenGL 3.3 has no base instance, so the attributes move instead."""
        self._gl.BindBuffer(GL.ARRAY_BUFFER, self._instances.glo)
        gl, commands = self._gl, self._commands[first : first + count].tolist()
        for start, stop in self.calls(first, count):
            indices, instances, first_index, base_vertex, instance = commands[start - first]
            self._point_at(instance)
            if stop - start == 1 or not self._runs:
                gl.DrawElementsInstancedBaseVertex(
                    self._mode, indices, _UNSIGNED_INT, 4 * first_index, instances, base_vertex
                )
            else:
                counts, offsets, bases = (address(column[start:]) for column in self._runs[1:])
                gl.MultiDrawElementsBaseVertex(self._mode, counts, _UNSIGNED_INT, offsets, stop - start, bases)

    def calls(self, first: int, count: int) -> Iterator[tuple[int, int]]:
        """The span of commands that each call of `draw_each` takes."""
        self._runs, stop = self._runs or self._find_runs(), first + count
        while first < stop:
            end = min(self._runs.ends[first], stop)
            yield first, end
            first = end

    @property
    def draws_triangles(self) -> bool:
        return self._mode == _MODES[3]

    def draw_in_parts(self, command: int, most: int, between: Callable[[], object]) -> None:
        """Draws one command of points or lines, about `most` indices at a time."""
        indices, instances, first_index, base_vertex, instance = self._commands[command].tolist()
        self._gl.BindBuffer(GL.ARRAY_BUFFER, self._instances.glo)
        self._point_at(instance)
        step = 2 * (most // instances // 2 + 1)
        for start in range(0, indices, step):
            count, offset = min(step, indices - start), 4 * (first_index + start)
            self._gl.DrawElementsInstancedBaseVertex(self._mode, count, _UNSIGNED_INT, offset, instances, base_vertex)
            between()
        self._point_at(0)  # as an indirect draw expects

    def release(self) -> None:
        self._instances.release()
        self._command_buffer.release()

    def _point_at(self, instance: int) -> None:
        point = self._gl.VertexAttribPointer
        for row, location in enumerate(_LOCATIONS):
            point(location, 4, _FLOAT, 0, _INSTANCE_BYTES, instance * _INSTANCE_BYTES + 16 * row)
