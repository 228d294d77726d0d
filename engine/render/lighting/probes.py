"""The level's light probes and reflection probes, as the two textures that lit surfaces read."""

from collections.abc import Callable, Mapping
from typing import Any

import moderngl
import numpy as np

from engine.baking.light.live import LiveLight
from engine.baking.light.packing import Baked
from engine.core.arrays import Floats
from engine.gpu.context import Device
from engine.gpu.program import PASS_UNITS
from engine.scene.scene import Scene


class LevelProbes:
    """Follows whichever scene it is given. The textures keep one format, bake or no bake, so nothing compiles late."""

    def __init__(self, device: Device) -> None:
        self._ctx = device.ctx
        self.light = LiveLight()
        self._textures: dict[str, moderngl.Texture] = {}
        self._uploaded: Baked | None = None

    @property
    def spacing(self) -> float | None:
        """Between the closest probes."""
        density = float(self.light.baked.placement[0, 3])
        return 1 / density if density else None

    def update(
        self,
        scene: Scene,
        values: Mapping[str, Any],
        sky: Floats,
        background: bool = False,
        on_progress: Callable[[str, float], None] | None = None,
    ) -> dict[str, Any]:
        """Takes the frame block's values for the sun and the origin, and returns those for the probes."""
        direction, color = (tuple(np.asarray(values[name], float).tolist()) for name in ("sun_direction", "sun_color"))
        self.light.update(scene, (direction, color), sky, background, on_progress)
        if (baked := self.light.baked) is not self._uploaded:
            self._upload("sw_probes", baked.table, "u4", moderngl.NEAREST)
            self._upload("sw_reflections", baked.reflections, "f2", moderngl.LINEAR)
            self._uploaded = baked
        origin, turn, extent = baked.placement
        return {"probe_origin": origin - (*values["origin"], 0), "probe_turn": turn, "probe_extent": extent}

    def bind(self) -> None:
        for name, texture in self._textures.items():
            texture.use(PASS_UNITS[name])

    def release(self) -> None:
        self.light.release()
        for texture in self._textures.values():
            texture.release()

    def _upload(self, name: str, texels: Any, dtype: str, filtering: int) -> None:
        size, texture = texels.shape[1::-1], self._textures.get(name)
        if texture and texture.size == size:
            texture.write(texels)
            return
        if texture:
            texture.release()
        self._textures[name] = texture = self._ctx.texture(size, 4, texels, dtype=dtype)
        texture.filter, texture.repeat_x, texture.repeat_y = (filtering, filtering), False, False
