"""How a surface looks and behaves."""

# ruff: noqa: RUF009  (the defaults are descriptors)
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

import numpy as np

from engine.core.arrays import Vec3
from engine.core.material_schema import ATTRIBUTES, MAX_SHEET_FRAMES, AlphaMode, Attribute, MaterialSchema, Reflection
from engine.scene import values
from engine.scene.animation.flipbook import Animation, Playback
from engine.scene.animation.keyed import KeyedValues
from engine.scene.shader import Shader, Uniforms, as_shader
from engine.scene.textures.texture import Texture, as_texture
from engine.shading.features import CASTS_SHADOW, LIT, SHADOWED, TEXTURED, Feature

_CLEAR_GLASS = 0.93  # sRGB: glass that is paler in every channel leaves light as it is


class _FeatureSwitch(Attribute[bool | None]):
    """One feature as a boolean attribute. None leaves it as it is."""

    def __init__(self, feature: Feature) -> None:
        self._feature = feature

    def __get__(self, material: Any, owner: type) -> bool | None:
        return None if material is None else self._feature in material.features

    def __set__(self, material: Any, on: bool | None) -> None:
        if on is not None:
            material.features = material.features | self._feature if on else material.features & ~self._feature


def _checked(row: Attribute[Any], value: Any) -> Any:
    """The value as the row's kind stores it. Raises ValueError when it does not fit."""
    if value is row.default:
        return value
    match row.kind:
        case "switch":
            return values.switch(row.name, value)
        case "number":
            return values.number(row.name, value, *row.range)
        case "color" | "light":
            value = (value,) * 3 if row.takes_grey and isinstance(value, int | float | np.number) else value
            return values.color(row.name, value, may_glow=row.kind == "light")
        case "choice":
            return values.choice(row.name, value, row.choices)
        case "velocity":
            return values.vector(row.name, value, 3 if np.array(value, object).size == 3 else 2)[:2]
        case "grid":
            return _grid(row.name, value)
    return as_texture(value)


def _grid(name: str, value: Any) -> tuple[int, int]:
    columns, rows = values.vector(name, value, 2)
    if min(columns, rows) < 1 or columns % 1 or rows % 1 or columns * rows > MAX_SHEET_FRAMES:
        raise ValueError(f"{name} must be whole columns and rows, {MAX_SHEET_FRAMES:,} frames at most, not {value!r}")
    return int(columns), int(rows)


def _name(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"name must be a string, not {value!r}")
    return value


def _animation(value: Any) -> Animation:
    if not isinstance(value, Animation):
        raise ValueError(f"animation must be an Animation(frames, delays), not {value!r}")
    return value


_NEED_TEXTURED: dict[str, Callable[[Any], Any]] = {"texture": as_texture, "animation": _animation}
_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "features": Feature,
    "shader": as_shader,
    "name": _name,
    "broken": bool,
}


class EditCounter:
    def __init__(self) -> None:
        self.value = 0

    def count(self) -> None:
        self.value += 1


