"""From a variant to the text of its two stages, with a map back to the files that each line came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path

from engine.core.diagnostics import Diagnostic, InputError
from engine.shading.features import Option
from engine.shading.glsl.tokens import Origin, to_lines
from engine.shading.pieces import OPTIONAL_PIECES, RECIPES, piece_lines
from engine.shading.rewriting.animated import animate
from engine.shading.rewriting.centroid import corrected, prepare_correction
from engine.shading.rewriting.discards import defer_discards
from engine.shading.rewriting.hook_inputs import pass_hook_inputs
from engine.shading.rewriting.interface import Interface, connect
from engine.shading.rewriting.legacy import connect_legacy, translate
from engine.shading.rewriting.renaming import FUNCTION_PREFIX, declare_engine_uniforms, rename_collisions
from engine.shading.rewriting.stage_builder import StageBuilder, WrittenLine
from engine.shading.rewriting.texture_space import go_to_texture_space, seen_from_above
from engine.shading.stage import Kind
from engine.shading.variant import Variant

_WRAPPED_MAIN = FUNCTION_PREFIX + "main"
_MATERIAL_VARYINGS = Option.UV2 | Option.SWAPPED_UVS | Option.LINEAR_VERTEX_COLORS | Option.LOOSE
_BUMPS = Option.NORMAL_MAP | Option.CLEARCOAT_NORMAL_MAP | Option.ANISOTROPY
_HIGH_AND_FULL = Option.HIGH_QUALITY | Option.FULL_LIGHT


@dataclass(frozen=True)
class StageMap:
    """What is needed to put a driver's words about one stage into the user's terms."""

    origins: tuple[Origin | None, ...] = ()  # for each line of the text
    user_path: Path | None = None
    user_lines: range = range(0)  # the indices in `origins` that hold the user's code
    declared: Mapping[str, Origin] = field(default_factory=dict)  # the user's globals, by their names in the text
    old_lookups: Mapping[tuple[Origin, str], str] = field(default_factory=dict)


@dataclass(frozen=True)
class ProgramSource:
    vertex: str
    fragment: str
    glsl_names: Mapping[str, str] = field(default_factory=dict, compare=False)  # from a user's name, where it changed
    maps: Mapping[Kind, StageMap] = field(default_factory=dict, compare=False, repr=False)
    # What was found wrong before any driver saw it. The text is then an `#error`, and `explain` returns these.
    faults: tuple[Diagnostic, ...] = field(default=(), compare=False)


def assemble(variant: Variant) -> ProgramSource:
    try:
        return _assembled(variant)
    except InputError as error:
        refused = "#version 330 core\n#error the material's shader has a fault in this variant\n"
        return ProgramSource(refused, refused, faults=error.diagnostics)


def assemble_effect(
    vertex_pieces: Sequence[str | Path], fragment_pieces: Sequence[str | Path], defines: Sequence[str]
) -> ProgramSource:
    """A pass over the picture, whose stages are these pieces."""
    header = _generated("#version 330 core", *(f"#define {name}" for name in defines))
    vertex, fragment = (
        _text([*header, *(line for piece in stage for line in piece_lines(piece))])
        for stage in (vertex_pieces, fragment_pieces)
    )
    return ProgramSource(vertex, fragment)


def _assembled(variant: Variant) -> ProgramSource:
    vertex = StageBuilder.of("vertex", variant.vertex, variant.defines)
    fragment = StageBuilder.of("fragment", variant.fragment, variant.defines)
    for builder in (vertex, fragment):
        rename_collisions(builder)
        translate(builder)
        declare_engine_uniforms(builder)
        if Option.ANIMATED in variant.options:
            animate(builder)
    defer_discards(fragment, variant.options)
    interface = connect(vertex, fragment)
    connect_legacy(vertex, fragment, interface)
    if Option.PARTICLES in variant.options:
        vertex.pieces.append("particles.vert")
        vertex.after_main.append("sw_place_particle();")
    needs_centroid = not fragment.is_whole and (variant.options & _BUMPS or _HIGH_AND_FULL in variant.options)
    if needs_centroid:
        for builder in (vertex, fragment):
            builder.defines.append("SW_CENTROID_POSITION")
    if needs_centroid or variant.options & _MATERIAL_VARYINGS or "in_uv2" in vertex.words():
        vertex.pieces.insert(0, "material_varyings.vert")
        vertex.after_main.append("sw_pass_material_varyings();")
    pass_hook_inputs(vertex, fragment, Option.VERTEX_TANGENTS in variant.options)
    if Option.LOOSE in variant.options:
        vertex.pieces.append("loose.vert")
        vertex.after_main.append("sw_size_point();")
    if variant.options & (Option.SKINNED | Option.MORPHED):
        vertex.pieces.insert(0, "deform.vert")
        vertex.before_main.insert(0, "sw_deform();")
    if Option.DECAL in variant.options:
        vertex.pieces.insert(0, "decal.vert")  # before deform.vert, so that it reads the tangents as they are stored
        vertex.after_main.append("sw_finish_decal();")
    reads_behind = Option.PARTICLES in variant.options or (variant.fragment and variant.fragment.reads_behind)
    if reads_behind and Option.BEHIND not in variant.options:
        fragment.pieces.append("nothing_behind.glsl")
    if variant.options & (Option.DECAL | Option.PARTICLES):
        fragment.pieces.append("dressing.frag")
        fragment.after_main.append("sw_finish_dressing();")
    if Option.TEXTURE_SPACE in variant.options:
        go_to_texture_space(vertex, fragment)
    if Option.CORRECTED_CENTROID in variant.options:
        prepare_correction(vertex, fragment)

    vertex_text, vertex_map = _written(vertex, variant, interface)
    fragment_text, fragment_map = _written(fragment, variant, interface)
    return ProgramSource(
        vertex_text,
        fragment_text,
        vertex.glsl_names | fragment.glsl_names,
        {"vertex": vertex_map, "fragment": fragment_map},
    )


def _written(builder: StageBuilder, variant: Variant, interface: Interface) -> tuple[str, StageMap]:
    recipe = RECIPES[builder.kind]
    version, version_origin = builder.newer_version or (330, None)
    is_hook = builder.user is not None and not builder.is_whole
    defines = (*variant.defines, *([recipe.hook_define] if is_hook else ()), *builder.defines)

    lines: list[WrittenLine] = [(f"#version {version} core", version_origin), *builder.extensions]
    lines += _generated(*(f"#define {name}" for name in defines))
    engine: list[WrittenLine] = []
    for piece in (
        *recipe.common,
        recipe.interface,
        *recipe.outputs,
        *(() if builder.is_whole else recipe.built_in),
        *builder.pieces,
    ):
        if piece not in OPTIONAL_PIECES or OPTIONAL_PIECES[piece] & variant.options:
            engine += interface.applied(piece_lines(piece)) if piece == recipe.interface else piece_lines(piece)
    engine += _generated(*builder.declarations)
    lines += (
        corrected(engine) if builder.kind == "fragment" and Option.CORRECTED_CENTROID in variant.options else engine
    )

    start = len(lines)
    lines += to_lines(builder.tokens)
    user_lines = range(start, len(lines))

    additions = bool(builder.before_main or builder.after_main)
    if not builder.is_whole:
        lines += _generated(f"#define main {_WRAPPED_MAIN}") if additions else ()
        lines += piece_lines(recipe.main)
        lines += _generated("#undef main") if additions else ()
    if additions:
        body = (*builder.before_main, f"{_WRAPPED_MAIN}();", *builder.after_main)
        lines += _generated("void main() {", *(f"    {statement}" for statement in body), "}")

    if builder.kind == "fragment" and Option.TEXTURE_SPACE in variant.options:
        lines = seen_from_above(lines)

    top = builder.outline()
    declared = {name: functions[0].tokens[0].origin for name, functions in top.functions.items()}
    declared |= {name: variable.name.origin for name, variable in top.variables.items()}
    origins = tuple(map(itemgetter(1), lines))
    user_path = builder.user.path if builder.user else None
    return _text(lines), StageMap(origins, user_path, user_lines, declared, builder.old_lookups)


def _text(lines: list[WrittenLine]) -> str:
    return "\n".join(map(itemgetter(0), lines)) + "\n"


def _generated(*lines: str) -> list[WrittenLine]:
    return [(line, None) for line in lines]
