"""A rectangle texture of floats, which moderngl lacks."""

from engine.core.arrays import Floats
from engine.gpu.context import Device
from engine.gpu.drawing.recording import Command
from engine.gpu.raw import GL, address
from engine.gpu.textures.cache import UNFILTERED, delete_texture, new_texture


class TableTexture:
    """Rows of `vec4`s for a `sampler2DRect`. With no mipmaps to look up, a software driver fetches from it sooner.

    A buffer texture is as quick, but with one Mesa compiles shaders again after the warm-up.
    """

    def __init__(self, device: Device, columns: int, rows: int, unit: int) -> None:
        self._gl, self._unit = device.gl, GL.TEXTURE0 + unit
        self._name = new_texture(self._gl, GL.TEXTURE_RECTANGLE, UNFILTERED)
        self._gl.TexImage2D(GL.TEXTURE_RECTANGLE, 0, GL.RGBA32F, columns, rows, 0, GL.RGBA, GL.FLOAT, None)

    def write(self, texels: Floats, first_row: int = 0) -> None:
        """Replaces some rows with (rows, columns, 4) float32."""
        rows, columns, _ = texels.shape
        self.bind()
        self._gl.TexSubImage2D(GL.TEXTURE_RECTANGLE, 0, 0, first_row, columns, rows, GL.RGBA, GL.FLOAT, address(texels))

    @property
    def commands(self) -> tuple[Command, ...]:
        return ("ActiveTexture", self._unit), ("BindTexture", GL.TEXTURE_RECTANGLE, self._name)

    def bind(self) -> None:
        self._gl.ActiveTexture(self._unit)
        self._gl.BindTexture(GL.TEXTURE_RECTANGLE, self._name)

    def release(self) -> None:
        delete_texture(self._gl, self._name)
