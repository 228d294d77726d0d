"""Tiled images, such as `wall.<UDIM>.png`: one file for each unit square of UVs, joined into one image."""

import math
import re
from collections.abc import Iterator, Mapping

import numpy as np

from engine.core.arrays import Pixels
from engine.scene.textures.texture import Image

TILE_MARK = re.compile(r"[._-]?<(UDIM|UVTILE)>", re.IGNORECASE)
Tile = tuple[int, int]  # the whole parts of u and v
_COLUMNS, _ROWS = 10, 10
_LARGEST_SIDE, _MOST_TEXELS = 16384, 16384 * 8192


def tile_names(name: str) -> Iterator[tuple[Tile, str]]:
    """Every tile that a name with a tile mark can stand for, with that tile's file name."""
    for v, u in np.ndindex(_ROWS, _COLUMNS):
        numbered = re.sub("<UDIM>", str(1001 + u + _COLUMNS * v), name, flags=re.IGNORECASE)
        yield (u, v), re.sub("<UVTILE>", f"u{u + 1}_v{v + 1}", numbered, flags=re.IGNORECASE)


def shrinkage(tiles: Mapping[Tile, Image]) -> int:
    """By how much each tile must shrink for all to fit one texture."""
    width, height = _extent(tiles) * _largest(tiles)
    return math.ceil(max(width / _LARGEST_SIDE, height / _LARGEST_SIDE, math.sqrt(width * height / _MOST_TEXELS)))


def joined(tiles: Mapping[Tile, Image]) -> Image:
    """The tiles in their grid, each at the size of the largest. An absent tile is black."""
    (columns, rows), (left, bottom) = _extent(tiles).tolist(), np.min(list(tiles), axis=0).tolist()
    width, height = np.maximum(_largest(tiles) // shrinkage(tiles), 1).tolist()

    def make() -> Pixels:
        pixels = np.zeros((rows, height, columns, width, 4), np.uint8)
        pixels[..., 3] = 255
        for (u, v), tile in tiles.items():
            pixels[rows - 1 - (v - bottom), :, u - left] = _resized(tile.pixels[0], width, height)
        return pixels.reshape(rows * height, columns * width, 4)

    shape = 1, rows * height, columns * width
    return Image.derived(list(tiles.values()), shape, make, uv_area=(left, bottom, columns, rows))


def _resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """One channel at a time, or Pillow would weigh the colours by alpha."""
    if pixels.shape[:2] == (height, width):
        return pixels
    from PIL import Image as Pillow

    planes = (Pillow.fromarray(np.ascontiguousarray(plane)) for plane in np.moveaxis(pixels, 2, 0))
    return np.dstack([np.asarray(plane.resize((width, height), Pillow.Resampling.BILINEAR)) for plane in planes])


def _extent(tiles: Mapping[Tile, Image]) -> np.typing.NDArray[np.int64]:
    return np.asarray(np.ptp(list(tiles), axis=0) + 1, np.int64)


def _largest(tiles: Mapping[Tile, Image]) -> np.typing.NDArray[np.int64]:
    return np.asarray(np.max([tile.size for tile in tiles.values()], axis=0), np.int64)
