"""Gives each `<uniform>` the type that its entry and its shader agree on."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple, cast

from engine.core.diagnostics import Diagnostic, InputError
from engine.formats.material_xml import (
    SAMPLER_TYPES,
    UniformEntry,
    component_count,
    describe_type,
    inferred_type,
    parse_uniform,
)
from engine.formats.models.model import ImageReference
from engine.formats.text.decoding import parse_numbers
from engine.formats.text.xml_document import shortened
from engine.loading.assets.images import Images, texture_of_kind
from engine.loading.context import Context
from engine.loading.materials.provenance import Source, UniformResolution
from engine.scene.shader import Shader
from engine.scene.textures.texture import SamplerKind, Texture
from engine.shading.stage import ENGINE_UNIFORMS, DeclaredUniform

_PROJECTS = re.compile(r"u_projection|ftransform|gl_\w*ProjectionMatrix\w*")


class Typing(NamedTuple):
    """`type` is None for a uniform that must stay unset."""

    type: str | None
    length: int = 1
    conflict: Diagnostic | None = None


def declaration(shader: Shader, name: str) -> DeclaredUniform | None:
    """For `lamps[1].color`, that of `lamps`."""
    variable = re.split(r"[.\[]", name)[0]
    return next((stage.uniforms[variable] for stage in shader.stages if variable in stage.uniforms), None)


def reference_of(uniform: UniformEntry) -> ImageReference:
    wrap = uniform.wrap and (uniform.wrap, uniform.wrap)
    return ImageReference(uniform.value, uniform.path, uniform.line, filter=uniform.filter, wrap=wrap)


def choose_type(uniform: UniformEntry, declared: DeclaredUniform | None, context: Context) -> Typing:
    if declared is None or not (declared.type in SAMPLER_TYPES or component_count(declared.type)):
        return Typing(uniform.type or ("sampler2D" if uniform.name == "texture" else inferred_type(uniform.value)))
    length = 1 if declared.array_size is None or uniform.name.endswith("]") else declared.array_size
    if declared.type in SAMPLER_TYPES:
        fits = uniform.type is None or uniform.type in SAMPLER_TYPES
    else:
        # A value may fill only the start of an array.
        given = len(re.findall(r"[^\s,;]+", uniform.value)) // component_count(declared.type)
        lengths = [n for n in (length, given) if 0 < n <= (length or given)]
        fitting = next((n for n in lengths if parse_uniform(uniform.value, declared.type, n) is not None), None)
        fits, length = fitting is not None and uniform.type not in SAMPLER_TYPES, fitting or length or 1
    if fits and uniform.type in (None, declared.type):
        return Typing(declared.type, length)
    theirs = f"{declared.path.name}:{declared.line} declares"
    if uniform.type is None:
        cause = f"value=\"{shortened(uniform.value)}\" does not fit '{uniform.name}', which {theirs} as"
        raise InputError(uniform.path, uniform.line, f"{cause} {describe_type(declared.type, length)}")
    outcome = "the shader's type is used" if fits else "it is left unset"
    cause = f"'{uniform.name}' is listed as {uniform.type}, but {theirs} {declared.type}" + f"[{length}]" * (length > 1)
    conflict = Diagnostic("warning", uniform.path, uniform.line, f"{cause}, so {outcome}; make the two agree")
    context.report.extend([conflict])
    return Typing(declared.type if fits else None, length, conflict)


def resolve_uniform(
    uniform: UniformEntry, source: Source, shader: Shader, images: Images, context: Context
) -> tuple[Any, UniformResolution]:
    """The value for `Material.uniforms`, or None to leave it unset, and how it came about."""
    declared = declaration(shader, uniform.name)
    value: Any = None
    if uniform.name in ENGINE_UNIFORMS:
        context.report.warn(uniform.path, uniform.line, f"the engine sets '{uniform.name}'; give yours another name")
        typing = Typing(None)
    else:
        typing = choose_type(uniform, declared, context)
    if typing.type in SAMPLER_TYPES and (declared or uniform.type or not parse_numbers(uniform.value)):
        value = _sampler(uniform, cast(SamplerKind, typing.type), images)
    elif typing.type and (value := parse_uniform(uniform.value, typing.type, typing.length)) is None:
        cause = f"value=\"{shortened(uniform.value)}\" of '{uniform.name}' is not 1 to 4 numbers that fit a float"
        context.report.warn(uniform.path, uniform.line, f"{cause}, so it is left unset; give its type")
    shown = value.image.path if isinstance(value, Texture) else value
    glsl_type = typing.type or uniform.type or inferred_type(uniform.value)
    return value, UniformResolution(glsl_type, shown, uniform.line, source, declared is not None, typing.conflict)


def warn_of_unset_camera(shader: Shader, listed: Collection[str], context: Context) -> None:
    """A vertex stage from another engine expects matrices under that engine's names, and here they stay zero."""
    for stage in shader.stages:
        if stage.kind != "vertex" or stage.is_hook or any(map(_PROJECTS.fullmatch, stage.names)):
            continue
        for name, uniform in stage.uniforms.items():
            if uniform.type == "mat4" and uniform.default is None and name not in (*ENGINE_UNIFORMS, *listed):
                advice = "the engine's matrices are u_projection, u_view and model_matrix()"
                context.report.warn(uniform.path, uniform.line, f"nothing sets '{name}', so it is zero; {advice}")


def _sampler(uniform: UniformEntry, kind: SamplerKind, images: Images) -> Texture | None:
    reference = reference_of(uniform)
    if kind == "sampler2D":
        image = images.load(reference, f"'{uniform.name}' gets default.rgb") or images.fallback(reference)
    else:
        image = images.load_for(kind, reference, f"'{uniform.name}' is left unset")
    if image is None:
        return None
    texture = Texture(image, filter=reference.filter, wrap=reference.wrap, srgb=uniform.srgb)
    return texture_of_kind(texture, kind, reference)
