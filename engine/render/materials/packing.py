"""A material's numbers as its programs take them: the material block, and the user's own uniforms."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.core.arrays import srgb_to_linear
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


def main_texture(material: Material) -> Texture | None:
    return material.texture if TEXTURED in material.features else None


def block_values(material: Material, flags: MaterialFlags) -> dict[str, Any]:
    main = _uv_matrix(main_texture(material))
    # A degenerate main transform has no inverse, and shows one texel anyway.
    undo = np.linalg.inv(main) if abs(np.linalg.det(main)) > 1e-12 else np.eye(3)
    rows = np.zeros((1 + len(MAPS), 2, 4))
    rows[..., :3] = [main[:2], *((_uv_matrix(getattr(material, name)) @ undo)[:2] for name in MAPS)]
    members = block_layout("material.glsl").names or ()
    return {
        name: srgb_to_linear(getattr(material, name)) if row.kind in ("color", "light") else getattr(material, name)
        for name, row in ATTRIBUTES.items()
        if name in members
    } | {
        "additive": flags.alpha == "add",
        "uv_rows": rows[0],
        "map_uv_rows": rows[1:].reshape(-1, 4),
        "legacy_color": (*material.color, material.opacity),
    }


def uniform_values(material: Material, program: Program, users_names: dict[str, str]) -> Iterator[tuple[Any, bytes]]:
    """Each of the user's uniforms with its bytes. `users_names` maps back the names that assembly changed."""
    for glsl_name, slot in program.values.items():
        name = users_names.get(glsl_name, glsl_name)
        declared = _declared(material, name)
        is_array = slot.uniform.array_length > 1 or bool(declared and declared.array_size)
        try:
            yield slot.uniform, slot.encode(name, material.uniforms, is_array)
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


def _uv_matrix(texture: Texture | None) -> np.typing.NDArray[np.float64]:
    return np.array([*(texture.transform if texture else NO_UV_TRANSFORM), 0, 0, 1]).reshape(3, 3)
