"""A copy of the opaque picture, for blended materials that look at what is behind them."""

import moderngl

from engine.gpu.program import PASS_UNITS
from engine.gpu.targets import RGBA8, Target
from engine.render.passes.targets import RenderTargets
from engine.render.post.effect import RESOLVE, EffectRunner
from engine.render.view_uniforms import ViewUniforms

_BLUR_LODS = 5


def copy_behind(
    targets: RenderTargets, effects: EffectRunner, uniforms: ViewUniforms, *, may_blur: bool, blurs: bool
) -> None:
    """The filter follows `may_blur`, which is for the whole scene, since drivers compile again for another one."""
    scene, copy = targets.scene, _copy(targets)
    assert copy.color
    if scene.samples:
        effects.draw(RESOLVE, {"colors": scene.color, "depths": scene.depth}, copy.framebuffer, uniforms)
    else:
        copy.framebuffer.use()
        copy.color.ctx.copy_framebuffer(copy.framebuffer, scene.framebuffer)
    min_filter = moderngl.LINEAR_MIPMAP_LINEAR if may_blur else moderngl.LINEAR
    if blurs:
        copy.color.build_mipmaps(max_level=_BLUR_LODS)
    elif may_blur and copy.color.filter[0] != min_filter:  # with no mipmaps at all, it would read as black
        copy.reserve_mipmaps(_BLUR_LODS)
    copy.color.filter = min_filter, moderngl.LINEAR
    bind_behind(targets)


def bind_behind(targets: RenderTargets) -> None:
    copy = _copy(targets)
    assert copy.color and copy.depth
    copy.color.use(PASS_UNITS["sw_behind_color"])
    copy.depth.use(PASS_UNITS["sw_behind_depth"])


def _copy(targets: RenderTargets) -> Target:
    return targets.pool.get("behind", targets.size, RGBA8, depth=True)
