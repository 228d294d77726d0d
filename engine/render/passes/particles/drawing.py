"""Stateless particles: one draw for each emitter, whose vertex stage works out where every particle is.

Particles are drawn twice when blended surfaces are in view: those behind the nearest such surface before it, and the
others after it. So glass tints the smoke behind it, and a lake does not paint over the rain.
"""

import math
import struct
from typing import Any, NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.gpu.drawing.recording import Pipeline
from engine.gpu.program import PASS_UNITS
from engine.gpu.raw import GL
from engine.gpu.state import state_bindings
from engine.gpu.targets import R32F, Rect, Target
from engine.render.drawing.draw_lists import Run
from engine.render.dressing.emitters import Emitter
from engine.render.frame import Frame, Pass
from engine.render.geometry.boxes import SLACK
from engine.render.geometry.frustum import inside, plane_weights
from engine.render.materials.flags import Queue
from engine.render.materials.gpu_material import GpuMaterial
from engine.render.materials.mesh_pass import COLOR, PEEL
from engine.render.materials.pages import MaterialPages
from engine.render.passes.particles.roofs import Placed, RoofMap, RoofViews
from engine.render.passes.sort import Sort
from engine.render.view import View

_SIDES = [0, 1, 3, 4]  # of a view's planes. The near and the far one are fitted to the level, and clip no particle
_INSTANCE_LOCATION = 11  # of `sw_instance`
_NO_SURFACE = 1e30
_CYCLES = 1 << 20  # after which the particles repeat
_ALL, _BEHIND, _IN_FRONT = (1, 1), (0, 1), (1, 0)  # as `open_layer`
_PREFIX = "sw_emitter."


class _Draw(NamedTuple):
    pipelines: tuple[Pipeline, Pipeline]  # for the camera, and for a mirror, whose near plane must clip
    clock: Any  # the uniform
    life: float
    vertices: int


class _Draws:
    """What one destination draws of a scene's emitters. It is made again after any edit."""

    def __init__(self, frame: Frame, step: "FarParticles", placed: Placed, materials: list[GpuMaterial]) -> None:
        (emitters, roofs, _), origin = placed, frame.table.instances.origin
        self.pages = MaterialPages(step.device.ctx)
        for material in materials:
            self.pages.put(material)
        self.playing = [material for material in dict.fromkeys(materials) if material.plays]
        self.draws = [
            self._draw(emitter, material, roofs.get(number), origin, step.no_vertices)
            for number, (emitter, material) in enumerate(zip(emitters, materials, strict=True))
        ]
        low, high = np.array([each.reach(np.eye(3)) + each.centre - origin for each in emitters]).transpose(1, 2, 0)
        self.boxes = np.ones((8, len(emitters)), np.float32)
        self.boxes[:3], self.boxes[3:6], self.boxes[SLACK] = (high + low) / 2, (high - low) / 2, 0
        self.sizes = np.linalg.norm(self.boxes[3:6], axis=0)

    def seen_from(self, view: View) -> list[_Draw]:
        """From back to front. An emitter is as near as the near side of its box, so rain comes last."""
        (seen,) = inside(self.boxes, plane_weights(view.planes[None, _SIDES]))[0].nonzero()
        if len(seen) > 1:
            depths = view.forward @ self.boxes[:3].take(seen, axis=1) - self.sizes.take(seen)
            seen = seen.take((-depths).argsort(kind="stable"))
        return [self.draws[number] for number in seen.tolist()]

    def release(self) -> None:
        self.pages.release()

    def _draw(
        self, emitter: Emitter, material: GpuMaterial, roofs: RoofMap | None, origin: Floats, no_vertices: int
    ) -> _Draw:
        own, emission, (page, row) = material.passes[COLOR], emitter.emission, self.pages.place_of(material.material)
        slots, bindings = own.program.values, dict(own.bindings)
        given: dict[str, Any] = emission._asdict() | {
            "position": emitter.position - origin,
            "end_color": emission.end_color or emission.color,
            "seed": emitter.seed,
            "blends_frames": emitter.material.filter != "nearest",
        }
        if roofs:
            given |= {"to_roofs": roofs.view.view_projection, "fall": roofs.view.forward}
        for name, slot in slots.items():
            if name.startswith(_PREFIX):
                bindings[slot.uniform] = ((slot.uniform.write, slot.encode(name[len(_PREFIX) :], given, False)),)
        for sampler in own.program.samplers:
            if sampler.name == "sw_roofs" and roofs and roofs.target.depth:
                bindings[sampler.unit] = ((roofs.target.depth.use, sampler.unit),)
        clock = slots["sw_clock"].uniform
        del bindings[clock]
        bindings["vertices"] = ("BindVertexArray", no_vertices), ("VertexAttrib3s", _INSTANCE_LOCATION, 0, 0, row)
        bindings["materials"], bindings["front face"] = self.pages.commands(page), (("FrontFace", GL.CCW),)
        camera, mirror = (
            Pipeline(bindings | dict(state_bindings(state)), (own.signature, state, bool(roofs)), own.program)
            for state in (own.state._replace(depth_clamp=True), own.state)
        )
        return _Draw((camera, mirror), clock, emission.life, 6 * emission.count)


