"""Sliders, pickers and switches for one material. Each change becomes an unsaved edit."""

import contextlib
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np
from slimgui import imgui

from engine.editing.material_edits import Setting
from engine.formats.material_xml import component_count
from engine.formats.models.model import AlphaMode, Filter, Wrap
from engine.loading.level import MaterialProvenance
from engine.loading.materials.uniforms import declaration
from engine.scene.animation.flipbook import AnimationMode
from engine.scene.material import Material
from engine.shading.stage import ENGINE_UNIFORMS
from engine.viewer import theme
from engine.viewer.live_level import LiveLevel
from engine.viewer.panels.widgets import choice, em, label, paragraph

_COLOR_WORDS = re.compile("colou?r|tint|shade|albedo|diffuse|ambient|emissi|glow|deep|shallow|foam", re.IGNORECASE)
_OTHER_WORDS = re.compile("dir|pos|axis|offset|scale|speed|size|wind|normal|cent|veloc|param", re.IGNORECASE)
_MOST_COMPONENTS = 64
_KINDS = {"i": "int", "u": "uint", "b": "bool"}  # by a GLSL type's first letter
_LARGEST = 1e9
_CLAMP = imgui.SliderFlags.ALWAYS_CLAMP
_SWITCHES = ("lit", "two_sided", "shadowed", "cast_shadows", "collide", "water_surface")
_RARER_SWITCHES = ("point_lights", "two_sided_shadows")


class MaterialEditor:
    """Rows carry the names that material.xml uses. A right click on an edited one takes the edit back."""

    def __init__(self, live: LiveLevel, material: Material, resolution: MaterialProvenance) -> None:
        self._live, self._material, self._resolution = live, material, resolution
        declared = (name for stage in material.shader.stages for name in stage.uniforms)
        names = dict.fromkeys((*declared, *resolution.uniforms))
        self.uniform_names = [name for name in names if name != "texture" and name not in ENGINE_UNIFORMS]

    def surface(self) -> None:
        self._color("color")
        self._color("emissive")
        for name in ("roughness", "metallic", "opacity"):
            self._fraction(name)
        self._choice("alpha", get_args(AlphaMode), self._material.alpha_mode)
        if self._material.alpha_mode == "mask":
            self._fraction("alpha_cutoff")
        for number, name in enumerate(_SWITCHES):
            if number % 2:
                imgui.same_line(em(8))
            self._switch(name)

    def rarer_attributes(self) -> None:
        material = self._material
        with self._row("texture_velocity"):
            changed, velocity = imgui.drag_float2(
                "##", material.texture_velocity, 0.002, -_LARGEST, _LARGEST, flags=_CLAMP
            )
            self._set("texture_velocity", changed, tuple(map(_tidy, velocity)))
        for name, low in (("depth_offset", -_LARGEST), ("sort_order", -_LARGEST), ("bounds_padding", 0)):
            with self._row(name):
                changed, number = imgui.drag_float(
                    "##", getattr(material, name) or 0, 0.02, low, _LARGEST, "%.2f", _CLAMP
                )
                self._set(name, changed, _tidy(number))
        for name in _RARER_SWITCHES:
            self._switch(name)
        if material.animation:
            self._choice("animation_mode", get_args(AnimationMode), material.animation_mode)
        maps = (
            material.texture,
            material.normal_map,
            material.metallic_roughness_map,
            material.occlusion_map,
            material.emissive_map,
        )
        for name, options in (("filter", get_args(Filter)), ("wrap", get_args(Wrap))):
            # A texture that has its own setting would not follow until the next load.
            if any(maps) and not any(texture and getattr(texture, name) for texture in maps):
                self._choice(name, options, getattr(material, name) or options[0])

    def _switch(self, name: str) -> None:
        with self._row(name, labelled=False):
            self._set(name, *imgui.checkbox(name, getattr(self._material, name)))

    def uniforms(self) -> None:
        for name in self.uniform_names:
            with self._row(name, is_uniform=True):
                self._uniform(name)

    def _uniform(self, name: str) -> None:
        declared, listed = declaration(self._material.shader, name), self._resolution.uniforms.get(name)
        if declared is None:
            paragraph("not in the shader", theme.WARNING)
            return
        glsl_type = declared.type if name.isidentifier() or not listed else listed.type
        length = 1 if declared.array_size is None or not name.isidentifier() else declared.array_size
        kind, count = _KINDS.get(glsl_type[0], "float"), component_count(glsl_type)
        if not 0 < count * length <= _MOST_COMPONENTS:
            is_image = listed and isinstance(listed.value, Path)
            paragraph(
                Path(str(listed.value)).name if listed and is_image else f"{glsl_type}, {'set' if listed else 'unset'}"
            )
            return
        candidates = (self._material.uniforms.get(name), self._live.edits.loaded_value(self._material, name, True))
        current, loaded = (_components(count * length, value, declared.default) for value in candidates)
        is_color = glsl_type in ("vec3", "vec4") and length == 1 and _looks_like_a_color(name, loaded)
        if (
            changed := _color_picker(current)
            if is_color
            else _numbers(kind, current, loaded, math.isqrt(count) if count > 4 else count)
        ):
            value = changed[0] if len(changed) == 1 else changed
            self._live.edit(self._material, name, value, is_uniform=True, glsl_type=glsl_type if length == 1 else None)

    @contextlib.contextmanager
    def _row(self, name: str, *, is_uniform: bool = False, labelled: bool = True) -> Iterator[None]:
        setting = Setting.of(self._resolution, name, is_uniform)
        is_edited = setting in self._live.edits.pending
        imgui.push_id(f"{is_uniform}{name}")
        if labelled:
            label(name, theme.EDITED if is_edited else theme.MUTED)
        imgui.push_style_color(imgui.Col.TEXT, theme.EDITED if is_edited and not labelled else theme.TEXT)
        imgui.begin_group()
        yield
        imgui.end_group()
        imgui.pop_style_color()
        if is_edited and not imgui.is_item_active():
            imgui.set_item_tooltip("Not saved yet. A right click takes it back.")
            if imgui.is_item_clicked(imgui.MouseButton.RIGHT):
                self._live.revert(setting)
        imgui.pop_id()

    def _set(self, name: str, changed: bool, value: Any) -> None:
        if changed:
            self._live.edit(self._material, name, value)

    def _color(self, name: str) -> None:
        with self._row(name):
            color = _color_picker(getattr(self._material, name))
            self._set(name, bool(color), color)

    def _fraction(self, name: str) -> None:
        with self._row(name):
            changed, value = imgui.slider_float("##", getattr(self._material, name), 0, 1, "%.2f", _CLAMP)
            self._set(name, changed, _tidy(value))

    def _choice(self, name: str, options: Sequence[str], current: str) -> None:
        with self._row(name):
            chosen = choice(name, current, options)
            self._set(name, chosen != current, chosen)


