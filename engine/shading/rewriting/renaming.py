"""Moves a user's names out of the way of GLSL 3.30's keywords and functions, and of the engine's own names."""

import re

from engine.shading.glsl.outline import declared_names
from engine.shading.glsl.tokens import Tokens, arguments, closing, text_at
from engine.shading.glsl.uniforms import ENGINE_UNIFORMS
from engine.shading.glsl.vocabulary import BUILT_IN_FUNCTIONS, BUILT_IN_FUNCTIONS_110, LEGACY_LOOKUPS, NEW_KEYWORDS
from engine.shading.rewriting.stage_builder import StageBuilder

# Apart, since a stage can have a sampler and a function that are both called `texture`.
VARIABLE_PREFIX, FUNCTION_PREFIX, LEGACY_PREFIX = "sw_user_", "sw_own_", "sw_legacy_"
CORRECTED_PREFIX = "sw_corrected_"
TEXTURE = VARIABLE_PREFIX + "texture"
_OLD_FUNCTIONS = frozenset((*LEGACY_LOOKUPS, "ftransform"))
# Users' shaders work in the world, and the frame block in render space.
_FRAME_VALUES = {name: f"sw_frame.{name[2:]}" for name in ENGINE_UNIFORMS} | {
    "u_view": "sw_world_view()",
    "u_camera_position": "sw_frame.camera_position + sw_frame.origin",
}


def rename_collisions(builder: StageBuilder) -> None:
    """A variable's new name depends on nothing but its old one, so the two stages of a program agree on it."""
    tokens, top = builder.tokens, builder.outline()
    declared = declared_names(tokens)
    everywhere = declared & NEW_KEYWORDS
    if builder.is_whole:
        everywhere |= {"Vertex", "Surface"}
    # A global called `mix` would hide that function from the engine's code, and a local called `textureLod` would hide
    # what `texture2DLod` becomes.
    variables = {"texture"} | (top.variables.keys() & (BUILT_IN_FUNCTIONS | {"model_matrix"}))
    variables |= declared & ((BUILT_IN_FUNCTIONS - BUILT_IN_FUNCTIONS_110) | _OLD_FUNCTIONS)
    taken = _OLD_FUNCTIONS | {"main", "model_matrix"}
    if builder.is_legacy:
        taken |= BUILT_IN_FUNCTIONS - BUILT_IN_FUNCTIONS_110
    # By the number of arguments, so that a call of another overload still reaches the built-in one.
    functions = {name: {len(f.parameters) for f in top.functions[name]} for name in top.functions.keys() & taken}
    members = member_positions(tokens)

    renamed = []
    for index, token in enumerate(tokens):
        name, following = token.text, text_at(tokens, index + 1)
        is_qualifier = name in NEW_KEYWORDS and following.isidentifier()
        if following == "(" and name in functions and _argument_count(tokens, index + 1) in functions[name]:
            token = token.spelled(FUNCTION_PREFIX + name)
        elif (name in everywhere and not is_qualifier) or (
            name in variables and following != "(" and index not in members
        ):
            token = token.spelled(VARIABLE_PREFIX + name)
            builder.glsl_names[name] = token.text
        renamed.append(token)
    builder.tokens = renamed


def declare_engine_uniforms(builder: StageBuilder) -> None:
    """The `u_` uniforms become globals that read the frame block. They and `texture` need no declaration."""
    words, top = builder.words(), builder.outline()
    builder.redeclare({name: None for name in builder.variables("uniform") if name in ENGINE_UNIFORMS})
    declarations = {name: f"{kind} {name} = {_FRAME_VALUES[name]};" for name, kind in ENGINE_UNIFORMS.items()}
    for name, declaration in (*declarations.items(), (TEXTURE, f"uniform sampler2D {TEXTURE};")):
        is_taken = name in builder.outline().variables or name in top.functions
        if name in words and not is_taken and not _in_a_block(builder, name):
            builder.declarations.append(declaration)


def with_users_names(message: str) -> str:
    message = re.sub(rf"\b(?:{VARIABLE_PREFIX}|{FUNCTION_PREFIX})", "", message.replace(CORRECTED_PREFIX, ""))
    return re.sub(rf"\b{LEGACY_PREFIX}(?=[A-Z])", "gl_", message).replace(LEGACY_PREFIX, "")


def _in_a_block(builder: StageBuilder, name: str) -> bool:
    """Whether an interface block with no instance name has made `name` a global."""
    blocks = (found.tokens for found in builder.outline().statements if found.tokens[0].text != "struct")
    return any(name in declared_names(block) for block in blocks if [t.text for t in block[-2:]] == ["}", ";"])


def _argument_count(tokens: Tokens, opening: int) -> int:
    return 0 if text_at(tokens, opening + 1) == "void" else len(arguments(tokens, opening))


def member_positions(tokens: Tokens) -> set[int]:
    """Where a name is that of a struct's member, which collides with nothing."""
    positions = set()
    for index, token in enumerate(tokens):
        if token.text == ".":
            positions.add(index + 1)
        elif token.text == "struct":
            opening = index + (1 if text_at(tokens, index + 1) == "{" else 2)
            positions |= {at for at in range(opening, closing(tokens, opening)) if text_at(tokens, at - 1) != "["}
    return positions
