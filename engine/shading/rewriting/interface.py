"""Joins users' attributes, varyings and colour outputs to the engine's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from engine.core.diagnostics import did_you_mean
from engine.shading.glsl.outline import Statement, Variable
from engine.shading.glsl.tokens import Line, error_at, to_text
from engine.shading.glsl.vocabulary import ATTRIBUTES, INTERPOLATION, VARYINGS
from engine.shading.rewriting.centroid import make_centroid
from engine.shading.rewriting.renaming import FUNCTION_PREFIX, LEGACY_PREFIX, VARIABLE_PREFIX, with_users_names
from engine.shading.rewriting.stage_builder import StageBuilder

_VECTOR = re.compile(r"float|u?int|[iu]?vec([234])")
_DECLARATION = re.compile(r"(?:in|out) \w+ (\w+);")
# Under anti-aliasing, a plain varying is extrapolated past the triangle's edge, into an atlas's next tile.
_CENTROID = ("v_uv", "v_color")
_WORLD_POSITION = FUNCTION_PREFIX + "v_position"  # messages drop the prefix
# For a whole vertex stage that lacks one of these outputs.
_SUPPLIED = {
    "v_position": "sw_world_from_clip(gl_Position)",
    "v_normal": "sw_world_normal(in_normal)",
    "v_uv": "sw_moving_uv(in_uv)",
    "v_color": "in_color",
}


@dataclass
class Interface:
    """How the engine's `v_` varyings differ from their usual declarations in one program."""

    # With their types. Two whole stages that both declare one may mean anything by it.
    left_to_users: dict[str, str] = field(default_factory=dict)
    interpolation: dict[str, str] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)  # by the user's vertex stage

    def applied(self, piece: Sequence[Line]) -> list[Line]:
        lines = []
        for text, origin in piece:
            name = declared[1] if (declared := _DECLARATION.match(text)) else ""
            if name not in self.left_to_users:
                lines.append((self.interpolation.get(name, "") + text, origin))
        return lines

    def value(self, name: str, wanted_type: str) -> str:
        return converted(name, self.left_to_users.get(name, VARYINGS[name]), wanted_type)


def connect(vertex: StageBuilder, fragment: StageBuilder) -> Interface:
    outputs, inputs = vertex.variables("out"), fragment.variables("in")
    interface = Interface(written=outputs.keys() & VARYINGS.keys())
    for name in VARYINGS:
        if vertex.is_whole and fragment.is_whole and name in outputs and name in inputs:
            interface.left_to_users[name] = outputs[name].type.text
        else:
            declared = inputs.get(name) or outputs.get(name)
            words = [token.text for token in (declared.qualifiers if declared else ()) if token.text in INTERPOLATION]
            words += ["centroid"] * (name in _CENTROID and not {"flat", "centroid"} & set(words))
            interface.interpolation[name] = "".join(f"{word} " for word in words)
    varyings = {name: glsl_type for name, glsl_type in VARYINGS.items() if name not in interface.left_to_users}

    vertex.drop_statements(lambda statement: _repeats_the_engine(statement, "Vertex"))
    fragment.drop_statements(lambda statement: _repeats_the_engine(statement, "Surface"))
    _adopt(vertex, ATTRIBUTES, "in")
    _adopt(fragment, ATTRIBUTES, "attribute")  # it has none, but a varying of such a name moves in both stages
    _adopt(vertex, varyings, "out")
    _adopt(fragment, varyings, "in")
    for name, variable in vertex.variables("in").items():  # no mesh has it, so it gets what OpenGL would give
        if _is_vector(variable):
            vertex.before_main.append(f"{name} = {converted('0.0', 'float', variable.type.text)};")
    _make_private(vertex, *vertex.variables("in").values())

    _check_inputs(vertex, fragment)
    make_centroid(vertex, fragment)

    if "v_position" not in interface.left_to_users:
        _show_world_positions(vertex, fragment, is_written="v_position" in outputs)

    if vertex.is_whole:
        vertex.after_main += (f"{name} = {value};" for name, value in _SUPPLIED.items() if name not in outputs)
        vertex.after_main.append("sw_finish_vertex();")
        vertex.pieces.append("whole_stage.vert")
    colors = sorted(fragment.variables("out").values(), key=_location)
    _make_private(fragment, *colors)
    if fragment.is_whole:
        _finish_color(fragment, colors)
    return interface


def converted(value: str, from_type: str, to_type: str) -> str:
    """`value` cut short, or filled up from (0, 0, 0, 1) as OpenGL fills an attribute."""
    if from_type == to_type:
        return value
    have, want = _width(from_type), _width(to_type)
    return f"{to_type}({', '.join((value, *('0.0', '0.0', '0.0', '1.0')[have:want]))})"


