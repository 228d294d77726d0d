"""The passes that draw meshes, as records. Frames and the warm-up both work from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engine.gpu.raw import GL
from engine.gpu.state import DrawState
from engine.render.materials import variants
from engine.render.materials.flags import MaterialFlags
from engine.render.materials.variants import VariantContext
from engine.scene.material import Material
from engine.shading.features import Option
from engine.shading.variant import Variant

# Texels of its own slope, away from the sun. Without it, two taps leave a saw-toothed line of shade in a sunlit inside
# corner. It lets light in under a wall with no thickness, so a two-sided face, which may be one, goes without.
_FAST_CASTER_OFFSET = -0.75
_READS_DEPTH = Option.CONTACT_SHADE | Option.LAMP_SHADOWS


@dataclass(frozen=True, eq=False)
class MeshPass:
    """Which materials a pass draws, with which shader and GL state, and into which kind of target."""

    accepts: Callable[[MaterialFlags, VariantContext], bool]
    variant: Callable[[Material, MaterialFlags, VariantContext], Variant]
    state: Callable[[Material, MaterialFlags, VariantContext], DrawState]
    target: Literal["scene", "depth", "layer"] = "scene"
    internal: bool = False  # its program is no material's variant, and stays out of the public shader library
    is_queried: bool = False  # it runs in an occlusion query, which drivers compile into the shader


def _surface_state(material: Material) -> DrawState:
    return DrawState(cull_back=not material.two_sided, depth_offset=material.depth_offset)


def _color_state(material: Material, flags: MaterialFlags, context: VariantContext) -> DrawState:
    state = _surface_state(material)
    if context.settings.debug == "wireframe":
        state = state._replace(depth_offset=-1.5)  # lines take no offset, so the faces step back
    if context.settings.debug == "overdraw":
        return state._replace(blend="add", depth_write=False, depth_func=GL.ALWAYS)
    if flags.blended:
        return state._replace(blend=flags.blend, depth_write=False)
    if flags.alpha == "opaque":  # small things are drawn first, so a poster wins over its wall
        return state._replace(depth_func=GL.LESS)
    return state._replace(alpha_to_coverage=context.settings.quality == "high")


def _shadow_state(material: Material, _: MaterialFlags, context: VariantContext) -> DrawState:
    backs_cast = material.two_sided or material.two_sided_shadows
    offset = _FAST_CASTER_OFFSET if context.settings.quality == "fast" and not material.two_sided else 0.0
    # The clamp keeps casters that are nearer to the light than the map reaches.
    return DrawState(cull_back=not backs_cast, depth_offset=offset, depth_clamp=True)


COLOR = MeshPass(lambda *_: True, variants.color_variant, _color_state)
OCCLUDER_DEPTH = MeshPass(
    lambda flags, _: flags.occludes,
    lambda *_: Variant(options=Option.DEPTH_PASS),
    # Just behind the surface, whose colour draw must still pass the depth test.
    lambda material, *_: _surface_state(material)._replace(color_write=False, depth_offset=-0.5),
    internal=True,
)
SHADOW = MeshPass(
    lambda flags, context: flags.casts_shadow and context.shadows, variants.shadow_variant, _shadow_state, "depth"
)
LAMP_SHADOW = MeshPass(
    lambda flags, context: flags.casts_shadow and context.shadows and Option.LAMP_SHADOWS in context.scene_options,
    variants.shadow_variant,
    lambda material, *_: DrawState(cull_back=not (material.two_sided or material.two_sided_shadows)),
    "depth",
)
# The depth of everything solid, for ambient occlusion and for culling lamps.
PREPASS = MeshPass(
    lambda flags, context: not flags.blended and bool(context.scene_options & _READS_DEPTH),
    variants.shadow_variant,
    lambda material, *_: DrawState(cull_back=not material.two_sided),
    "depth",
)
PEEL = MeshPass(
    lambda flags, context: flags.blended and context.settings.transparency == "exact",
    variants.peel_variant,
    lambda material, *_: _surface_state(material)._replace(blend="nearest", depth_write=False),
    "layer",
    is_queried=True,
)
# Finds out whether a planar mirror shows at all, before its view is drawn.
MIRROR_TEST = MeshPass(
    lambda flags, _: flags.planar_mirror,
    variants.depth_variant,
    lambda material, *_: _surface_state(material)._replace(color_write=False, depth_write=False),
    is_queried=True,
)
WIREFRAME = MeshPass(
    lambda _, context: context.settings.debug == "wireframe",
    variants.debug_variant,
    lambda material, *_: _surface_state(material)._replace(lines=True),  # their depth keeps the sky off an outline
)
MESH_PASSES = (COLOR, OCCLUDER_DEPTH, SHADOW, LAMP_SHADOW, PREPASS, PEEL, MIRROR_TEST, WIREFRAME)
