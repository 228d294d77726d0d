"""Pictures as data addresses, so that the page needs no other file."""

import base64
import io

import numpy as np
from PIL import Image

from engine.core.arrays import Pixels

_THUMBNAIL_SIDE = 128
_NOTICEABLE = 8  # of 255; less is rounding and dither
_DIFFERENCE_COLOR = np.array([255, 70, 200])


def embedded(pixels: Pixels, quality: int = 85) -> str:
    return _address(Image.fromarray(pixels).convert("RGB"), quality)


def thumbnail(pixels: Pixels) -> str:
    """It keeps its alpha."""
    picture = Image.fromarray(pixels)
    scale = min(_THUMBNAIL_SIDE / max(picture.size), 1)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    return _address(picture.resize(size, Image.Resampling.BOX), 80)


def difference(before: Pixels, after: Pixels) -> tuple[Pixels, float]:
    """The new picture in dim grey with what changed in colour, and the share of the pixels that changed."""
    change = np.abs(after[..., :3].astype(np.int16) - before[..., :3]).max(axis=2, keepdims=True)
    strength = np.where(change > _NOTICEABLE, np.minimum(0.25 + change / 80, 1), 0)
    grey = after[..., :3].mean(axis=2, keepdims=True) * 0.4
    return (grey + (_DIFFERENCE_COLOR - grey) * strength).astype(np.uint8), float((change > _NOTICEABLE).mean())


def _address(picture: Image.Image, quality: int) -> str:
    picture.save(data := io.BytesIO(), "WEBP", quality=quality, method=2)
    return "data:image/webp;base64," + base64.b64encode(data.getvalue()).decode()
