"""The top level of a stage: its variables and functions. It forgives faults, since the driver reports those."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.shading.glsl.tokens import CLOSING, OPENING, Token, Tokens, closing, split_commas, text_at
from engine.shading.glsl.vocabulary import QUALIFIERS, STATEMENT_WORDS, STORAGE


@dataclass(frozen=True)
class Variable:
    qualifiers: Tokens  # with any layout(...)
    type: Token
    name: Token
    size: Tokens | None  # what stands between an array's brackets
    initialiser: Tokens

    @property
    def storage(self) -> str:
        return next((token.text for token in reversed(self.qualifiers) if token.text in STORAGE), "")


@dataclass(frozen=True)
class Statement:
    """A function or its prototype when `function` is set; else a declaration of `variables`, or something else."""

    tokens: Tokens
    variables: tuple[Variable, ...] = ()
    function: Token | None = None
    parameters: tuple[Tokens, ...] = ()
    body: Tokens | None = None


@dataclass(frozen=True)
class Outline:
    statements: list[Statement]
    variables: dict[str, Variable] = field(default_factory=dict)
    functions: dict[str, list[Statement]] = field(default_factory=dict)  # overloads and prototypes

    def definition(self, name: str) -> Statement | None:
        return next((found for found in self.functions.get(name, ()) if found.body is not None), None)

    def globals_reached_from(self, function: str) -> set[str]:
        """The names that `function` and all that it calls use, leaving out any that one of them declares for itself."""
        reached, waiting = {function}, [function]
        while waiting:
            for found in self.functions.get(waiting.pop(), ()):
                body = found.body or ()
                names = {token.text for at, token in enumerate(body) if text_at(body, at - 1) != "."}
                new = names - declared_names(found.tokens) - reached
                reached |= new
                waiting += new
        return reached


def outline(tokens: Tokens) -> Outline:
    result = Outline(list(_statements(tokens)))
    for statement in result.statements:
        result.variables.update({variable.name.text: variable for variable in statement.variables})
        if statement.function:
            result.functions.setdefault(statement.function.text, []).append(statement)
    return result


def declared_names(tokens: Tokens) -> set[str]:
    """The name of every variable, parameter, member and function, at any depth."""
    names = set()
    declaring = [False]  # for each open bracket, whether a comma there goes on to another name
    for index, token in enumerate(tokens):
        if token.text in OPENING:
            declaring.append(False)
        elif token.text in CLOSING and len(declaring) > 1:
            declaring.pop()
        elif token.text == ";":
            declaring[-1] = False
        elif token.is_name and index and text_at(tokens, index + 1) in ("=", ";", ",", ")", "[", "("):
            before = tokens[index - 1]
            after_type = before.is_name and before.text not in STATEMENT_WORDS and before.text not in QUALIFIERS
            if after_type or (before.text == "," and declaring[-1]):
                names.add(token.text)
                declaring[-1] = True
    return names


def _statements(tokens: Tokens) -> Iterator[Statement]:
    start = index = 0
    while index < len(tokens):
        text = tokens[index].text
        if text == "{" and text_at(tokens, index - 1) == ")":
            end = closing(tokens, index)
            yield _function(tokens[start : end + 1], tokens[index + 1 : end]) or Statement(tokens[start : end + 1])
            start = index = end + 1
        elif text == ";":
            whole = tokens[start : index + 1]
            yield _function(whole, None) or Statement(whole, _variables(whole[:-1]))
            start = index = index + 1
        else:
            index = closing(tokens, index) + 1 if text in OPENING else index + 1
    if start < len(tokens):
        yield Statement(tokens[start:])


def _function(tokens: Tokens, body: Tokens | None) -> Statement | None:
    for index, token in enumerate(tokens):
        if token.text in ("=", "{") or (token.text == "layout" and index == 0):
            return None
        if token.text == "(" and index >= 2 and tokens[index - 1].is_name and tokens[index - 2].text not in QUALIFIERS:
            parameters = split_commas(tokens[index + 1 : closing(tokens, index)])
            kept = tuple(parameter for parameter in parameters if text_at(parameter, 0) != "void")
            return Statement(tokens, (), tokens[index - 1], kept, body)
    return None


def _variables(tokens: Tokens) -> tuple[Variable, ...]:
    """Nothing for a block, a struct, a precision statement or a fault."""
    index = 0
    while text_at(tokens, index) in QUALIFIERS or text_at(tokens, index) == "layout":
        index = closing(tokens, index + 1) + 1 if tokens[index].text == "layout" else index + 1
    if index + 1 >= len(tokens) or not tokens[index].is_name or tokens[index].text in ("struct", "precision"):
        return ()
    shared_size, rest = _array_size(tokens[index + 1 :])
    variables = []
    for part in split_commas(rest):
        size, after = _array_size(part[1:])
        if not part or not part[0].is_name or (after and (after[0].text != "=" or len(after) == 1)):
            return ()
        size = shared_size if size is None else size
        variables.append(Variable(tokens[:index], tokens[index], part[0], size, after[1:]))
    return tuple(variables)


def _array_size(tokens: Tokens) -> tuple[Tokens | None, Tokens]:
    if text_at(tokens, 0) != "[":
        return None, tokens
    end = closing(tokens, 0)
    return tokens[1:end], tokens[end + 1 :]
