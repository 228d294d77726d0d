"""The preprocessor for users' stages.

Running it here, not in the driver, lets every later step see plain declarations and calls, whatever macros and `#if`
lines they were written with. It also keeps a user's macros away from the pieces that follow a hook.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from engine.core.diagnostics import Diagnostic, InputError, did_you_mean
from engine.shading.glsl.expression import evaluate
from engine.shading.glsl.includes import SourceFile
from engine.shading.glsl.macros import Macros
from engine.shading.glsl.tokens import Origin, Token, Tokens, error_at, text_at, to_text, written_at
from engine.shading.glsl.vocabulary import CORE_EXTENSIONS

MAX_INCLUDE_DEPTH = 32
_CONDITIONS = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_DIRECTIVES = (*_CONDITIONS, "define", "undef", "include", "version", "extension", "error", "pragma", "line")
_VERSIONS = (100, 110, 120, 130, 140, 150, 300, 310, 320, 330, 400, 410, 420, 430, 440, 450, 460)


@dataclass
class Preprocessed:
    tokens: list[Token] = field(default_factory=list)
    version: int | None = None
    version_origin: Origin | None = None
    extensions: list[tuple[str, Origin]] = field(default_factory=list)  # whole lines, for those that 3.3 lacks


@dataclass
class _Condition:
    opened: Token
    live: bool
    settled: bool  # a branch was taken, or the whole group is inside a false one
    had_else: bool = False


def preprocess(files: Mapping[Path, SourceFile], defines: Iterable[str]) -> Preprocessed:
    """The tokens of the first of `files`, with each name of `defines` set to 1."""
    root = next(iter(files.values()))
    run = _Preprocessor(files)
    start = Token("#", Origin(root.path, 1))
    for definition in (*(f"{name} 1" for name in (*defines, *CORE_EXTENSIONS)), "__VERSION__ 330"):
        run.macros.define(written_at(start, definition))
    run.read(root, ())
    return run.result


class _Preprocessor:
    def __init__(self, files: Mapping[Path, SourceFile]) -> None:
        self.result = Preprocessed()
        self.macros = Macros()
        self._files = files
        self._included: set[Path] = set()

    def read(self, file: SourceFile, including: tuple[Path, ...]) -> None:
        self._included.add(file.path)
        conditions: list[_Condition] = []
        code: list[Token] = []
        for line in file.lines:
            live = not conditions or conditions[-1].live
            if line[0].text != "#":
                code += line if live else ()
            elif text_at(line, 1) in _CONDITIONS:
                self._branch(line, conditions, live)
            elif live and len(line) > 1:
                self.result.tokens += self.macros.expand(code)
                code = []
                if line[1].text == "include":
                    self._include(line, file, (*including, file.path))
                else:
                    self._directive(line[1], line[2:])
        if conditions:
            raise error_at(conditions[-1].opened, f"this #{conditions[-1].opened.text} has no #endif")
        self.result.tokens += self.macros.expand(code)

    def _branch(self, line: Tokens, conditions: list[_Condition], live: bool) -> None:
        word = line[1]
        if word.text.startswith("if"):
            taken = live and self._holds(word, line[2:])
            conditions.append(_Condition(word, taken, taken or not live))
        elif not conditions:
            raise error_at(word, f"this #{word.text} has no #if before it")
        elif word.text == "endif":
            conditions.pop()
        else:
            condition = conditions[-1]
            if condition.had_else:
                raise error_at(word, f"this #{word.text} comes after the #else of its #if")
            condition.had_else = word.text == "else"
            condition.live = not condition.settled and (condition.had_else or self._holds(word, line[2:]))
            condition.settled |= condition.live

    def _holds(self, word: Token, rest: Tokens) -> bool:
        if word.text in ("ifdef", "ifndef"):
            return (_macro_name(word, rest) in self.macros) == (word.text == "ifdef")
        tokens, index = [], 0
        while index < len(rest):
            token = rest[index]
            if token.text == "defined":
                bracketed = text_at(rest, index + 1) == "(" and text_at(rest, index + 3) == ")"
                token = token.spelled(str(int(text_at(rest, index + 1 + bracketed) in self.macros)))
                index += 3 if bracketed else 1
            tokens.append(token)
            index += 1
        expanded = self.macros.expand(tokens)
        value = evaluate([str(int(token.text == "true")) if token.is_name else token.text for token in expanded])
        if value is None:
            raise error_at(word, f"#{word.text} needs an expression of whole numbers, not '{to_text(rest)[:80]}'")
        return value != 0

    def _include(self, line: Tokens, file: SourceFile, including: tuple[Path, ...]) -> None:
        target = file.includes[line[0].origin]
        if isinstance(target, Diagnostic):
            raise InputError.of([target])
        if target in including:
            cycle = " -> ".join(path.name for path in (*including[including.index(target) :], target))
            raise error_at(line[0], f"these files include each other in a cycle: {cycle}; remove one #include")
        if target is not None and target not in self._included:
            if len(including) > MAX_INCLUDE_DEPTH:
                raise error_at(line[0], f"includes are nested over the limit of {MAX_INCLUDE_DEPTH} deep")
            self.read(self._files[target], including)

    def _directive(self, word: Token, rest: Tokens) -> None:
        if word.text == "define":
            _macro_name(word, rest)
            self.macros.define(rest)
        elif word.text == "undef":
            self.macros.undefine(_macro_name(word, rest))
        elif word.text == "version":
            self._version(word, rest)
        elif word.text == "extension":
            self._extension(word, rest)
        elif word.text == "error":
            raise error_at(word, f"#error {to_text(rest)[:200]}".strip())
        elif word.text not in ("pragma", "line"):  # messages give true lines, whatever #line says
            raise error_at(word, f"unknown directive '#{word.text[:80]}'{did_you_mean(word.text, _DIRECTIVES)}")

    def _version(self, word: Token, rest: Tokens) -> None:
        if text_at(rest, 0) not in map(str, _VERSIONS):
            raise error_at(word, f"'{to_text(rest)[:80]}' is no GLSL version; write #version 330 core or #version 120")
        if int(rest[0].text) > (self.result.version or 0):
            self.result.version, self.result.version_origin = int(rest[0].text), word.origin
            self.macros.define([word.spelled("__VERSION__"), rest[0]])

    def _extension(self, word: Token, rest: Tokens) -> None:
        behaviours = ("require", "enable", "warn", "disable")
        if len(rest) != 3 or not rest[0].is_name or rest[1].text != ":" or rest[2].text not in behaviours:
            raise error_at(word, "write an extension as #extension NAME : enable")
        name, behaviour = rest[0].text, rest[2].text
        if name != "all" and name not in CORE_EXTENSIONS:
            self.result.extensions.append((f"#extension {name} : {behaviour}", word.origin))
            if behaviour == "require":  # the driver has it, or refuses the shader
                self.macros.define([rest[0], word.spelled("1")])


def _macro_name(word: Token, rest: Tokens) -> str:
    if not rest or not rest[0].is_name:
        raise error_at(word, f"#{word.text} needs the name of a macro")
    return rest[0].text
