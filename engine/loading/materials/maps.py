"""Turns the maps that model files have into the few that the shader samples."""

import numpy as np

from engine.core.arrays import Pixels
from engine.scene.texture import Image

# How deep a bump map's range from black to white is, as a fraction of the image's width.
_BUMP_DEPTH = 1 / 64
_GREY_TOLERANCE = 8  # JPEG tints a grey image a little


def with_opacity(picture: Image | None, opacity: Image) -> Image:
    """`picture`, or white, with the alpha that `opacity` has in its alpha channel, or else in its grey."""
    alpha = opacity.pixels[0, ..., 3]
    alpha = alpha if alpha.min() < 255 else _grey(opacity)
    colors = picture.pixels[0, ..., :3] if picture else np.full((1, 1, 3), 255, np.uint8)
    return Image(_stacked(*np.moveaxis(colors, 2, 0), alpha), (picture or opacity).path, uv_area=opacity.uv_area)


def packed(roughness: Image | None, metallic: Image | None) -> Image:
    """Roughness in green and metallic in blue. A missing one is 1, which leaves the material's number as it is."""
    one = np.full((1, 1), 255, np.uint8)
    pixels = _stacked(one, _grey(roughness) if roughness else one, _grey(metallic) if metallic else one, one)
    return Image(pixels, uv_area=next(image.uv_area for image in (roughness, metallic) if image))


def from_glossiness(image: Image, factor: float) -> Image:
    """A metallic-roughness map of a non-metal, from the glossiness in `image`'s alpha times `factor`."""
    roughness = np.rint(255 - np.arange(256) * factor).astype(np.uint8)[image.pixels[0, ..., 3]]
    zero, one = np.zeros((1, 1), np.uint8), np.full((1, 1), 255, np.uint8)
    return Image(_stacked(one, roughness, zero, one), image.path, uv_area=image.uv_area)


def as_normal_map(bump: Image) -> Image:
    """A grey image holds heights. Any other is a normal map already."""
    sample = bump.pixels[0, ::4, ::4, :3]
    if np.ptp(sample, axis=2).max() > _GREY_TOLERANCE or bump.normal_packing == "ag":
        return bump
    heights = bump.depths * np.float32(_BUMP_DEPTH * bump.pixels.shape[2] / 2)
    x = np.roll(heights, 1, axis=1) - np.roll(heights, -1, axis=1)
    y = np.roll(heights, -1, axis=0) - np.roll(heights, 1, axis=0)  # rows run down, and v runs up
    z = 1 / np.sqrt(x * x + y * y + 1)
    channels = [np.rint(part * 127.5 + 127.5).astype(np.uint8) for part in (x * z, y * z, z)]
    return Image(_stacked(*channels, np.full((1, 1), 255, np.uint8)), bump.path, uv_area=bump.uv_area)


def _grey(image: Image) -> Pixels:
    return np.asarray((image.as_data.pixels[0, ..., :3].sum(axis=2, dtype=np.uint16) + 1) // 3, np.uint8)


def _stacked(*channels: Pixels) -> Pixels:
    """One image at the size of the largest channel."""
    height, width = np.max([channel.shape for channel in channels], axis=0)
    pixels = np.empty((height, width, len(channels)), np.uint8)
    for index, channel in enumerate(channels):
        if channel.size > 1 and channel.shape != (height, width):
            from PIL import Image as Pillow

            stretched = Pillow.fromarray(np.ascontiguousarray(channel)).resize(
                (width, height), Pillow.Resampling.BILINEAR
            )
            channel = np.asarray(stretched)
        pixels[..., index] = channel
    return pixels
