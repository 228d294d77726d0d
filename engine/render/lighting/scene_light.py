"""The light that all views of a frame share: sun, sky, bounce and lamp shadows."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.gpu.context import Device
from engine.gpu.owned import release_all
from engine.render.frame_context import Frame
from engine.render.lighting.environment import Environment
from engine.render.lighting.lamp_atlas_layout import height_for
from engine.render.lighting.lamp_shadows import LampShadows
from engine.render.lighting.lamps import Lamps
from engine.render.lighting.probes import LevelProbes
from engine.render.lighting.sky_textures import SkyTextures
from engine.render.view import View
from engine.scene.scene import Scene
from engine.shading.features import Option

OnProgress = Callable[[str, float], None]
_CONTACT_RADIUS = 0.9  # of the spacing of the probes


class SceneLight:
    """It belongs to the renderer and not to a scene, so that a reloaded level keeps whatever still holds."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._environment = Environment()
        self.sky_textures: SkyTextures | None = None
        self.lamp_shadows: LampShadows | None = None
        self.probes = LevelProbes(device)
        self._has_probes = False  # in the last frame

    @property
    def refining(self) -> tuple[str, float] | None:
        return self.probes.light.refining if self._has_probes else None

    @property
    def warning(self) -> str | None:
        """Why the last frame had no bounce light, if it should have."""
        return self.probes.light.warning if self._has_probes else None

    def update(self, frame: Frame, background: bool = False, on_progress: OnProgress | None = None) -> Frame:
        """The frame, with the values that its light puts in the frame block."""
        image = frame.scene.sky.image
        if self.sky_textures and self.sky_textures.image is not image:
            self.sky_textures.release()
            self.sky_textures = None
        if image and not self.sky_textures:
            self.sky_textures = SkyTextures(self._device, image)
        values = self._environment.values(frame.scene, frame.time) | {"origin": frame.origin}
        if Option.LAMP_SHADOWS in frame.options:
            values["lamp_texel_height"] = 1 / self._fitted_lamp_shadows(frame.scene).height
        self._has_probes = Option.FULL_LIGHT in frame.options and not frame.settings.unlit
        if self._has_probes:
            values |= self.probes.update(frame.scene, values, self._environment.sky_light, background, on_progress)
        return frame.with_values(values)

    def lamps(self, frame: Frame, cameras: Sequence[View]) -> Lamps:
        """The frame's lamps, with their shadows drawn."""
        lamps = Lamps.of(frame.scene.lights_at(frame.time), frame.origin)
        if self.lamp_shadows and Option.LAMP_SHADOWS in frame.options and frame.render_scene.has_shadows:
            return self.lamp_shadows.update(frame, lamps, cameras)
        return lamps

    def contact_radius(self, frame: Frame) -> float:
        if self._has_probes and (spacing := self.probes.spacing):
            return _CONTACT_RADIUS * spacing
        bounds = frame.table.bounds
        return 1.0 if bounds is None else float(np.linalg.norm(bounds[1] - bounds[0])) / 50

    def bind(self) -> None:
        self.probes.bind()
        if self.sky_textures:
            self.sky_textures.bind()
        if self.lamp_shadows:
            self.lamp_shadows.atlas.bind()

    def forget(self) -> None:
        """Let go of the last frame's batches."""
        if self.lamp_shadows:
            self.lamp_shadows.forget()

    def _fitted_lamp_shadows(self, scene: Scene) -> LampShadows:
        """Their atlas only grows."""
        height = height_for(sum(lamp.shadows for lamp in scene.lights))
        if not self.lamp_shadows or self.lamp_shadows.height < height:
            small, self.lamp_shadows = self.lamp_shadows, LampShadows(self._device, height)
            self.lamp_shadows.atlas.target.framebuffer.use()  # moderngl rebinds the last one, which must stay alive
            release_all(small)
        return self.lamp_shadows

    def release(self) -> None:
        release_all(self.sky_textures, self.lamp_shadows, self.probes)
