"""The soft shadows of a view's widest lights, found once for each pixel and blurred. See shadow_mask.glsl."""

import math

import numpy as np

from engine.core.paths import POST_SHADERS
from engine.gpu.program import PASS_UNITS
from engine.gpu.targets import RGBA32F
from engine.render.drawing.effect import ONE_SAMPLE, Effect
from engine.render.frame import Frame, Pass
from engine.render.passes.lighting.depth_prepass import solid_depths
from engine.render.passes.lighting.gather import MOST_TRACED, Gather
from engine.render.passes.lighting.wide_lamps import widest_lamps
from engine.shading.features import Option

_LIGHT = "sun_map.glsl", "lamp_table.glsl", "lamp_shadows.glsl", "penumbra.glsl", "shadow_mask.glsl"
RAYS = Effect("light/shadow_mask.frag", (POST_SHADERS / "view_space.glsl", *(f"light/{piece}" for piece in _LIGHT)))
BLUR = Effect("light/shadow_mask_blur.frag", ("light/shadow_mask.glsl",))
WIDEN = Effect("light/shadow_mask_widen.frag", (POST_SHADERS / "view_space.glsl", "light/shadow_mask.glsl"))
_SLOTS, _SUN, _FIRST_LAMP = 6, 1, 2
_MOST_ROWS = {"fast": 360, "high": 900}
_WIDENING = 1 / 45  # of the picture's height


class ShadowMask(Pass[None]):
    name = "shadow mask"

    def run(self, frame: Frame) -> None:
        scene = frame.render_scene
        has_sun = scene.has_shadows and Option.WIDE_SUN in scene.options
        has_lamps = scene.has_lamp_shadows and scene.has_lamps and Option.SIZED_LAMPS in scene.options
        if not (has_sun or has_lamps):
            return
        lights = [(_SUN, 1.0)] if has_sun and any(frame.environment.sun_color) else []
        if has_lamps and not frame.is_rehearsal:
            lights += [(_FIRST_LAMP + lamp, share) for lamp, share in widest_lamps(frame, _SLOTS - len(lights))]
        (width, height), quality = frame.viewport.size, frame.settings.quality
        step = math.ceil(max(height, width / 4) / _MOST_ROWS[quality])
        size = width // step + 1 | 1, height // step + 1 | 1  # never a power of two, which a driver compiles again for
        first, second = (frame.viewport.targets.get(("shadow mask", turn), size, RGBA32F) for turn in (0, 1))
        mask, row = frame.step(Gather).room_above(size) if frame.of(Gather) else (second, 0)
        if lights or frame.is_rehearsal:
            depths = solid_depths(frame, self.submitter).depth
            self._describe(frame, lights, step, (size[0] - 1, size[1] - 1, row))
            switches = {"SW_WIDE_SUN": has_sun, "SW_LAMP_SHADOWS": has_lamps, "SW_HIGH_QUALITY": quality == "high"}
            defines = *ONE_SAMPLE, "LIT", "SHADOWED", *(name for name, is_on in switches.items() if is_on)
            traced = (*(frame.step(Gather).traced_lamps if frame.of(Gather) else ()), *[-1] * MOST_TRACED)
            self.effects.draw(RAYS, first, defines, depths=depths, traced_lamps=traced[:MOST_TRACED])
            self.effects.draw(BLUR, second, ONE_SAMPLE, previous=first.color, along=(1, 0))
            self.effects.draw(BLUR, first, ONE_SAMPLE, previous=second.color, along=(0, 1))
            self.submitter.use_target(mask, (0, row, *size))
            inputs = {"previous": first.color, "depths": depths, "radius": max(_WIDENING * size[1], 4)}
            self.effects.draw_in_place(WIDEN, mask.format, ONE_SAMPLE, inputs)
        mask.bind_color(PASS_UNITS["sw_view_light"])

    def _describe(self, frame: Frame, lights: list[tuple[int, float]], step: int, place: tuple[int, int, int]) -> None:
        values, empty = self.submitter.values, [(0, 0.0)] * (_SLOTS - len(lights))
        numbers, shares = np.array(lights + empty).T.reshape(2, 2, 3)
        values["masked_lights"][:, :3], values["mask_shares"][:, :3] = numbers, shares
        values["mask_step"], values["mask_place"] = step, place
        self.submitter.use_view(frame.camera)
