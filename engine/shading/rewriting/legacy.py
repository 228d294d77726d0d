"""GLSL 1.10 and 1.20 in a core context.

Each built-in uniform or attribute `gl_X` becomes a call of `sw_legacy_X()` from the legacy pieces, which are the one
list of what is supported. Each built-in varying becomes an ordinary one.
"""

import re

from engine.shading.glsl.tokens import Token, Tokens, closing, respelled, text_at
from engine.shading.glsl.vocabulary import LEGACY_LOOKUPS, is_legacy_word
from engine.shading.pieces import piece_lines
from engine.shading.rewriting.interface import Interface
from engine.shading.rewriting.renaming import LEGACY_PREFIX
from engine.shading.rewriting.stage_builder import StageBuilder

TEXTURE_COORDINATES = 8
_PIECES = {"vertex": ("color.glsl", "legacy_state.glsl", "legacy_attributes.vert"), "fragment": ("legacy_state.glsl",)}
_FUNCTION = re.compile(rf"\w+ {LEGACY_PREFIX}([A-Z]\w*)\((int)?")
_COLORS = ("FrontColor", "BackColor", "FrontSecondaryColor", "BackSecondaryColor")
_SHARED = {
    **{f"gl_Max{name}": "8" for name in ("Lights", "TextureUnits", "TextureCoords", "ClipPlanes")},
    "gl_MaxVaryingFloats": "32",
    **{f"gl_{name}": LEGACY_PREFIX + name for name in ("TexCoord", "FogFragCoord")},
    **{
        f"gl_{name}": f"SwLegacy{name}"
        for name in (
            *(f"{of}Parameters" for of in ("Material", "LightSource", "LightModel", "Fog", "Point")),
            *("LightProducts", "LightModelProducts"),
        )
    },
}
_WORDS = {
    "vertex": {
        **_SHARED,
        **{f"gl_{name}": LEGACY_PREFIX + name for name in (*_COLORS, "ClipVertex")},
        **{f"gl_MultiTexCoord{unit}": f"{LEGACY_PREFIX}MultiTexCoord()" for unit in range(TEXTURE_COORDINATES)},
        "ftransform": f"{LEGACY_PREFIX}ftransform",
        "attribute": "in",
        "varying": "out",
    },
    "fragment": {
        **_SHARED,
        **{f"gl_{name}": LEGACY_PREFIX + name for name in ("FragColor", "FragData")},
        **{
            f"gl_{name}": f"(gl_FrontFacing ? {LEGACY_PREFIX}Front{name} : {LEGACY_PREFIX}Back{name})"
            for name in ("Color", "SecondaryColor")
        },
        "gl_FragDepthEXT": "gl_FragDepth",
        "varying": "in",
    },
}


def translate(builder: StageBuilder) -> None:
    """Runs after the user's own names are out of the way, so every old word that is left has its old meaning."""
    if not any(map(is_legacy_word, builder.words())):
        return
    builder.redeclare(
        dict.fromkeys(filter(is_legacy_word, builder.outline().variables))
    )  # `varying vec4 gl_TexCoord[2];`
    builder.pieces += _PIECES[builder.kind]
    matches = (_FUNCTION.match(text) for piece in _PIECES[builder.kind] for text, _ in piece_lines(piece))
    is_array = {f"gl_{match[1]}": bool(match[2]) for match in matches if match}
    tokens, words = _with_distant_sun(builder.tokens), _WORDS[builder.kind]
    spelled: dict[int, str] = {}
    for index, token in enumerate(tokens):
        name, following = token.text, text_at(tokens, index + 1)
        if name == "varying" and following in ("in", "out"):
            spelled[index] = ""
        elif name in words:
            spelled[index] = words[name]
        elif name in is_array and not is_array[name]:
            spelled[index] = f"{LEGACY_PREFIX}{name[3:]}()"
        elif name in is_array and following == "[":
            spelled |= {index: LEGACY_PREFIX + name[3:], index + 1: "(", closing(tokens, index + 1): ")"}
        elif name in LEGACY_LOOKUPS and following == "(":
            spelled[index] = LEGACY_LOOKUPS[name]
            builder.old_lookups[token.origin, LEGACY_LOOKUPS[name]] = name
            if name.startswith("shadow"):
                spelled |= {index: f"{LEGACY_PREFIX}compared({spelled[index]}", closing(tokens, index + 1): "))"}
    builder.tokens = respelled(tokens, spelled)


