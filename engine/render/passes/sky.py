"""The sky, drawn wherever no surface was."""

from dataclasses import replace

import moderngl
import numpy as np

from engine.core.arrays import Pixels
from engine.gpu.state import DrawState
from engine.render.lighting.sky_textures import SkyTextures
from engine.render.post.effect import EffectRunner, PostEffect
from engine.render.view_uniforms import ViewUniforms
from engine.scene.environment import Sky

SKY = PostEffect("sky.frag", ("frame.glsl", "color.glsl", "sky.glsl"), state=DrawState(depth_write=False))
SKY_IMAGE = replace(SKY, shader="sky_image.frag", defines=("SW_SKY_IMAGE",))
_CLOUD_SIDE = 512


class SkyPass:
    def __init__(self, ctx: moderngl.Context, effects: EffectRunner) -> None:
        self._effects = effects
        self._cloud_noise = ctx.texture((_CLOUD_SIDE, _CLOUD_SIDE), 2, bytes(2 * _CLOUD_SIDE**2))
        self._has_clouds = False

    def draw(self, sky: Sky, image: SkyTextures | None, framebuffer: moderngl.Framebuffer, view: ViewUniforms) -> None:
        if image:
            self._effects.draw(SKY_IMAGE, {"image": image.backdrop}, framebuffer, view)
            return
        if sky.clouds > 0 and not self._has_clouds:
            self._cloud_noise.write(_cloud_noise(_CLOUD_SIDE))
            self._has_clouds = True
        self._effects.draw(SKY, {"cloud_noise": self._cloud_noise}, framebuffer, view)

    def release(self) -> None:
        self._cloud_noise.release()


def _cloud_noise(side: int) -> Pixels:
    """A tiling fractal noise, from random phases under a falling spectrum, and the same with its detail blurred."""
    frequency = np.hypot(
        *np.meshgrid(np.fft.rfftfreq(side, 1 / side), np.fft.fftfreq(side, 1 / side)), dtype=np.float32
    )
    turns = (2 * np.pi * np.random.default_rng(7).random(frequency.shape)).astype(np.float32)
    spectrum = (frequency > 0) / (16 + frequency**2) ** 0.86 * np.exp(-((frequency / 200) ** 2))
    spectra = spectrum * np.stack([np.ones_like(frequency), np.exp(-((frequency / 28) ** 2))])
    noise = np.fft.irfft2((np.cos(turns) + 1j * np.sin(turns)) * spectra)
    noise = 0.5 + 0.19 * noise / noise.std()
    return np.ascontiguousarray(np.moveaxis(noise.clip(0, 1) * 255, 0, -1), np.uint8)
