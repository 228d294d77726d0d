"""Framebuffers with their textures."""

from collections.abc import Hashable

import moderngl

from engine.core.diagnostics import InputError
from engine.gpu.context import Device

Size = tuple[int, int]
ColorFormat = tuple[str, int]  # a moderngl dtype and its channel count
RGBA8, R32F = ("f1", 4), ("f4", 1)


class Target:
    """A framebuffer that owns its textures, which sample as nearest."""

    def __init__(self, device: Device, size: Size, *, color: ColorFormat | None, depth: bool, samples: int = 0) -> None:
        ctx, limit = device.ctx, min(device.limits["GL_MAX_TEXTURE_SIZE"], *device.limits["GL_MAX_VIEWPORT_DIMS"])
        if not 0 < min(size) <= max(size) <= limit:
            raise InputError(
                None, None, f"cannot draw {size[0]}x{size[1]} pixels; this driver's sides are 1 to {limit}"
            )
        self.size, self.samples = size, samples
        self.color = ctx.texture(size, color[1], dtype=color[0], samples=samples) if color else None
        self.depth = ctx.depth_texture(size, samples=samples) if depth else None
        if not samples:
            for texture in filter(None, (self.color, self.depth)):
                texture.filter = moderngl.NEAREST, moderngl.NEAREST
                texture.repeat_x = texture.repeat_y = False
            if self.depth:
                self.depth.compare_func = ""
        try:
            self.framebuffer = ctx.framebuffer([self.color] if self.color else [], self.depth)
        except moderngl.Error as error:
            self._release_textures()
            cause = f"the driver cannot make a picture of {size[0]}x{size[1]} ({error}); try a smaller size"
            raise InputError(None, None, cause) from None

    def release(self) -> None:
        self.framebuffer.release()
        self._release_textures()

    def _release_textures(self) -> None:
        for texture in filter(None, (self.color, self.depth)):
            texture.release()


class TargetPool:
    """Colour targets by name. Each is made on first use and kept, so that a frame makes none."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._targets: dict[Hashable, Target] = {}

    def get(self, name: Hashable, size: Size, color: ColorFormat) -> Target:
        if (key := (name, size, color)) not in self._targets:
            self._targets[key] = Target(self._device, size, color=color, depth=False)
        return self._targets[key]

    def release(self) -> None:
        for target in self._targets.values():
            target.release()
