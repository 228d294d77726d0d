"""Moves a user's names out of the way of GLSL 3.30's keywords and functions, and of the engine's own names."""

import re

from engine.shading.draft import Draft
from engine.shading.glsl.outline import declared_names
from engine.shading.glsl.tokens import Tokens, arguments, closing, text_at
from engine.shading.glsl.uniforms import ENGINE_UNIFORMS
from engine.shading.glsl.vocabulary import BUILT_IN_FUNCTIONS, BUILT_IN_FUNCTIONS_110, LEGACY_LOOKUPS, NEW_KEYWORDS

# Apart, since a stage can have a sampler and a function that are both called `texture`.
VARIABLE_PREFIX, FUNCTION_PREFIX, LEGACY_PREFIX = "sw_user_", "sw_own_", "sw_legacy_"
CORRECTED_PREFIX = "sw_corrected_"
TEXTURE = VARIABLE_PREFIX + "texture"
_OLD_FUNCTIONS = frozenset((*LEGACY_LOOKUPS, "ftransform"))


def rename_collisions(draft: Draft) -> None:
    """A variable's new name depends on nothing but its old one, so the two stages of a program agree on it."""
    tokens, top = draft.tokens, draft.outline()
    declared = declared_names(tokens)
    everywhere = declared & NEW_KEYWORDS
    if draft.is_whole:
        everywhere |= {"Vertex", "Surface"}
    # A global called `mix` would hide that function from the engine's code, and a local called `textureLod` would hide
    # what `texture2DLod` becomes.
    variables = {"texture"} | (top.variables.keys() & (BUILT_IN_FUNCTIONS | {"model_matrix"}))
    variables |= declared & ((BUILT_IN_FUNCTIONS - BUILT_IN_FUNCTIONS_110) | _OLD_FUNCTIONS)
    taken = _OLD_FUNCTIONS | {"main", "model_matrix"}
    if draft.is_legacy:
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
            draft.glsl_names[name] = token.text
        renamed.append(token)
    draft.tokens = renamed


def declare_missing_uniforms(draft: Draft) -> None:
    """The engine's uniforms and `texture` need no declaration."""
    words, top = draft.words(), draft.outline()
    for name, glsl_type in (*ENGINE_UNIFORMS.items(), (TEXTURE, "sampler2D")):
        if name in words and name not in top.variables and name not in top.functions and not _in_a_block(draft, name):
            draft.declarations.append(f"uniform {glsl_type} {name};")


def with_users_names(message: str) -> str:
    message = re.sub(rf"\b(?:{VARIABLE_PREFIX}|{FUNCTION_PREFIX})", "", message.replace(CORRECTED_PREFIX, ""))
    return re.sub(rf"\b{LEGACY_PREFIX}(?=[A-Z])", "gl_", message).replace(LEGACY_PREFIX, "")


def _in_a_block(draft: Draft, name: str) -> bool:
    """Whether an interface block with no instance name has made `name` a global."""
    blocks = (found.tokens for found in draft.outline().statements if found.tokens[0].text != "struct")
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