@dataclass(eq=False, repr=False)
class Material(MaterialSchema[Texture]):
    """A surface's features, colours, textures and shader. Every attribute can be assigned between frames.

    Colours are sRGB. Textures and maps are paths, PIL images or arrays with the top row first. `shader` is the path of
    a `.vs` and `.fs` pair without the suffix. With `alpha` None, the texture and `opacity` decide how it blends.
    The attributes that material.xml can set are listed in `MaterialSchema`.
    """

    features: Feature = LIT | SHADOWED | CASTS_SHADOW
    _: KW_ONLY
    name: str = ""
    lit: _FeatureSwitch = _FeatureSwitch(LIT)
    shadowed: _FeatureSwitch = _FeatureSwitch(SHADOWED)
    cast_shadows: _FeatureSwitch = _FeatureSwitch(CASTS_SHADOW)
    texture: Attribute[Texture | None] = Attribute("object", None)
    animation: Attribute[Animation | None] = Attribute("object", None)
    shader: Attribute[Shader] = Attribute("object", None)
    uniforms: Attribute[Uniforms] = Attribute("object", None)
    broken: bool = False  # drawn in the error pattern, without its shader
    unlit_color: Vec3 | None = None  # what the unlit view shows where `color` is a stand-in; assigning `color` ends it
    keys: KeyedValues | None = None  # what a clip changes; assigning one of those attributes ends its keys

    def __new__(cls, *_: Any, **__: Any) -> "Material":
        material = super().__new__(cls)
        material.changes = EditCounter()
        return material

    def __setattr__(self, name: str, value: Any) -> None:
        """Checks the value and counts the change, so that a frame can skip the materials that stayed the same."""
        if name in ATTRIBUTES:
            value = _checked(ATTRIBUTES[name], value)
            if self.keys and name in self.keys.tracks:
                self.keys = self.keys.without([name])
            if name == "color":
                super().__setattr__("unlit_color", None)
        elif name in _CONVERSIONS:
            value = _CONVERSIONS[name](value)
        elif name in _NEED_TEXTURED and value is not None:
            if TEXTURED not in self.features:
                raise ValueError(f"{name}= needs the TEXTURED feature, as in Material(LIT | TEXTURED, {name}=...)")
            value = _NEED_TEXTURED[name](value)
        elif name == "uniforms":
            value = Uniforms({} if value is None else value, self.changes.count)
        else:
            values.warn_if_unknown(self, name, (*self.__dataclass_fields__, "changes", "playback"))
        super().__setattr__(name, value)
        self.changes.count()

    def __post_init__(self) -> None:
        self.changes: EditCounter
        self.playback = Playback()

    def copy(self, **changes: Any) -> "Material":
        """A new material with the same attributes, but for `changes`."""
        kept = {field.name: self.__dict__[field.name] for field in fields(self) if field.name in self.__dict__}
        kept["features"] |= TEXTURED  # for now, since a texture may have outlived the feature
        result = Material(**kept)
        for name, value in ({"features": self.features} | changes).items():
            if not hasattr(result, name):
                raise TypeError(f"Material has no attribute '{name}'")
            setattr(result, name, value)
        return result

    @property
    def plays_sheet(self) -> bool:
        return bool(TEXTURED in self.features and self.frames and self.texture and not self.animation)

    @property
    def flipbook(self) -> Animation | None:
        """What plays in place of the texture: `animation`, or the texture cut into `frames`."""
        if self.plays_sheet and self.texture and self.frames:
            return Animation.of_sheet(self.texture.image, self.frames)
        return self.animation if TEXTURED in self.features else None

    @property
    def transmits(self) -> bool:
        """Whether it is glass, by its attribute or by its hook."""
        hook = self.shader.fragment
        is_glass = (self.transmission > 0 and (not hook or hook.is_hook)) or self.shader.uses("transmission")
        return is_glass and self.alpha != "add"

    def tints_light(self, has_vertex_colors: bool) -> bool:
        """Whether it is glass with a colour, which the light that passes takes on."""
        is_colored = min(self.color) < _CLEAR_GLASS or self.texture is not None or self.shader.uses("color")
        return self.transmits and (is_colored or has_vertex_colors) and not self.shader.reads_behind

    @property
    def sees_behind(self) -> bool:
        """Whether its colour depends on the opaque surfaces behind it. It is then drawn after them."""
        return self.transmits or self.shader.reads_behind

    @property
    def reflection_mode(self) -> Reflection:
        """`reflection`, or else `planar` for a hook that ripples a mirror, or else `level`."""
        return self.reflection or ("planar" if self.shader.uses("mirror_offset") else "level")

    @property
    def alpha_mode(self) -> AlphaMode:
        """How it is drawn: as `coverage` says, but blended when it shows what lies behind it."""
        coverage = self.coverage
        return "blend" if coverage != "add" and self.sees_behind else coverage

    @property
    def coverage(self) -> AlphaMode:
        """What its alpha means: `alpha`, or else what the opacity and the textures call for."""
        if self.alpha:
            return self.alpha
        if self.opacity < 1 or self.shader.reads_behind:
            return "blend"
        modes = []
        if TEXTURED in self.features and (picture := self.animation or (self.texture and self.texture.image)):
            modes.append(picture.alpha_mode)
        if (hook := self.shader.fragment) and hook.is_hook and hook.mentions("alpha"):
            # Such a hook takes its outline from a sampler of its own, as foliage does.
            samplers = [name for name, declared in hook.uniforms.items() if declared.type == "sampler2D"]
            modes += [self.uniforms.texture(n, "sampler2D").image.alpha_mode for n in samplers if n in self.uniforms]
        return "blend" if "blend" in modes else "mask" if "mask" in modes else "opaque"

    def wrap_of(self, texture: Texture | None) -> Any:
        """How one of its textures wraps, along u and along v."""
        if texture and texture.wrap:
            return texture.wrap
        clamps = texture is not None and texture.kind in ("sampler1D", "sampler1DShadow", "samplerCube")
        return (self.wrap or ("clamp" if clamps else "repeat"),) * 2

    def __repr__(self) -> str:
        return f"Material({self.features.name or 0}, name={self.name!r})"
