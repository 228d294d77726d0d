"""On an animated material `texture` is an array of frames, and each lookup in it reads the current one."""

from dataclasses import replace

from engine.shading.glsl.outline import Outline, Statement
from engine.shading.glsl.tokens import Token, Tokens, arguments, closing, respelled, text_at
from engine.shading.rewriting.renaming import TEXTURE
from engine.shading.rewriting.stage_builder import StageBuilder

_LOOKUPS = frozenset(
    f"texture{projected}{level}{offset}"
    for projected in ("", "Proj")
    for level in ("", "Lod", "Grad")
    for offset in ("", "Offset")
) | {"texelFetch", "texelFetchOffset", "textureGather", "textureGatherOffset"}

# A function's name, its number of parameters, and which of them are given `texture`.
_Call = tuple[str, int, frozenset[int]]


def animate(builder: StageBuilder) -> None:
    """A user's function that is passed `texture` gains an overload that takes the array."""
    declared = builder.outline().variables.get(TEXTURE)
    if f"uniform sampler2D {TEXTURE};" in builder.declarations:
        builder.declarations.remove(f"uniform sampler2D {TEXTURE};")
        builder.declarations.append(f"uniform sampler2DArray {TEXTURE};")
    elif declared and declared.type.text == "sampler2D" and declared.size is None:
        builder.redeclare({TEXTURE: replace(declared, type=declared.type.spelled("sampler2DArray"))})
    else:
        return
    builder.pieces.append("animated_lookup.glsl")

    top = builder.outline()
    calls: list[_Call] = []
    versions = {id(statement): _rewritten(statement, frozenset(), top, calls) for statement in top.statements}
    for name, count, positions in calls:  # grows as overloads pass the array on
        for function in top.functions[name]:
            takes = [{token.text for token in parameter} for parameter in function.parameters]
            if len(takes) == count and all("sampler2D" in takes[position] for position in positions):
                versions[id(function)] += _rewritten(function, positions, top, calls)
    builder.tokens = [token for version in versions.values() for token in version]


def _rewritten(statement: Statement, arrays: frozenset[int], top: Outline, calls: list[_Call]) -> list[Token]:
    """`statement`, with its parameters at the positions `arrays` holding frames."""
    tokens = list(statement.tokens)
    names = {TEXTURE} - {parameter[-1].text for parameter in statement.parameters if parameter}
    if arrays:
        names |= {statement.parameters[position][-1].text for position in arrays}
        start = next(index for index, token in enumerate(tokens) if token.text == "(") + 1
        for position, parameter in enumerate(statement.parameters):
            for index in range(start, start + len(parameter)) if position in arrays else ():
                if tokens[index].text == "sampler2D":
                    tokens[index] = tokens[index].spelled("sampler2DArray")
            start += len(parameter) + 1

    spelled: dict[int, str] = {}
    for index, token in enumerate(tokens):
        name = token.text
        if text_at(tokens, index + 1) != "(" or not (
            name in top.functions or name in _LOOKUPS or name == "textureSize"
        ):
            continue
        given = arguments(tokens, index + 1)
        positions = frozenset(at for at, argument in enumerate(given) if _bare_name(argument) in names)
        if positions and any(len(function.parameters) == len(given) for function in top.functions.get(name, ())):
            if (name, len(given), positions) not in calls:
                calls.append((name, len(given), positions))
        elif 0 in positions and name == "textureSize":
            spelled[closing(tokens, index + 1)] = ").xy"
        elif 0 in positions and name in _LOOKUPS and len(given) > 1:
            comma = index + 2 + len(given[0])
            end = comma + 1 + len(given[1])
            into = "sw_frame_texel" if "Fetch" in name else "sw_frame_projected" if "Proj" in name else "sw_frame_uv"
            spelled |= {index: name.replace("Proj", ""), comma: f", {into}(", end: ")" + text_at(tokens, end)}
    return respelled(tokens, spelled)


def _bare_name(argument: Tokens) -> str:
    """Macros put brackets round their arguments."""
    words = [token.text for token in argument if token.text not in ("(", ")")]
    return words[0] if len(words) == 1 else ""
