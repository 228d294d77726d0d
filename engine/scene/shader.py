"""A material's own shader stages, and the values that it gives them."""

import os
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.diagnostics import InputError
from engine.core.paths import SHADERS
from engine.scene.textures.texture import SamplerKind, Texture, as_texture
from engine.shading.stage import UserStage, load_stage


@dataclass(frozen=True)
class Shader:
    """A stage of None is the built-in one."""

    vertex: UserStage | None = None
    fragment: UserStage | None = None

    def __post_init__(self) -> None:
        for name in ("vertex", "fragment"):
            if (stage := getattr(self, name)) and stage.is_empty:
                object.__setattr__(self, name, None)

    @property
    def reads_behind(self) -> bool:
        return bool(self.fragment and self.fragment.reads_behind)

    def uses(self, *members: str) -> bool:
        """Whether a `surface` hook reads or sets one of these members of its struct."""
        return bool(self.fragment and not self.fragment.members.isdisjoint(members))

    @property
    def stages(self) -> tuple[UserStage, ...]:
        return tuple(stage for stage in (self.vertex, self.fragment) if stage)


def as_shader(source: Any) -> Shader:
    """From a path without its `.vs` or `.fs`, or the bare name of a bundled shader."""
    if source is None or isinstance(source, Shader):
        return source or Shader()
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"shader must be a path or the name of a bundled shader, not {source!r}")
    stem = Path(os.fspath(source).removesuffix(".vs").removesuffix(".fs"))
    for base in (stem, SHADERS / stem) if len(stem.parts) == 1 else (stem,):
        vertex, fragment = Path(f"{base}.vs"), Path(f"{base}.fs")
        if vertex.exists() or fragment.exists():
            return Shader(
                load_stage(vertex, "vertex") if vertex.exists() else None,
                load_stage(fragment, "fragment") if fragment.exists() else None,
            )
    raise InputError(stem, None, f"neither {stem.name}.vs nor {stem.name}.fs exists")


class Uniforms(MutableMapping[str, Any]):
    """Values by name: numbers, sequences of them, or for a sampler anything that `texture` takes."""

    def __init__(self, values: Mapping[str, Any], on_change: Callable[[], None]) -> None:
        if not isinstance(values, Mapping):
            raise ValueError(f"uniforms must be a dict of names and values, not {values!r}")
        self._values = {name: _checked(name, value) for name, value in values.items()}
        self._textures: dict[str, Texture] = {}
        self._on_change = on_change

    def texture(self, name: str, kind: SamplerKind) -> Texture:
        """The value as a sampler of the kind that the shader declares. It is decoded once."""
        if name not in self._textures:
            self._textures[name] = as_texture(self._values[name])
        return self._textures[name].as_kind(kind)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._values[name] = _checked(name, value)
        self._forget(name)

    def __delitem__(self, name: str) -> None:
        del self._values[name]
        self._forget(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)

    def _forget(self, name: str) -> None:
        self._textures.pop(name, None)
        self._on_change()


def _checked(name: str, value: Any) -> Any:
    if not isinstance(name, str):
        raise ValueError(f"a uniform's name must be a string, not {name!r}")
    if isinstance(value, float | list | tuple | np.ndarray | np.floating):
        numbers = np.asarray(value)
        if numbers.dtype.kind == "f" and not (np.abs(numbers) <= np.finfo(np.float32).max).all():
            raise ValueError(f"the uniform '{name}' must be finite, not {value!r}")
    return value
