"""Flattening the linear picture where a later step needs that, and the camera's depth of field."""

from engine.core.paths import FINISH_SHADERS
from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.gpu.raw import GL
from engine.gpu.targets import R32F, Size, Target
from engine.render.drawing.effect import ONE_SAMPLE, Effect
from engine.render.frame import Frame, Pass
from engine.render.materials.flags import Queue
from engine.render.materials.mesh_pass import LENS_DEPTH
from engine.render.passes.post.grading import Grading
from engine.render.passes.post.linear import FLATTEN, LayeredTarget, Linear
from engine.render.passes.sort import Sort
from engine.render.passes.transparency import Transparency
from engine.shading.pieces import piece_constant

HALF, REACH, GATHER, COMPOSE = (
    Effect(FINISH_SHADERS / f"lens_{step}.frag") for step in ("half", "reach", "gather", "compose")
)
LARGEST_BLUR = 256  # a radius in pixels
_BLUR_SHARE = 0.25  # the largest radius as a share of the picture's height
_TILE = int(piece_constant(REACH.shader, "tile_side")[0])
_NO_SURFACE = 1e30
_TAPS = {"fast": 48, "high": 96}


class _BlurTargets:
    def __init__(self, device: Device, size: Size) -> None:
        self.half, self.gathered = (LayeredTarget(device, _reduced(size, 2), count) for count in (2, 3))
        self.composed = LayeredTarget(device, size, 2)

    def release(self) -> None:
        release_all(self.half, self.gathered, self.composed)


class Lens(Pass[Linear]):
    """A thin lens. A pane, a particle or a faint surface is blurred as what lies behind it is."""

    name = "lens"

    def run(self, frame: Frame) -> Linear:
        overlay, settings, viewport = frame.of(Transparency), frame.settings, frame.viewport
        picture = Linear(frame.picture.color, frame.defines, overlay.color if overlay else None)
        blurs = bool(frame.lens.aperture) and not settings.debug
        is_needed = settings.transparent or settings.output == "linear" or frame.render_scene.has_linear_effects
        if not (blurs or is_needed) or settings.is_surface_output:
            return picture
        flat = viewport.kept(LayeredTarget, viewport.size, lambda: LayeredTarget(self.device, viewport.size, 2))
        blended = self._blended_depths(frame) if blurs and frame.render_scene.blended_kinds else None
        # GL drops a draw to several pictures while glass's blend function is set, even with blending off.
        self.device.gl.BlendFunc(GL.ONE, GL.ZERO)
        self.submitter.forget_pipeline()
        self._flatten(frame, picture, blended, flat)
        colors, extras = (self._blurred(frame, flat) if blurs else flat).layers
        return Linear(colors, ONE_SAMPLE, None, extras if settings.transparent else None)

    def _blended_depths(self, frame: Frame) -> Target:
        submitter, depths = self.submitter, frame.viewport.targets.get("blended depths", frame.viewport.size, R32F)
        submitter.use_target(depths)
        submitter.clear(_NO_SURFACE, depth=False)
        submitter.use_view(frame.camera)
        submitter.draw(frame.of(Sort).runs(0, Queue.BLENDED), LENS_DEPTH)
        return depths

    def _flatten(self, frame: Frame, picture: Linear, blended: Target | None, flat: LayeredTarget) -> None:
        camera, grade, height = frame.lens, frame.of(Grading), frame.viewport.size[1]
        focus, defines = camera.focus_depth, picture.defines + grade.defines
        inputs = grade.inputs | {
            "colors": picture.colors,
            "depths": frame.picture.depth,
            "is_transparent": frame.settings.transparent,
            "keeps_energy": frame.settings.output == "linear",
            "lens": (focus, min(camera.aperture / 2 / camera.height_at(focus) * height, 1e30), _largest(frame)),
        }
        if blended:
            defines, inputs["blended_depths"] = (*defines, "BLENDED_DEPTHS"), blended.color
        if picture.overlay:
            self.effects.draw(FLATTEN, flat, (*defines, "OVERLAY"), overlay=picture.overlay, **inputs)
        if not picture.overlay or frame.is_rehearsal:
            self.effects.draw(FLATTEN, flat, defines, **inputs)

    def _blurred(self, frame: Frame, flat: LayeredTarget) -> LayeredTarget:
        viewport, draw, (x, y, _, _) = frame.viewport, self.effects.draw, frame.tile
        own = viewport.kept(_BlurTargets, viewport.size, lambda: _BlurTargets(self.device, viewport.size))
        sharp, half = (dict(zip(("colors", "extras"), each.layers, strict=True)) for each in (flat, own.half))
        draw(HALF, own.half, ONE_SAMPLE, **sharp)
        reach = half["extras"]
        for stride in (0, 0), (1, 0), (0, 1):
            target = viewport.targets.get(("blur reach", stride), _reduced(viewport.size, _TILE), R32F)
            draw(REACH, target, ONE_SAMPLE, previous=reach, stride=stride, largest=_largest(frame))
            reach = target.color  # type: ignore[assignment]
        taps = {"most_taps": _TAPS[frame.settings.quality], "corner": (x // 2, y // 2), "turn": frame.sample.dice[0]}
        draw(GATHER, own.gathered, ONE_SAMPLE, reach=reach, **taps, **half)
        gathered = dict(zip(("base", "foreground", "gathered_extras"), own.gathered.layers, strict=True))
        draw(COMPOSE, own.composed, ONE_SAMPLE, **sharp, **gathered)
        return own.composed


def _largest(frame: Frame) -> float:
    return min(_BLUR_SHARE * frame.tile.whole_height, LARGEST_BLUR)


def _reduced(size: Size, by: int) -> Size:
    return -(-size[0] // by), -(-size[1] // by)
