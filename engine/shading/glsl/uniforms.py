"""The uniforms that a stage declares, and those that the engine sets."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from engine.shading.glsl.expression import evaluate, integer_literal
from engine.shading.glsl.outline import Outline, Variable
from engine.shading.glsl.tokens import Tokens, arguments, closing, text_at

# Each name with its GLSL type.
ENGINE_UNIFORMS: Mapping[str, str] = MappingProxyType(
    {
        "u_time": "float",
        "u_view": "mat4",
        "u_projection": "mat4",
        "u_camera_position": "vec3",
        "u_sun_direction": "vec3",
        "u_sun_color": "vec3",
    }
)
_NUMERIC_TYPE = re.compile(r"(?:float|int|uint|bool)|[iub]?vec([234])|mat([234])(?:x([234]))?")
_FLOAT = re.compile(r"(?:[0-9]*\.[0-9]*|[0-9]+(?=[eEfF]))(?:[eE][+-]?[0-9]+)?[fF]?")
_MAX_INITIALISER = 600  # tokens, which also bounds the recursion


@dataclass(frozen=True)
class DeclaredUniform:
    type: str
    array_size: int | None  # 0 for an array whose size only the driver can work out
    default: tuple[float, ...] | None  # every component, where the initialiser is made of literals
    path: Path
    line: int


def declared_uniforms(stage: Outline) -> Iterator[tuple[str, DeclaredUniform]]:
    constants: dict[str, int] = {}
    for name, variable in stage.variables.items():
        if variable.storage == "const" and (value := _whole_number(variable.initialiser, constants)) is not None:
            constants[name] = value
        elif variable.storage == "uniform":
            default = _components(variable.initialiser) if len(variable.initialiser) <= _MAX_INITIALISER else None
            size = _array_size(variable, constants)
            yield name, DeclaredUniform(variable.type.text, size, default, *variable.name.origin)


def _whole_number(tokens: Tokens, constants: Mapping[str, int]) -> int | None:
    return evaluate([str(constants.get(token.text, token.text)) for token in tokens])


def _array_size(variable: Variable, constants: Mapping[str, int]) -> int | None:
    if variable.size is None:
        return None
    if variable.size or text_at(variable.initialiser, 1) != "[":
        return _whole_number(variable.size, constants) or 0
    return len(arguments(variable.initialiser, closing(variable.initialiser, 1) + 1))


def _components(tokens: Tokens) -> tuple[float, ...] | None:
    first = text_at(tokens, 0)
    if first in ("-", "+") or (first == "(" and closing(tokens, 0) == len(tokens) - 1):
        inner = _components(tokens[1:-1] if first == "(" else tokens[1:])
        return tuple(-number for number in inner) if inner and first == "-" else inner
    if len(tokens) == 1:
        return _literal(first)
    opening = closing(tokens, 1) + 1 if text_at(tokens, 1) == "[" else 1
    shape = _NUMERIC_TYPE.fullmatch(first)
    if not shape or text_at(tokens, opening) != "(" or closing(tokens, opening) != len(tokens) - 1:
        return None
    parts = [_components(argument) for argument in arguments(tokens, opening)]
    if not all(parts):
        return None
    numbers = tuple(number for part in parts for number in part or ())
    return numbers if opening > 1 else _constructed(shape, numbers)


def _constructed(shape: re.Match[str], numbers: tuple[float, ...]) -> tuple[float, ...] | None:
    columns, rows = (int(shape[2]), int(shape[3] or shape[2])) if shape[2] else (1, int(shape[1] or 1))
    if len(numbers) == 1:  # fills a vector, and a matrix's diagonal
        on_diagonal = (columns == 1 or column == row for column in range(columns) for row in range(rows))
        numbers = tuple(numbers[0] if filled else 0.0 for filled in on_diagonal)
    if shape[0][0] in "iub":
        numbers = tuple(int(number != 0 if shape[0][0] == "b" else number) for number in numbers)
    return numbers if len(numbers) == columns * rows else None


def _literal(text: str) -> tuple[float, ...] | None:
    if text in ("true", "false"):
        return (int(text == "true"),)
    try:
        number = float(text.rstrip("fF")) if _FLOAT.fullmatch(text) else integer_literal(text)
    except ValueError:
        return None
    return (number,) if abs(number) < 1e39 else None
