"""Turns the maps that model files have into the few that the shader samples."""

from collections.abc import Callable

import numpy as np

from engine.core.arrays import Pixels
from engine.scene.textures.texture import Image, UvArea

# How deep a bump map's range from black to white is, as a fraction of the image's width.
_BUMP_DEPTH = 1 / 64
_GREY_TOLERANCE = 8  # JPEG tints a grey image a little
_ZERO, _ONE = np.zeros((1, 1), np.uint8), np.full((1, 1), 255, np.uint8)


def with_opacity(picture: Image | None, opacity: Image) -> Image:
    """`picture`, or white, with the alpha that `opacity` has in its alpha channel, or else in its grey."""

    def make() -> Pixels:
        mask = opacity.as_data.pixels[0]
        colors = picture.pixels[0, ..., :3] if picture else np.full((1, 1, 3), 255, np.uint8)
        return _stacked(*np.moveaxis(colors, 2, 0), mask[..., 3] if mask[..., 3].min() < 255 else _grey(mask))

    return _made_from([picture, opacity], make, opacity.uv_area)


def grey_as_alpha(image: Image) -> Image:
    return _made_from([image], lambda: _stacked(_ONE, _ONE, _ONE, _grey(image.as_data.pixels[0])))


def packed(roughness: Image | None, metallic: Image | None) -> Image:
    """Roughness in green and metallic in blue. A missing one is 1, which leaves the material's number as it is."""

    def make() -> Pixels:
        return _stacked(
            _ONE, *(_grey(each.as_data.pixels[0]) if each else _ONE for each in (roughness, metallic)), _ONE
        )

    image = _made_from([roughness, metallic], make)
    image.path = None  # it is named after its material, since neither file's name describes it
    return image


def from_glossiness(image: Image, factor: float) -> Image:
    """A metallic-roughness map of a non-metal, from the glossiness in `image`'s alpha times `factor`."""
    roughness = np.rint(255 - np.arange(256) * factor).astype(np.uint8)
    return _made_from([image], lambda: _stacked(_ONE, roughness[image.pixels[0, ..., 3]], _ZERO, _ONE))


def inverted(image: Image) -> Image:
    return _made_from([image], lambda: _stacked(*[255 - _grey(image.as_data.pixels[0])] * 3, _ONE))


def as_normal_map(bump: Image) -> Image:
    """A grey image holds heights. Any other is a normal map already."""
    sample = bump.pixels[0, ::4, ::4, :3]
    if np.ptp(sample, axis=2).max() > _GREY_TOLERANCE or bump.normal_packing == "ag":
        return bump

    def make() -> Pixels:
        heights = bump.depths * np.float32(_BUMP_DEPTH * bump.size[0] / 2)
        x = np.roll(heights, 1, axis=1) - np.roll(heights, -1, axis=1)
        y = np.roll(heights, -1, axis=0) - np.roll(heights, 1, axis=0)  # rows run down, and v runs up
        z = 1 / np.sqrt(x * x + y * y + 1)
        return _stacked(*(np.rint(part * 127.5 + 127.5).astype(np.uint8) for part in (x * z, y * z, z)), _ONE)

    return _made_from([bump], make)


def _made_from(images: list[Image | None], make: Callable[[], Pixels], uv_area: UvArea | None = None) -> Image:
    sources = list(filter(None, images))
    width, height = np.max([source.size for source in sources], axis=0).tolist()
    return Image.derived(sources, (1, height, width), make, uv_area=uv_area)


def _grey(pixels: Pixels) -> Pixels:
    return np.asarray((pixels[..., :3].sum(axis=2, dtype=np.uint16) + 1) // 3, np.uint8)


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
