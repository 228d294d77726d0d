"""What a decal and an emitter share."""

from functools import partial
from typing import Any

from engine.scene import values
from engine.scene.material import Material
from engine.scene.textures.texture import Texture, as_texture
from engine.scene.values import Check, optional
from engine.shading.features import LIT, SHADOWED, TEXTURED

CHECKS: dict[str, Check] = {
    "position": values.vec3,
    "name": partial(values.instance, kind=str),
    "image": optional(lambda _, source: as_texture(source)),
    "material": optional(partial(values.instance, kind=Material)),
}


class Dressing(values.Checked):
    """It counts its assignments in `revision`, so that a frame can skip those that stayed the same."""

    image: Texture | None
    material: Material | None
    revision = 0

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        own = vars(self)
        own["revision"] = self.revision + 1
        if name == "image":
            own["_image_material"] = self.image and Material(LIT | SHADOWED | TEXTURED, texture=self.image)

    @property
    def surface(self) -> Material | None:
        """`material`, or else a plain one that shows `image`."""
        return self.material or vars(self)["_image_material"]


def numbers(name: str, value: Any, count: int, low: float, high: float = float("inf")) -> tuple[float, ...]:
    """`count` numbers, or one for all of them."""
    given = tuple(value) if hasattr(value, "__len__") and not isinstance(value, str) else (value,)
    all_of_them = values.vector(name, given * count if len(given) == 1 else given, count)
    return tuple(values.number(name, each, low, high) for each in all_of_them)
