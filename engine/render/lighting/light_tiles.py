"""Point lights, listed for each tile of the screen so that a pixel pays only for those that can reach it."""

from functools import lru_cache

import numpy as np

from engine.core.arrays import Bools, Floats, frozen, normalized
from engine.gpu.context import Device
from engine.gpu.program import PASS_UNITS
from engine.gpu.textures.table import TableTexture
from engine.render.lighting.lamps import Lamps
from engine.render.view import View
from engine.shading.pieces import piece_constant

GRID = tuple(map(int, piece_constant("lighting_uniforms.frag", "sw_light_grid")))
MOST_LIGHTS_A_TILE = 128
_TEXELS_A_LAMP = int(piece_constant("lighting_uniforms.frag", "sw_texels_a_lamp")[0])
_TILES = GRID[0] * GRID[1]


class LightTiles:
    def __init__(self, device: Device) -> None:
        self._texture = TableTexture(device, _TILES, _TEXELS_A_LAMP * MOST_LIGHTS_A_TILE, PASS_UNITS["sw_light_tiles"])
        self._held: bytes | None = None

    def update(self, lamps: Lamps, view: View, reaches: Bools | None = None) -> None:
        """`reaches` is (lamps, tiles). Without it, a lamp lights every tile that its range covers."""
        if not lamps.sources and self._held == b"":
            return
        lists = _tile_lists(lamps, view, tiles_in_range(lamps, view) if reaches is None else reaches)
        if (wanted := lists.tobytes() if lamps.sources else b"") != self._held:
            self._texture.write(lists)
            self._held = wanted

    def bind(self) -> None:
        self._texture.bind()

    def release(self) -> None:
        self._texture.release()


@lru_cache(maxsize=4)
def _tile_cones(zoom_x: float, zoom_y: float) -> tuple[Floats, float]:
    """The direction through each tile, (3, tiles) in the camera's space, and an angle round it that covers any tile."""
    spread = 1 / np.array([zoom_x, zoom_y])
    x, y = ((2 * np.arange(count) + 1 - count) / count * extent for count, extent in zip(GRID, spread, strict=True))
    directions = normalized(np.stack([*np.meshgrid(x, y), np.full(GRID[::-1], -1)], axis=-1).reshape(-1, 3))
    return frozen(directions.T.copy()), 2 * np.arctan(np.hypot(*spread / GRID) / 2)  # those in the middle look largest


def tiles_in_range(lamps: Lamps, view: View) -> Bools:
    """(lamps, tiles): whether the cone from the eye round a lamp's sphere meets the cone round a tile."""
    through_tiles, tile_angle = _tile_cones(view.projection[0, 0], view.projection[1, 1])
    in_view = (lamps.positions - view.eye) @ view.view[:3, :3]
    shares = lamps.ranges / np.maximum(np.linalg.norm(in_view, axis=1), 1e-30)
    angles = np.where(shares < 1, np.arcsin(np.minimum(shares, 1)) + tile_angle, np.pi)
    cosines = np.einsum("li,it->lt", normalized(in_view), through_tiles)
    reaches: Bools = cosines >= np.where(angles < np.pi, np.cos(angles), -2)[:, None]
    return reaches


def _tile_lists(lamps: Lamps, view: View, reaches: Bools) -> Floats:
    """(texels a lamp x the longest list, tiles, 4), as the shader reads it."""
    # Nearest first, so that a tile with too many drops the farthest.
    order = np.argsort(np.linalg.norm(lamps.positions - view.eye, axis=1), kind="stable")
    reaches = reaches[order]
    places = np.cumsum(reaches, axis=0)
    rank, tile = np.nonzero(reaches & (places <= MOST_LIGHTS_A_TILE))
    counts, place = np.bincount(tile, minlength=_TILES), places[rank, tile] - 1

    columns = lamps.positions, 1 / np.maximum(lamps.ranges, 1e-9) ** 2, lamps.colors, lamps.shadow_codes + 0.5
    texels = np.column_stack([*columns, lamps.cones]).astype(np.float32).reshape(-1, _TEXELS_A_LAMP, 4)
    lists = np.zeros((max(counts.max(), 1), _TEXELS_A_LAMP, _TILES, 4), np.float32)
    lists[place, :, tile] = texels[order[rank]]
    lists[place, 1, tile, 3] *= np.where(place + 1 < counts[tile], 1, -1)
    return lists.reshape(-1, _TILES, 4)
