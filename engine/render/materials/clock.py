"""Scrolling and flipbook time, reduced in float64 to what a shader's floats hold exactly."""

import math
import struct

import numpy as np

from engine.render.materials.packing import main_texture
from engine.render.materials.samplers import wrap_of
from engine.scene.animation.flipbook import cycle_position
from engine.scene.material import Material


class MaterialClock:
    def __init__(self, material: Material) -> None:
        animation = material.flipbook
        self.plays = bool(animation) or any(material.texture_velocity)
        self.uniforms = {"sw_uv_scroll": bytes(8), "sw_cycle_ms": bytes(4)}
        self._material = material
        self._rate = 1.0 if material.animation else material.frame_rate  # a sprite sheet's frames last a second each
        self._cycle_ms = int(animation.timeline(material.animation_mode)[-1, 0]) if animation else 1
        # Two repeats are also one mirrored repeat. A clamped texture never repeats.
        self._periods = [math.inf if wrap == "clamp" else 2.0 for wrap in wrap_of(material, main_texture(material))]

    def advance(self, time: float) -> None:
        material = self._material
        elapsed = material.playback.elapsed(time)
        speeds = zip(material.texture_velocity, self._periods, strict=True)
        self.uniforms = {
            "sw_uv_scroll": np.array([math.fmod(speed * elapsed, period) for speed, period in speeds], "f4").tobytes(),
            "sw_cycle_ms": struct.pack(
                "i", cycle_position(elapsed * self._rate, self._cycle_ms, material.animation_mode)
            ),
        }
