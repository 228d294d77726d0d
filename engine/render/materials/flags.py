"""What the renderer concludes from a material: how its objects are laid out, and its variant in each pass."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from engine.formats.models.model import AlphaMode
from engine.render.settings import Settings
from engine.scene.material import Material
from engine.scene.shader import Shader
from engine.shading.features import CASTS_SHADOW, LIT, SHADOWED, TEXTURED, Feature, Option
from engine.shading.stage import UserStage
from engine.shading.variant import Variant

Pass = Literal["color", "depth", "shadow", "peel", "lines"]

_MAPS = {
    "normal_map": Option.NORMAL_MAP,
    "metallic_roughness_map": Option.METALLIC_ROUGHNESS_MAP,
    "occlusion_map": Option.OCCLUSION_MAP,
}


@dataclass(frozen=True)
class MaterialFlags:
    """All that the scene's plan depends on. While they stay equal, a material can change without a new plan."""

    alpha: AlphaMode
    sort_order: float
    moves_vertices: bool
    needs_object_space: bool  # so that it cannot be merged
    bounds_padding: float | None
    casts_shadow: bool
    receives_shadow: bool
    shows_level: bool
    occludes: bool  # its bare triangles have its exact depth and outline
    stays_in_its_box: bool  # so that hiding the box hides it

    @property
    def blended(self) -> bool:
        return self.alpha in ("blend", "add")


class VariantContext(NamedTuple):
    """What shapes a material's variants from outside it."""

    settings: Settings
    fog: bool
    shadows: bool  # whether anything receives them
    lod_fade: bool
    vertex_colors: bool
    vertex_tangents: bool
    relay: bool  # whether uniforms are cheaper to read for each vertex than for each pixel


def shader_of(material: Material) -> Shader:
    return Shader() if material.broken else material.shader


def traits_of(material: Material, settings: Settings) -> MaterialFlags:
    shader = shader_of(material)
    alpha = "opaque" if material.broken else material.alpha_mode
    if settings.debug and alpha != "mask":
        alpha = "opaque"
    shaded = not settings.unlit and not settings.debug
    too_clear = alpha == "add" or (
        alpha == "blend" and material.opacity < material.alpha_cutoff and not shader.fragment
    )
    shifts_depth = material.depth_offset or (shader.fragment and shader.fragment.mentions("gl_FragDepth"))
    discards = shader.fragment and shader.fragment.mentions("discard")
    return MaterialFlags(
        alpha=alpha,
        sort_order=material.sort_order,
        moves_vertices=shader.vertex is not None,
        needs_object_space=bool(shader.vertex or (shader.fragment and _reads_model_matrix(shader.fragment))),
        bounds_padding=material.bounds_padding,
        casts_shadow=shaded and CASTS_SHADOW in material.features and not too_clear,
        receives_shadow=shaded
        and SHADOWED in material.features
        and not (shader.fragment and not shader.fragment.is_hook),
        shows_level=settings.debug == "lod",
        occludes=alpha == "opaque" and not (shader.vertex or shifts_depth or discards or settings.debug),
        stays_in_its_box=not (shifts_depth or (shader.vertex and material.bounds_padding is None)),
    )


def _reads_model_matrix(stage: UserStage) -> bool:
    return any(name.startswith(("gl_ModelView", "gl_NormalMatrix")) for name in stage.names)


def passes_of(traits: MaterialFlags, surroundings: VariantContext) -> list[Pass]:
    passes: list[Pass] = ["color"]
    if traits.occludes:
        passes.append("depth")
    if traits.casts_shadow and surroundings.shadows:
        passes.append("shadow")
    if traits.blended and surroundings.settings.transparency == "exact":
        passes.append("peel")
    if surroundings.settings.debug == "wireframe":
        passes.append("lines")
    return passes


def variant_of(material: Material, traits: MaterialFlags, surroundings: VariantContext, drawn_in: Pass) -> Variant:
    """The least that draws the material in a pass: every switch that cannot change its picture is left out."""
    if drawn_in == "depth":
        return Variant(options=Option.SHADOW_PASS)
    settings, shader = surroundings.settings, shader_of(material)
    vertex, fragment = shader.vertex, shader.fragment
    features = material.features & ~(LIT | SHADOWED) if settings.unlit else material.features
    options = Option(0)
    if traits.alpha != "opaque":
        options |= Option.ALPHA_BLEND if traits.blended else Option.ALPHA_MASK
    if surroundings.lod_fade and drawn_in != "shadow":
        options |= Option.LOD_FADE

    shaded = drawn_in == "color" and not settings.debug and not material.broken
    if shaded:
        if not fragment or fragment.is_hook:
            options |= _shading_options(material, features, surroundings)
        if traits.blended and settings.transparency == "exact":
            options |= Option.LAYER_TEST
    elif drawn_in == "shadow":
        options |= Option.SHADOW_PASS
        if traits.alpha == "opaque" and fragment and not fragment.mentions("discard"):
            fragment = None
    elif drawn_in == "peel":
        options, fragment = options & Option.LOD_FADE | Option.PEEL_PASS, None
    else:
        options |= Option.DEBUG_VIEW
        fragment = fragment if fragment and fragment.is_hook else None

    stages = [stage for stage in (vertex, fragment) if stage]
    reads_color = shaded or bool(fragment) or bool(options & (Option.ALPHA_MASK | Option.ALPHA_BLEND))
    built_in_color = reads_color and (not fragment or fragment.is_hook)
    if not stages and not shaded:  # a user's stage may test any define, in any pass
        features &= TEXTURED if reads_color else Feature(0)
    if built_in_color and (surroundings.vertex_colors or (vertex and (not vertex.is_hook or vertex.mentions("color")))):
        options |= Option.VERTEX_COLORS
    reads_texture = built_in_color or any(stage.mentions("texture") for stage in stages)
    if material.animation and TEXTURED in material.features and reads_texture:
        options |= Option.ANIMATED
    refined = (shaded and traits.receives_shadow) or traits.alpha == "mask" or Option.FOG in options
    if settings.quality == "high" and drawn_in == "color" and refined:
        options |= Option.HIGH_QUALITY
    return Variant(features, options, vertex, fragment)


def _shading_options(material: Material, features: Feature, surroundings: VariantContext) -> Option:
    options = Option(0)
    if surroundings.fog and not surroundings.settings.unlit:
        options |= Option.FOG
    if material.emissive_map:
        options |= Option.EMISSIVE_MAP
    if LIT not in features:
        return options
    hook = material.shader.fragment
    # A hook's own inputs may need the varyings that the relay would take.
    if surroundings.relay and not (hook and (hook.mentions("in") or hook.mentions("varying"))):
        options |= Option.RELAY
    if not material.point_lights:
        options |= Option.NO_POINT_LIGHTS
    for name, option in _MAPS.items():
        if getattr(material, name):
            options |= option
    if material.normal_map and surroundings.vertex_tangents:
        options |= Option.VERTEX_TANGENTS
    glossy = material.specular > 0 and (material.roughness < 1 or material.metallic_roughness_map)
    if glossy or material.metallic > 0 or (hook and (hook.mentions("roughness") or hook.mentions("metallic"))):
        options |= Option.SPECULAR
    return options
