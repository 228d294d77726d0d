"""Follows a shader's input through its network, to a value, an image or a primvar."""

import io
import math
import zipfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Ar, Sdf, UsdShade

from engine.formats.limits import MAX_IMAGE_BYTES
from engine.formats.models.model import NO_UV_TRANSFORM, ImageReference, UvTransform, Wrap
from engine.formats.models.usd.source import Prim, Source

Numbers = tuple[float, ...]
_MOST_DEPTH = 16
_WRAPS: dict[str, Wrap] = {"clamp": "clamp", "black": "clamp", "constant": "clamp", "mirror": "mirror"}
_IMAGES = (
    "UsdUVTexture",
    "ND_UsdUVTexture",
    "ND_usduvtexture",
    "ND_image_",
    "ND_tiledimage_",
    "ND_gltf_image",
    "ND_gltf_colorimage",
)
_READERS = ("UsdPrimvarReader", "ND_UsdPrimvarReader", "ND_usdprimvarreader", "ND_geompropvalue", "ND_geomcolor")
_CHANNELS = {name: number for names in ("rgba", "xyzw") for number, name in enumerate(names)}


@dataclass(frozen=True)
class Sampled:
    """An image's texels, times `scale` plus `bias`."""

    image: ImageReference
    uv_name: str = ""  # empty for the mesh's first set
    channel: int | None = None  # the one that the connection takes
    scale: Numbers = (1, 1, 1, 1)
    bias: Numbers = (0, 0, 0, 0)


Feed = Numbers | Sampled | str | None  # a string names a primvar


