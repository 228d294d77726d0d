"""The post effects, in the order in which they run."""

from engine.core.paths import POST_SHADERS
from engine.gpu.raw import GL
from engine.gpu.state import DrawState
from engine.gpu.targets import R8, R32F, RGBA16F
from engine.render.post.effect import MULTISAMPLE, PostEffect

_VIEW_SPACE, _TENT = ("frame.glsl", POST_SHADERS / "view_space.glsl"), POST_SHADERS / "tent.glsl"
_COLOR_ONLY = DrawState(depth_func=GL.ALWAYS, depth_write=False)
GLOW_REDUCTION = 4  # as coarse_depth.frag's blocks

AMBIENT_OCCLUSION = (
    PostEffect("ambient_occlusion.frag", _VIEW_SPACE, R8),
    PostEffect("occlusion_blur.frag", _VIEW_SPACE, R8),
)
LAMP_REACH = (PostEffect("lamp_reach.frag", (*_VIEW_SPACE, "lamps.frag"), R32F, defines=("SW_LAMP_SHADOWS",)),)
METER = (PostEffect("meter.frag", (MULTISAMPLE, "color.glsl"), R32F),)
COARSE_DEPTH = PostEffect("coarse_depth.frag", (MULTISAMPLE,), reduction=GLOW_REDUCTION)
BLOOM = (
    PostEffect("bloom_source.frag", (MULTISAMPLE, "color.glsl"), RGBA16F, GLOW_REDUCTION),
    *(PostEffect("bloom_down.frag", (_TENT,), RGBA16F, reduction) for reduction in (8, 16, 32, 64)),
    *(PostEffect("bloom_up.frag", (_TENT,), RGBA16F, reduction) for reduction in (32, 16, 8)),
    PostEffect("bloom_encode.frag", (_TENT, "color.glsl"), reduction=GLOW_REDUCTION),
)
ADD_GLOW = PostEffect("copy.frag", state=_COLOR_ONLY._replace(blend="screen"))
ANTI_ALIAS = PostEffect("anti_alias.frag", (POST_SHADERS / "edges.glsl",), state=_COLOR_ONLY, tiles="edge_tiles.vert")
