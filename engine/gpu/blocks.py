"""Uniform blocks, laid out from the GLSL that declares them so that the two cannot disagree."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import moderngl
import numpy as np

from engine.core.paths import PIECES

FRAME_BINDING, MATERIAL_BINDING = 0, 1
_BLOCK_BINDINGS = {"SwFrame": FRAME_BINDING, "SwMaterial": MATERIAL_BINDING}

# Shape, and std140 alignment in floats.
_TYPES = {"float": ((), 1), "vec2": ((2,), 2), "vec3": ((3,), 4), "vec4": ((4,), 4), "mat4": ((4, 4), 4)}
_MEMBER = re.compile(r"^\s+(\w+) (\w+)(?:\[(\d+)\])?;", re.MULTILINE)


@cache
def block_layout(piece: str) -> np.dtype[np.void]:
    names, formats, offsets, end = [], [], [], 0
    for kind, name, count in _MEMBER.findall((PIECES / piece).read_text(encoding="utf-8")):
        shape, alignment = _TYPES[kind]
        assert not count or kind == "vec4", "std140 pads the elements of other arrays"
        member = np.dtype((np.float32, (int(count), *shape) if count else shape))
        start = -(-end // (4 * alignment)) * 4 * alignment
        names.append(name)
        formats.append(member)
        offsets.append(start)
        end = start + member.itemsize
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": -(-end // 16) * 16})


def bind_blocks(program: moderngl.Program) -> None:
    for name in program:
        if isinstance(block := program[name], moderngl.UniformBlock):
            block.binding = _BLOCK_BINDINGS.get(name, len(_BLOCK_BINDINGS))


class Block:
    """A buffer with the members of a piece's block. It is sent only when a value has changed."""

    def __init__(self, ctx: moderngl.Context, piece: str, binding: int) -> None:
        self._values = np.zeros((), block_layout(piece))
        self._given: dict[str, Any] = {}  # never changed in place, so the same object is the same value
        self.data = self._values.tobytes()
        self._buffer = ctx.buffer(self.data, dynamic=True)
        self.name: int = self._buffer.glo
        self._binding = binding

    def write(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if value is not self._given.get(name):
                self._values[name] = self._given[name] = value
        if (data := self._values.tobytes()) != self.data:
            self._buffer.orphan()  # spares a wait for the draws that read the old values
            self._buffer.write(data)
            self.data = data

    def bind(self) -> None:
        self._buffer.bind_to_uniform_block(self._binding)

    def release(self) -> None:
        self._buffer.release()
