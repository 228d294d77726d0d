"""Images as the files that glTF takes. A PNG or a JPEG that nothing changed passes through as it is."""

import io

import numpy as np

from engine.core.arrays import Pixels
from engine.scene.textures.texture import Image

_SIGNATURES = b"\x89PNG", b"\xff\xd8\xff"
_COMPRESSION = 2  # of 9. The default takes three times as long, and saves a tenth


def png_bytes(pixels: Pixels) -> bytes:
    """From (height, width, 3 or 4), with the top row first. An alpha that hides nothing is left out."""
    from PIL import Image as Pillow

    picture, file = Pillow.fromarray(np.ascontiguousarray(pixels)), io.BytesIO()
    if picture.mode == "RGBA" and pixels[..., 3].min() == 255:
        picture = picture.convert("RGB")
    picture.save(file, "PNG", compress_level=_COMPRESSION)
    return file.getvalue()


def portable_bytes(image: Image, *, is_normal_map: bool = False) -> bytes:
    if is_normal_map and image.normal_packing != "rgb":
        return png_bytes(_with_z(image))
    data = image.file_bytes() if image.file_bytes else b""
    return data if data.startswith(_SIGNATURES) else png_bytes(image.pixels[0])


def _with_z(image: Image) -> Pixels:
    xy = image.pixels[0][..., [3 if image.normal_packing == "ag" else 0, 1]]
    z = np.sqrt((1 - np.square(xy / np.float32(127.5) - 1).sum(axis=2)).clip(0))
    return np.dstack([xy, np.rint(127.5 * (z + 1)).astype(np.uint8)])
