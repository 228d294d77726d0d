"""Whole-number expressions, as `#if` lines and array sizes have them."""

import operator
from collections.abc import Callable, Sequence

MAX_LENGTH = 400  # tokens, which also bounds the recursion


def _divide(left: int, right: int) -> int:
    # Zero, not an error: `defined(N) && 8 / N` must work, and both sides are evaluated here.
    return int(left / right) if right else 0


_LEVELS: tuple[dict[str, Callable[[int, int], int]], ...] = (
    {"||": lambda left, right: bool(left or right)},
    {"&&": lambda left, right: bool(left and right)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    {"<<": lambda left, right: left << (right & 63), ">>": lambda left, right: left >> (right & 63)},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": _divide, "%": lambda left, right: left - _divide(left, right) * right},
)
_BINARY = {sign: (level, apply) for level, signs in enumerate(_LEVELS) for sign, apply in signs.items()}
_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "+": operator.pos, "~": operator.inv, "!": operator.not_}


def integer_literal(text: str) -> int:
    digits = text.rstrip("uU")
    return _wrapped(int(digits, 16 if digits[:2] in ("0x", "0X") else 8 if digits.startswith("0") else 10))


def evaluate(words: Sequence[str]) -> int | None:
    """The value of literals and operators, or None when they form no expression."""
    pending = list(reversed(words))
    try:
        value = _binary(pending, 0) if len(words) <= MAX_LENGTH else None
    except (ValueError, IndexError):
        return None
    return None if pending else value


def _binary(pending: list[str], lowest: int) -> int:
    value = _operand(pending)
    while pending and pending[-1] in _BINARY and _BINARY[pending[-1]][0] >= lowest:
        level, apply = _BINARY[pending.pop()]
        value = _wrapped(apply(value, _binary(pending, level + 1)))
    return value


def _operand(pending: list[str]) -> int:
    word = pending.pop()
    if word in _UNARY:
        return int(_UNARY[word](_operand(pending)))
    if word != "(":
        return integer_literal(word)
    value = _binary(pending, 0)
    if pending.pop() != ")":
        raise ValueError(word)
    return value


def _wrapped(value: int) -> int:
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)
