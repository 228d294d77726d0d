"""Planar reflections: each mirror's view is drawn into an atlas, and then the opaque surfaces that show it."""

import math

import numpy as np

from engine.gpu.targets import Rect, Size, Target
from engine.render.drawing.draw_lists import Run
from engine.render.frame import Frame, Pass
from engine.render.lighting.environment import NO_MIRRORS
from engine.render.materials.flags import Queue
from engine.render.materials.mesh_pass import COLOR, MIRROR_TEST
from engine.render.passes.lighting.ambient_occlusion import AmbientOcclusion, bind_occlusion
from engine.render.passes.lighting.lamp_tiles import LampTiles
from engine.render.passes.mirror_views import MirrorView, MirrorViews, blur_mirrors, mirror_atlas, mirror_size
from engine.render.passes.particles.drawing import FarParticles
from engine.render.passes.sky import Sky
from engine.render.passes.sort import Sort
from engine.render.passes.transparency import RESOLVE, Transparency
from engine.render.visibility.mirrors import MOST_MIRRORS


class Mirrors(Pass[None]):
    """A view is drawn under an occlusion query of its mirror. The GPU skips a hidden one, and Python never asks."""

    name = "mirrors"

    def set_up(self) -> None:
        self._queries = self.device.gl.new_names("Queries", MOST_MIRRORS)

    def run(self, frame: Frame) -> None:
        submitter, lists, mirrors = self.submitter, frame.of(Sort), frame.of(MirrorViews)
        if mirrors:
            planes = np.array([*(each.mirror.plane / each.mirror.thickness for each in mirrors), *NO_MIRRORS])
            test = submitter.record(lists.runs(0, Queue.MIRROR, Queue.DECAL, Queue.BLENDED), MIRROR_TEST)
            submitter.use_target(frame.picture)
            for plane, query in zip(planes[: len(mirrors)], self._queries, strict=False):
                submitter.values["mirror_planes"][0] = plane
                submitter.use_view(frame.camera)
                with submitter.counting(query):
                    submitter.play(test)
            submitter.values["mirror_planes"] = NO_MIRRORS
            submitter.values["is_main_view"] = 0
            self._draw_views(frame, mirrors)
            submitter.values["is_main_view"] = 1
            submitter.values["mirror_planes"] = planes[:MOST_MIRRORS]
            submitter.use_view(frame.camera)
        submitter.use_target(frame.picture)
        submitter.draw(lists.runs(0, Queue.MIRROR), COLOR)

    def release(self) -> None:
        self.device.gl.delete_names("Queries", self._queries)

    def _draw_views(self, frame: Frame, mirrors: list[MirrorView]) -> None:
        submitter, atlas, (width, height) = self.submitter, mirror_atlas(frame), mirror_size(frame)
        picture, lamps = frame.viewport.picture("mirror", (width, height)), frame.of(LampTiles)
        if occlusion := frame.of(AmbientOcclusion):  # it would need a pass of its own
            bind_occlusion(frame.step(AmbientOcclusion).unoccluded(frame))
        for index, (own, query) in enumerate(zip(mirrors, self._queries, strict=False)):
            if lamps:
                lamps.list_for(own.view)
            with submitter.only_if(query):
                overlay = self._draw_view(frame, own, picture)
                submitter.use_target(atlas, (0, index * height, width, height))
                inputs = {"colors": picture.color, "depths": picture.depth, "overlay": overlay and overlay.color}
                defines = *frame.defines, "MIRROR"
                if overlay:
                    self.effects.draw_in_place(RESOLVE, atlas.format, (*defines, "OVERLAY"), inputs)
                if not overlay or frame.is_rehearsal:
                    self.effects.draw_in_place(RESOLVE, atlas.format, defines, inputs)
        blur_mirrors(frame, self.submitter)
        if lamps:
            lamps.list_for(frame.camera)
        if occlusion:
            bind_occlusion(occlusion)

    def _draw_view(self, frame: Frame, own: MirrorView, picture: Target) -> Target | None:
        """Returns its overlay, if it has one. A mirror in it has only the probes to reflect."""
        submitter, lists, shown = self.submitter, frame.of(Sort), _pixels(own.mirror.window, picture.size)
        submitter.use_target(picture)
        submitter.clear(*frame.environment.clear_color)
        submitter.use_view(own.view)
        submitter.use_target(picture, scissor=shown)
        submitter.draw(lists.runs(own.draw_list, Queue.LIT, Queue.UNLIT), COLOR)
        submitter.draw([run for run in lists.runs(own.draw_list, Queue.MIRROR) if run[0].flags.shows_in_mirrors], COLOR)
        submitter.draw([run for run in lists.runs(own.draw_list, Queue.DECAL) if not run[0].flags.planar_mirror], COLOR)
        frame.step(Sky).draw(frame, picture)
        blended: list[Run] = [run for run in lists.runs(own.draw_list, Queue.BLENDED) if not run[0].flags.planar_mirror]
        overlay = frame.step(Transparency).draw(frame, own.view, picture, blended, shown)
        frame.step(FarParticles).draw_mirrored(frame, own.view, picture, shown)
        return overlay


def _pixels(window: tuple[float, float, float, float], size: Size) -> Rect:
    """A mirror's picture is flipped left to right."""
    (left, bottom, right, top), (width, height) = window, size
    x, y = int((1 - right) / 2 * width), int((1 + bottom) / 2 * height)
    return x, y, math.ceil((1 - left) / 2 * width) - x, math.ceil((1 + top) / 2 * height) - y
