"""GLSL as tokens that remember the user's file and line, and the way back to text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.core.diagnostics import InputError

_LEXEME = re.compile(
    r"""(?P<newline>\n)
      | (?P<space>[^\S\n]+|[\ufeff\u200b\0])
      | (?P<joined>\\[^\S\n]*\n)
      | (?P<comment>//[^\n]*|/\*.*?\*/)
      | (?P<unclosed>/\*)
      | [A-Za-z_][A-Za-z0-9_]*
      | 0[xX][0-9A-Za-z]+ | \.?[0-9](?:[eE][+-]|[0-9A-Za-z_.])*
      | "[^"\n]*"
      | <<= | >>= | \+\+ | -- | && | \|\| | \^\^ | << | >> | \#\# | [-+*/%<>=!&|^]=
      | .""",
    re.VERBOSE | re.DOTALL,
)
_NAME_START = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_")
_OPERATOR = frozenset("-+*/%<>=!&|^#")
OPENING, CLOSING = frozenset("([{"), frozenset(")]}")


class Origin(NamedTuple):
    path: Path
    line: int


class Token(NamedTuple):
    text: str
    origin: Origin
    gap: str = " "  # the white space before it

    @property
    def is_name(self) -> bool:
        return self.text[0] in _NAME_START

    def spelled(self, text: str) -> "Token":
        return Token(text, self.origin, self.gap)


Tokens = Sequence[Token]
Line = tuple[str, Origin]


def error_at(token: Token, message: str) -> InputError:
    return InputError(token.origin.path, token.origin.line, message)


def logical_lines(text: str, path: Path) -> Iterator[tuple[Token, ...]]:
    """The tokens of each line that has any, without comments, and joined to the next where it ends in a backslash."""
    origin, gap = Origin(path, 1), ""
    tokens: list[Token] = []
    for match in _LEXEME.finditer(text):
        kind, lexeme = match.lastgroup, match[0]
        if kind is None:
            tokens.append(Token(lexeme, origin, gap))
            gap = ""
        elif kind == "space":
            gap += lexeme if lexeme.strip(" \t") == "" else " "
        elif kind == "unclosed":
            raise InputError(path, origin.line, "this comment never ends; close it with */")
        else:
            if "\n" in lexeme:
                origin = Origin(path, origin.line + lexeme.count("\n"))
            gap = " " if kind == "comment" else "" if kind == "newline" else gap[:1]
            if kind == "newline" and tokens:
                yield tuple(tokens)
                tokens = []
    if tokens:
        yield tuple(tokens)


def written_at(token: Token, text: str) -> list[Token]:
    """The tokens of `text`, standing where `token` stands."""
    made = [Token(new.text, token.origin, new.gap) for line in logical_lines(text, token.origin.path) for new in line]
    return [token.spelled(made[0].text), *made[1:]] if made else []


def respelled(tokens: Tokens, spellings: Mapping[int, str]) -> list[Token]:
    """`tokens`, with the one at each given index replaced by any amount of text."""
    parts = (written_at(token, spellings[at]) if at in spellings else (token,) for at, token in enumerate(tokens))
    return [token for part in parts for token in part]


def to_lines(tokens: Iterable[Token]) -> list[Line]:
    """One line of text for each run of tokens from one line of a file."""
    lines: list[tuple[list[str], Origin]] = []
    for token in tokens:
        if not lines or lines[-1][1] != token.origin:
            lines.append(([token.gap, token.text], token.origin))
        else:
            words = lines[-1][0]
            words += (token.gap or (" " if _would_fuse(words[-1][-1], token.text[0]) else ""), token.text)
    return [("".join(words), origin) for words, origin in lines]


def to_text(tokens: Iterable[Token]) -> str:
    return " ".join(text.strip() for text, _ in to_lines(tokens))


def text_at(tokens: Tokens, index: int) -> str:
    return tokens[index].text if 0 <= index < len(tokens) else ""


def closing(tokens: Tokens, opening: int) -> int:
    """The index of the bracket that closes the one at `opening`, or the length when none does."""
    depth = 0
    for index in range(opening, len(tokens)):
        text = tokens[index].text
        depth += (text in OPENING) - (text in CLOSING)
        if depth == 0:
            return index
    return len(tokens)


def split_commas(tokens: Tokens) -> list[Tokens]:
    """The parts between commas that stand outside every bracket."""
    parts: list[Tokens] = []
    depth = start = 0
    for index, token in enumerate(tokens):
        depth += (token.text in OPENING) - (token.text in CLOSING)
        if token.text == "," and depth == 0:
            parts.append(tokens[start:index])
            start = index + 1
    return [*parts, tokens[start:]] if tokens else []


def arguments(tokens: Tokens, opening: int) -> list[Tokens]:
    return split_commas(tokens[opening + 1 : closing(tokens, opening)])


def _would_fuse(left: str, right: str) -> bool:
    both_in_a_word = all(character.isalnum() or character == "_" for character in (left, right))
    return both_in_a_word or (left in _OPERATOR and right in _OPERATOR)
