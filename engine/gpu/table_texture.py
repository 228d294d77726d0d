"""A rectangle texture of floats, which moderngl lacks."""

import numpy as np

from engine.arrays import Floats
from engine.gpu.context import Device
from engine.gpu.raw import GL, address


class TableTexture:
    """Rows of `vec4`s for a `sampler2DRect`. With no mipmaps to look up, a software driver fetches from it sooner.

    A buffer texture is as quick, but Mesa then compiles a shader again for whichever sampler was last on its unit.
    """

    def __init__(self, device: Device, columns: int, rows: int, unit: int) -> None:
        self._gl, self._unit = device.gl, GL.TEXTURE0 + unit
        self._name = np.zeros(1, np.uint32)
        self._gl.GenTextures(1, address(self._name))
        self.bind()
        self._gl.TexImage2D(GL.TEXTURE_RECTANGLE, 0, GL.RGBA32F, columns, rows, 0, GL.RGBA, GL.FLOAT, None)
        for parameter in (GL.TEXTURE_MIN_FILTER, GL.TEXTURE_MAG_FILTER):
            self._gl.TexParameteri(GL.TEXTURE_RECTANGLE, parameter, GL.NEAREST)

    def write(self, texels: Floats) -> None:
        """Replace the first rows with (rows, columns, 4) float32."""
        rows, columns, _ = texels.shape
        self.bind()
        self._gl.TexSubImage2D(GL.TEXTURE_RECTANGLE, 0, 0, 0, columns, rows, GL.RGBA, GL.FLOAT, address(texels))

    def bind(self) -> None:
        self._gl.ActiveTexture(self._unit)
        self._gl.BindTexture(GL.TEXTURE_RECTANGLE, int(self._name[0]))

    def release(self) -> None:
        self._gl.DeleteTextures(1, address(self._name))
