"""From the linear picture to the caller's framebuffer."""

from engine.core.paths import FINISH_SHADERS
from engine.gpu.raw import GL
from engine.gpu.targets import RGBA8, RGBA16F, Target
from engine.render.drawing.effect import ONE_SAMPLE, WITH_DEPTH, Effect
from engine.render.frame import Frame, Pass
from engine.render.passes.bloom import Bloom, bloom_strength
from engine.render.passes.post.grading import GRADE, TONE, Grading
from engine.render.passes.post.surface_data import SurfaceData
from engine.render.passes.post.user_effects import LinearEffects
from engine.render.sampling import STILL_SAMPLES

TONE_MAP, ANTI_ALIAS = Effect("tone_map.frag", (TONE, GRADE)), Effect("anti_alias.frag")
LINEAR_OUTPUT, CLEAR_BACKGROUND = (Effect(FINISH_SHADERS / f"{n}.frag") for n in ("linear_output", "clear_background"))
PRESENT = Effect("present.frag", state=WITH_DEPTH)


class ToneMap(Pass[Target]):
    """For another output than the picture, it gives that as it is, in floats."""

    name = "tone mapping"

    def run(self, frame: Frame) -> Target:
        (colors, defines, overlay, coverage), output = frame.of(LinearEffects), frame.settings.output
        if frame.settings.is_surface_output and (data := frame.of(SurfaceData)):
            return data
        defines += ("TRANSPARENT",) * bool(coverage)
        if output == "linear":
            linear = frame.viewport.targets.get("linear output", frame.viewport.size, RGBA16F)
            self.effects.draw(LINEAR_OUTPUT, linear, defines, colors=colors, coverage=coverage or colors)
            return linear
        glow, grade, shown = frame.of(Bloom), frame.of(Grading), _finished(frame, "tone-mapped")
        defines += ("BLOOM",) * bool(glow) + grade.defines
        inputs = {"colors": colors, "coverage": coverage, "corner": frame.tile[:2], **grade.inputs}
        if glow:
            inputs |= {"bloom": glow.color, "bloom_strength": bloom_strength(frame)}
        if overlay:
            self.effects.draw(TONE_MAP, shown, (*defines, "OVERLAY"), overlay=overlay, **inputs)
        if not overlay or frame.is_rehearsal:
            self.effects.draw(TONE_MAP, shown, defines, **inputs)
        return shown


class AntiAlias(Pass[Target]):
    """For a picture in full light that has one sample a pixel, and gets too few more as it settles."""

    name = "anti-aliasing"

    def run(self, frame: Frame) -> Target:
        shown = frame.of(ToneMap)
        is_smooth = frame.viewport.samples or frame.sample.total >= STILL_SAMPLES
        if frame.baked is None or is_smooth or frame.settings.debug or frame.settings.output != "picture":
            return shown
        self.effects.draw(ANTI_ALIAS, smoothed := _finished(frame, "anti-aliased"), ONE_SAMPLE, colors=shown.color)
        return smoothed


class FinishedEffects(Pass[Target]):
    name = "effects"

    def run(self, frame: Frame) -> Target:
        shown = frame.of(AntiAlias)
        if not frame.render_scene.effects or frame.settings.output != "picture":
            return shown
        spare = [_finished(frame, f"effect {number}") for number in range(2)]
        return frame.step(LinearEffects).apply(frame, "finished", shown.color, spare) or shown


class Present(Pass[Target]):
    """Its output is the finished picture, which the renderer keeps for reading."""

    name = "present"

    def run(self, frame: Frame) -> Target:
        shown, destination = frame.of(FinishedEffects), frame.destination
        if frame.settings.transparent and frame.settings.output == "picture":
            self.effects.draw(CLEAR_BACKGROUND, straight := _finished(frame, "clear"), ONE_SAMPLE, colors=shown.color)
            shown = straight
        if destination is None:
            return shown
        destination.use()
        self.submitter.forget_pipeline()
        if frame.is_rehearsal:
            self.device.gl.Enable(GL.SCISSOR_TEST)
            self.device.gl.Scissor(*destination.viewport[:2], 1, 1)
        formats = tuple((color.components, color.dtype) for color in destination.color_attachments or ())
        is_alike = formats == ((4, "f1"),) and not destination.samples and destination.viewport == shown.rect
        # A plain copy costs a software rasteriser a tenth of what a shader does.
        if is_alike and destination.size == shown.size and (shown.depth or destination.depth_attachment is None):
            self.submitter.in_driver(self.device.ctx.copy_framebuffer, destination, shown.framebuffer)
        else:
            inputs = {"colors": shown.color, "depths": frame.picture.depth}
            format = formats, destination.samples, destination.depth_attachment is None
            self.effects.draw_in_place(PRESENT, format, frame.defines[:1], inputs)
        return shown


def _finished(frame: Frame, name: str) -> Target:
    """It shares the picture's depth where it can, so that one copy gives the caller both."""
    return frame.viewport.targets.get(name, frame.viewport.size, RGBA8, not frame.viewport.samples and frame.picture)
