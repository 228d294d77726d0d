"""A material's numbers as its programs take them: the material block, and the user's own uniforms."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from engine.core.arrays import Floats, Vec3, frozen, srgb_to_linear
from engine.core.diagnostics import InputError
from engine.core.material_schema import ATTRIBUTES, MAPS
from engine.formats.models.model import NO_UV_TRANSFORM
from engine.gpu.blocks import block_layout
from engine.gpu.program import Program
from engine.render.materials.flags import MaterialFlags, shader_of
from engine.scene.material import Material
from engine.scene.texture import Texture
from engine.shading.features import TEXTURED
from engine.shading.glsl.uniforms import ENGINE_UNIFORMS, DeclaredUniform

IS_SET = "_is_set"  # `uniform bool x_is_set` tells a shader whether the material gives `x` a value


def main_texture(material: Material) -> Texture | None:
    return material.texture if TEXTURED in material.features else None


def is_on_other_uvs(material: Material, name: str) -> bool:
    """Whether a map lies on the set of UVs that the main texture does not."""
    texture, main = getattr(material, name), main_texture(material)
    uv_set = int(name == "light_map") if texture.uv_set is None else texture.uv_set
    return bool(uv_set) != bool(main and main.uv_set)


def block_values(material: Material, flags: MaterialFlags, top_first: Collection[str]) -> dict[str, Any]:
    """`top_first` names the textures that are stored with their top row first."""
    members = block_layout("material.glsl").names or ()
    values = {
        name: _linear(getattr(material, name)) if row.kind in ("color", "light") else getattr(material, name)
        for name, row in ATTRIBUTES.items()
        if name in members
    }
    main = _uv_matrix(main_texture(material))
    for name in (name for name in MAPS if getattr(material, name)):
        # A degenerate main transform has no inverse, and shows one texel anyway.
        undo = np.linalg.inv(main) if abs(np.linalg.det(main)) > 1e-12 else np.eye(3)
        other, matrix = is_on_other_uvs(material, name), _uv_matrix(getattr(material, name))
        values[f"{name}_uv"] = np.column_stack([(matrix if other else matrix @ undo)[:2], (other, name in top_first)])
    distance, passed = material.attenuation_distance, _linear(material.attenuation_color)
    return values | {
        "reflectance": ((material.ior - 1) / (material.ior + 1)) ** 2 * _linear(material.specular_color),
        "absorption": -np.log(passed.clip(1e-6, 1)) / max(distance, 1e-9) if distance else 0,
        "thickness": -1 if material.thickness is None else material.thickness,
        "additive": flags.alpha == "add",
        "uv_rows": np.column_stack([main[:2], (0, "main_texture" in top_first)]),
        "legacy_color": (*material.color, material.opacity),
    }


def uniform_values(material: Material, program: Program, users_names: dict[str, str]) -> Iterator[tuple[Any, bytes]]:
    """Each of the user's uniforms with its bytes. `users_names` maps back the names that assembly changed."""
    for glsl_name, slot in program.values.items():
        name = users_names.get(glsl_name, glsl_name)
        declared = _declared(material, name)
        is_array = slot.uniform.array_length > 1 or bool(declared and declared.array_size)
        values: Mapping[str, Any] = material.uniforms
        if (sampler := name.removesuffix(IS_SET)) != name and name not in values and _declared(material, sampler):
            values = {name: sampler in values}
        try:
            yield slot.uniform, slot.encode(name, values, is_array)
        except ValueError as error:
            raise uniform_error(material, name, str(error)) from None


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
