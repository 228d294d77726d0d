"""Every material's values as a row of a uniform buffer, so that materials with the same textures share a draw."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from engine.gpu.blocks import MATERIAL_BINDING, new_block
from engine.gpu.drawing.recording import Command
from engine.gpu.raw import GL
from engine.render.materials.gpu_material import GpuMaterial
from engine.scene.material import Material
from engine.shading.pieces import piece_constant

_ROWS = int(piece_constant("material.glsl", "sw_material_page_rows")[0])


class MaterialPages:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._pages: list[tuple[NDArray[np.void], moderngl.Buffer]] = []
        self._places: dict[Material, tuple[int, int]] = {}
        self._changed: set[int] = set()

    def put(self, material: GpuMaterial) -> None:
        """Writes its values, and gives it a row if it has none."""
        page, row = self._places.setdefault(material.material, divmod(len(self._places), _ROWS))
        if page == len(self._pages):
            self._pages.append(new_block(self._ctx, "material.glsl", _ROWS))
        self._pages[page][0][row] = material.values
        self._changed.add(page)

    def place_of(self, material: Material) -> tuple[int, int]:
        """Its page, and its row there."""
        return self._places[material]

    def commands(self, page: int) -> tuple[Command, ...]:
        return (("BindBufferBase", GL.UNIFORM_BUFFER, MATERIAL_BINDING, self._pages[page][1].glo),)

    def upload(self) -> None:
        while self._changed:
            values, buffer = self._pages[self._changed.pop()]
            buffer.orphan()  # so that no earlier draw is waited for
            buffer.write(values.view(np.uint8))

    def clear(self) -> None:
        self._places.clear()

    def release(self) -> None:
        for _, buffer in self._pages:
            buffer.release()
