"""Bound materials and display colours as a model's materials."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from pxr import UsdShade

from engine.formats.models.colors import srgb_of, unit
from engine.formats.models.model import ImageReference, ModelMaterial, Swizzle
from engine.formats.models.usd.shading.networks import Feed, Networks, Numbers, Sampled, shader_id
from engine.formats.models.usd.shading.shaders import SHADERS
from engine.formats.models.usd.source import Prim, Source

_CONTEXTS = ("", "mtlx", "mdl")
_MAPS = {  # the role of an input that is one number, and its field for an image
    "roughness": "roughness_map",
    "metallic": "metallic_map",
    "clearcoat": "clearcoat_map",
    "clearcoat_roughness": "clearcoat_roughness_map",
    "transmission": "transmission_map",
}


class Look(NamedTuple):
    """A material, and the primvars that it reads."""

    material: ModelMaterial
    uv_names: tuple[str, ...] = ()  # an empty name is the mesh's first set
    color_name: str | None = None
    opacity_name: str | None = None


DISPLAY = Look(ModelMaterial("displayColor"), (), "displayColor", "displayOpacity")


class Materials:
    def __init__(self, source: Source) -> None:
        self._source, self._networks = source, Networks(source)
        self._looks: dict[Any, Look] = {}
        self._numbers: dict[ModelMaterial, int] = {}

    @property
    def used(self) -> tuple[ModelMaterial, ...]:
        return tuple(self._numbers)

    def number(self, material: ModelMaterial) -> int:
        return self._numbers.setdefault(material, len(self._numbers))

    def look_of(self, prim: Prim) -> Look:
        """What is bound to a prim or a subset, for previews or else for final renders."""
        binding = UsdShade.MaterialBindingAPI(prim)
        if not (material := binding.ComputeBoundMaterial("preview")[0] or binding.ComputeBoundMaterial("full")[0]):
            return DISPLAY
        own = material.GetPrim()
        if (key := (own.GetPrimInPrototype() if own.IsInstanceProxy() else own).GetPath()) not in self._looks:
            self._looks[key] = self._read(material)
        return self._looks[key]

    def _read(self, material: Any) -> Look:
        prim = material.GetPrim()
        shaders = [shader.GetPrim() for context in _CONTEXTS if (shader := material.ComputeSurfaceSource(context)[0])]
        for shader in shaders:
            if roles := next(
                (roles for name, roles in SHADERS.items() if name.lower() in shader_id(shader).lower()), None
            ):
                return _Reading(self._networks, shader, roles).look(prim.GetName())
        if shaders or prim.GetChildren():
            found = f"a '{shader_id(shaders[0])[:60]}' shader" if shaders else "no surface shader that is read"
            self._source.warn(prim, f"has {found}, so the display colour stands in; export a UsdPreviewSurface")
        return DISPLAY._replace(material=ModelMaterial(prim.GetName()))


class _Reading:
    """Of one surface shader."""

    def __init__(self, networks: Networks, shader: Prim, roles: Mapping[str, tuple[str, Any]]) -> None:
        self._networks, self._shader, self._roles = networks, shader, roles
        self._uv_names: list[str] = []

    def look(self, name: str) -> Look:
        color, opacity = self._feed("color"), self._feed("opacity")
        fields = self._colored("color", "texture", color, self._number("weight", 1), 1)
        fields |= self._colored("emissive", "emissive_map", self._feed("emissive"), self._emission(), 1e9)
        for role, field in _MAPS.items():
            if isinstance(feed := self._feed(role), Sampled):
                fields |= {role: 1.0, field: self._grey(feed)}
            elif isinstance(feed, tuple):
                fields[role] = unit(feed[0])
        if not fields.get("clearcoat"):
            fields = {key: value for key, value in fields.items() if not key.startswith("clearcoat")}
        if isinstance(occlusion := self._feed("occlusion"), Sampled):
            fields["occlusion_map"] = self._grey(occlusion)
        if isinstance(normal := self._feed("normal"), Sampled):
            fields["normal_map"] = self._normal_map(normal)
        if isinstance(packed := self._feed("orm"), Sampled) and self._number("has_orm", 0):
            fields |= dict.fromkeys(("metallic_roughness_map", "occlusion_map"), self._image(packed))
            fields |= {"roughness": 1.0, "metallic": 1.0}
        if self._number("specular_workflow", 0):
            specular = self._colored("color", "map", self._feed("specular_color"), 1, 1)
            fields["specular_glossiness"] = *specular.get("color", (0, 0, 0)), 1 - fields.get("roughness", 0.5)
            fields |= {"specular_color_map": specular.get("map"), "metallic_map": None, "metallic": 0.0}
        fields |= self._coverage(opacity, color) | {"ior": min(max(self._number("ior", 1.5), 1), 5)}
        material = ModelMaterial(name, linear_vertex_colors=isinstance(color, str), **fields)
        primvars = (feed if isinstance(feed, str) else None for feed in (color, opacity))
        return Look(material, tuple(self._uv_names), *primvars)

    def _feed(self, role: str) -> Feed:
        names, default = self._roles.get(role, ("", None))
        feeds = (self._networks.feed(self._shader, name) for name in names.split())
        return next(filter(None, feeds), None if default is None else (default,))

    def _number(self, role: str, otherwise: float) -> float:
        return feed[0] if isinstance(feed := self._feed(role), tuple) else otherwise

    def _emission(self) -> float:
        return self._number("emission", 1) * self._number("has_emission", 1) * self._number("nit", 1)

    def _colored(self, factor: str, image: str, feed: Feed, weight: float, most: float) -> dict[str, Any]:
        if feed is None or isinstance(feed, str):
            return {}
        values: Numbers = feed.scale if isinstance(feed, Sampled) else feed * 3
        linear = [min(value * weight, most) for value in values[:3]]
        if not isinstance(feed, Sampled):
            return {factor: srgb_of(linear)}
        swizzle: Swizzle | None = None if feed.channel is None else (*[(feed.channel, 1.0, 0.0)] * 3, (3, 1.0, 0.0))
        return {factor: srgb_of(linear), image: self._image(feed, swizzle)}

    def _coverage(self, opacity: Feed, color: Feed) -> dict[str, Any]:
        if not self._number("has_opacity", 1):
            opacity = None
        fields: dict[str, Any] = {}
        if isinstance(opacity, Sampled):
            is_own_alpha = isinstance(color, Sampled) and color.image == opacity.image and opacity.channel == 3
            if is_own_alpha and not opacity.bias[3]:
                fields["opacity"] = unit(opacity.scale[3])
            else:
                fields["opacity_map"] = self._grey(opacity)
        elif isinstance(opacity, tuple) and opacity[0] < 1:
            fields |= {"opacity": unit(opacity[0]), "alpha": "blend"}
        elif isinstance(color, Sampled) and not isinstance(opacity, str):
            return {"alpha": "opaque"}  # the image's alpha is not connected
        if fields and (threshold := self._number("threshold", 0)) > 0:
            fields |= {"alpha": "mask", "alpha_cutoff": unit(threshold)}
        return fields

    def _grey(self, feed: Sampled) -> ImageReference:
        """The connected channel, in red, green and blue."""
        channel = feed.channel or 0
        return self._image(feed, (*[(channel, feed.scale[channel], feed.bias[channel])] * 3, (3, 0.0, 1.0)))

    def _normal_map(self, feed: Sampled) -> ImageReference:
        """`scale` and `bias` unpack it to -1 to 1, and may flip an axis. Many exporters leave them out."""
        pairs = list(zip(feed.scale[:3], feed.bias[:3], strict=True))
        if pairs == [(2, -1)] * 3 or not any(feed.bias[:3]):
            return self._image(feed)
        packed = ((channel, scale / 2, (bias + 1) / 2) for channel, (scale, bias) in enumerate(pairs))
        return self._image(feed, (*packed, (3, 0.0, 1.0)))

    def _image(self, feed: Sampled, swizzle: Swizzle | None = None) -> ImageReference:
        if feed.uv_name not in self._uv_names and len(self._uv_names) < 2:
            self._uv_names.append(feed.uv_name)
        image = replace(feed.image, swizzle=swizzle, uv_set=int(feed.uv_name in self._uv_names[1:]))
        if isinstance(tiling := self._feed("tiling"), tuple) and len(tiling) == 2:
            image = replace(image, transform=(tiling[0], 0, 0, 0, tiling[1], 0))
        return image
