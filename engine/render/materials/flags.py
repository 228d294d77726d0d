"""What the renderer concludes from a material, for batching and for choosing its passes."""

from dataclasses import dataclass

from engine.formats.models.model import AlphaMode
from engine.render.settings import Settings
from engine.scene.material import Material
from engine.scene.shader import Shader
from engine.shading.features import CASTS_SHADOW, LIT, SHADOWED
from engine.shading.stage import UserStage


@dataclass(frozen=True)
class MaterialFlags:
    """All that batching depends on. While they stay equal, a material can change without new batches."""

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
    glows: bool = False  # so that it may bloom
    sees_behind: bool = False
    planar_mirror: bool = False

    @property
    def blended(self) -> bool:
        return self.alpha in ("blend", "add")


def shader_of(material: Material) -> Shader:
    return Shader() if material.broken else material.shader


def flags_of(material: Material, settings: Settings) -> MaterialFlags:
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
        glows=shaded and LIT in material.features and _may_emit(material, shader),
    )


def _may_emit(material: Material, shader: Shader) -> bool:
    if shader.fragment is None:
        return any(material.emissive)
    return shader.fragment.is_hook and (any(material.emissive) or shader.fragment.mentions("emissive"))


def _reads_model_matrix(stage: UserStage) -> bool:
    return any(name.startswith(("gl_ModelView", "gl_NormalMatrix")) for name in stage.names)


traits_of = flags_of
