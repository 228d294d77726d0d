"""The showcase's colours, in sRGB."""

import numpy as np

from .noise import Array


def rgb(code: str) -> Array:
    return np.array(list(bytes.fromhex(code))) / 255


WHITE, CREAM, OCHRE, ROSE, MINT = map(rgb, ("f4f0e6", "f3e3c3", "ffc48a", "eeb7a2", "cfe2d6"))
RED, TERRACOTTA, SLATE, TEAL, PLUM = map(rgb, ("d0493c", "dd6f45", "5b7fa8", "3f9a96", "a8544e"))
NAVY, GOLD, IRON = map(rgb, ("2f5586", "f2b640", "3c3d49"))
TIMBER, WOOD, DRIFTWOOD, BARK = map(rgb, ("6b4630", "b58352", "c4a37c", "74523c"))
STONE, ROCK, SAND = map(rgb, ("c9c0b2", "ab9f96", "efdba8"))
GRASS, DRY_GRASS, LUSH_GRASS, FOREST_FLOOR = map(rgb, ("7fae48", "a9be55", "58993f", "3f7340"))
PETALS = tuple(map(rgb, ("f2647c", "ffd84e", "fdf6ec", "b58af0")))
