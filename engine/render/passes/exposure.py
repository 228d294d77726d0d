"""Automatic exposure. It meters the light that arrives at lit surfaces, and its result never leaves the GPU."""

from engine.core.paths import POST_SHADERS
from engine.gpu.program import PASS_UNITS
from engine.gpu.targets import R32F, RGBA16F, Target
from engine.render.drawing.effect import ONE_SAMPLE, Effect
from engine.render.frame import Frame, Pass
from engine.shading.pieces import piece_constant

METER, EXPOSURE = Effect("meter.frag"), Effect("exposure.frag")
_BLOCKS = int(piece_constant(POST_SHADERS / "meter.frag", "blocks")[0])


class Exposure(Pass[None]):
    """It binds one texel as `sw_exposure`, for every later shader that needs it.

    The tiles of a large picture are not metered. They keep the exposure of the last whole frame.
    """

    name = "exposure"

    def set_up(self) -> None:
        self._factor = Target(self.device, (1, 1), color=R32F, depth=False)

    def release(self) -> None:
        self._factor.release()

    def run(self, frame: Frame) -> None:
        if not frame.render_scene.auto_exposure:
            return
        if (factor := self._factor).is_blank or frame.tile[2:] == frame.viewport.size:
            factor.is_blank = False
            blocks = frame.viewport.targets.get("metered blocks", (_BLOCKS, _BLOCKS), RGBA16F)
            self.effects.draw(METER, blocks, frame.defines[:1], colors=frame.picture.color)
            self.effects.draw(EXPOSURE, factor, ONE_SAMPLE, blocks=blocks.color, is_lampless=not frame.scene.lights)
        factor.bind_color(PASS_UNITS["sw_exposure"])
