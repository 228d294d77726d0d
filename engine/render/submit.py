"""Draws to GL calls, setting only what differs from the draw before."""

import contextlib
import math
import sys
import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any
from weakref import WeakSet

import moderngl
import numpy as np

from engine.core.arrays import Ints
from engine.gpu.blocks import MATERIAL_BINDING
from engine.gpu.context import Device
from engine.gpu.meshes import VertexArray
from engine.gpu.program import Program
from engine.gpu.raw import GL, Call, address
from engine.gpu.state import DrawState, apply_state
from engine.gpu.stream import COMMAND_BYTES, DrawStream
from engine.render.geometry.coplanar.layers import NO_LAYER, Layer
from engine.render.materials.debug import debug_values
from engine.render.materials.gpu_material import GpuMaterial, Pipeline
from engine.render.materials.mesh_pass import MeshPass
from engine.render.render_list import Draw
from engine.render.render_scene import Drawable
from engine.render.view_uniforms import ViewUniforms

# This thread's own time, since a software driver's threads compete for its core. Windows counts that too coarsely.
cpu_clock = time.perf_counter if sys.platform == "win32" else time.thread_time

_TRIANGLES, _UNSIGNED_INT, _UNIFORM_BUFFER = int(GL.TRIANGLES), int(GL.UNSIGNED_INT), int(GL.UNIFORM_BUFFER)
# A software driver's other threads idle until a flush hands them triangles to fill, and each flush has its own cost.
# So the vertex work between two flushes starts short in every pass, and doubles.
_FIRST_FLUSH_SECONDS, _LONGEST_FLUSH_SECONDS = 0.0005, 0.004
# What lifts a face off another in its plane. Vertices snap to 1/256 of a pixel, and more would show at its edges.
_LIFT_PIXELS, _LIFT_DEPTH_STEPS = 1 / 32, 16
_Step = tuple[list[Call], Call]  # changes of state, and the draw that they are for


def signature_of(pipeline: Pipeline, mesh_pass: MeshPass, layer: Layer) -> Hashable:
    """Draws that share one cost the driver one compile. Shadow maps and the depth prepass ignore layers."""
    return pipeline.signature if layer == NO_LAYER or mesh_pass.target == "depth" else (pipeline.signature, layer)


