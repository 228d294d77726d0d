"""`#define` and macro expansion."""

from dataclasses import dataclass

from engine.core.diagnostics import InputError
from engine.shading.glsl.tokens import Token, Tokens, closing, error_at, split_commas, text_at, written_at

MAX_EXPANDED_TOKENS = 100_000
MAX_NESTING = 64

# A token with the macros that produced it, which it may not call again.
_Marked = tuple[Token, frozenset[str]]


class ExpansionError(InputError):
    """Slow to find, so not worth finding again for each variant."""


@dataclass(frozen=True)
class _Macro:
    parameters: tuple[str, ...] | None
    body: Tokens


class Macros:
    def __init__(self) -> None:
        self._macros: dict[str, _Macro] = {}
        self._produced = 0

    def __contains__(self, name: str) -> bool:
        return name in self._macros or name in ("__LINE__", "__FILE__")

    def define(self, words: Tokens) -> None:
        """`words` is what follows `#define`: a name, perhaps parameters, and the body."""
        if text_at(words, 1) != "(" or words[1].gap:
            self._macros[words[0].text] = _Macro(None, words[1:])
            return
        end = closing(words, 1)
        parameters = split_commas(words[2:end])
        if end == len(words) or not all(len(part) == 1 and part[0].is_name for part in parameters):
            raise error_at(words[0], f"the parameters of the macro '{words[0].text}' must be names, as in (a, b)")
        self._macros[words[0].text] = _Macro(tuple(part[0].text for part in parameters), words[end + 1 :])

    def undefine(self, name: str) -> None:
        self._macros.pop(name, None)

    def expand(self, tokens: Tokens) -> list[Token]:
        """What a macro gives stands at the line that uses it."""
        unmarked: frozenset[str] = frozenset()
        return [token for token, _ in self._expand([(token, unmarked) for token in tokens], 0)]

    def _expand(self, marked: list[_Marked], depth: int) -> list[_Marked]:
        pending, done = marked[::-1], []
        while pending:
            token, active = pending.pop()
            macro = None if token.text in active else self._macros.get(token.text)
            if token.text in ("__LINE__", "__FILE__"):
                done.append((token.spelled(str(token.origin.line) if token.text == "__LINE__" else "0"), active))
            elif macro is None or (macro.parameters is not None and not (pending and pending[-1][0].text == "(")):
                done.append((token, active))
            else:
                if depth > MAX_NESTING or len(active) > MAX_NESTING:
                    raise error_at(token, f"macros are nested over the limit of {MAX_NESTING} deep")
                values = {} if macro.parameters is None else self._take_arguments(token, macro.parameters, pending)
                pending += reversed(self._substitute(token, macro.body, values, active | {token.text}, depth))
        return done

    def _take_arguments(
        self, name: Token, parameters: tuple[str, ...], pending: list[_Marked]
    ) -> dict[str, list[_Marked]]:
        pending.pop()
        values: list[list[_Marked]] = [[]]
        depth = 1
        while pending:
            text = pending[-1][0].text
            depth += (text == "(") - (text == ")")
            marked = pending.pop()
            if depth == 0:
                break
            if text == "," and depth == 1:
                values.append([])
            else:
                values[-1].append(marked)
        if depth:
            raise error_at(name, f"the call of the macro '{name.text}' has no closing bracket")
        if len(values) != len(parameters) and (parameters or values != [[]]):
            raise error_at(name, f"the macro '{name.text}' takes {len(parameters)} arguments, not {len(values)}")
        self._count(name, sum(map(len, values)))
        return dict(zip(parameters, values, strict=False))

    def _substitute(
        self, name: Token, body: Tokens, values: dict[str, list[_Marked]], active: frozenset[str], depth: int
    ) -> list[_Marked]:
        result: list[_Marked] = []
        can_paste = False
        for index, word in enumerate(body):
            if word.text == "##":
                continue
            pastes = text_at(body, index - 1) == "##"
            part = values.get(word.text, [(word, active)])
            if word.text in values and not pastes and text_at(body, index + 1) != "##":
                part = self._expand(part, depth + 1)
            self._count(name, len(part) + 1)
            gap = word.gap if index else name.gap
            part = [
                (Token(token.text, name.origin, token.gap if position else gap), marks | active)
                for position, (token, marks) in enumerate(part)
            ]
            if pastes and can_paste and part:
                left = result.pop()[0]
                self._count(name, len(left.text) + len(part[0][0].text))
                part[:1] = [(token, active) for token in written_at(left, left.text + part[0][0].text)]
            can_paste = bool(part) or (pastes and can_paste and bool(result))
            result += part
        return result

    def _count(self, name: Token, tokens: int) -> None:
        self._produced += tokens
        if self._produced > MAX_EXPANDED_TOKENS:
            raise ExpansionError(*name.origin, f"macros expand to over the limit of {MAX_EXPANDED_TOKENS:,} tokens")
