"""A driver's compile or link log, as messages at the user's own files and lines."""

import re
from collections.abc import Iterator
from pathlib import Path

from engine.core.diagnostics import Diagnostic
from engine.core.paths import PIECES
from engine.shading.assemble import ProgramSource, StageMap
from engine.shading.glsl.tokens import Origin
from engine.shading.rewriting.renaming import with_users_names
from engine.shading.stage import Kind

MAX_MESSAGES = 12

_AT_A_LINE = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # Mesa: 0:12(5): error: ...
        r"\d+:(?P<line>\d{1,9})\(\d+\): (?:preprocessor )?(?P<severity>error|warning): (?P<text>.*)",
        # NVIDIA: 0(12) : error C1008: ...
        r"\d*\((?P<line>\d{1,9})\) ?: (?:fatal )?(?P<severity>error|warning)(?: \w+)?: (?P<text>.*)",
        # AMD, Intel on Windows, Apple and glslang: ERROR: 0:12: ...
        r"(?P<severity>error|warning): .+?:(?P<line>\d{1,9}): (?:error\(#\d+\) )?(?P<text>.*)",
    )
)
# moderngl names the stage that failed, and NVIDIA's linker heads each stage's part of its log.
_STAGE_HEADING = re.compile(r"(vertex|fragment)(?:_shader| info)", re.IGNORECASE)
_NOISE = re.compile(
    r"[-=]+|GLSL (?:Compiler|Linker) failed|Program|Link info|warning\b.*|\w+ link error: INVALID_OPERATION\.?"
    r"|.*(?:compilation errors?\b|compilation terminated|failed to (?:compile|link)).*",
    re.IGNORECASE,
)
_PREFIX = re.compile(r"^(?:error(?: C\d+)?: *|error\(#\d+\) *|'' *: *)+", re.IGNORECASE)
# Mesa goes on to list every overload.
_CANDIDATES = re.compile(r";? *candidates are:?$")
# NVIDIA tells of this one a line late, and without the name's prefix.
_LATE_EXTENSION = re.compile(r"^extension (?!GL_)(?=\w+ not supported$)")
_OTHER_LINE = re.compile(r"(?<= at )0\((\d{1,9})\)")
_FRAME_LOOKUP = re.compile(r".*\bsw_frame_(?:uv|texel|projected)\b.*")


def explain(log: str, source: ProgramSource) -> list[Diagnostic]:
    """At least one error for the text of a `moderngl.Error`. Of several on one line, the first is the cause."""
    if source.faults:
        return list(source.faults)
    found: dict[object, Diagnostic] = {}
    for kind, line, text in _errors(log):
        diagnostic = _at_line(source.maps[kind], line, text) if kind and line else _by_name(source, kind, text)
        found.setdefault((diagnostic.path, diagnostic.line or diagnostic.message), diagnostic)
    diagnostics = list(found.values())
    # Fragments of a log that has no known form say little beside an error with a line.
    placed = [diagnostic for diagnostic in diagnostics if diagnostic.line]
    unexplained = _by_name(source, None, "the driver refused the shader and gave no reason")
    return (placed or diagnostics or [unexplained])[:MAX_MESSAGES]


def _errors(log: str) -> Iterator[tuple[Kind | None, int | None, str]]:
    kind: Kind | None = None
    for text in filter(None, (line.strip(" \t\0") for line in log.splitlines())):
        match = next(filter(None, (pattern.fullmatch(text) for pattern in _AT_A_LINE)), None)
        if heading := _STAGE_HEADING.fullmatch(text):
            kind = "vertex" if heading[1].lower() == "vertex" else "fragment"
        elif match:
            if match["severity"].lower() == "error" and not _NOISE.fullmatch(match["text"]):
                cause, lines_late = _LATE_EXTENSION.subn("extension GL_", _PREFIX.sub("", match["text"]).strip())
                yield kind, int(match["line"]) - lines_late, cause
        elif not _NOISE.fullmatch(text):
            yield kind, None, _PREFIX.sub("", text)


def _at_line(stage: StageMap, line: int, text: str) -> Diagnostic:
    origin = _origin_of(stage, line)
    text = _OTHER_LINE.sub(lambda other: _place(_origin_of(stage, int(other[1]))), text)
    for (where, new), old in stage.old_lookups.items():
        if where == origin:
            text = re.sub(rf"(?<=[`'\"]){new}\b|\b{new}(?=\()", old, text)
    text = _FRAME_LOOKUP.sub("these coordinates do not fit a lookup in 'texture', which is a sampler2D", text)
    text = with_users_names(_CANDIDATES.sub("", text))
    if origin and (line - 1 in stage.user_lines or stage.user_path is None or _is_header(stage, line)):
        return Diagnostic("error", origin.path, origin.line, text)
    # The engine's own code compiles, so the user's broke it: most often by stopping in mid-statement.
    last = stage.origins[stage.user_lines[-1]] if stage.user_lines and line > stage.user_lines.stop else None
    if last and re.search("syntax|pars", text, re.IGNORECASE):
        return Diagnostic("error", last.path, last.line, f"{text} (just after the end of this code)")
    return Diagnostic("error", stage.user_path, None, f"{text} (in {_place(origin)})")


def _origin_of(stage: StageMap, line: int) -> Origin | None:
    return stage.origins[line - 1] if line <= len(stage.origins) else None


def _place(origin: Origin | None) -> str:
    return f"{origin.path.name}:{origin.line}" if origin else "the code that the engine adds"


def _is_header(stage: StageMap, line: int) -> bool:
    """The user's `#version` and `#extension` lines stand before the first piece."""
    origin = stage.origins[line - 1]
    return origin is not None and origin.path.parent != PIECES


def _by_name(source: ProgramSource, kind: Kind | None, text: str) -> Diagnostic:
    """A linker gives no line, but names the variable or function."""
    stages = [source.maps[kind]] if kind else [source.maps["fragment"], source.maps["vertex"]]
    quoted = re.findall(r"[`'\"<](\w+)", text)
    for name in quoted or re.findall(r"(?i:varying|uniform|input|output|function) (?=(\w+))", text):
        for stage in stages:
            if origin := stage.declared.get(name):
                return Diagnostic("error", origin.path, origin.line, with_users_names(text))
    path: Path | None = next((stage.user_path for stage in stages if stage.user_path), None)
    return Diagnostic("error", path, None, with_users_names(text))
