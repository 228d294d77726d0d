"""Flags that several commands take together. Typer reads one flat signature, and has no groups of its own."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Group:
    """In `Annotated[T, Group(build)]`: the parameters of `build` become flags, and its result the argument."""

    build: Callable[..., Any]

    @property
    def flags(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.build).parameters.values())


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    groups: dict[str, Group] = {}
    flat: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        mark, *_ = getattr(parameter.annotation, "__metadata__", [None])
        if isinstance(mark, Group):
            groups[parameter.name] = mark
        flat += mark.flags if isinstance(mark, Group) else [parameter]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        built = {name: group.build(*(given.pop(flag.name) for flag in group.flags)) for name, group in groups.items()}
        command(**given, **built)

    run.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