class FarParticles(Pass[list[_Draw]]):
    """Its output is what `NearParticles` has to draw."""

    name = "far particles"

    def set_up(self) -> None:
        (self.no_vertices,) = self.device.gl.new_names("VertexArrays", 1)

    def run(self, frame: Frame) -> list[_Draw]:
        if not (draws := self._prepared(frame, frame.camera, frame.picture)):
            return []
        if not (blended := frame.of(Sort).runs(0, Queue.BLENDED)):
            self.draw(frame, frame.camera, frame.picture, draws, _ALL)
            return []
        self._find_nearest(frame, blended)
        self.draw(frame, frame.camera, frame.picture, draws, _BEHIND)
        return draws

    def draw_mirrored(self, frame: Frame, view: View, picture: Target, shown: Rect) -> None:
        """Over a mirror's finished picture."""
        if draws := self._prepared(frame, view, picture):
            self.draw(frame, view, picture, draws, _ALL, shown)

    def draw(
        self,
        frame: Frame,
        view: View,
        picture: Target,
        draws: list[_Draw],
        side: tuple[int, int],
        shown: Rect | None = None,
    ) -> None:
        submitter, depth = self.submitter, _depth_copy(frame, picture).depth
        assert depth
        depth.use(PASS_UNITS["sw_behind_depth"])
        for name in "sw_nearer_layer", "sw_this_layer":
            _nearest(frame, side != _ALL).bind_color(PASS_UNITS[name])
        submitter.use_target(picture, scissor=shown)
        if side != _ALL:
            submitter.values["open_layer"] = side
            submitter.use_view(view)
        for pipelines, clock, life, vertices in draws:
            submitter.use_pipeline(pipelines[shown is not None])
            cycle = math.floor(lives := frame.time / life)  # in float64, so that it stays exact for ever
            clock.write(struct.pack("2f", cycle % _CYCLES, lives - cycle))
            count = min(vertices, 6) if frame.is_rehearsal else vertices
            submitter.in_driver(self.device.gl.DrawArrays, GL.TRIANGLES, 0, count)
        submitter.draw_calls += len(draws)
        if side != _ALL:
            submitter.values["open_layer"] = _ALL
            submitter.use_view(view)

    def release(self) -> None:
        self.device.gl.delete_names("VertexArrays", [self.no_vertices])

    def _prepared(self, frame: Frame, view: View, picture: Target) -> list[_Draw]:
        """Returns the emitters in view, and copies the depth for them to fade against."""
        if not (placed := frame.of(RoofViews)) or frame.settings.debug:
            return []
        materials = [frame.render_scene.materials.on_gpu[each.material] for each in placed.emitters]
        key = placed.emitters, materials, placed.roofs, frame.table.instances.origin.tolist()
        own = frame.viewport.kept(_Draws, key, lambda: _Draws(frame, self, placed, materials))
        if draws := own.draws if frame.is_rehearsal else own.seen_from(view):
            for material in own.playing:
                own.pages.put(material)
            own.pages.upload()
            self.submitter.use_target(copy := _depth_copy(frame, picture))
            self.submitter.in_driver(picture.copy_to, copy, [picture.rect], GL.DEPTH_BUFFER_BIT)
        return draws

    def _find_nearest(self, frame: Frame, blended: list[Run]) -> None:
        _nearest(frame, False).bind_color(PASS_UNITS["sw_nearer_layer"])
        self.submitter.use_target(_nearest(frame, True))
        self.submitter.clear(_NO_SURFACE, depth=False)
        self.submitter.draw(blended, PEEL)


class NearParticles(Pass[None]):
    name = "near particles"

    def run(self, frame: Frame) -> None:
        if draws := frame.of(FarParticles):
            frame.step(FarParticles).draw(frame, frame.camera, frame.picture, draws, _IN_FRONT)


def _depth_copy(frame: Frame, picture: Target) -> Target:
    return frame.viewport.targets.get("depth behind particles", picture.size, None, depth=True)


def _nearest(frame: Frame, is_read: bool) -> Target:
    """The view depth of the nearest blended surface. A small one stands in while it is bound and not read."""
    return frame.viewport.targets.get(("nearest blended", is_read), frame.viewport.size if is_read else (2, 2), R32F)
