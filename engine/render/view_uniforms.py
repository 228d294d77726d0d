"""The uniforms that every draw of one view shares."""

from collections.abc import Mapping
from typing import Any

import moderngl
import numpy as np

from engine.gpu.blocks import FRAME_BINDING, Block
from engine.render.view import View
from engine.shading.glsl.uniforms import ENGINE_UNIFORMS


class ViewUniforms:
    """The frame block and the `u_` uniforms. Each view has its own, so that a write never waits for another's draws."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.block = Block(ctx, "frame.glsl", FRAME_BINDING)
        self.uniforms: dict[str, bytes] = {}
        self._view_key: object = None
        self._view_values: dict[str, Any] = {}

    def write(self, view: View, frame_values: Mapping[str, Any]) -> None:
        if (key := (view.view.tobytes(), view.projection.tobytes(), view.size)) != self._view_key:
            self._view_key, self._view_values = key, view.block_values
        values = {**frame_values, **self._view_values, "camera_position": view.eye}
        self.block.write(values)
        if (origin := values["origin"]).any():  # users' shaders work in the world
            world_view = view.view.copy()
            world_view[3] -= origin @ view.view[:3]
            values |= {"view": world_view, "camera_position": view.eye + origin}
        self.uniforms = {name: np.asarray(values[name[2:]], np.float32).tobytes() for name in ENGINE_UNIFORMS}

    def release(self) -> None:
        self.block.release()
