"""Materials' colours and maps in arrays, so that a million hits are coloured in one step."""

from collections.abc import Sequence

import numpy as np

from engine.baking.light.inputs import Finish, Map, Solidity
from engine.core.arrays import Floats, Ints, Pixels, srgb_to_linear
from engine.formats.models.model import NO_UV_TRANSFORM
from engine.scene.textures.traits import LATTICE_SIDE

_LINEAR = srgb_to_linear(np.arange(256) / 255).astype(np.float32)
_SPECULAR_ALBEDO = 0.055  # what a smooth non-metal reflects of light from all sides
_MOST_ALBEDO = 0.95  # in a sealed room that absorbs nothing, light grows without end


class Maps:
    """One map, or none, for each material."""

    def __init__(self, maps: Sequence[Map | None]) -> None:
        layers = {image: layer for layer, image in enumerate(dict.fromkeys(m.image for m in maps if m), 1)}
        white = np.full((LATTICE_SIDE, LATTICE_SIDE, 4), 255, np.uint8)
        self._texels = np.stack([white, *(image.lattice for image in layers)]).reshape(-1, 4)
        self._layer = np.array([layers[m.image] if m else 0 for m in maps], np.int32)
        self._rows = np.array([m.transform if m else NO_UV_TRANSFORM for m in maps], np.float32).reshape(-1, 2, 3)
        wraps = np.array([m.wrap if m else ("repeat", "repeat") for m in maps]).reshape(-1, 2)
        self._clamps, self._mirrors = wraps == "clamp", wraps == "mirror"

    def sample(self, materials: Ints, uvs: Floats) -> Pixels:
        if not self._layer.any():
            return np.full((len(materials), 4), 255, np.uint8)
        rows = self._rows.take(materials, axis=0)
        uvs = rows[..., 0] * uvs[:, :1] + rows[..., 1] * uvs[:, 1:] + rows[..., 2]
        wrapped = uvs - np.floor(uvs)
        if self._clamps.any():
            wrapped = np.where(self._clamps[materials], uvs, wrapped)
        if self._mirrors.any():
            wrapped = np.where(self._mirrors[materials], 1 - np.abs(uvs % 2 - 1), wrapped)
        column, row = (wrapped * LATTICE_SIDE).clip(0, LATTICE_SIDE - 1).astype(np.int32).T
        result: Pixels = self._texels.take(
            (self._layer[materials] * LATTICE_SIDE + row) * LATTICE_SIDE + column, axis=0
        )
        return result


class Coverage:
    """How much light each material stops, and how it tints the rest."""

    def __init__(self, solidities: Sequence[Solidity]) -> None:
        self._maps = Maps([solidity.alpha_map for solidity in solidities])
        self._opacity = np.array([solidity.opacity for solidity in solidities], np.float32)
        self._cutoff = np.array([-1 if s.cutoff is None else s.cutoff for s in solidities], np.float32)
        self.see_through = np.array([s.opacity < 1 or s.alpha_map is not None for s in solidities], bool)
        self.is_glass = np.array([solidity.tint is not None for solidity in solidities], bool)
        self.tints = any(s.tint_map or min(s.tint) < 1 for s in solidities if s.tint)
        self._tint_maps = Maps([solidity.tint_map for solidity in solidities])
        self._tints = srgb_to_linear([solidity.tint or (1, 1, 1) for solidity in solidities]).astype(np.float32)

    def tint(self, materials: Ints, uvs: Floats) -> Floats:
        result: Floats = self._tints[materials] * _LINEAR[self._tint_maps.sample(materials, uvs)[:, :3]]
        return result

    def at(self, materials: Ints, uvs: Floats) -> Floats:
        alpha = self._opacity[materials] * self._maps.sample(materials, uvs)[:, 3] / np.float32(255)
        cutoff = self._cutoff[materials]
        return np.where(cutoff < 0, alpha, alpha >= cutoff)


class Palette:
    """What each material reflects and emits, in linear light."""

    def __init__(self, finishes: Sequence[Finish]) -> None:
        self._color_maps = Maps([finish.color_map for finish in finishes])
        self._emissive_maps = Maps([finish.emissive_map for finish in finishes])
        self._color = srgb_to_linear([finish.color for finish in finishes]).astype(np.float32)
        self._specular = np.array([[_SPECULAR_ALBEDO * finish.gloss] for finish in finishes], np.float32)
        self._lobes = np.array([(finish.gloss, finish.roughness**2) for finish in finishes], np.float32)
        self.emissive = srgb_to_linear([finish.emissive for finish in finishes]).astype(np.float32)
        self.emits = np.array([any(finish.emissive) for finish in finishes])
        self.spreads = np.array([-1 if f.metal_spread is None else f.metal_spread for f in finishes], np.float32)
        self._takes_tints = np.array([[finish.takes_vertex_colors] for finish in finishes])
        self.lit = np.array([finish.lit for finish in finishes])

    def albedo(self, materials: Ints, uvs: Floats, tints: Floats) -> Floats:
        if not self._takes_tints.all():
            tints = np.where(self._takes_tints[materials], tints, np.float32(1))
        color = self._color.take(materials, axis=0) * _LINEAR[self._color_maps.sample(materials, uvs)[:, :3]] * tints
        result: Floats = np.minimum(color + self._specular[materials] * (1 - color), _MOST_ALBEDO)
        return result

    def highlight(self, materials: Ints, aligned: Floats, incidence: Floats, least_alpha: Floats) -> Floats:
        """A non-metal's, as in brdf.frag. The cosines are the halfway vector's, to the normal and to the light."""
        gloss, alpha = np.moveaxis(self._lobes[materials], -1, 0)
        squared, incidence = np.maximum(alpha, least_alpha) ** 2, incidence.clip(0.1, 1)
        peak = squared / (2 * (aligned**2 * (squared - 1) + 1) * incidence) ** 2
        result: Floats = gloss * peak * (0.04 + 0.96 * (1 - incidence) ** 5)
        return result

    def emission(self, materials: Ints, uvs: Floats) -> Floats:
        result: Floats = self.emissive[materials] * _LINEAR[self._emissive_maps.sample(materials, uvs)[:, :3]]
        return result