def connect_legacy(vertex: StageBuilder, fragment: StageBuilder, interface: Interface) -> None:
    """Declares the built-in varyings that either stage uses, and fills those that the vertex stage does not write."""
    written, read = _legacy_names(vertex), _legacy_names(fragment)

    def declare(glsl_type: str, name: str, size: str = "") -> None:
        vertex.declarations.append(f"centroid out {glsl_type} {LEGACY_PREFIX}{name}{size};")
        if name in read:
            fragment.declarations.append(f"centroid in {glsl_type} {LEGACY_PREFIX}{name}{size};")

    if "TexCoord" in written | read:
        count = max(_texture_coordinates(vertex.tokens), _texture_coordinates(fragment.tokens))
        declare("vec4", "TexCoord", f"[{count}]")
        own = "TexCoord" in written
        uv = "sw_moving_uv(in_uv)" if own else interface.value("v_uv", "vec2")
        fill = vertex.before_main if own else vertex.after_main
        fill += (f"{LEGACY_PREFIX}TexCoord[{unit}] = vec4({uv}, 0.0, 1.0);" for unit in range(count))
        if own and vertex.is_whole and "v_uv" not in interface.written:
            vertex.after_main.append(f"v_uv = {LEGACY_PREFIX}TexCoord[0].st;")

    for name in (name for name in _COLORS if name in written | read):
        declare("vec4", name)
        if name in written:
            value = f"clamp({LEGACY_PREFIX}{name}, 0.0, 1.0)"
            vertex.before_main.append(f"{LEGACY_PREFIX}{name} = vec4(0.0, 0.0, 0.0, 1.0);")
        elif name.startswith("Back"):
            value = LEGACY_PREFIX + name.replace("Back", "Front")
        else:
            value = f"{interface.value('v_color', 'vec4')} * sw_material.legacy_color"
            value = "vec4(0.0, 0.0, 0.0, 1.0)" if "Secondary" in name else value
        vertex.after_main.append(f"{LEGACY_PREFIX}{name} = {value};")
    if "FrontColor" in written and vertex.is_whole and "v_color" not in interface.written:
        color = f"{LEGACY_PREFIX}FrontColor"
        vertex.after_main.append(f"v_color = {color if fragment.is_whole else f'{LEGACY_PREFIX}tint({color})'};")

    if "FogFragCoord" in written | read:
        declare("float", "FogFragCoord")
        if "FogFragCoord" not in written:
            vertex.after_main.append(f"{LEGACY_PREFIX}FogFragCoord = -(sw_frame.inverse_projection * gl_Position).z;")
    if "ClipVertex" in written:
        vertex.declarations.append(f"vec4 {LEGACY_PREFIX}ClipVertex;")
    _connect_state(vertex, fragment, written, read)


def _connect_state(vertex: StageBuilder, fragment: StageBuilder, in_vertex: set[str], in_fragment: set[str]) -> None:
    if any(name.startswith(("ModelView", "Normal")) for name in in_fragment):
        fragment.defines.append("SW_LEGACY_MODEL_INPUT")
        vertex.declarations.append("flat out mat3x4 sw_model_rows;")
        vertex.after_main.append("sw_model_rows = mat3x4(sw_model_x, sw_model_y, sw_model_z);")
    if any(name.startswith(("ModelView", "Normal")) for name in in_vertex):
        vertex.defines.append("SW_LEGACY_MODEL_ATTRIBUTE")
    if any("LightModel" in name for name in in_vertex | in_fragment):
        for builder in (vertex, fragment):
            builder.defines.append("SW_LEGACY_LIGHT_MODEL")


def _legacy_names(builder: StageBuilder) -> set[str]:
    return {word.removeprefix(LEGACY_PREFIX) for word in builder.words() if word.startswith(LEGACY_PREFIX)}


def _texture_coordinates(tokens: Tokens) -> int:
    """How many the stage needs. Varyings are scarce, so all eight only where an index is not a plain digit."""
    count = 0
    for index, token in enumerate(tokens):
        if token.text == f"{LEGACY_PREFIX}TexCoord":
            unit = re.fullmatch(r"\[([0-7])]", "".join(following.text for following in tokens[index + 1 : index + 4]))
            count = max(count, int(unit[1]) + 1 if unit else TEXTURE_COORDINATES)
    return count


def _with_distant_sun(tokens: Tokens) -> list[Token]:
    """Many old shaders take light 0 for a lamp, and subtract a point from its position. Those get a very far one.

    A shader that reads `position.w` knows a direction when it sees one.
    """
    result = list(tokens)
    for index, token in enumerate(tokens):
        if token.text != "gl_LightSource" or text_at(tokens, index + 1) != "[":
            continue
        member = closing(tokens, index + 1) + 2
        if text_at(tokens, member) != "position":
            continue
        start, end = index, member + 1
        if text_at(tokens, end) == ".":
            if text_at(tokens, end + 1) in ("w", "a", "q"):
                return list(tokens)
            end += 2
        if (text_at(tokens, start - 2), text_at(tokens, start - 1), text_at(tokens, end)) == ("vec3", "(", ")"):
            start, end = start - 2, end + 1
        before = text_at(tokens, start - 2)
        follows_a_value = before in (")", "]") or (before.isidentifier() and before != "return")
        if text_at(tokens, end) == "-" or (text_at(tokens, start - 1) == "-" and follows_a_value):
            result[member] = tokens[member].spelled("sw_far_position")
    return result
