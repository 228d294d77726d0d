"""Bloom: the light above white, blurred down and up a pyramid of pictures (Jimenez's, from Call of Duty)."""

from itertools import pairwise

from engine.core.paths import POST_SHADERS
from engine.gpu.targets import RGBA16F, Target
from engine.render.drawing.effect import ONE_SAMPLE, Effect
from engine.render.frame import Frame, Pass
from engine.render.passes.post.user_effects import LinearEffects

SOURCE = Effect("bloom_source.frag")
DOWN, UP = (Effect(shader, (POST_SHADERS / "tent.glsl",)) for shader in ("bloom_down.frag", "bloom_up.frag"))
DEFAULT_BLOOM = 0.3
_REDUCTIONS = 4, 8, 16, 32, 64  # the first is bloom_source.frag's


def bloom_strength(frame: Frame) -> float:
    lighting = frame.scene.lighting
    if frame.settings.unlit or frame.settings.debug or frame.settings.output != "picture":
        return 0.0
    return DEFAULT_BLOOM * (lighting.mode == "full") if lighting.bloom is None else lighting.bloom


class Bloom(Pass[Target | None]):
    """Its output is the glow, which is exposed already."""

    name = "bloom"

    def run(self, frame: Frame) -> Target | None:
        if not bloom_strength(frame):
            return None
        get, (width, height) = frame.viewport.targets.get, frame.viewport.size
        levels = [get(("bloom", n), (-(-width // n), -(-height // n)), RGBA16F) for n in _REDUCTIONS]
        picture = frame.of(LinearEffects)
        self.effects.draw(SOURCE, levels[0], picture.defines, colors=picture.colors)
        for larger, smaller in pairwise(levels):
            self.effects.draw(DOWN, smaller, ONE_SAMPLE, previous=larger.color)
        glow = levels[-1]
        for level in levels[-2:0:-1]:
            mixed = get(("glow", level), level.size, RGBA16F)
            self.effects.draw(UP, mixed, ONE_SAMPLE, previous=glow.color, same_size=level.color)
            glow = mixed
        return glow
