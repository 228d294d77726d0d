"""Changes to materials that are not in material.xml yet. They outlive a reload."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from engine.core.folders import folded
from engine.loading.materials.provenance import MaterialProvenance
from engine.loading.materials.uniforms import declaration
from engine.loading.records import Level
from engine.scene.material import Material


class Setting(NamedTuple):
    """An attribute or a uniform of the entry with this name, which need not exist yet."""

    entry: str
    name: str
    is_uniform: bool = False

    @classmethod
    def of(cls, provenance: MaterialProvenance, name: str, is_uniform: bool = False) -> "Setting":
        return cls(provenance.entry.name if provenance.entry else provenance.name, name, is_uniform)

    def belongs_to(self, provenance: MaterialProvenance) -> bool:
        if provenance.entry:
            return provenance.entry.name == self.entry
        return folded(provenance.name) == folded(self.entry)

    def written(self, provenance: MaterialProvenance) -> Any:
        """What the file said when the level was loaded, or None."""
        if provenance.entry is None:
            return None
        if self.is_uniform:
            return (uniform := provenance.entry.uniforms.get(self.name)) and uniform.value
        return provenance.entry.attributes.get(self.name)


@dataclass(frozen=True)
class Edit:
    value: Any
    replaces: Any  # what the file said when the editing began
    glsl_type: str | None = None  # for a uniform that is no array


class Edits:
    """Shows its edits in one level at a time, as that level would load if they were saved."""

    def __init__(self) -> None:
        self.pending: dict[Setting, Edit] = {}
        self._level: Level | None = None
        self._loaded: dict[tuple[Material, str, bool], Any] = {}

    def show_in(self, level: Level) -> list[Setting]:
        """Apply them to a fresh level. Returns those that it drops, since the files have changed under them."""
        self._level, self._loaded = level, {}
        dropped = []
        for setting, edit in list(self.pending.items()):
            owner = next(filter(setting.belongs_to, level.provenance.values()), None)
            if owner is None or setting.written(owner) != edit.replaces or not self._still_fits(setting, edit):
                del self.pending[setting]
                dropped.append(setting)
        for setting, edit in self.pending.items():
            self._apply(setting, edit.value)
        return dropped

    def change(
        self,
        provenance: MaterialProvenance,
        name: str,
        value: Any,
        *,
        glsl_type: str | None = None,
        is_uniform: bool = False,
    ) -> None:
        setting = Setting.of(provenance, name, is_uniform)
        self._apply(setting, value)
        self.pending[setting] = Edit(value, setting.written(provenance), glsl_type)

    def loaded_value(self, material: Material, name: str, is_uniform: bool) -> Any:
        """The value without the edits. None is a uniform that was not set."""
        current = material.uniforms.get(name) if is_uniform else getattr(material, name)
        return self._loaded.get((material, name, is_uniform), current)

    def revert(self, only: Setting | None = None) -> None:
        self.pending = {setting: edit for setting, edit in self.pending.items() if only not in (None, setting)}
        for (material, name, is_uniform), value in self._loaded.items():
            _assign(material, name, is_uniform, value)
        self._loaded = {}
        for setting, edit in self.pending.items():
            self._apply(setting, edit.value)

    def _still_fits(self, setting: Setting, edit: Edit) -> bool:
        declared = (declaration(material.shader, setting.name) for material in self._affected(setting))
        is_plain = edit.glsl_type and setting.name.isidentifier()
        return not is_plain or all(d.type == edit.glsl_type and d.array_size is None for d in declared if d)

    def _apply(self, setting: Setting, value: Any) -> None:
        for material in self._affected(setting):
            key = (material, setting.name, setting.is_uniform)
            self._loaded[key] = self.loaded_value(*key)
            _assign(*key, value)

    def _affected(self, setting: Setting) -> Iterator[Material]:
        """An entry serves every material of its name, and `default` serves the rest too."""
        for material, provenance in self._level.provenance.items() if self._level else ():
            if setting.belongs_to(provenance):
                yield material
            elif folded(setting.entry) == "default":
                own = Setting.of(provenance, setting.name, setting.is_uniform)
                if own in self.pending or own.written(provenance) is not None:
                    continue
                if (
                    declaration(material.shader, own.name)
                    if own.is_uniform
                    else provenance.sources[own.name] != "model"
                ):
                    yield material


def _assign(material: Material, name: str, is_uniform: bool, value: Any) -> None:
    if not is_uniform:
        setattr(material, name, value)
    elif value is None:
        material.uniforms.pop(name, None)
    else:
        material.uniforms[name] = value
