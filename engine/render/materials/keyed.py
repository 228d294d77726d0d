"""A material whose values a clip changes. Its shaders and pipelines stay as they are."""

import copy
from collections.abc import Collection, Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.gpu.drawing.recording import Command
from engine.gpu.program import Program
from engine.render.materials.packing import block_values, uniform_values
from engine.scene.material import Material


class KeyedMaterial:
    """Recorded commands write whatever `advance` last worked out."""

    def __init__(self, material: Material, top_first: Collection[str]) -> None:
        self._material, self._top_first = material, top_first
        self._programs: dict[Program, dict[str, str]] = {}
        self._data: dict[Any, bytes] = {}
        self._has_uniforms = bool(material.keys and any("." in name for name in material.keys.tracks))

    def bindings(self, program: Program, users_names: dict[str, str]) -> dict[Hashable, tuple[Command, ...]]:
        """They replace the bindings of the program's uniforms."""
        if not self._has_uniforms:
            return {}
        self._programs[program] = users_names
        saved = dict(uniform_values(self._material, program, users_names, self._top_first))
        self._data |= saved
        return {uniform: ((self._write, uniform),) for uniform in saved}

    def advance(self, time: float) -> NDArray[np.void]:
        """Returns its row of a material page."""
        posed = _posed(self._material, time)
        for program, users_names in self._programs.items():
            self._data.update(uniform_values(posed, program, users_names, self._top_first))
        return block_values(posed, self._top_first)

    def _write(self, uniform: Any) -> None:
        uniform.write(self._data[uniform])


def _posed(material: Material, time: float) -> Material:
    """A shallow copy. It skips the checks and the change counter, which would rebuild the material."""
    assert material.keys
    posed = copy.copy(material)
    fields = vars(posed)
    for name, value in material.keys.at(time).items():
        owner, _, member = name.partition(".")
        if owner == "uniforms":
            fields[owner] = {**fields[owner], member: value}
        elif not member:
            fields[name] = value
        elif texture := fields.get(owner):
            fields[owner] = replace(texture, transform=value)
    return posed
