"""A linked program, and the uniforms that it leaves to a material."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import moderngl
import numpy as np

from engine.gpu.blocks import bind_blocks
from engine.gpu.context import Device
from engine.gpu.raw import address

# Textures that a whole pass shares. A material's follow them.
_PASS_SAMPLERS = (
    *("sw_shadow_map", "sw_light_tiles", "sw_lamp_shadows", "sw_ambient_occlusion", "sw_sky_map"),
    *("sw_probes", "sw_reflections", "sw_mirror", "sw_behind_color", "sw_behind_depth"),
    *("sw_nearer_layer", "sw_this_layer", "sw_poses", "sw_morphs", "sw_exposure"),
    *("sw_view_light", "sw_haze", "sw_sun_tints", "sw_lamp_tints"),
)
PASS_UNITS = {name: unit for unit, name in enumerate(_PASS_SAMPLERS)}
PASS_UNITS["sw_tinted_shadows"] = PASS_UNITS["sw_this_layer"]  # no pass needs both, and each binds its own
# The first of a material's units. Uploads and post effects use it too, since every pass binds it anew.
SCRATCH_UNIT = len(_PASS_SAMPLERS)
TEXTURE_UNITS = 30  # that the manual claims for the renderer

_SAMPLERS = {
    0x8B5D: "sampler1D",
    0x8B5E: "sampler2D",
    0x8B5F: "sampler3D",
    0x8B60: "samplerCube",
    0x8B61: "sampler1DShadow",
    0x8B62: "sampler2DShadow",
    0x8DC1: "sampler2DArray",
    0x8DCA: "isampler2D",
    0x9108: "sampler2DMS",
}
# By GL type: the GLSL name, the type of a component, and how many there are.
_VALUES: dict[int, tuple[str, str, int]] = {
    0x1406: ("float", "f4", 1),
    0x1404: ("int", "i4", 1),
    0x1405: ("uint", "u4", 1),
    0x8B56: ("bool", "i4", 1),
    **{0x8B4E + n: (f"vec{n}", "f4", n) for n in (2, 3, 4)},
    **{0x8B51 + n: (f"ivec{n}", "i4", n) for n in (2, 3, 4)},
    **{0x8DC4 + n: (f"uvec{n}", "u4", n) for n in (2, 3, 4)},
    **{0x8B55 + n: (f"bvec{n}", "i4", n) for n in (2, 3, 4)},
    **{0x8B58 + n: (f"mat{n}", "f4", n * n) for n in (2, 3, 4)},
    **{
        0x8B65 + index: (f"mat{columns}x{rows}", "f4", columns * rows)
        for index, (columns, rows) in enumerate([(2, 3), (2, 4), (3, 2), (3, 4), (4, 2), (4, 3)])
    },
}


@dataclass(frozen=True)
class SamplerSlot:
    name: str  # `name[1]` for an array's element
    kind: str
    unit: int


class ValueSlot:
    """A uniform that holds numbers. Materials share programs, so each writes its own value or the default."""

    def __init__(self, uniform: Any) -> None:
        self.uniform = uniform
        self.type, self._dtype, self._width = _VALUES[uniform.gl_type]
        self._default = np.frombuffer(uniform.read(), self._dtype)

    def encode(self, name: str, values: Mapping[str, Any], is_array: bool) -> bytes:
        """The value called `name`, over the default. Raises ValueError when it does not fit."""
        result = self._default.copy()
        elements = range(len(result) // self._width) if is_array else ()
        for key, start in [(name, 0), *((f"{name}[{index}]", index * self._width) for index in elements)]:
            if key in values:
                # The driver drops the end of an array that the shader never reads.
                given = self._numbers(values[key], is_array)[: len(result) - start]
                result[start : start + len(given)] = given
        return result.tobytes()

    def _numbers(self, value: Any, is_array: bool) -> Any:
        try:
            numbers = np.asarray(value, np.float64).ravel()
        except (TypeError, ValueError):
            raise ValueError(f"its type is {self.type}, and the value is not made of numbers") from None
        if len(numbers) % self._width if is_array else len(numbers) != self._width:
            raise ValueError(f"its type is {self.type}, and the value has {len(numbers)} numbers")
        if self.type.startswith("b"):
            return numbers != 0
        if self._dtype != "f4":
            limits = np.iinfo(self._dtype)
            if ((numbers != np.rint(numbers)) | (numbers < limits.min) | (numbers > limits.max)).any():
                raise ValueError(f"its type is {self.type}, and {value!r} is not a whole number in its range")
        return numbers


class Program:
    """A linked program, with the samplers and the values that a material must give it."""

    def __init__(self, device: Device, linked: moderngl.Program) -> None:
        self.linked = linked
        self.samplers: list[SamplerSlot] = []
        self.values: dict[str, ValueSlot] = {}
        device.gl.UseProgram(linked.glo)
        bind_blocks(linked)
        for name in linked:
            member: Any = linked[name]
            if isinstance(member, moderngl.Uniform):
                self._add_uniform(device, name, member)

    def _add_uniform(self, device: Device, name: str, uniform: Any) -> None:
        if uniform.gl_type in _VALUES:
            self.values[name] = ValueSlot(uniform)
            return
        if name in PASS_UNITS:
            units = [PASS_UNITS[name]]
        else:
            first, kind = SCRATCH_UNIT + len(self.samplers), _SAMPLERS.get(uniform.gl_type, "unsupported sampler")
            units = list(range(first, first + uniform.array_length))
            self.samplers += [SamplerSlot(f"{name}[{n}]" if n else name, kind, unit) for n, unit in enumerate(units)]
        # moderngl ignores an assignment to some sampler types.
        numbers = np.array(units, np.int32)
        device.gl.Uniform1iv(uniform.location, len(units), address(numbers))
