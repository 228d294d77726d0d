"""A `<light>` with a name and no position, which changes only the values that it gives in the lamps of that name."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.arrays import Floats, Vec3
from engine.core.diagnostics import Report, did_you_mean
from engine.formats.level.reader import LevelFile
from engine.formats.text.xml_document import shortened
from engine.loading.authored.lamps import automatic_range
from engine.loading.authored.rules import has_wildcards, matches
from engine.loading.origins import Origin
from engine.loading.placement.placer import PlacedModel
from engine.scene.environment import PointLight


@dataclass(frozen=True)
class LampChange:
    name: str
    model: str | None
    offset: Vec3
    values: Mapping[str, Any]


@dataclass(frozen=True)
class _Shifted:
    motion: Callable[[float], Floats]
    offset: Vec3

    def __call__(self, time: float) -> Floats:
        matrix = self.motion(time).copy()
        matrix[3, :3] += self.offset
        return matrix


def lamp_or_change(model: str | None = None, offset: Vec3 = (0, 0, 0), **values: Any) -> PointLight | LampChange:
    return PointLight(**values) if "position" in values else LampChange(values.pop("name"), model, offset, values)


def with_changes(
    lamps: list[tuple[PointLight, Origin]], changes: Sequence[LampChange]
) -> list[tuple[PointLight, Origin]]:
    """Later changes win. The lamps that are given stay as they are."""
    lamps = list(lamps)
    for change in changes:
        is_pattern = has_wildcards(change.name)
        for index, (lamp, origin) in enumerate(lamps):
            is_named = lamp.name == change.name or (is_pattern and matches(change.name, lamp.name))
            if is_named and change.model in (None, origin.entry and origin.entry.name):
                lamps[index] = _changed(lamp, change), origin
    return lamps


def _changed(lamp: PointLight, change: LampChange) -> PointLight:
    changed = dataclasses.replace(lamp, position=np.add(lamp.position, change.offset).tolist(), **change.values)
    if "range" not in change.values and lamp.range == automatic_range(lamp):  # so that a brighter lamp reaches further
        changed.range = automatic_range(changed)
    changed.keys = lamp.keys and lamp.keys.without(change.values)
    if lamp.motion and any(change.offset):
        changed.motion = _Shifted(lamp.motion, change.offset)
    return changed


def warn_of_idle_changes(file: LevelFile, models: Sequence[PlacedModel], report: Report) -> None:
    """It is no error, since renaming a lamp in the model must not keep the level from loading."""
    changes = [entry for entry in file.all("light") if "position" not in entry.values]
    names = {node.name for placed in models for node in placed.model.nodes if node.lamp} if changes else set()
    names |= {entry.values.get("name", "") for entry in file.all("light") if "position" in entry.values}
    for entry in changes:
        if (wanted := entry.values["name"]) not in names and not any(matches(wanted, name) for name in names):
            hint = did_you_mean(wanted, names) or '; to add a lamp, give it position="X Y Z"'
            report.warn(file.path, entry.line, f"there is no lamp '{shortened(wanted)}' to change{hint}")
