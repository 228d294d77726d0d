"""Keeps the images that are not a level's own out of every picture of it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.core.material_schema import MAPS
from engine.loading.ownership import OwnImages
from engine.loading.records import Level
from engine.scene.animation.flipbook import Animation
from engine.scene.material import Material
from engine.scene.textures.texture import Image, Texture

_GREY, _FLAT_NORMAL = (170, 170, 170, 255), (128, 128, 255, 255)


def withhold_images(level: Level, own: OwnImages) -> set[Path]:
    """Puts a plain colour in the place of each image that shows another file, and returns those files."""
    withheld: set[Path] = set()

    def shown(image: Image, color: tuple[int, int, int, int] = _GREY) -> Image:
        if not (foreign := {file for file in image.files if not own.includes(file)}):
            return image
        withheld.update(foreign)
        # It keeps its shape, which a cube, a volume and a sprite sheet depend on.
        blank = np.broadcast_to(np.array(color, np.uint8), (*image.shape, 4))
        return Image(blank, image.path, uv_area=image.uv_area, files=image.files)

    for material in level.provenance:
        for name, texture in _textures(material).items():
            image = shown(texture.image, _FLAT_NORMAL if name.endswith("normal_map") else _GREY)
            if image is not texture.image:
                material.alpha = material.coverage  # so that it is drawn in the same passes
                setattr(material, name, replace(texture, image=image))
        for name, value in list(material.uniforms.items()):
            if isinstance(value, Texture) and (image := shown(value.image)) is not value.image:
                material.uniforms[name] = replace(value, image=image)
        if (played := material.animation) and (frames := tuple(map(shown, played.frames))) != played.frames:
            material.animation = Animation(frames, played.delays, played.name)
    sky = level.scene.sky
    if sky.image and sky.image.path and not own.includes(sky.image.path):
        withheld.add(sky.image.path)
        sky.image = None
    return withheld


def _textures(material: Material) -> dict[str, Texture]:
    return {name: texture for name in ("texture", *MAPS) if (texture := getattr(material, name))}
