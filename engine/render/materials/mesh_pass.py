"""The ways in which meshes are drawn, as records: which materials, with which shader, and with which GL state."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engine.gpu.raw import GL
from engine.gpu.state import Blend, DrawState
from engine.render.materials import surface_data, variants
from engine.render.materials.flags import MaterialFlags
from engine.render.materials.variants import VariantContext
from engine.scene.material import Material
from engine.shading.features import Option
from engine.shading.variant import Variant

# Texels of its own slope, away from the sun. Without it, two taps leave a saw-toothed line of shade in a sunlit inside
# corner. It lets light in under a wall with no thickness, so a two-sided face, which may be one, goes without.
_FAST_CASTER_BIAS = -0.75
_NEEDS_PREPASS = Option.AMBIENT_OCCLUSION | Option.WIDE_SUN | Option.SIZED_LAMPS


@dataclass(frozen=True, eq=False)
class MeshPass:
    accepts: Callable[[MaterialFlags, VariantContext], bool]
    variant: Callable[[Material, MaterialFlags, VariantContext], Variant]
    state: Callable[[Material, MaterialFlags, VariantContext], DrawState]
    target: Literal["picture", "depth", "layer"] = "picture"
    is_occluder: bool = False  # its program is no material's variant, and stays out of the public shader library


def _bias(pixels: float) -> tuple[float, float]:
    return pixels, 4 * pixels


def _surface_state(material: Material) -> DrawState:
    return DrawState(cull_back=not material.two_sided, depth_bias=_bias(material.depth_offset))


def _color_state(material: Material, flags: MaterialFlags, context: VariantContext) -> DrawState:
    state = _surface_state(material)
    if context.settings.debug == "wireframe":
        state = state._replace(depth_bias=_bias(-1.5))  # lines take no bias, so the faces step back
    if context.settings.debug == "overdraw":
        return state._replace(blend="overlay_add", depth_write=False, depth_func=GL.ALWAYS)
    if flags.blended:
        blend: Blend = "filter" if flags.transmits else "dim" if flags.is_overlay else "over"
        blend = "display" if flags.role and flags.is_display else blend
        is_added = flags.alpha == "add" and flags.role != "glowing particles"  # see dressing.frag
        return state._replace(blend="add" if is_added else blend, depth_write=False)
    if flags.alpha == "mask" and context.settings.quality == "high":
        return state._replace(blend="coverage", alpha_to_coverage=True)
    # Small things are drawn first, so with LESS a poster wins over its wall. What reflects may be drawn twice.
    is_drawn_twice = flags.planar_mirror or (flags.polish and Option.FULL_LIGHT in context.scene_options)
    return state._replace(depth_func=GL.LESS) if flags.alpha == "opaque" and not is_drawn_twice else state


def _overlay_state(material: Material, flags: MaterialFlags, context: VariantContext) -> DrawState:
    own: Blend = "overlay_add" if flags.alpha == "add" else "overlay"
    return _color_state(material, flags, context)._replace(
        blend=own if flags.is_overlay else "tint" if flags.transmits else "dim"
    )


def _surface_data_state(material: Material, flags: MaterialFlags, context: VariantContext) -> DrawState:
    state = _surface_state(material)._replace(depth_func=GL.LEQUAL if flags.blended else GL.LESS)
    return state._replace(blend="overlay", depth_write=False) if surface_data.surface_blends(flags, context) else state


def _shadow_state(material: Material, _: MaterialFlags, context: VariantContext) -> DrawState:
    bias = _FAST_CASTER_BIAS if context.settings.quality == "fast" and not material.two_sided else 0.0
    # The clamp keeps casters that are nearer to the light than the map reaches.
    return _lamp_shadow_state(material)._replace(depth_bias=_bias(bias), depth_clamp=True)


def _lamp_shadow_state(material: Material, *_: object) -> DrawState:
    return DrawState(cull_back=not (material.two_sided or material.two_sided_shadows))


# A blended surface is drawn into both the picture and the overlay. It adds its colour to one, and dims the other.
COLOR = MeshPass(lambda flags, _: not (flags.is_overlay and flags.alpha == "add"), variants.color_variant, _color_state)
OVERLAY = MeshPass(
    lambda flags, _: flags.is_overlay or (flags.is_sorted and flags.alpha == "blend"),
    variants.color_variant,
    _overlay_state,
)
SHADOW = MeshPass(
    lambda flags, context: flags.casts_shadow and context.shadows, variants.shadow_variant, _shadow_state, "depth"
)
LAMP_SHADOW = MeshPass(
    lambda flags, context: flags.casts_shadow and context.shadows and Option.LAMP_SHADOWS in context.scene_options,
    variants.shadow_variant,
    _lamp_shadow_state,
    "depth",
)
TINT = MeshPass(
    lambda flags, context: flags.tints_light and context.shadows,
    variants.tint_variant,
    lambda *_: DrawState(blend="nearest", depth_write=False, depth_clamp=True),
    "layer",
)
LAMP_TINT = MeshPass(
    lambda flags, context: flags.tints_light and context.shadows and Option.LAMP_SHADOWS in context.scene_options,
    variants.tint_variant,
    lambda *_: DrawState(blend="nearest", depth_write=False),
    "layer",
)
# The depth of everything solid, for ambient occlusion and the shadow mask.
PREPASS = MeshPass(
    lambda flags, context: not flags.blended and bool(context.scene_options & _NEEDS_PREPASS),
    variants.shadow_variant,
    lambda material, *_: DrawState(cull_back=not material.two_sided),
    "depth",
)
PEEL = MeshPass(
    lambda flags, context: flags.is_sorted and (context.settings.transparency == "exact" or context.particles),
    variants.peel_variant,
    lambda material, *_: _surface_state(material)._replace(blend="nearest", depth_write=False),
    "layer",
)
# What stops rain and snow, seen from the sky. The clamp keeps what is higher than the map reaches.
ROOF = MeshPass(
    lambda flags, context: context.particles and not flags.role and flags.alpha != "add",
    variants.roof_variant,
    lambda *_: DrawState(depth_clamp=True),
    "depth",
)
# Finds out whether a planar mirror shows at all, before its view is drawn.
MIRROR_TEST = MeshPass(
    lambda flags, _: flags.planar_mirror,
    variants.mirror_test_variant,
    lambda material, *_: _surface_state(material)._replace(color_write=False, depth_write=False),
)
WIREFRAME = MeshPass(
    lambda _, context: context.settings.debug == "wireframe",
    variants.wireframe_variant,
    lambda material, *_: _surface_state(material)._replace(lines=True),  # their depth keeps the sky off an outline
)
# Exposure is metered before unlit surfaces are drawn, so under automatic exposure they must hide nothing from it.
OCCLUDER = MeshPass(
    lambda flags, context: flags.occludes and not (flags.is_display and Option.AUTO_EXPOSURE in context.scene_options),
    lambda *_: Variant(options=Option.DEPTH_PASS),
    # Just behind the surface, whose colour draw must still pass the depth test.
    lambda material, *_: _surface_state(material)._replace(color_write=False, depth_bias=_bias(-0.5)),
    is_occluder=True,
)
SURFACE_DATA = MeshPass(surface_data.has_surface_data, surface_data.surface_variant, _surface_data_state, "layer")
# The nearest blended surface that hides most of what is behind it, for depth of field.
LENS_DEPTH = MeshPass(surface_data.has_lens_depth, surface_data.lens_variant, PEEL.state, "layer")
MESH_PASSES = (
    COLOR,
    OVERLAY,
    SHADOW,
    LAMP_SHADOW,
    TINT,
    LAMP_TINT,
    PREPASS,
    PEEL,
    ROOF,
    MIRROR_TEST,
    WIREFRAME,
    OCCLUDER,
    SURFACE_DATA,
    LENS_DEPTH,
)
