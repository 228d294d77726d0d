"""The sky, drawn wherever no surface was."""

import numpy as np

from engine.core.arrays import Pixels
from engine.gpu.state import DrawState
from engine.gpu.targets import Target
from engine.render.drawing.effect import Effect
from engine.render.frame import Frame, Pass
from engine.render.passes.lighting.level_light import LevelLight

_BEHIND_ALL = DrawState(depth_write=False)
SKY, SKY_IMAGE = (Effect(shader, ("sky.glsl",), _BEHIND_ALL) for shader in ("sky.frag", "sky_image.frag"))
BACKGROUND = Effect("background.frag", state=_BEHIND_ALL)
_CLOUD_SIDE = 512


class Sky(Pass[None]):
    name = "sky"

    def set_up(self) -> None:
        self._cloud_noise = self.device.ctx.texture((_CLOUD_SIDE, _CLOUD_SIDE), 2, bytes(2 * _CLOUD_SIDE**2))
        self._has_clouds = False

    def run(self, frame: Frame) -> None:
        if not frame.settings.transparent:
            self.draw(frame, frame.picture)

    def draw(self, frame: Frame, picture: Target) -> None:
        """For the view in use, into its picture, which is bound."""
        draw, (*color, is_exact) = self.effects.draw_in_place, frame.environment.clear_color
        if frame.scene.background is not None or frame.settings.debug == "overdraw":
            if is_exact and frame.render_scene.auto_exposure:  # or else the clear has done it
                draw(BACKGROUND, picture.format, frame.defines, {"color": tuple(color)})
        elif image := frame.of(LevelLight):
            draw(SKY_IMAGE, picture.format, (*frame.defines[:1], "SW_SKY_IMAGE"), {"image": image.backdrop})
        else:
            if frame.scene.sky.clouds > 0 and not self._has_clouds:
                self._cloud_noise.write(_cloud_noise(_CLOUD_SIDE))
                self._has_clouds = True
            draw(SKY, picture.format, frame.defines[:1], {"cloud_noise": self._cloud_noise})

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
