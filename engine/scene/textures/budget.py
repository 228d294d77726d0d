"""The memory that textures take, and how many of its finest mipmaps each must go without for all of them to fit."""

import os
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from engine.core.diagnostics import InputError
from engine.core.memory import usable_bytes
from engine.formats.images.image_data import CompressedImage
from engine.scene.animation.flipbook import Animation
from engine.scene.textures.texture import Image, Shape

Key = TypeVar("Key", bound=Hashable)
_VARIABLE = "SHADEWRIGHT_TEXTURE_MB"
_SMALLEST_SIDE = 64  # no texture is made smaller for memory's sake


class Footprint(NamedTuple):
    side: int  # the longer one
    byte_count: int  # with all of its mipmaps
    spare_levels: int  # how many it can go without

    def drops(self, largest_side: int) -> int:
        return min((-(-self.side // largest_side) - 1).bit_length(), self.spare_levels)

    def bytes_within(self, largest_side: int) -> int:
        return self.byte_count >> 2 * self.drops(largest_side)


@dataclass(frozen=True)
class Sampled:
    """An image or an animation, and the kind of sampler that reads it. Materials that agree on both share a texture."""

    source: Image | Animation
    kind: str

    @property
    def images(self) -> tuple[Image, ...]:
        return self.source.layers if isinstance(self.source, Animation) else (self.source,)

    @property
    def image(self) -> Image:
        return self.images[0]

    @cached_property
    def shape(self) -> Shape:
        """As on the GPU."""
        height, width = (max(image.shape[axis] for image in self.images) for axis in (1, 2))
        layers = self.image.shape[0] if self.kind in ("sampler3D", "samplerCube") else len(self.images)
        return layers, 1 if self.kind.startswith("sampler1D") else height, width

    @property
    def blocks(self) -> CompressedImage | None:
        """The file's blocks and mipmaps, if a GPU can take them as they are."""
        blocks = self.image.compressed if self.kind == "sampler2D" else None
        return blocks if blocks and len(blocks.levels) > 1 else None

    @property
    def mipmapped(self) -> bool:
        return not self.kind.startswith("sampler1D") and not self.kind.endswith("Shadow")

    @cached_property
    def byte_count(self) -> int:
        """With mipmaps, at four bytes a texel unless it has `blocks`."""
        if self.blocks:
            return sum(map(len, self.blocks.levels))
        (layers, height, width), is_volume = self.shape, self.kind == "sampler3D"
        levels = range(max(height, width, layers * is_volume).bit_length() if self.mipmapped else 1)
        return 4 * sum(max(layers >> n * is_volume, 1) * max(height >> n, 1) * max(width >> n, 1) for n in levels)

    @property
    def footprint(self) -> Footprint:
        """Only flat pictures can shrink. The other kinds are mostly tables, whose texels a shader counts on."""
        side = max(self.shape[1:])
        levels = len(self.blocks.levels) if self.blocks else side.bit_length()
        return Footprint(side, self.byte_count, levels - 1 if self.kind in ("sampler2D", "sampler2DArray") else 0)


class TextureBudget(Generic[Key]):
    """One largest side holds for all textures, so the largest lose detail first, in whatever order they arrive."""

    def __init__(self, card_bytes: int | None, driver_side: int) -> None:
        """`card_bytes` is the graphics card's own memory. Without it, textures share the process's."""
        self._byte_count = _chosen_bytes() or (card_bytes * 3 // 4 if card_bytes else usable_bytes() // 2)
        self._driver_side = self._side = driver_side
        self._footprints: dict[Key, Footprint] = {}
        self._used = 0
        self._shrunk: set[Key] = set()

    @property
    def warning(self) -> str | None:
        if not (count := len(self._shrunk)):
            return None
        shown = f"{count:,} of them {'is' if count == 1 else 'are'} drawn at {self._side:,} texels a side at most"
        if self._side == self._driver_side:
            return f"textures are larger than this driver takes, so {shown}"
        needed = sum(each.byte_count for each in self._footprints.values()) >> 20
        cause = f"the textures need {needed:,} MB and there is room for {self._byte_count >> 20:,}"
        return f"{cause}, so {shown}; scale them down, or set {_VARIABLE}"

    def drops(self, key: Key) -> int:
        return self._footprints[key].drops(self._side)

    def add(self, key: Key, footprint: Footprint) -> list[Key]:
        """Returns the other textures that must shrink to make room."""
        self._footprints[key] = footprint
        self._used += footprint.bytes_within(self._side)
        self._shrunk |= {key} if self.drops(key) else set()
        is_over = self._used > self._byte_count and self._side > _SMALLEST_SIDE
        return [other for other in self._refit() if other != key] if is_over else []

    def remove(self, keys: set[Key]) -> list[Key]:
        """Returns the textures that can now be larger."""
        for key in keys:
            self._footprints.pop(key, None)
        return self._refit() if keys else []

    def _refit(self) -> list[Key]:
        before, self._side, footprints = self._side, self._driver_side, self._footprints
        while True:
            self._used = sum(each.bytes_within(self._side) for each in footprints.values())
            if self._used <= self._byte_count or self._side <= _SMALLEST_SIDE:
                self._shrunk = set(filter(self.drops, footprints))
                return [key for key, each in footprints.items() if each.drops(before) != each.drops(self._side)]
            self._side //= 2


def _chosen_bytes() -> int | None:
    if not (text := os.environ.get(_VARIABLE, "").strip()):
        return None
    if not text.isdecimal() or not int(text):
        raise InputError(None, None, f"{_VARIABLE} must be a whole number of megabytes, not '{text}'")
    return int(text) << 20
