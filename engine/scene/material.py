"""How a surface looks and behaves."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, Generic, TypeVar, get_args

from engine.core.arrays import Vec3
from engine.formats.models.model import AlphaMode, Filter, Wrap
from engine.scene import values
from engine.scene.animation.flipbook import Animation, AnimationMode, Playback
from engine.scene.shader import Shader, Uniforms, as_shader
from engine.scene.texture import Texture, as_texture
from engine.shading.features import CASTS_SHADOW, LIT, SHADOWED, TEXTURED, Feature

T = TypeVar("T")
Check = Callable[["Material", str, Any], Any]


class _Attribute(Generic[T]):
    """Checks what is assigned and counts the change, so that a frame can skip the materials that stayed the same."""

    def __init__(self, default: Any, check: Check) -> None:
        self._default, self._check = default, check

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, material: "Material | None", owner: type) -> T:
        value: T = self._default if material is None else material.__dict__[self._name]
        return value

    def __set__(self, material: "Material", value: Any) -> None:
        material.__dict__[self._name] = self._check(material, self._name, value)
        material.changes.count()


class _FeatureSwitch:
    """One feature as a boolean attribute. None leaves it as it is."""

    def __init__(self, feature: Feature) -> None:
        self._feature = feature

    def __get__(self, material: "Material | None", owner: type) -> bool | None:
        return None if material is None else self._feature in material.features

    def __set__(self, material: "Material", on: bool | None) -> None:
        if on is not None:
            material.features = material.features | self._feature if on else material.features & ~self._feature


def _number(low: float = -math.inf, high: float = math.inf) -> Check:
    return lambda _, name, value: values.number(name, value, low, high)


def _choice(literal: Any) -> Check:
    return lambda _, name, value: values.choice(name, value, get_args(literal))


def _optional(check: Check) -> Check:
    return lambda material, name, value: None if value is None else check(material, name, value)


def _converted(convert: Callable[[Any], Any]) -> Check:
    return lambda _, __, value: convert(value)


def _color(_: "Material", name: str, value: Any) -> Vec3:
    return values.color(name, value, may_glow=name == "emissive")


def _needs_textured(convert: Callable[[Any], Any]) -> Check:
    def check(material: "Material", name: str, value: Any) -> Any:
        if TEXTURED not in material.features:
            raise ValueError(f"{name}= needs the TEXTURED feature, as in Material(LIT | TEXTURED, {name}=...)")
        return convert(value)

    return _optional(check)


def _animation(value: Any) -> Animation:
    if not isinstance(value, Animation):
        raise ValueError(f"animation must be an Animation(frames, delays), not {value!r}")
    return value


def _velocity(_: "Material", name: str, value: Any) -> tuple[float, ...]:
    return values.vector(name, value[:2] if len(value) == 3 else value, 2)


def _uniforms(material: "Material", _: str, value: Any) -> Uniforms:
    return Uniforms(value or {}, material.changes.count)


class _Counter:
    def __init__(self) -> None:
        self.value = 0

    def count(self) -> None:
        self.value += 1


_MAP = _optional(_converted(as_texture))
_BOOLEAN = _converted(bool)


@dataclass(eq=False, repr=False)
class Material:
    """A surface's features, colours, textures and shader. Every attribute can be assigned between frames.

    Colours are sRGB. Textures and maps are paths, PIL images or arrays with the top row first. `shader` is the path of
    a `.vs` and `.fs` pair without the suffix. With `alpha` None, the texture and `opacity` decide how it blends.
    """

    features: _Attribute[Feature] = _Attribute(LIT | SHADOWED | CASTS_SHADOW, _converted(Feature))
    _: KW_ONLY
    name: str = ""
    lit: _FeatureSwitch = _FeatureSwitch(LIT)
    shadowed: _FeatureSwitch = _FeatureSwitch(SHADOWED)
    cast_shadows: _FeatureSwitch = _FeatureSwitch(CASTS_SHADOW)
    point_lights: _Attribute[bool] = _Attribute(True, _BOOLEAN)

    color: _Attribute[Vec3] = _Attribute((1, 1, 1), _color)
    texture: _Attribute[Texture | None] = _Attribute(None, _needs_textured(as_texture))
    filter: _Attribute[Filter | None] = _Attribute(None, _optional(_choice(Filter)))
    wrap: _Attribute[Wrap | None] = _Attribute(None, _optional(_choice(Wrap)))
    shader: _Attribute[Shader] = _Attribute(None, _converted(as_shader))
    uniforms: _Attribute[Uniforms] = _Attribute(None, _uniforms)

    opacity: _Attribute[float] = _Attribute(1, _number(0, 1))
    alpha: _Attribute[AlphaMode | None] = _Attribute(None, _optional(_choice(AlphaMode)))
    alpha_cutoff: _Attribute[float] = _Attribute(0.5, _number(0))
    two_sided: _Attribute[bool] = _Attribute(False, _BOOLEAN)
    two_sided_shadows: _Attribute[bool] = _Attribute(True, _BOOLEAN)
    depth_offset: _Attribute[float] = _Attribute(0, _number())
    sort_order: _Attribute[float] = _Attribute(0, _number())
    bounds_padding: _Attribute[float | None] = _Attribute(None, _optional(_number(0)))

    roughness: _Attribute[float] = _Attribute(1, _number(0, 1))
    metallic: _Attribute[float] = _Attribute(0, _number(0, 1))
    specular: _Attribute[float] = _Attribute(1, _number(0, 1))
    sky_reflection: _Attribute[float] = _Attribute(1, _number(0, 1))
    emissive: _Attribute[Vec3] = _Attribute((0, 0, 0), _color)
    normal_map: _Attribute[Texture | None] = _Attribute(None, _MAP)
    normal_scale: _Attribute[float] = _Attribute(1, _number())
    metallic_roughness_map: _Attribute[Texture | None] = _Attribute(None, _MAP)
    occlusion_map: _Attribute[Texture | None] = _Attribute(None, _MAP)
    occlusion_strength: _Attribute[float] = _Attribute(1, _number(0, 1))
    emissive_map: _Attribute[Texture | None] = _Attribute(None, _MAP)

    animation: _Attribute[Animation | None] = _Attribute(None, _needs_textured(_animation))
    animation_mode: _Attribute[AnimationMode] = _Attribute("loop", _choice(AnimationMode))
    texture_velocity: _Attribute[tuple[float, float]] = _Attribute((0, 0), _velocity)

    collide: _Attribute[bool] = _Attribute(True, _BOOLEAN)
    water_surface: _Attribute[bool] = _Attribute(False, _BOOLEAN)
    broken: _Attribute[bool] = _Attribute(False, _BOOLEAN)  # drawn in the error pattern, without its shader

    def __new__(cls, *_: Any, **__: Any) -> "Material":
        material = super().__new__(cls)
        material.changes = _Counter()
        return material

    def __post_init__(self) -> None:
        self.changes: _Counter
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
    def alpha_mode(self) -> AlphaMode:
        """`alpha`, or else what the opacity and the textures call for."""
        if self.alpha:
            return self.alpha
        if self.opacity < 1:
            return "blend"
        modes = []
        if TEXTURED in self.features and (picture := self.animation or (self.texture and self.texture.image)):
            modes.append(picture.alpha_mode)
        if (hook := self.shader.fragment) and hook.is_hook and hook.mentions("alpha"):
            # Such a hook takes its outline from a sampler of its own, as foliage does.
            samplers = [name for name, declared in hook.uniforms.items() if declared.type == "sampler2D"]
            modes += [self.uniforms.texture(n, "sampler2D").image.alpha_mode for n in samplers if n in self.uniforms]
        return "blend" if "blend" in modes else "mask" if "mask" in modes else "opaque"

    def __repr__(self) -> str:
        return f"Material({self.features.name or 0}, name={self.name!r})"
