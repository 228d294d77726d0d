"""What a model says of the level round it: its sky, exposure and other settings, and its volumes."""

import hashlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from engine.core.arrays import Floats
from engine.formats.images.reader import read_linear_image
from engine.formats.level.schema import MAX_ANISOTROPY
from engine.formats.models.model import ImageReference
from engine.loading.assets.images import Images
from engine.loading.authored.rules import Rules
from engine.loading.context import Context
from engine.loading.placement.placer import PlacedModel
from engine.scene.environment import SkyImage, Volume

Settings = Mapping[str, Mapping[str, Any]]  # by tag and attribute
_SKY_LOOK = frozenset({"image", "zenith", "horizon", "ground", "clouds"})


def model_settings(models: Sequence[PlacedModel], context: Context) -> Settings:
    """Returns the first model's settings, with its sky image read. The other models are props, and have no say."""
    if not models or not models[0].source.has_lights:
        return {}
    settings = dict(models[0].model.settings)
    if "image" in (sky := settings.get("sky", {})):
        settings["sky"] = sky = {**sky, "image": _sky_image(sky["image"], context)}
        if (strength := sky.pop("strength", 1)) != 1 and (plain := sky["image"]):
            key = ("sky", plain, strength)
            sky["image"] = context.cache.derive(key, lambda: SkyImage(plain.pixels * np.float32(strength), plain.path))
        if (light := sky.pop("light", None)) is not None and (seen := sky["image"]):
            lit = ("sky", seen, _sky_image(light, context))
            sky["image"] = context.cache.derive(lit, lambda: SkyImage(seen.pixels, seen.path, light))
    return settings


def with_written(tag: str, brought: Mapping[str, Any], written: Mapping[str, Any]) -> dict[str, Any]:
    """Lays what the level file and the flags say over a model's values. A sky of their own replaces the whole sky."""
    return dict(written) if tag == "sky" and not _SKY_LOOK.isdisjoint(written) else {**brought, **written}


def _sky_image(image: ImageReference | Floats, context: Context) -> SkyImage | None:
    """A reload gets the same object for the same pixels, so it uploads and bakes nothing."""
    cache = context.cache
    if not isinstance(image, ImageReference):
        digest = hashlib.sha256(np.ascontiguousarray(image).data).digest()
        return cache.derive(("sky", image.shape, digest), lambda: SkyImage(image))
    with context.tolerating():
        if image.data is not None:
            return cache.derive(("sky", image.data), lambda: SkyImage(read_linear_image(image.named_in, image.data)))
        images = Images(context)
        if path := images.find(image):
            return cache.read(SkyImage.read, path, context.report, lambda *_: SkyImage.read(path))
        images.warn_missing(image, "the sky is the default one")
    return None


def model_volumes(models: Sequence[PlacedModel], rules: Rules) -> Iterator[Volume]:
    """Yields each volume at each place where its model stands, in the upright box round it."""
    for placed in models:
        for number, node in enumerate(placed.model.nodes):
            if (air := node.volume) is None:
                continue
            rule = rules.settings(node.name, *placed.source.file.parents[number], model=placed.source.entry.name)
            if node.hidden if rule.visible is None else not rule.visible:
                continue
            leaning = min(max(air.anisotropy, -MAX_ANISOTROPY), MAX_ANISOTROPY)
            if air.box is None:
                if placed is models[0] and placed.source.has_lights:
                    yield Volume(air.density, air.color, leaning, name=node.name)
                continue
            for row in range(len(placed.matrices)):
                matrix = placed.node_matrix(number, row)
                corners = (
                    np.array(list(itertools.product(*zip(*air.box, strict=True)))) @ matrix[:3, :3] + matrix[3, :3]
                )
                low, high = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
                yield Volume(air.density, air.color, leaning, min=low, max=high, name=node.name)
