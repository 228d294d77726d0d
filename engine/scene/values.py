"""Checks on the values that a program hands to the scene. Each raises ValueError, naming the value."""

import math
import re
import warnings
from typing import Any

import numpy as np

from engine.core.arrays import Vec3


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


def color(name: str, value: Any, *, may_glow: bool = False) -> Vec3:
    """sRGB from 0 to 1, or `#rrggbb`. Light may pass 1."""
    if isinstance(value, str) and re.fullmatch(r"#[0-9a-fA-F]{6}", value):
        value = [byte / 255 for byte in bytes.fromhex(value[1:])]
    result = vec3(name, value)
    if min(result) < 0:
        raise ValueError(f"{name} must not be negative, as {value!r} is")
    if max(result) > 2 and not may_glow and all(component.is_integer() for component in result):
        warnings.warn(f"{name} runs from 0 to 1, and {value!r} looks like bytes; divide it by 255", stacklevel=5)
    return result


def choice(name: str, value: Any, choices: tuple[Any, ...]) -> Any:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value
