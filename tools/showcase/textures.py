"""Tiling pictures and flipbooks. Most are nearly white, and take their colour from the vertices."""

from random import Random

import numpy as np
from PIL import Image, ImageDraw

from .noise import Array, blend, blurred, cells, hashed, mix, noise, smooth
from .palette import IRON, WOOD, rgb

FIRE_FRAMES, RIPPLE_FRAMES = 10, 8


def _places(side: int) -> tuple[Array, Array]:
    """U and V of each texel, top row first."""
    share = (np.arange(side) + 0.5) / side
    u, v = np.meshgrid(share, share[::-1])
    return u, v


def _warm(light: Array, warmth: Array) -> Array:
    """Grey, with shadows that lean to blue and some parts that lean to yellow."""
    return light[..., None] ** np.array([1.05, 1.0, 0.9]) * (1 - np.multiply.outer(warmth, (0, 0.04, 0.1)))


def checker() -> Array:
    u, v = _places(64)
    return blend(np.full(3, 200 / 255), np.full(3, 160 / 255), (u * 8 // 1 + (1 - v) * 8 // 1) % 2)


def tiles() -> Array:
    u, v = _places(256)
    light, warmth = np.full_like(u, 0.6), np.zeros_like(u)
    for reach in (0, 1):  # the row that a texel is in, and then the one above, whose round ends overlap it
        row = np.floor(v * 6) + reach
        across = u * 7 + row % 2 / 2
        above_edge = v * 6 - row + 0.4 * np.sqrt(1 - (across % 1 * 2 - 1) ** 2)
        shade = 0.84 + 0.16 * hashed(np.floor(across) % 7, row % 6, 1) - 0.09 * above_edge
        shade *= 0.82 + 0.18 * smooth(0.5, 0.43, np.abs(across % 1 - 0.5))
        light *= 1 - 0.3 * reach * smooth(-0.2, 0, above_edge)
        covers = smooth(0, 0.04, above_edge) if reach else 1
        light, warmth = mix(light, shade + 0.06, covers), mix(warmth, hashed(np.floor(across) % 7, row % 6, 2), covers)
    return _warm(light, warmth)


def planks() -> Array:
    u, v = _places(128)
    light = 0.86 + 0.12 * hashed(np.floor(v * 8), 0, 3) + 0.04 * noise(u * 4, v * 64, 4, 4)
    return _warm(light * (0.65 + 0.35 * smooth(0.5, 0.4, np.abs(v * 8 % 1 - 0.5))), 0 * u)


def masonry() -> Array:
    u, v = _places(256)
    course = v * 7 + 0.05 * noise(u * 8, v * 8, 5, 8)
    row = np.floor(course) % 7
    across = u * 4 + hashed(row, 0, 6) + 0.22 * noise(u * 4, row * 5, 7, 4)
    edge = np.hypot(smooth(0.38, 0.53, np.abs(across % 1 - 0.5)), smooth(0.3, 0.54, np.abs(course % 1 - 0.5)))
    light = (
        0.84
        + 0.14 * hashed(np.floor(across) % 4, row, 8)
        + 0.06 * (course % 1 - 0.5)
        + 0.02 * noise(u * 32, v * 32, 9, 32)
    )
    return _warm(mix(light, 0.68, smooth(0.5, 0.95, edge)), hashed(np.floor(across) % 4, row, 10))


def crate() -> Array:
    u, v = _places(256)
    rim = np.maximum(np.abs(u - 0.5), np.abs(v - 0.5))
    to_frame = np.minimum(0.37 - rim, np.abs(u - v) * 0.707 - 0.06)
    boards = (0.8 + 0.1 * hashed(np.floor(u * 6), 0, 11)) * (0.6 + 0.4 * smooth(0.5, 0.44, np.abs(u * 6 % 1 - 0.5)))
    boards = (boards + 0.04 * noise(u * 70, v * 4, 12)) * (0.62 + 0.38 * smooth(0, 0.04, to_frame))
    frame = (
        1.1
        + 0.04 * noise(u * 5, v * 60, 13)
        - 0.25 * smooth(0.012, 0, np.abs(rim - 0.372))
        + 0.1 * smooth(0.48, 0.5, rim)
    )
    color = WOOD * 1.12 * np.where(to_frame < 0, frame, boards)[..., None]
    return blend(color, IRON * 1.4, smooth(0.022, 0.014, np.hypot(np.abs(u - 0.5) - 0.435, np.abs(v - 0.5) - 0.435)))


def _dabs(side: int, count: int, size: tuple[float, float], spread: float, seed: int) -> Array:
    """Overlapping pointed strokes of many greys, from 0 to 1, that tile."""
    image, dice = Image.new("L", (2 * side, 2 * side), 110), Random(seed)
    draw = ImageDraw.Draw(image)
    for _ in range(count):
        at, angle, grey = (dice.random(), dice.random()), dice.uniform(-spread, spread), dice.uniform(0, 255)
        outline = _leaf_outline(angle, *size) + at
        for shift in np.ndindex(3, 3):
            if all(abs(at[axis] + shift[axis] - 1.5) < 0.5 + size[0] for axis in (0, 1)):
                draw.polygon(((outline + shift - 1) * 2 * side).ravel().tolist(), int(grey))
    return np.asarray(image.reduce(2)) / 255


def _leaf_outline(angle: float, length: float, width: float) -> Array:
    along, across = np.array([0, 0.2, 0.5, 0.8, 1, 0.8, 0.5, 0.2]), np.array([0, 0.8, 1, 0.55, 0, -0.55, -1, -0.8])
    return np.outer(along * length, (np.sin(angle), -np.cos(angle))) + np.outer(
        across * width / 2, (np.cos(angle), np.sin(angle))
    )


def crown() -> Array:
    dabs = _dabs(128, 420, (0.13, 0.085), np.pi, 14)
    return _warm(0.8 + 0.2 * dabs, dabs * 0.6)


def moss() -> Array:
    u, v = _places(64)
    return blend(rgb("4f8f38"), rgb("a4d05c"), 0.5 + 0.6 * noise(u * 8, v * 8, 95, 8, 3))


def lawn() -> Array:
    u, _ = _places(256)
    return _warm(0.78 + 0.13 * _dabs(256, 2500, (0.04, 0.012), 0.7, 15) + 0.08 * (u * 4 // 1 % 2), 0 * u)


def ground_detail() -> Array:
    """Three patterns for terrain.fs, each round a half: grass, grit and cobbles."""
    u, v = _places(512)
    grass = 0.5 + 0.55 * (_dabs(512, 3600, (0.04, 0.014), 0.8, 16) - 0.5) + 0.22 * noise(u * 6, v * 6, 17, 6, 2)
    to_pebble, _, pebble = cells(u * 26, v * 26, 18, 26)
    grit = 0.5 + 0.2 * noise(u * 10, v * 10, 21, 10, 3) - 0.35 * smooth(0.24, 0.16, to_pebble) * (pebble > 0.8)
    _, to_joint, stone = cells(u * 13, v * 13, 24, 13)
    cobbles = mix(0.08, 0.45 + 0.4 * stone, smooth(0.015, 0.09, blurred(to_joint, 1.5)))
    return np.round(np.stack([grass, grit, cobbles], axis=-1) * 32) / 32  # few levels make a small file


def leaf() -> Array:
    """A spray of leaves on nothing."""
    image, dice = Image.new("LA", (512, 512), (235, 0)), Random(19)
    draw = ImageDraw.Draw(image)
    for reach, count in ((0.25, 11), (0.13, 8), (0.02, 5)):
        for number in range(count):
            angle = 2 * np.pi * (number + dice.uniform(-0.3, 0.3)) / count
            stem = 0.5 + reach * dice.uniform(0.8, 1.1) * np.array([np.sin(angle), -np.cos(angle)])
            outline = _leaf_outline(angle + dice.uniform(-0.5, 0.5), 0.215, 0.13) + stem
            draw.polygon((outline * 512).ravel().tolist(), (int(dice.uniform(212, 255)), 255))
    return np.stack([np.asarray(band.reduce(4)) for band in image.convert("RGBA").split()], axis=-1) / 255


def fire(frame: int) -> Array:
    u, v = _places(128)
    rising = v * 3 - 3 * frame / FIRE_FRAMES
    x = u - 0.5 + 0.13 * v * noise(u * 3, rising, 30, 3)
    heat = 1 - np.hypot(x / (0.4 - 0.24 * v), (v - 0.2) / np.where(v < 0.2, 0.2, 0.72))
    heat += 0.85 * smooth(0.1, 0.6, v) * smooth(1, 0.8, v) * noise(x * 9, rising, 32, 3, 2) * smooth(-0.6, 0.1, heat)
    color = blend(rgb("f2481c"), rgb("ff9626"), smooth(0.2, 0.26, heat))
    color = blend(blend(color, rgb("ffd648"), smooth(0.46, 0.52, heat)), rgb("fff8d0"), smooth(0.7, 0.78, heat))
    return np.dstack([color, smooth(-0.02, 0.04, heat)])


def hearth() -> Array:
    """The fire's frames as a sprite sheet of two rows."""
    return np.vstack([np.hstack([fire(n) for n in row]) for row in np.arange(FIRE_FRAMES).reshape(2, -1)])


def ripples(frame: int) -> Array:
    u, v = _places(128)
    turn = 2 * np.pi * frame / RIPPLE_FRAMES
    x, y = u * 4 + 0.1 * np.sin(6 * np.pi * v + turn), v * 4 + 0.1 * np.sin(6 * np.pi * u - turn)
    to_centre, to_border, _ = cells(x, y, 40, 4)
    color = blend(rgb("27a3b8"), rgb("45c4c6"), smooth(0.1, 0.7, to_centre))
    return blend(color, rgb("d8f6f0"), smooth(0.045, 0.01, to_border) * smooth(-0.5, 0.7, noise(u * 4, v * 4, 44, 4)))


def waterfall() -> Array:
    u, v = _places(256)
    streaks = (
        noise(u * 16, v * 2, 46, 2) * 0.5 + noise(u * 27 + 0.5 * noise(u * 8, v * 4, 47, 4), v * 4 + u * 9, 48, 4) * 0.2
    )
    streaks += 0.45 * sum(
        smooth(0.8, 0.2, np.abs(u * 22 - i)) * noise(0 * u + 0.5, v * 3 + i * 0.37, 49 + i, 3) for i in range(23)
    )
    color = blend(rgb("46b0d4"), rgb("96dcea"), smooth(-0.2, -0.05, streaks))
    return blend(color, rgb("ffffff"), smooth(0.16, 0.28, streaks + 0.6 * smooth(0.38, 0.5, np.abs(u - 0.5))))
