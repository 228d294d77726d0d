"""Tiled forward shading: lamps are listed for each tile of the screen, so a pixel pays only for those that reach it."""

import math
from functools import lru_cache

import numpy as np

from engine.baking.light.solving.many_lamps import WALLS
from engine.core.arrays import Bools, Floats, frozen, normalized
from engine.gpu.program import PASS_UNITS
from engine.gpu.textures.table import TableTexture
from engine.render.frame import Frame, Pass
from engine.render.lighting.lamps import Lamps
from engine.render.passes.lighting.lamp_shadows import WALLED, LampShadows, ShadowedLamps
from engine.render.view import View
from engine.shading.pieces import piece_constant

GRID = tuple(map(int, piece_constant("light/lamp_table.glsl", "sw_light_grid")))
_FIRST_LAMP_ROW = int(piece_constant("light/lamp_table.glsl", "sw_first_lamp_row")[0])
_TILES, _WIDTH, _LAMPS_A_ROW = GRID[0] * GRID[1], 1024, 128
_ENTRIES_A_ROW = 4 * _WIDTH
MOST_LAMPS_A_TILE = (_FIRST_LAMP_ROW - 1) * _ENTRIES_A_ROW // _TILES
_FEW_LAMPS = 128  # are listed without being culled first
_TILE_EDGES = np.arange(_TILES + 1)


