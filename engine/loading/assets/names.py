"""Matching the names in one file to those in another."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from engine.core.folders import folded

T = TypeVar("T")


def by_name(table: Mapping[str, T]) -> Callable[[str], T | None]:
    """A lookup that ignores letter case when there is no exact match, since the names are those of files."""
    loose = {folded(name): value for name, value in reversed(list(table.items()))}
    return lambda name: table[name] if name in table else loose.get(folded(name))
