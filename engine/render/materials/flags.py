"""What the renderer concludes from a material, for batching and for choosing its passes."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from engine.core.material_schema import AlphaMode
from engine.render.settings import LIGHT_VIEWS, Settings
from engine.scene.dressing.materials import DerivedMaterial, Role
from engine.scene.material import Material
from engine.scene.shader import Shader
from engine.shading.features import CASTS_SHADOW, LIT, SHADOWED
from engine.shading.pieces import piece_constant
from engine.shading.rewriting.hook_inputs import OBJECT_INPUTS
from engine.shading.stage import UserStage

_SMOOTH = 0.08  # glass with less roughness than this blurs by under a pixel
_ROUGHEST_REFLECTION = piece_constant("light/screen_reflections.frag", "sw_roughest_reflection")[0]


class Queue(IntEnum):
    """Which pass draws a surface. The first three are solid."""

    LIT = 0
    MIRROR = 1
    UNLIT = 2
    DECAL = 3
    BLENDED = 4


class Polish(IntEnum):
    """How clear a surface's reflections are."""

    NONE = 0
    GLOSSY = 1
    SHARP = 2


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
    is_display: bool = False  # its colours are meant for the screen, and are neither exposed nor tone-mapped
    sees_behind: bool = False
    planar_mirror: bool = False
    shows_in_mirrors: bool = False  # of a planar mirror that is too flat to reach into its own image
    transmits: bool = False
    blurs_behind: bool = False  # rough glass
    tints_light: bool = False
    polish: Polish = Polish.NONE  # of one that can have screen-space reflections
    coverage: AlphaMode = "opaque"  # what its alpha means. It differs from `alpha` for what sees behind it
    role: Role | None = None  # of a decal's or an emitter's material

    @property
    def blended(self) -> bool:
        return self.alpha in ("blend", "add")

    @property
    def is_particles(self) -> bool:
        return self.role in ("particles", "glowing particles")

    @property
    def is_sorted(self) -> bool:
        """Whether it is drawn among the blended surfaces, by its depth."""
        return self.blended and self.role in (None, "sorted decal")

    @cached_property
    def is_overlay(self) -> bool:
        """Whether it blends as its colours are encoded."""
        return self.is_display and self.blended and not (self.transmits or self.role)

    @cached_property
    def queue(self) -> Queue:
        solid = Queue.MIRROR if self.planar_mirror else Queue.UNLIT if self.is_display else Queue.LIT
        return Queue.DECAL if self.role == "decal" else Queue.BLENDED if self.blended else solid


def shader_of(material: Material) -> Shader:
    return Shader() if material.broken else material.shader


def flags_of(material: Material, settings: Settings, has_vertex_colors: bool = False) -> MaterialFlags:
    shader = shader_of(material)
    as_authored = not material.broken and not settings.debug
    coverage = "opaque" if material.broken else material.coverage
    if settings.debug == "overdraw":
        coverage = "mask" if coverage == "mask" else "opaque"
    elif settings.debug and not material.broken and material.alpha_mode in ("blend", "add"):
        coverage = "blend"
    alpha = material.alpha_mode if as_authored else coverage
    shaded = not settings.unlit and not settings.debug
    is_faint = coverage == "blend" and material.opacity < material.alpha_cutoff and not shader.fragment
    is_clear = material.transmits and (material.transmission > 0.5 or shader.uses("transmission"))
    is_rough = material.roughness > _SMOOTH or shader.uses("roughness")
    too_clear = alpha == "add" or is_faint or (as_authored and is_clear) or shader.reads_behind
    shifts_depth = material.depth_offset or (shader.fragment and shader.fragment.mentions("gl_FragDepth"))
    role = material.role if isinstance(material, DerivedMaterial) else None
    is_lit = (LIT in material.features or role == "glowing particles") and (
        not shader.fragment or shader.fragment.is_hook
    )
    discards = shader.fragment and shader.fragment.mentions("discard")
    return MaterialFlags(
        alpha=alpha,
        sort_order=material.sort_order,
        moves_vertices=shader.vertex is not None,
        needs_object_space=settings.output == "id"
        or bool(shader.vertex or (shader.fragment and _reads_model_matrix(shader.fragment))),
        bounds_padding=material.bounds_padding,
        casts_shadow=shaded and CASTS_SHADOW in material.features and not too_clear,
        receives_shadow=shaded
        and SHADOWED in material.features
        and not (shader.fragment and not shader.fragment.is_hook),
        shows_level=settings.debug == "lod",
        occludes=alpha == "opaque" and not (shader.vertex or shifts_depth or discards or settings.debug),
        stays_in_its_box=not (shifts_depth or (shader.vertex and material.bounds_padding is None)),
        is_display=settings.unlit or material.broken or not (settings.debug in LIGHT_VIEWS or (shaded and is_lit)),
        sees_behind=as_authored and material.sees_behind,
        planar_mirror=as_authored
        and material.reflection_mode == "planar"
        and (not shader.fragment or shader.fragment.is_hook),
        transmits=as_authored and material.transmits,
        blurs_behind=as_authored and material.transmits and is_rough and not shader.uses("refraction_offset"),
        tints_light=shaded
        and too_clear
        and CASTS_SHADOW in material.features
        and material.tints_light(has_vertex_colors),
        polish=_polish(material) if shaded and is_lit and settings.quality == "high" else Polish.NONE,
        coverage=coverage,
        role=role,
    )


def _polish(material: Material) -> Polish:
    if material.reflection_mode != "level" or not (material.specular and material.sky_reflection):
        return Polish.NONE
    if material.roughness < 0.15 or material.clearcoat or shader_of(material).uses("roughness", "clearcoat"):
        return Polish.SHARP
    if texture := material.metallic_roughness_map:
        least = material.roughness * np.quantile(texture.image.lattice[..., 1], 0.02) / 255
        return Polish.SHARP if least < 0.15 else Polish.GLOSSY if least < _ROUGHEST_REFLECTION else Polish.NONE
    return Polish.GLOSSY if material.roughness < _ROUGHEST_REFLECTION else Polish.NONE


def _reads_model_matrix(stage: UserStage) -> bool:
    by_old_name = any(name.startswith(("gl_ModelView", "gl_NormalMatrix")) for name in stage.names)
    return by_old_name or not stage.members.isdisjoint(OBJECT_INPUTS)
