"""A material's numbers as its programs take them: the material block, and the user's own uniforms."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Floats, Vec3, frozen, srgb_to_linear
from engine.core.diagnostics import InputError
from engine.core.material_schema import ATTRIBUTES, MAPS
from engine.formats.models.model import NO_UV_TRANSFORM
from engine.gpu.blocks import block_layout
from engine.gpu.program import Program
from engine.render.materials.flags import shader_of
from engine.scene.material import Material
from engine.scene.textures.texture import Texture
from engine.shading.features import TEXTURED
from engine.shading.glsl.uniforms import ENGINE_UNIFORMS, DeclaredUniform

IS_SET = "_is_set"  # `uniform bool x_is_set` tells a shader whether the material gives `x` a value
_MAP_TRANSFORMS = {f"sw_{name}_uv": name for name in MAPS}


def main_texture(material: Material) -> Texture | None:
    return material.texture if TEXTURED in material.features else None


def is_on_other_uvs(material: Material, name: str) -> bool:
    """Whether a map lies on the set of UVs that the main texture does not."""
    texture, main = getattr(material, name), main_texture(material)
    uv_set = int(name == "light_map") if texture.uv_set is None else texture.uv_set
    return bool(uv_set) != bool(main and main.uv_set)


def block_values(material: Material, top_first: Collection[str]) -> NDArray[np.void]:
    """Its row of a material page. `top_first` names the textures that are stored with their top row first."""
    values = np.zeros((), block_layout("material.glsl"))
    for name in ATTRIBUTES.keys() & (values.dtype.names or ()):
        value = getattr(material, name)
        values[name] = _linear(value) if ATTRIBUTES[name].kind in ("color", "light") else -1 if value is None else value
    distance, passed = material.attenuation_distance, _linear(material.attenuation_color)
    values["reflectance"] = ((material.ior - 1) / (material.ior + 1)) ** 2 * _linear(material.specular_color)
    values["absorption"] = -np.log(passed.clip(1e-6, 1)) / max(distance, 1e-9) if distance else 0
    values["additive"] = material.coverage == "add"
    values["uv_rows"] = np.column_stack([_uv_matrix(main_texture(material))[:2], (0, "main_texture" in top_first)])
    values["legacy_color"] = *material.color, material.opacity
    return values


def uniform_values(
    material: Material, program: Program, users_names: dict[str, str], top_first: Collection[str]
) -> Iterator[tuple[Any, bytes]]:
    """The user's uniforms and the maps' transforms. `users_names` maps back the names that assembly changed."""
    for glsl_name, slot in program.values.items():
        name = users_names.get(glsl_name, glsl_name)
        declared = _declared(material, name)
        is_array = slot.uniform.array_length > 1 or bool(declared and declared.array_size)
        values: Mapping[str, Any] = material.uniforms
        if (sampler := name.removesuffix(IS_SET)) != name and name not in values and _declared(material, sampler):
            values = {name: sampler in values}
        elif name in _MAP_TRANSFORMS:
            values = {name: _map_transform(material, _MAP_TRANSFORMS[name], top_first)}
        try:
            yield slot.uniform, slot.encode(name, values, is_array)
        except ValueError as error:
            raise uniform_error(material, name, str(error)) from None


def _map_transform(material: Material, name: str, top_first: Collection[str]) -> Floats:
    """As maps.frag describes it. A degenerate main transform has no inverse, and shows one texel anyway."""
    main, matrix = _uv_matrix(main_texture(material)), _uv_matrix(getattr(material, name))
    undo, other = (
        np.linalg.inv(main) if abs(np.linalg.det(main)) > 1e-12 else np.eye(3),
        is_on_other_uvs(material, name),
    )
    return np.column_stack([(matrix if other else matrix @ undo)[:2], (other, name in top_first)])


def check_engine_uniforms(material: Material) -> None:
    for name, wanted in ENGINE_UNIFORMS.items():
        declared = _declared(material, name)
        if declared and (declared.type.replace("4x4", "4") != wanted or declared.array_size):
            raise InputError(declared.path, declared.line, f"the engine sets '{name}'; declare it as a {wanted}")


def uniform_error(material: Material, name: str, cause: str) -> InputError:
    declared, owner = _declared(material, name), f" of material '{material.name}'" if material.name else ""
    path, line = (declared.path, declared.line) if declared else (None, None)
    return InputError(path, line, f"cannot set uniform '{name}'{owner}: {cause}")


def _declared(material: Material, name: str) -> DeclaredUniform | None:
    return next((stage.uniforms[name] for stage in shader_of(material).stages if name in stage.uniforms), None)


@lru_cache(maxsize=256)
def _linear(color: Vec3) -> Floats:
    """Most colours are the defaults."""
    return frozen(srgb_to_linear(color))


def _uv_matrix(texture: Texture | None) -> np.typing.NDArray[np.float64]:
    return np.array([*(texture.transform if texture else NO_UV_TRANSFORM), 0, 0, 1]).reshape(3, 3)
