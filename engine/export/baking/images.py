"""From a page's layers to the images and values of its materials."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_cdt

from engine.core.arrays import Pixels, linear_to_srgb
from engine.core.material_schema import MAPS
from engine.core.spool import Spool
from engine.export.baking.layout import Page
from engine.export.baking.renderer import Layers
from engine.export.tree.images import png_bytes
from engine.export.tree.materials import BakedMaterial
from engine.scene.material import Material
from engine.scene.textures.texture import Image, Texture
from engine.shading.features import CASTS_SHADOW, LIT, SHADOWED, TEXTURED

# Of each channel of the target `layers`: the attribute, and the channel of its map that glTF reads.
_LAYERS = (("transmission", 0), ("clearcoat", 0), ("clearcoat_roughness", 1), ("specular", 3))
BAKED_MAPS: tuple[str, ...] = ("normal_map", "emissive_map", "metallic_roughness_map", "occlusion_map", "light_map")
BAKED_MAPS += tuple(f"{name}_map" for name, _ in _LAYERS)
_KEPT_WITH_LIGHT = "collide", "water_surface", "alpha_cutoff", "sort_order"
_FLAT = 128, 128, 255


def layers_for(page: Page) -> list[str]:
    """The targets that can vary, besides the colour and the normal."""
    own = page.pieces[0].patch.part.material
    decals = [decal.surface for piece in page.pieces for decal in piece.patch.decals if decal.surface]
    if not _takes_light(own):
        return []
    emits = any(any(each.emissive) or each.shader.uses("emissive") or each.alpha == "add" for each in (own, *decals))
    has_layers = any(own.shader.uses(name) or getattr(own, f"{name}_map") for name, _ in _LAYERS)
    return ["finish", *["emission"] * emits, *["layers"] * has_layers]


class PageImages:
    """The layers of one page. Every texel that was not drawn takes the nearest that was, so no mipmap darkens."""

    def __init__(self, layers: Layers, spool: Spool) -> None:
        self._layers, self._spool = layers, spool
        is_empty = layers["normal"][..., 3] == 0
        rows, columns = distance_transform_cdt(is_empty, return_distances=False, return_indices=True)
        self._nearest = (rows * is_empty.shape[1] + columns)[::-1] * (not is_empty.all())

    def lit_materials(self, sources: Iterable[Material]) -> dict[Material, Material]:
        color = self._filled("color")
        color[..., 3] = self._filled("normal")[..., 0]
        texture, made = self._texture(color), dict[Material, Material]()
        for source in sources:
            kept = {name: getattr(source, name) for name in _KEPT_WITH_LIGHT}
            alpha = "blend" if source.transmits else _alpha_mode(source)
            made[source] = BakedMaterial(
                TEXTURED | source.features & CASTS_SHADOW, texture=texture, alpha=alpha, **kept
            )
        return made

    def material(self, source: Material) -> Material:
        """What is the same in every texel becomes a value, and needs no image."""
        own = {name: value for name, value in vars(source).items() if name in Material.__dataclass_fields__}
        own |= dict.fromkeys((*MAPS, "texture", "animation", "shader", "uniforms", "keys", "frames", "unlit_color"))
        own |= {"filter": None, "wrap": None, "texture_velocity": (0, 0), "emissive": (0, 0, 0), "normal_scale": 1}
        own |= {"features": source.features & ~(LIT | SHADOWED) if not _takes_light(source) else source.features}
        own |= {"features": own["features"] | TEXTURED, "alpha": _alpha_mode(source), "occlusion_strength": 1}
        color = self._filled("color")
        if _is_even(color):
            own |= {"color": (color[0, 0, :3] / 255).tolist(), "opacity": color[0, 0, 3] / 255}
        else:
            own |= {"color": (1, 1, 1), "opacity": 1, "texture": self._texture(color)}
        if own["alpha"] == "blend" and color[..., 3].min() == 255:
            own["alpha"] = "opaque"
        if _takes_light(source):
            own |= self._normal() | self._finish() | self._emission() | self._more_layers()
        return BakedMaterial(**own)

    def _normal(self) -> dict[str, Any]:
        normal = self._filled("normal")
        is_flat = all(abs(int(f(normal[..., n])) - _FLAT[n]) <= 1 for n in range(2) for f in (np.min, np.max))
        return {} if is_flat else {"normal_map": self._texture(normal)}

    def _finish(self) -> dict[str, Any]:
        finish = self._filled("finish")
        occlusion, roughness, metallic, _ = (finish[0, 0] / 255).tolist()
        if _is_even(finish) and occlusion == 1:
            return {"roughness": roughness, "metallic": metallic}
        texture = self._texture(finish)
        occlusion_map = texture if finish[..., 0].min() < 255 else None
        return {
            "roughness": 1,
            "metallic": int(finish[..., 2].any()),
            "metallic_roughness_map": texture,
            "occlusion_map": occlusion_map,
        }

    def _emission(self) -> dict[str, Any]:
        if "emission" not in self._layers:
            return {}
        halves = self._filled("emission").view(np.uint16)[..., :3]  # their bits rise with their values
        values = np.arange(halves.max() + 1, dtype=np.uint16).view(np.float16).astype(np.float64)
        if (halves == halves[0, 0]).all():
            return {"emissive": linear_to_srgb(values[halves[0, 0]]).tolist()}
        table = np.rint(255 * linear_to_srgb(values / values[-1])).astype(np.uint8)
        return {"emissive": [float(linear_to_srgb(values[-1]))] * 3, "emissive_map": self._texture(table[halves])}

    def _more_layers(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        layers = self._filled("layers") if "layers" in self._layers else None
        for number, (name, channel) in enumerate(_LAYERS if layers is not None else ()):
            assert layers is not None
            values = layers[..., number]
            found[name] = values[0, 0] / 255 if values.min() == values.max() else 1
            if values.min() < values.max():
                pixels = np.full_like(layers, 255)
                pixels[..., channel] = values
                found[f"{name}_map"] = self._texture(pixels)
        return found

    def _filled(self, name: str) -> NDArray[Any]:
        """With the top row first."""
        layer = self._layers[name]
        texels = layer.view(f"u{4 * layer.itemsize}").ravel().take(self._nearest)
        return np.asarray(texels.view(layer.dtype).reshape(layer.shape))

    def _texture(self, pixels: Pixels) -> Texture:
        image = Image.encoded(self._spool.store(png_bytes(pixels)), Path("baked.png"), self._spool, embedded=True)
        return Texture(image, wrap=("clamp", "clamp"))


def _takes_light(material: Material) -> bool:
    """A whole stage gives its own finished colour."""
    return bool(material.lit) and (not material.shader.fragment or material.shader.fragment.is_hook)


def _alpha_mode(material: Material) -> Any:
    discards = material.shader.fragment and material.shader.fragment.mentions("discard")
    return "mask" if material.coverage == "opaque" and discards else material.coverage


def _is_even(pixels: Pixels) -> bool:
    texels = pixels.view(np.uint32)
    return bool(texels.min() == texels.max())