def _adopt(builder: StageBuilder, names: dict[str, str], storage: str) -> None:
    """The engine declares `names`. A user's variable of another type becomes a copy; an unrelated one moves away."""
    variables = builder.outline().variables
    for name in (name for name in names if name in variables):
        variable, copy = variables[name], VARIABLE_PREFIX + name
        if variable.storage == storage and variable.type.text == names[name] and variable.size is None:
            builder.redeclare({name: None})
        elif variable.storage != storage:
            builder.rename(name, copy)
            builder.glsl_names[name] = copy
        elif _is_vector(variable):  # anything else stays, for the driver to refuse at the user's line
            _make_private(builder, variable)
            builder.rename(name, copy)
            if storage == "in":
                builder.before_main.append(f"{copy} = {converted(name, names[name], variable.type.text)};")
            elif builder.is_whole:
                builder.after_main.append(f"{name} = {converted(copy, variable.type.text, names[name])};")


def _check_inputs(vertex: StageBuilder, fragment: StageBuilder) -> None:
    """Some drivers refuse an input that nothing writes, and others read it as anything. Here it is one error on all."""
    outputs = vertex.variables("out")
    used = fragment.outline().globals_reached_from(FUNCTION_PREFIX + "main" if fragment.is_whole else "surface")
    unused = []
    for name, variable in fragment.variables("in").items():
        if name.startswith("gl_") or "layout" in (token.text for token in variable.qualifiers):
            continue
        if output := outputs.get(name):
            read, written = variable.type.text, output.type.text
            if name in used and read != written and _is_vector(variable) and _is_vector(output):
                cause = f"the input '{name}' has the type {read} here, and {written} in the vertex shader"
                raise error_at(variable.name, with_users_names(cause))  # NVIDIA's own message names neither
            continue
        if name in used:
            writer = f"'{vertex.user.path.name}'" if vertex.user else "the default vertex shader"
            advice = did_you_mean(name, (*outputs, *VARYINGS)) or f"; add it there, or use {', '.join(VARYINGS)}"
            raise error_at(variable.name, with_users_names(f"the input '{name}' is no output of {writer}{advice}"))
        unused.append(variable)
    _make_private(fragment, *unused)


def _show_world_positions(vertex: StageBuilder, fragment: StageBuilder, is_written: bool) -> None:
    """Users' code has `v_position` in world space. The engine's is relative to its origin, for precision."""
    if vertex.is_whole and is_written:
        vertex.after_main.append("v_position -= sw_frame.origin;")
    copies = [re.sub(r"\bv_position\b", _WORLD_POSITION, statement) for statement in fragment.before_main]
    if copies != fragment.before_main or "v_position" in fragment.words():
        fragment.rename("v_position", _WORLD_POSITION)
        fragment.declarations.append(f"vec3 {_WORLD_POSITION};")
        fragment.before_main = [f"{_WORLD_POSITION} = v_position + sw_frame.origin;", *copies]


def _finish_color(fragment: StageBuilder, outputs: list[Variable]) -> None:
    candidates = [
        (variable.name.text + ("" if variable.size is None else "[0]"), variable.type.text) for variable in outputs
    ]
    words = fragment.words()
    for name, size, first in ((f"{LEGACY_PREFIX}FragData", "[8]", "[0]"), (f"{LEGACY_PREFIX}FragColor", "", "")):
        if name in words:
            fragment.declarations.append(f"vec4 {name}{size};")
            candidates.insert(0, (name + first, "vec4"))
    color = "vec4(0.0, 0.0, 0.0, 1.0)"
    if candidates:
        name, glsl_type = candidates[0]
        fragment.before_main.append(f"{name} = {converted(color, 'vec4', glsl_type)};")
        color = converted(name, glsl_type, "vec4")
    fragment.after_main.append(f"sw_write_whole_stage({color});")


def _repeats_the_engine(statement: Statement, struct: str) -> bool:
    """A hook's own copy of its struct, or a redeclaration that would come too late after the engine's code."""
    words = [token.text for token in statement.tokens[:3]]
    if words[0] == "invariant" and words[2:] == [";"]:
        return words[1] == "gl_Position" or words[1] in VARYINGS
    return words[:2] in (["struct", struct], ["out", "gl_PerVertex"])


def _make_private(builder: StageBuilder, *variables: Variable) -> None:
    """From inputs or outputs to plain globals."""
    builder.redeclare({variable.name.text: replace(variable, qualifiers=()) for variable in variables})


def _location(variable: Variable) -> int:
    found = re.search(r"location *= *([0-9]{1,3})", to_text(variable.qualifiers))
    return int(found[1]) if found else 0


def _is_vector(variable: Variable) -> bool:
    return variable.size is None and _VECTOR.fullmatch(variable.type.text) is not None


def _width(glsl_type: str) -> int:
    vector = _VECTOR.fullmatch(glsl_type)
    return int(vector[1] or 1) if vector else 4
