"""Checks on the values that a program hands to the scene. Each raises ValueError, naming the value."""

import math
from typing import Any

import numpy as np

from engine.arrays import Vec3


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    try:
        result = float(value)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a number, not {value!r}") from None
    if not math.isfinite(result):
        raise ValueError(f"{name} must be finite, not {value!r}")
    if not low <= result <= high:
        limits = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise ValueError(f"{name} must be {limits}, not {result:g}")
    return result


def vector(name: str, value: Any, count: int) -> tuple[float, ...]:
    if np.shape(value) != (count,):
        raise ValueError(f"{name} must be {count} numbers, not {value!r}")
    return tuple(number(name, component) for component in value)


def vec3(name: str, value: Any) -> Vec3:
    x, y, z = vector(name, value, 3)
    return x, y, z


def direction(name: str, value: Any) -> Vec3:
    result = vec3(name, value)
    if not any(result):
        raise ValueError(f"{name} must not be zero")
    return result


def color(name: str, value: Any) -> Vec3:
    """sRGB, 0 to 1. More than 1 is allowed, for things that glow."""
    result = vec3(name, value)
    if min(result) < 0:
        raise ValueError(f"{name} must not be negative, as {value!r} is")
    return result


def choice(name: str, value: Any, choices: tuple[Any, ...]) -> Any:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value
