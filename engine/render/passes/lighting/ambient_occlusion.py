"""Screen-space ambient occlusion, at a scale under the probes' spacing. It dims indirect light alone."""

import math

from engine.core.paths import POST_SHADERS
from engine.gpu.program import PASS_UNITS
from engine.gpu.targets import R8, R32F, Target
from engine.render.drawing.effect import ONE_SAMPLE, Effect
from engine.render.frame import Frame, Pass
from engine.render.passes.lighting.depth_prepass import solid_depths
from engine.render.passes.lighting.gather import Gather

OCCLUSION = Effect("light/ambient_occlusion.frag", (POST_SHADERS / "view_space.glsl",))
BLUR = Effect("light/occlusion_blur.frag")
_RADIUS = 0.9  # of the spacing of the probes


class AmbientOcclusion(Pass[Target | None]):
    name = "ambient occlusion"

    def run(self, frame: Frame) -> Target | None:
        if not frame.render_scene.has_ambient_occlusion:
            return None
        if frame.of(Gather):  # its rays have found all the occlusion that there is
            bind_occlusion(open_air := self.unoccluded(frame))
            return open_air
        targets, size = frame.viewport.targets, frame.viewport.size
        depth = solid_depths(frame, self.submitter)
        noisy, blurred = targets.get("noisy occlusion", size, R32F), targets.get("occlusion", size, R8)
        self.effects.draw(OCCLUSION, noisy, ONE_SAMPLE, depths=depth.depth, radius=_radius(frame))
        self.effects.draw(BLUR, blurred, ONE_SAMPLE, previous=noisy.color)
        bind_occlusion(blurred)
        return blurred

    def unoccluded(self, frame: Frame) -> Target:
        self.submitter.clear_if_blank(target := frame.viewport.targets.get("unoccluded", frame.viewport.size, R8), 1)
        target.is_blank = False
        return target


def bind_occlusion(target: Target) -> None:
    target.bind_color(PASS_UNITS["sw_ambient_occlusion"])


def _radius(frame: Frame) -> float:
    if frame.baked and (density := float(frame.baked.placement[0, 3])):
        return _RADIUS / density
    bounds = frame.table.bounds
    return 1.0 if bounds is None else math.dist(bounds[:3], bounds[3:]) / 50
