"""Averaging the frames of a picture that settles, as three.js's TAARenderPass does. It needs no motion vectors."""

from engine.gpu.targets import RGBA8, RGBA32F, Target
from engine.render.drawing.effect import ONE_SAMPLE, Effect
from engine.render.frame import Frame, Pass
from engine.render.passes.output import FinishedEffects

SETTLE = Effect("light/settle.frag")


class Settle(Pass[None]):
    """It writes the mean of the samples so far over the finished picture."""

    name = "settle"

    def run(self, frame: Frame) -> None:
        number, total = frame.sample
        if total == 1 and not frame.is_rehearsal:
            return
        shown = frame.of(FinishedEffects)
        before, after = (self._mean(frame, shown, (number + turn) % 2) for turn in (0, 1))
        inputs = {"colors": shown.color, "is_encoded": shown.format[0] == RGBA8}
        self.effects.draw(SETTLE, after, ONE_SAMPLE, mean=before.color, share=1 / (number + 1), **inputs)
        if number or frame.is_rehearsal:
            self.effects.draw(SETTLE, shown, (*ONE_SAMPLE, "SHOW"), mean=after.color, **inputs)

    def _mean(self, frame: Frame, shown: Target, turn: int) -> Target:
        return frame.viewport.targets.get(("mean", turn), (3, 3) if frame.is_rehearsal else shown.size, RGBA32F)
