"""Varyings that stay inside their triangle under anti-aliasing, which otherwise extrapolates them past its edges."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from engine.shading.glsl.outline import Variable
from engine.shading.glsl.tokens import respelled, written_at
from engine.shading.rewriting.renaming import CORRECTED_PREFIX, member_positions
from engine.shading.rewriting.stage_builder import StageBuilder, WrittenLine

_INPUT = re.compile(r"(?:smooth )?centroid in (float|vec[234]) (\w+)(?:\[(\d+)])?;")
_ONE = "sw_centroid_one"


def make_centroid(vertex: StageBuilder, fragment: StageBuilder) -> None:
    """Qualifies the varyings that the user's two stages share, unless they say how to interpolate."""
    outputs, inputs = vertex.variables("out"), fragment.variables("in")
    names = [name for name in inputs if name in outputs and _is_plain(inputs[name]) and _is_plain(outputs[name])]
    for builder, variables in ((vertex, outputs), (fragment, inputs)):
        builder.redeclare({name: _with_centroid(variables[name]) for name in names})


def prepare_correction(vertex: StageBuilder, fragment: StageBuilder) -> None:
    """llvmpipe divides a centroid varying by the w of the pixel's centre. A varying of 1 measures that error."""
    vertex.declarations.append(f"centroid out float {_ONE};")
    vertex.after_main.append(f"{_ONE} = step(-1e30, gl_Position.w);")  # a constant would be folded away
    outputs = vertex.variables("out")
    for name, variable in fragment.variables("in").items():
        line = f"{' '.join(token.text for token in variable.qualifiers)} {variable.type.text} {name};"
        agrees = name in outputs and outputs[name].type.text == variable.type.text
        if agrees and variable.size is None and _INPUT.fullmatch(line):  # onto a line of its own, for `corrected`
            fragment.redeclare({name: None})
            fragment.declarations.append(line)
            members = member_positions(fragment.tokens)
            uses = (at for at, token in enumerate(fragment.tokens) if token.text == name and at not in members)
            fragment.tokens = respelled(fragment.tokens, dict.fromkeys(uses, CORRECTED_PREFIX + name))


def corrected(lines: Iterable[WrittenLine]) -> Iterator[WrittenLine]:
    """The engine's lines of a fragment stage. Each centroid input then stands for a copy without the error."""
    yield f"centroid in float {_ONE};", None
    for text, origin in lines:
        yield text, origin
        if declared := _INPUT.match(text):
            glsl_type, name, size = declared.groups()
            parts = ", ".join(f"{name}[{index}] / {_ONE}" for index in range(int(size or 0)))
            glsl_type += f"[{size}]" if size else ""
            yield (
                f"{glsl_type} {CORRECTED_PREFIX}{name} = {f'{glsl_type}({parts})' if size else f'{name} / {_ONE}'};",
                None,
            )
            if name.startswith(("sw_", "v_")):  # a user's own name may also be a member of one of our structs
                yield f"#define {name} {CORRECTED_PREFIX}{name}", None


def _is_plain(variable: Variable) -> bool:
    return not any(token.text in ("flat", "smooth", "centroid", "sample") for token in variable.qualifiers)


def _with_centroid(variable: Variable) -> Variable:
    qualifiers = list(variable.qualifiers)
    at = next(index for index, token in enumerate(qualifiers) if token.text in ("in", "out"))
    qualifiers[at : at + 1] = written_at(qualifiers[at], f"centroid {qualifiers[at].text}")
    return replace(variable, qualifiers=tuple(qualifiers))
