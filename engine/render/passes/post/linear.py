"""The linear picture on its way to tone mapping: flattened to one sample a pixel, for the steps that need that."""

from typing import NamedTuple

import moderngl
import numpy as np

from engine.core.paths import FINISH_SHADERS
from engine.gpu.context import Device
from engine.gpu.raw import GL, address
from engine.gpu.targets import RGBA16F, Size, Target
from engine.render.drawing.effect import Effect
from engine.render.passes.post.grading import TONE

FLATTEN = Effect(FINISH_SHADERS / "flatten.frag", (TONE,))


class Linear(NamedTuple):
    """As the surfaces left it, or else flattened: exposed, with the overlay in it, and multiplied by its coverage."""

    colors: moderngl.Texture | None
    defines: tuple[str, ...]  # for an effect that reads `colors`
    overlay: moderngl.Texture | None = None
    coverage: moderngl.Texture | None = None  # in its red channel, where the background is clear


class LayeredTarget(Target):
    """Several half-float pictures that one draw writes together."""

    def __init__(self, device: Device, size: Size, count: int) -> None:
        super().__init__(device, size, color=RGBA16F, depth=False)
        for _ in range(count - 1):
            self._textures.append(texture := device.ctx.texture(size, 4, dtype="f2"))
            texture.repeat_x = texture.repeat_y = False
        self.layers, single = tuple(self._textures), self.framebuffer
        self.framebuffer = device.ctx.framebuffer(self.layers)
        self.name, self.format = self.framebuffer.glo, (RGBA16F, -count, False)
        single.release()
        # moderngl names the attachments only when it binds the framebuffer itself.
        attachments = np.arange(count, dtype=np.uint32) + int(GL.COLOR_ATTACHMENT0)
        device.gl.BindFramebuffer(GL.FRAMEBUFFER, self.name)
        device.gl.DrawBuffers(count, address(attachments))
