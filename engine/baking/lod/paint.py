"""A material's colour and outline, as far as a bake on the CPU can follow them."""

from typing import NamedTuple

import numpy as np
import PIL.Image

from engine.core.arrays import Floats, Ints, Pixels, Vec3, srgb_to_linear
from engine.scene.textures.texture import Texture


class Paint(NamedTuple):
    color: Vec3  # linear
    texture: Texture | None  # with its wrap modes filled in
    cutoff: float  # what has less alpha is a hole
    two_sided: bool
    flips_normals: bool  # so that the back of a triangle faces the other way

    def content(self) -> list[object]:
        """For a digest."""
        texture = self.texture
        return [*self._replace(texture=None), texture and [texture.image.pixels, texture.wrap, texture.transform]]


class Sampler:
    """Reads a paint's texture. `footprint` is the width in UV that one sample stands for."""

    def __init__(self, paint: Paint, footprint: float) -> None:
        self._texture = paint.texture
        self._sharp = paint.texture.image.pixels[0] if paint.texture else np.full((1, 1, 4), 255, np.uint8)
        height, width, _ = self._sharp.shape
        (a, b, _), (c, d, _) = self._rows = np.reshape(
            paint.texture.transform if paint.texture else np.eye(2, 3), (2, 3)
        )
        shrink = int(np.clip(footprint * np.sqrt(abs(a * d - b * c) * height * width), 1, min(height, width)))
        picture = PIL.Image.fromarray(self._sharp if paint.cutoff else self._sharp[..., :3])
        size = max(width // shrink, 1), max(height // shrink, 1)
        blurred = np.asarray(picture.resize(size, PIL.Image.Resampling.BOX))[..., :3]  # weighted by alpha
        self._colors = (srgb_to_linear(np.arange(256) / 255).astype(np.float32)[blurred] * paint.color).astype("f4")

    def alphas(self, uvs: Floats) -> Floats:
        """Unfiltered, so that as many samples pass the cutoff as texels do."""
        result: Floats = self._sharp[(*self._texels(uvs, self._sharp), 3)] / np.float32(255)
        return result

    def colors(self, uvs: Floats) -> Floats:
        """Linear."""
        result: Floats = self._colors[self._texels(uvs, self._colors)]
        return result

    def _texels(self, uvs: Floats, image: Pixels | Floats) -> tuple[Ints, Ints]:
        wraps, found = (self._texture and self._texture.wrap) or ("repeat", "repeat"), []
        for (x, y, offset), wrap, size in zip(self._rows.tolist(), wraps, image.shape[1::-1], strict=True):
            along = x * uvs[:, 0] + y * uvs[:, 1] + offset
            if wrap != "clamp":
                along = along % 1 if wrap == "repeat" else 1 - np.abs(along % 2 - 1)
            found.append(np.clip(along * size, 0, size - 1).astype(np.intp))
        return len(image) - 1 - found[1], found[0]
