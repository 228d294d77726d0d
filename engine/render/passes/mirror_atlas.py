"""The pictures of a view's planar mirrors, in the one texture that materials read."""

from collections.abc import Sequence

import moderngl
import numpy as np

from engine.core.arrays import Floats
from engine.gpu.program import PASS_UNITS
from engine.gpu.targets import RGBA8, Target
from engine.render.lighting.environment import NO_MIRRORS
from engine.render.passes.targets import RenderTargets
from engine.render.post.effect import RESOLVE, EffectRunner
from engine.render.view_uniforms import ViewUniforms
from engine.render.visibility.mirrors import MOST_MIRRORS, Mirror

_BLUR_LODS = 4


def mirror_planes(mirrors: Sequence[Mirror]) -> Floats:
    """As mirror.frag reads them."""
    return np.array([*(mirror.plane / mirror.thickness for mirror in mirrors), *NO_MIRRORS[len(mirrors) :]])


def gather_mirrors(
    targets: RenderTargets, pictures: Sequence[Target], effects: EffectRunner, uniforms: ViewUniforms, blurs: bool
) -> None:
    width, height = pictures[0].size
    atlas = targets.pool.get("mirrors", (width, MOST_MIRRORS * height), RGBA8)
    for index, picture in enumerate(pictures):
        atlas.framebuffer.viewport = 0, index * height, width, height
        effects.draw(RESOLVE, {"colors": picture.color, "depths": picture.depth}, atlas.framebuffer, uniforms)
    assert atlas.color
    if blurs:
        atlas.color.build_mipmaps(max_level=_BLUR_LODS)
    atlas.color.filter = moderngl.LINEAR_MIPMAP_LINEAR if blurs else moderngl.LINEAR, moderngl.LINEAR
    atlas.color.use(PASS_UNITS["sw_mirror"])
