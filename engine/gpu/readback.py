"""Reading a framebuffer's viewport, as (height, width, 4) bytes."""

import moderngl
import numpy as np

from engine.core.arrays import Pixels
from engine.gpu.context import Device
from engine.gpu.raw import GL


def read_bottom_first(framebuffer: moderngl.Framebuffer) -> Pixels:
    *_, width, height = viewport = framebuffer.viewport
    pixels = np.empty((height, width, 4), np.uint8)
    framebuffer.read_into(pixels, viewport, components=4)
    return pixels


def read_top_first(device: Device, framebuffer: moderngl.Framebuffer) -> Pixels:
    if not device.profile.pack_invert:
        return read_bottom_first(framebuffer)[::-1].copy()
    device.gl.PixelStorei(GL.PACK_INVERT_MESA, 1)
    try:
        return read_bottom_first(framebuffer)
    finally:
        device.gl.PixelStorei(GL.PACK_INVERT_MESA, 0)