def _rows_for(lamps: Lamps) -> tuple[int, int]:
    """Those of the lamps themselves, and of their walls."""
    return -(-len(lamps.ranges) // _LAMPS_A_ROW), 0 if lamps.walls is None else -(-len(lamps.walls) * WALLS // _WIDTH)


class LampLists:
    """The texture that lamp_table.glsl describes. `list_for` fills in its lists for one view."""

    def __init__(self, texture: TableTexture) -> None:
        self._texture = texture
        self._shadowed: ShadowedLamps | None = None
        self._lists = np.empty((_FIRST_LAMP_ROW, _WIDTH, 4), np.float32)
        self._listed: object = None

    def hold(self, shadowed: ShadowedLamps) -> None:
        """Writes whatever has changed of the lamps."""
        last, (lamps, codes, offsets, _) = self._shadowed, shadowed
        if last and last.lamps is lamps and last.codes is codes and last.offsets is offsets:
            return
        count, (rows, wall_rows) = len(lamps.ranges), _rows_for(lamps)
        texels = np.zeros((rows * _LAMPS_A_ROW, 6, 4), np.float32)
        own, first_wall = texels[:count], (_FIRST_LAMP_ROW + rows) * _WIDTH
        own[:, 0, :3], own[:, 0, 3], own[:, 1, :3] = (
            lamps.positions,
            np.maximum(lamps.ranges, 1e-9) ** -2.0,
            lamps.colors,
        )
        own[:, 2], own[:, 3:5], own[:, 5] = lamps.cones, lamps.shapes, (0, 0, 0, 1) if offsets is None else offsets
        own[:, 5, 3] *= lamps.shapes[:, 0].any(axis=1)
        walls_at = 0 if lamps.walls is None else -first_wall - WALLS * np.arange(len(codes))
        own[: len(codes), 1, 3] = np.where(codes == WALLED, walls_at, codes)
        by_row = texels.reshape(rows, _LAMPS_A_ROW, 6, 4).swapaxes(1, 2).reshape(rows, 6 * _LAMPS_A_ROW, 4)
        self._texture.write(np.ascontiguousarray(by_row), _FIRST_LAMP_ROW)
        if lamps.walls is not None and not (last and last.lamps is lamps):
            walls = np.zeros((wall_rows * _WIDTH, 4), np.float32)
            walls[: count * WALLS, :3] = lamps.walls.reshape(-1, 3)
            self._texture.write(walls.reshape(-1, _WIDTH, 4), _FIRST_LAMP_ROW + rows)
        self._shadowed, self._lamps = shadowed._replace(update=None), lamps
        self._spheres = np.column_stack([lamps.positions, lamps.ranges])
        self._numbers = (8 * np.arange(count) + lamps.groups).astype(np.float32)

    def list_for(self, view: View) -> None:
        spheres, numbers = self._spheres, self._numbers
        if len(spheres) > _FEW_LAMPS:  # nearest first, so that a tile with too many drops the farthest
            seen = self._lamps.reach(view.planes[:5]).nonzero()[0]
            seen = seen[np.linalg.norm(spheres[seen, :3] - view.stand_in, axis=1).argsort(kind="stable")]
            spheres, numbers = spheres[seen], numbers[seen]
        meets = _meet_columns(spheres, view) if view.lod_distance else _meet_cones(spheres, view)
        if (listed := (meets.tobytes(), numbers.tobytes())) == self._listed:
            return
        self._listed, pairs = listed, meets.ravel().nonzero()[0]
        edges = pairs.searchsorted(_TILE_EDGES * len(spheres))
        if len(pairs) > _TILES * MOST_LAMPS_A_TILE:
            counts = np.diff(edges)
            pairs = pairs[np.arange(len(pairs)) - edges[:-1].repeat(counts) < MOST_LAMPS_A_TILE]
            edges[1:] = np.minimum(counts, MOST_LAMPS_A_TILE).cumsum()
        edges += _ENTRIES_A_ROW
        lists, end = self._lists, _ENTRIES_A_ROW + len(pairs)
        lists[0, :_TILES, 0], lists[0, :_TILES, 1] = edges[:-1], edges[1:]
        if len(pairs):
            numbers.take(pairs % len(spheres), out=lists.reshape(-1)[_ENTRIES_A_ROW:end], mode="clip")
        self._texture.write(lists[: -(-end // _ENTRIES_A_ROW)])


class LampTiles(Pass[LampLists | None]):
    name = "lamp tiles"

    def set_up(self) -> None:
        self._reserve(_FIRST_LAMP_ROW + 1)

    def run(self, frame: Frame) -> LampLists | None:
        if not frame.render_scene.has_lamps:
            return None
        shadowed = frame.of(LampShadows)
        if (rows := _FIRST_LAMP_ROW + sum(_rows_for(shadowed.lamps))) > self._rows:
            self._texture.release()
            self._reserve(rows)
        self._table.hold(shadowed)
        self._table.list_for(frame.camera)
        return self._table

    def release(self) -> None:
        self._texture.release()

    def _reserve(self, rows: int) -> None:
        self._rows, self._texture = rows, TableTexture(self.device, _WIDTH, rows | 1, PASS_UNITS["sw_light_tiles"])
        self._table = LampLists(self._texture)


def _meet_cones(spheres: Floats, view: View) -> Bools:
    """(tiles, lamps): where the cone from the eye round a lamp's sphere meets the cone round a tile."""
    (zoom_x, _), (_, zoom_y), (shift_x, shift_y), _ = view.projection[:, :2].tolist()
    through_tiles, cosine, sine = _tile_cones(zoom_x, zoom_y, shift_x, shift_y)
    cones = np.empty((len(spheres), 4), np.float32)
    cones[:, :3] = in_view = (spheres[:, :3] - view.eye).dot(view.view[:3, :3])
    tangents = np.einsum("li,li->l", in_view, in_view) - spheres[:, 3] ** 2
    cones[:, 3] = np.where(tangents > 0, np.sqrt(np.abs(tangents)) * cosine - spheres[:, 3] * sine, -1e30)
    meets: Bools = through_tiles.dot(cones.T) >= 0
    return meets


def _meet_columns(spheres: Floats, view: View) -> Bools:
    """The same for an orthographic view, where a tile is a rectangle at every depth."""
    zooms, places = view.projection.diagonal(), spheres[:, :3] @ view.view_projection[:3] + view.view_projection[3]
    x, y = (
        (np.abs((2 * np.arange(count)[:, None] + 1) / count - 1 - places[:, n]) - 1 / count).clip(0) / zooms[n]
        for n, count in enumerate(GRID)
    )
    meets: Bools = (np.hypot(x, y[:, None]) <= spheres[:, 3]).reshape(_TILES, len(spheres))
    return meets


@lru_cache(maxsize=4)
def _tile_cones(zoom_x: float, zoom_y: float, shift_x: float, shift_y: float) -> tuple[Floats, float, float]:
    """Returns (tiles, 4) rows of a direction in view space and -1, and the cosine and sine of an angle round any."""
    spread = 1 / np.array([zoom_x, zoom_y])
    x, y = ((2 * np.arange(count) + 1 - count) / count * extent for count, extent in zip(GRID, spread, strict=True))
    directions = normalized(
        np.stack([*np.meshgrid(x + shift_x / zoom_x, y + shift_y / zoom_y), np.full(GRID[::-1], -1)], axis=-1).reshape(
            -1, 3
        )
    )
    angle = min(2 * math.atan(np.hypot(*spread / GRID) / 2), math.pi / 2)  # the tiles in the middle look largest
    rows = np.column_stack([directions, np.full(_TILES, -1)]).astype(np.float32)
    return frozen(rows), math.cos(angle), math.sin(angle)