def _tidy(number: float) -> float:
    """Without float32's noise, so that the file gets a short number and the picture the very same one."""
    return float(f"{min(max(number, -3e38), 3e38):.6g}") if math.isfinite(number) else 0.0


def _components(count: int, *candidates: Any) -> list[float]:
    fitting = (value for value in candidates if value is not None and np.size(value) == count)
    return [float(part) for part in np.ravel(next(fitting, np.zeros(count)))]


def _looks_like_a_color(name: str, value: Sequence[float]) -> bool:
    return min(value) >= 0 and bool(_COLOR_WORDS.search(name) or (max(value) <= 1 and not _OTHER_WORDS.search(name)))


def _color_picker(color: Sequence[float]) -> tuple[float, ...] | None:
    flags = imgui.ColorEditFlags.FLOAT | imgui.ColorEditFlags.NO_OPTIONS | imgui.ColorEditFlags.NO_LABEL
    edit: Any = imgui.color_edit3 if len(color) == 3 else imgui.color_edit4
    changed, new = edit("##", tuple(color), flags | imgui.ColorEditFlags.HDR * (max(color) > 1))
    return tuple(min(max(round(_tidy(part), 3), 0.0), 1e6) for part in new) if changed else None


def _numbers(kind: str, values: Sequence[float], loaded: Sequence[float], across: int) -> tuple[Any, ...] | None:
    """A slider for one number, and fields to drag for several. Their scale comes from the value in the file."""
    reach = _round_number_above(2 * max(map(abs, loaded)))
    gap = imgui.get_style().item_inner_spacing[0]
    width = (imgui.get_content_region_avail()[0] - gap * (across - 1)) / across
    low = -reach if min(loaded) < 0 else 0
    text = f"%.{min(max(3 - math.floor(math.log10(reach)), 1), 9)}f"
    result: list[Any] = []
    any_changed = False
    for number, value in enumerate(values):
        if number % across:
            imgui.same_line(spacing=gap)
        imgui.set_next_item_width(width)
        new: Any
        if kind == "bool":
            changed, new = imgui.checkbox(f"##{number}", bool(value))
        elif kind != "float":
            changed, new = imgui.drag_int(f"##{number}", min(int(value), 2**31 - 1), 0.1)
            new = int(value) if not changed else max(new, 0) if kind == "uint" else new
        elif len(values) == 1:
            changed, new = imgui.slider_float("##", value, low, reach, text)
            imgui.set_item_tooltip("Ctrl+click to type any value.")
        else:
            changed, new = imgui.drag_float(f"##{number}", value, reach / 300, format=text)
        result.append(new if kind != "float" else _tidy(new) if changed else value)
        any_changed |= changed
    return tuple(result) if any_changed else None


def _round_number_above(number: float) -> float:
    """1, 2 or 5 times a power of ten."""
    if not 1e-30 < number < 1e30:
        return 1.0
    power = 10.0 ** math.floor(math.log10(number))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= number * 0.999)
