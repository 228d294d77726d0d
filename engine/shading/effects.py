"""A user's full-screen effect: a `.fs` file that defines `vec3 effect(vec2 uv)`."""

from collections.abc import Sequence
from pathlib import Path
from types import MappingProxyType

from engine.core.diagnostics import InputError
from engine.core.paths import FINISH_SHADERS, POST_SHADERS
from engine.shading.assemble import ProgramSource, StageMap, assemble_effect
from engine.shading.glsl.includes import read_files
from engine.shading.glsl.outline import outline
from engine.shading.glsl.preprocessor import preprocess
from engine.shading.glsl.tokens import error_at, to_lines
from engine.shading.glsl.uniforms import ENGINE_UNIFORMS, declared_uniforms
from engine.shading.pieces import piece_lines
from engine.shading.rewriting.legacy import translate
from engine.shading.rewriting.renaming import declare_engine_uniforms, rename_collisions
from engine.shading.rewriting.stage_builder import StageBuilder, WrittenLine
from engine.shading.stage import UserStage, check_characters_and_brackets, digest_of, names_in, srgb_samplers
from engine.shading.variant import Variant

EFFECT_UNIFORMS = MappingProxyType({**ENGINE_UNIFORMS, "u_resolution": "vec2"})
_SIGNATURE = "vec3 effect(vec2 uv)"
_BEFORE, _AFTER = ("frame.glsl", "color.glsl", FINISH_SHADERS / "effect.glsl"), FINISH_SHADERS / "effect.frag"


def load_effect(path: Path, include_folders: Sequence[Path] = (), touched: set[Path] | None = None) -> UserStage:
    """As `load_stage` does for a material's."""
    files = read_files(path, include_folders, set() if touched is None else touched)
    tokens = preprocess(files, ()).tokens
    check_characters_and_brackets(tokens)
    top = outline(tokens)
    if main := top.definition("main"):
        raise error_at(main.tokens[0], f"an effect has no main(); return its colour from '{_SIGNATURE}'")
    for token in (token for token in tokens if token.text == "discard"):
        raise error_at(token, "an effect cannot discard; return scene_color(uv) to leave a pixel as it is")
    for variable in (each for each in top.variables.values() if each.storage in ("in", "out", "varying")):
        raise error_at(
            variable.name, f"an effect has no '{variable.storage}' variables; it takes uv and returns a colour"
        )
    if not (defined := top.definition("effect")):
        raise InputError(path, 1, f"this effect does not define '{_SIGNATURE}'; add it")
    shapes = [
        (f.tokens[0].text, *(part[-2].text for part in f.parameters if part[1:])) for f in top.functions["effect"]
    ]
    if not any(shape[1:] == ("vec2",) and shape[0] in ("vec3", "lowp", "mediump", "highp") for shape in shapes):
        raise error_at(defined.tokens[0], f"the effect must be declared as '{_SIGNATURE}'")
    uniforms = dict(declared_uniforms(top))
    for name, wanted in EFFECT_UNIFORMS.items():
        if (own := uniforms.pop(name, None)) and (own.type != wanted or own.array_size is not None):
            raise InputError(own.path, own.line, f"the engine sets '{name}'; declare it as a {wanted}")
    return UserStage(
        path,
        "fragment",
        digest_of(files),
        is_hook=True,
        is_legacy=False,
        is_empty=False,
        uniforms=MappingProxyType(uniforms),
        files=MappingProxyType(files),
        names=frozenset(names_in(tokens)),
        members=frozenset(),
        srgb_samplers=frozenset(srgb_samplers(files)),
        reads_behind=False,
        warnings=(),
    )


def assemble_user_effect(variant: Variant) -> ProgramSource:
    """The variant's fragment stage is the effect. It has one program, whatever it runs on."""
    stage = variant.fragment
    assert stage
    code = preprocess(stage.files, ())
    builder = StageBuilder("fragment", stage, code.tokens)
    builder.redeclare({"u_resolution": None})
    rename_collisions(builder)
    translate(builder)
    declare_engine_uniforms(builder)
    version = max(code.version or 0, 330)
    lines: list[WrittenLine] = [(f"#version {version} core", code.version_origin), *code.extensions]
    lines += (line for piece in _BEFORE for line in piece_lines(piece))
    lines += ((declaration, None) for declaration in builder.declarations)
    start = len(lines)
    lines += to_lines(builder.tokens)
    user_lines = range(start, len(lines))
    lines += piece_lines(_AFTER)
    declared = {name: functions[0].tokens[0].origin for name, functions in builder.outline().functions.items()}
    # An error in the engine's own lines is blamed on the effect's file, and never on a bundled one.
    origins = tuple(origin if origin and origin.path.parent != FINISH_SHADERS else None for _, origin in lines)
    return ProgramSource(
        assemble_effect(("frame.glsl", POST_SHADERS / "cover.vert"), (), ()).vertex,
        "".join(f"{text}\n" for text, _ in lines),
        builder.glsl_names,
        {"vertex": StageMap(), "fragment": StageMap(origins, stage.path, user_lines, declared, builder.old_lookups)},
    )