class Networks:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._packed = cache(_packed_bytes)

    def feed(self, shader: Prim, name: str, depth: int = 0) -> Feed:
        if (attribute := self._producer(shader, name)) is None or depth > _MOST_DEPTH:
            return None
        if not attribute.GetName().startswith("outputs:"):
            value = attribute.Get(self._source.start)
            if isinstance(value, Sdf.AssetPath):  # MDL's materials take a file where others take a node
                return Sampled(image) if (image := self.image(attribute)) else None
            return _numbers(value)
        node, channel = attribute.GetPrim(), _CHANNELS.get(attribute.GetBaseName().removeprefix("out"))
        kind = shader_id(node)
        if kind.startswith((*_IMAGES, "ND_gltf_normalmap")):
            return self._texture(node, channel)
        if kind.startswith(_READERS):
            return self._text(node, "varname") or self._text(node, "geomprop") or "displayColor"
        # Of any other node, the main input stands in for the result.
        main = next(filter(None, (self.feed(node, own, depth + 1) for own in ("in", "in1", "value", "bg"))), None)
        if isinstance(main, Sampled) and kind.startswith("ND_extract"):
            return replace(main, channel=int(self.numbers(node, "index", (0,))[0]) % 4)
        if isinstance(main, Sampled) and kind.startswith("ND_separate"):
            return replace(main, channel=channel)
        if kind.startswith("ND_multiply") and isinstance(factor := self.feed(node, "in2", depth + 1), tuple):
            if isinstance(main, Sampled):
                return replace(main, scale=tuple(np.multiply(main.scale, (*(factor * 3)[:3], 1)).tolist()))
            if isinstance(main, tuple):
                return tuple(a * b for a, b in zip(main, factor * 4, strict=False))
        if not kind.startswith(("ND_normalmap", "ND_convert", "ND_constant", "ND_dot_")):
            self._source.warn(node, f"is a '{kind[:60]}' node, which is not read; its input stands in for it")
        return main

    def numbers(self, shader: Prim, name: str, default: Numbers) -> Numbers:
        """As many as `default` has."""
        value = _numbers(self._value(shader, name))
        return (
            default
            if value is None
            else (*(value * len(default) if len(value) == 1 else value), *default[len(value) :])[: len(default)]
        )

    def image(self, attribute: Any) -> ImageReference | None:
        """The file that an asset attribute names. One inside a package is embedded."""
        source, asset = self._source, attribute.Get(self._source.start)
        if not isinstance(asset, Sdf.AssetPath) or not asset.path:
            return None
        specs = attribute.GetPropertyStack(source.start)
        named_in = source.file_of(next((s for s in specs if s.HasDefaultValue()), specs[0]).layer.identifier)
        if Ar.IsPackageRelativePath(asset.resolvedPath):
            try:
                return ImageReference(asset.path, named_in, data=self._packed(asset.resolvedPath))
            except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
                source.report.warn(named_in, None, f"cannot unpack the image '{asset.path}': {error}")
                return None
        return ImageReference(asset.path, named_in, source.line_of(named_in, f"@{asset.path}@"))

    def _texture(self, node: Prim, channel: int | None) -> Feed:
        if (file := self._producer(node, "file")) is None or (image := self.image(file)) is None:
            fallback = self.numbers(node, "fallback", self.numbers(node, "default", (0, 0, 0, 1)))
            return fallback[:3] if channel is None else fallback[channel : channel + 1]
        u, v = (
            self._text(node, a) or self._text(node, b)
            for a, b in (("wrapS", "uaddressmode"), ("wrapT", "vaddressmode"))
        )
        uv_name, matrix = self._coordinates(node)
        a, d, b, e, c, f = matrix[:, :2].ravel().tolist()
        transform: UvTransform = a, b, c, d, e, f
        wrap = _WRAPS.get(u, "repeat"), _WRAPS.get(v, "repeat")
        image = replace(
            image,
            wrap=wrap if u or v else None,
            transform=NO_UV_TRANSFORM if transform == NO_UV_TRANSFORM else transform,
        )
        scale, bias = self.numbers(node, "scale", (1, 1, 1, 1)), self.numbers(node, "bias", (0, 0, 0, 0))
        return Sampled(image, uv_name, channel, scale, bias)

    def _coordinates(self, node: Prim) -> tuple[str, Any]:
        """The primvar that a texture lies on, and the 3 x 3 matrix that is applied to it."""
        matrix = uv_matrix(
            self.numbers(node, "uvtiling", (1, 1)), 0, np.negative(self.numbers(node, "uvoffset", (0, 0)))
        )
        for _ in range(_MOST_DEPTH):
            feeds = (self._producer(node, name) for name in ("st", "texcoord", "in", "in1"))
            if not (feed := next((each for each in feeds if each and each.GetName().startswith("outputs:")), None)):
                break
            kind = shader_id(node := feed.GetPrim())
            if kind.startswith(_READERS):
                return self._text(node, "varname") or self._text(node, "geomprop"), matrix
            if "usdtransform2d" in kind.lower():
                (angle,), shift = self.numbers(node, "rotation", (0,)), self.numbers(node, "translation", (0, 0))
                matrix = uv_matrix(self.numbers(node, "scale", (1, 1)), angle, shift) @ matrix
            elif kind.startswith("ND_multiply"):
                matrix = uv_matrix(self.numbers(node, "in2", (1, 1)), 0, (0, 0)) @ matrix
        return "", matrix

    def _text(self, shader: Prim, name: str) -> str:
        return value if isinstance(value := self._value(shader, name), str) else ""

    def _value(self, shader: Prim, name: str) -> Any:
        return None if (attribute := self._producer(shader, name)) is None else attribute.Get(self._source.start)

    @staticmethod
    def _producer(shader: Prim, name: str) -> Any:
        """The output or the valued input at the end of the connections, through node graphs and interfaces."""
        socket = UsdShade.ConnectableAPI(shader).GetInput(name)
        return next(iter(socket.GetValueProducingAttributes()), None) if socket else None


def shader_id(shader: Prim) -> str:
    """Its `info:id`, or for an MDL shader the name of its material."""
    attributes = map(shader.GetAttribute, ("info:id", "info:mdl:sourceAsset:subIdentifier"))
    return str(next(filter(None, (attribute.Get() for attribute in attributes if attribute)), ""))


def uv_matrix(scale: Numbers, degrees: float, shift: Any) -> Any:
    """Scales, turns anticlockwise, and then shifts a row of u, v and 1."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[scale[0] * cos, scale[0] * sin, 0], [-scale[1] * sin, scale[1] * cos, 0], [*shift, 1]]) + 0.0


def _numbers(value: Any) -> Numbers | None:
    values = np.asarray(value).ravel()
    is_sound = values.dtype.kind in "biuf" and values.size and (np.abs(values.astype(float)) < 1e18).all()
    return tuple(values[:4].astype(float).tolist()) if is_sound else None


def _packed_bytes(name: str) -> bytes:
    """A member of a package, which may itself lie in a package."""
    outer, member = Ar.SplitPackageRelativePathInner(name)
    with zipfile.ZipFile(
        io.BytesIO(_packed_bytes(outer)) if Ar.IsPackageRelativePath(outer) else Path(outer)
    ) as archive:
        if archive.getinfo(member).file_size > MAX_IMAGE_BYTES:
            raise ValueError(f"it is over the limit of {MAX_IMAGE_BYTES:,} bytes")
        return archive.read(member)
