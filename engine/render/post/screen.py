"""Passes that cover the whole target with one shader: the sky, the final copy, and the depth reduction."""

from collections.abc import Hashable

import moderngl
import numpy as np

from engine.core.arrays import Pixels
from engine.core.paths import SHADERS
from engine.gpu.blocks import BLOCK_BINDINGS
from engine.gpu.context import Device
from engine.gpu.raw import GL
from engine.gpu.state import DrawState
from engine.gpu.targets import Target
from engine.gpu.textures import UPLOAD_UNIT
from engine.render.submit import Submitter

_PRECEDED_BY = {
    "cover.vert": ("pieces/frame.glsl",),
    "backdrop.frag": ("pieces/frame.glsl", "pieces/relay.frag", "pieces/color.glsl", "pieces/sky.glsl"),
    "resolve.frag": ("screen/canvas.glsl",),
    "farthest.frag": ("screen/canvas.glsl",),
}
_RELAY = ("pieces/material.glsl", "pieces/relay.glsl")  # these follow the frame's block
_CLOUD_SIDE = 512
_OVERWRITE = DrawState(depth_func=GL.ALWAYS)
_BEHIND_EVERYTHING = DrawState(depth_write=False)


class ScreenPasses:
    """Each draws into the bound framebuffer, and is built when first needed."""

    def __init__(self, device: Device, submitter: Submitter) -> None:
        self._ctx, self._submitter = device.ctx, submitter
        self._arrays: dict[tuple[str, int], moderngl.VertexArray] = {}
        self._cloud_noise: moderngl.Texture | None = None
        self._has_clouds = False
        self._relay = device.is_software

    def sky(self, canvas: Target, cloudy: bool) -> None:
        if self._cloud_noise is None:
            self._cloud_noise = self._ctx.texture((_CLOUD_SIDE, _CLOUD_SIDE), 2, bytes(2 * _CLOUD_SIDE**2))
        if cloudy and not self._has_clouds:
            self._cloud_noise.write(_cloud_noise(_CLOUD_SIDE))
            self._has_clouds = True
        self._draw("backdrop.frag", canvas.samples, _BEHIND_EVERYTHING, {"cloud_noise": self._cloud_noise})

    def resolve(self, canvas: Target, destination: moderngl.Framebuffer) -> None:
        textures = {"colors": canvas.color, "depths": canvas.depth}
        self._draw("resolve.frag", canvas.samples, _OVERWRITE, textures, _format_of(destination))

    def farthest_depths(self, canvas: Target) -> None:
        self._draw("farthest.frag", canvas.samples, _OVERWRITE, {"depths": canvas.depth})

    def _draw(
        self,
        shader: str,
        samples: int,
        state: DrawState,
        textures: dict[str, moderngl.Texture | None],
        destination: Hashable = None,
    ) -> None:
        key = shader, samples
        if key not in self._arrays:
            self._arrays[key] = self._ctx.vertex_array(self._program(shader, samples), [])
        array = self._arrays[key]
        for unit, (name, texture) in enumerate(textures.items(), UPLOAD_UNIT):
            assert texture
            texture.use(unit)
            array.program[name] = unit
        self._submitter.note_use((key, destination))
        self._submitter.set_state(state)
        array.render(moderngl.TRIANGLES, vertices=3)
        self._submitter.forget_bindings()

    def _program(self, shader: str, samples: int) -> moderngl.Program:
        relay = self._relay and shader == "backdrop.frag"
        program = self._ctx.program(screen_source("cover.vert", samples, relay), screen_source(shader, samples, relay))
        for name, binding in BLOCK_BINDINGS.items():
            if isinstance(block := program.get(name, None), moderngl.UniformBlock):
                block.binding = binding
        return program

    def release(self) -> None:
        for array in self._arrays.values():
            array.program.release()
            array.release()
        if self._cloud_noise:
            self._cloud_noise.release()


def _format_of(framebuffer: moderngl.Framebuffer) -> Hashable:
    colors = framebuffer.color_attachments or ()  # None for a window's own
    return framebuffer.samples, framebuffer.depth_attachment is None, *((c.components, c.dtype) for c in colors)


def screen_source(name: str, samples: int, relay: bool = False) -> str:
    first, *rest = _PRECEDED_BY[name]
    files = first, *(_RELAY if relay else ()), *rest, f"screen/{name}"
    header = f"#version 330 core\n#define SAMPLES {max(samples, 1)}\n" + "#define SW_RELAY\n" * relay
    return header + "".join((SHADERS / file).read_text(encoding="utf-8") for file in files)


def _cloud_noise(side: int) -> Pixels:
    """A tiling fractal noise, from random phases under a falling spectrum, and the same with its detail blurred."""
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(side, 1 / side), np.fft.fftfreq(side, 1 / side)))
    phases = np.exp(2j * np.pi * np.random.default_rng(7).random(frequency.shape))
    spectrum = np.where(frequency > 0, 1 / (16 + frequency**2) ** 0.86, 0) * np.exp(-((frequency / 200) ** 2))
    noise = np.fft.irfft2(phases * spectrum * np.stack([np.ones_like(frequency), np.exp(-((frequency / 28) ** 2))]))
    noise = 0.5 + 0.19 * noise / noise.std()
    return np.ascontiguousarray(np.moveaxis(noise.clip(0, 1) * 255, 0, -1), np.uint8)