class Submitter:
    """Makes every draw call, and counts the calls, the driver's time and the compiles that come late."""

    def __init__(self, device: Device) -> None:
        self._gl, self._indirect = device.gl, device.profile.indirect_draws
        # Plain OpenGL 3.3 calls these for each mesh. ctypes is three times as fast without argument types, and every
        # argument is a whole number below 2 ** 31.
        self._plain_calls: list[Any] = [
            self._gl.function(name) for name in ("VertexAttribPointer", "DrawElementsInstanced")
        ]
        for function in self._plain_calls:
            function.argtypes = None
        self._flushes, self._flushes_passes = device.profile.flush_between_draws, device.profile.flush_after_passes
        self._warmed: dict[Hashable, Program | None] = {}
        self._warm_pipelines: WeakSet[Pipeline] = WeakSet()  # spares hashing their signatures in every frame
        self._warming = False
        self.late_compiles = 0
        self.draw_calls = 0
        self.driver_seconds = 0.0  # spent inside draw calls, where a software driver runs the vertex shaders
        self._uniforms: Mapping[str, bytes] = {}
        self._forget()

    def begin(self, framebuffer: moderngl.Framebuffer, view: ViewUniforms, **uniforms: bytes) -> None:
        framebuffer.use()
        view.block.bind()
        self._uniforms = view.uniforms | uniforms
        self._forget()

    def _forget(self) -> None:
        self._unflushed_seconds, self._flush_after = 0.0, _FIRST_FLUSH_SECONDS if self._flushes else math.inf
        self._state: DrawState | None = None
        self._program: Program | None = None
        self._attributes = b""
        self._active_unit = 0
        self._mirrored: bool | None = None
        self._textures: dict[int, int] = {}

    def set_state(self, state: DrawState) -> None:
        if state != self._state:
            apply_state(self._gl, state, self._state)
            self._state = state

    def start_frame(self) -> None:
        self.draw_calls, self.driver_seconds = 0, 0.0

    @contextlib.contextmanager
    def in_driver(self) -> Iterator[None]:
        started = cpu_clock()
        yield
        self.driver_seconds += cpu_clock() - started

    @contextlib.contextmanager
    def warming(self) -> Iterator[None]:
        """Compiles in here are not late."""
        self._warming = True
        try:
            yield
        finally:
            self._warming = False

    def is_warm(self, signature: Hashable) -> bool:
        return signature in self._warmed

    def note_use(self, signature: Hashable, program: Program | None = None) -> None:
        """The first draw with a signature makes the driver compile. Outside a warm-up, that is a stutter."""
        if signature not in self._warmed:
            self._warmed[signature] = program
            self.late_compiles += not self._warming

    def forget_programs_except(self, kept: set[Program]) -> None:
        self._warmed = {key: program for key, program in self._warmed.items() if not program or program in kept}

    def draw(
        self, drawables: Sequence[Drawable], draws: Sequence[Draw], stream: DrawStream, mesh_pass: MeshPass
    ) -> None:
        """Every call is worked out before the first is made.

        A software driver shades vertices in this thread, and Python that runs between its draws finds the caches empty.
        """
        gl, current, bound = self._gl, None, None
        self._active_unit = 0  # making a texture may have changed it
        steps: list[_Step] = []
        changes: list[Call] = []
        if self._indirect:
            changes.append((gl.BindBuffer, (GL.DRAW_INDIRECT_BUFFER, stream.command_buffer.glo)))
        for draw in draws:
            material, mesh, lod = drawables[draw.batch]
            pipeline = material.pipelines[mesh_pass]
            if material is not current:
                changes += self._switch_to(current := material, pipeline)
            if pipeline.morphs:
                changes.append((mesh.morphs().bind, ()))
                self._active_unit = 0
            if draw.layer != NO_LAYER and mesh_pass.target != "depth":
                self.note_use(signature_of(pipeline, mesh_pass, draw.layer), pipeline.program)
                changes += self._to_layer(pipeline.state, draw.layer)
                current = None  # so that the next draw puts its state back
            if "sw_debug" in pipeline.program.engine_uniforms:
                changes += pipeline.program.engine_writes(debug_values(material, mesh_pass, lod))
            if draw.mirrored != self._mirrored:
                changes.append((gl.FrontFace, (GL.CW if draw.mirrored else GL.CCW,)))
                self._mirrored = draw.mirrored
            vertices = mesh.read_by(pipeline.program, stream, draw.instance)
            if vertices is not bound:
                changes.append(vertices.bind)
                bound = vertices
            for call in self._calls_of(draw, stream, vertices):
                steps.append((changes, call))
                changes = []
            self.draw_calls += 1 if self._indirect or draw.ranges else len(draw.commands)
        self._run(steps)

    def _to_layer(self, plain: DrawState, layer: Layer) -> list[Call]:
        offset = plain.depth_offset + layer.lift * _LIFT_PIXELS
        state = plain._replace(cull_back=plain.cull_back or layer.front_only, depth_offset=offset)
        calls: list[Call] = [(apply_state, (self._gl, state, self._state))]
        self._state = state
        if layer.lift:
            calls.append((self._gl.PolygonOffset, (-offset, -4 * plain.depth_offset - layer.lift * _LIFT_DEPTH_STEPS)))
        return calls

    def _calls_of(self, draw: Draw, stream: DrawStream, vertices: VertexArray) -> list[Call]:
        gl, commands = self._gl, draw.commands
        if draw.ranges:
            parts = draw.ranges.in_parts() if self._flushes else [draw.ranges]
            return [(gl.MultiDrawElements, (_TRIANGLES, counts, _UNSIGNED_INT, at, n)) for counts, at, n, _ in parts]
        if self._indirect:
            offset = commands.start * COMMAND_BYTES
            return [(gl.MultiDrawElementsIndirect, (_TRIANGLES, _UNSIGNED_INT, offset, len(commands), 0))]
        return [(vertices.draw_each, (stream.commands[commands.start : commands.stop], *self._plain_calls))]

    def _run(self, steps: list[_Step]) -> None:
        clock, flush, flush_after = cpu_clock, self._gl.Flush, self._flush_after
        in_driver, unflushed = 0.0, self._unflushed_seconds
        for changes, (draw, draw_arguments) in steps:
            for change, arguments in changes:
                change(*arguments)
            started = clock()
            draw(*draw_arguments)
            spent = clock() - started
            unflushed += spent
            if unflushed > flush_after:
                flush()
                unflushed, spent = 0.0, clock() - started
                flush_after = min(2 * flush_after, _LONGEST_FLUSH_SECONDS)
            in_driver += spent
        self._unflushed_seconds, self._flush_after = unflushed, flush_after
        self.driver_seconds += in_driver

    def flush(self) -> None:
        """Start a software driver's other threads on what has been drawn, so that they work while Python does."""
        if self._flushes:
            with self.in_driver():
                self._gl.Flush()
            self._unflushed_seconds = 0.0

    def end_pass(self) -> None:
        """Start a GPU on what has been drawn. Call it seldom, since a tiled one then stores and loads its picture."""
        if self._flushes_passes:
            with self.in_driver():
                self._gl.Flush()

    def start_queries(self, draws: Sequence[Callable[[], None]]) -> Ints:
        """Run each draw under an occlusion query, for `sample_counts`."""
        gl, queries = self._gl, np.zeros(len(draws), np.uint32)
        gl.GenQueries(len(draws), address(queries))
        for query, draw in zip(queries.tolist(), draws, strict=True):
            gl.BeginQuery(GL.SAMPLES_PASSED, query)
            draw()
            gl.EndQuery(GL.SAMPLES_PASSED)
        self.flush()
        return queries

    def sample_counts(self, queries: Ints) -> list[int]:
        """The samples that each draw kept. It waits for the GPU, and frees the queries."""
        gl, passed = self._gl, np.zeros(len(queries), np.uint32)
        with self.in_driver():
            for index, query in enumerate(queries.tolist()):
                gl.GetQueryObjectuiv(query, GL.QUERY_RESULT, address(passed[index:]))
        gl.DeleteQueries(len(queries), address(queries))
        return list(passed.tolist())

    def _switch_to(self, material: GpuMaterial, pipeline: Pipeline) -> list[Call]:
        gl, program = self._gl, pipeline.program
        if pipeline not in self._warm_pipelines:
            self.note_use(pipeline.signature, program)
            self._warm_pipelines.add(pipeline)
        calls: list[Call] = []
        if material.block.data != self._attributes:  # most materials differ in their textures alone
            calls.append((gl.BindBufferBase, (_UNIFORM_BUFFER, MATERIAL_BINDING, material.block.name)))
            self._attributes = material.block.data
        if pipeline.state != self._state:
            calls.append((apply_state, (gl, pipeline.state, self._state)))
            self._state = pipeline.state
        if program is not self._program:
            self._program = program
            calls += [*program.engine_writes(self._uniforms), (gl.UseProgram, (program.linked.glo,))]
        calls += program.engine_writes(material.clock.uniforms)
        if pipeline.values:
            calls += program.writes(pipeline.values)
        for unit, target, name in pipeline.textures:
            if self._textures.get(unit) != name:
                self._textures[unit] = name
                if unit != self._active_unit:
                    calls.append((gl.ActiveTexture, (unit,)))
                    self._active_unit = unit
                calls.append((gl.BindTexture, (target, name)))
        return calls
