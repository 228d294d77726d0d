"""Puts a level's models into the scene: listed, scattered, and afloat."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.core.arrays import Bools, Floats, frozen
from engine.core.diagnostics import InputError, did_you_mean
from engine.core.folders import folded
from engine.formats.level_xml import Instance, ModelEntry, Scatter
from engine.formats.limits import MAX_COORDINATE
from engine.loading.context import Context
from engine.loading.placement.scatter import scatter
from engine.loading.placement.surfaces import Patch, nearest_heights, world_triangles
from engine.scene.instances import InstanceGroup, Part
from engine.scene.scene import Scene
from engine.scene.transforms import Z_UP_TO_Y_UP, placements

MAX_SURFACE_TRIANGLES = 20_000_000
MAX_OBJECTS = 10_000_000


@dataclass(frozen=True, eq=False)
class Prop:
    """A shape of a model, with its materials and radii."""

    name: str
    lods: Sequence[Sequence[Part]]
    radii: Sequence[float] | None
    transforms: Floats  # (N, 4, 4) to the model's space


@dataclass(frozen=True, eq=False)
class Placed:
    """A `<model>` entry with its props."""

    entry: ModelEntry
    props: Sequence[Prop]
    z_up: bool

    def in_world(self, prop: Prop, matrices: Floats) -> Floats:
        own = prop.transforms @ Z_UP_TO_Y_UP if self.z_up else prop.transforms
        return (own[None] @ matrices[:, None]).reshape(-1, 4, 4).astype(np.float32)


@dataclass(frozen=True, eq=False)
class _Rows:
    matrices: Floats
    floating: Bools
    lines: Sequence[int | None]


class Placer:
    def __init__(self, models: Sequence[Placed], path: Path, context: Context) -> None:
        self._models, self._path, self._context = models, path, context
        self._listed = {model: self._listed_rows(model.entry) for model in models}

    def fill(self, scene: Scene) -> None:
        total = 0
        for model in self._models:
            batches = [self._listed[model], *(self._scattered(model.entry, rule) for rule in model.entry.scatters)]
            matrices = np.concatenate([self._afloat(rows) for rows in batches])
            floating = np.concatenate([rows.floating for rows in batches])
            total += len(matrices) * sum(len(prop.transforms) for prop in model.props)
            if total > MAX_OBJECTS:
                raise InputError(self._path, model.entry.file.line, f"the level has over {MAX_OBJECTS:,} objects")
            for is_floating in (False, True):
                if len(chosen := matrices[floating == is_floating]):
                    self._insert(scene, model, chosen, is_floating)

    def _insert(self, scene: Scene, model: Placed, matrices: Floats, floating: bool) -> None:
        own = np.concatenate([prop.transforms for prop in model.props] or [np.eye(4)[None]])
        if max(np.abs(own).max(), 1) * max(np.abs(matrices[:, :3]).max(), 1) > MAX_COORDINATE:
            raise InputError(self._path, model.entry.file.line, "this model's scale is too large to draw; reduce it")
        for prop in model.props:
            scene.insert(InstanceGroup(prop.lods, model.in_world(prop, matrices), prop.radii, prop.name, floating))

    def _listed_rows(self, entry: ModelEntry) -> _Rows:
        def rows(instances: Sequence[Instance]) -> _Rows:
            parts = np.array([(i.position, i.rotation, i.scale) for i in instances], np.float64).reshape(-1, 3, 3)
            floating = np.array([instance.floating for instance in instances], bool)
            return _Rows(frozen(placements(*parts.swapaxes(0, 1))), floating, [i.line for i in instances])

        return self._context.cache.derive(("listed", entry), lambda: rows(entry.instances))

    def _scattered(self, entry: ModelEntry, rule: Scatter) -> _Rows:
        patches = self._ground(rule)
        base, placeless = dataclasses.replace(entry.base, line=None), dataclasses.replace(rule, line=None)

        def matrices() -> Floats:
            rows = scatter(placeless, self._triangles(patches, rule.line))
            return frozen(placements(rows[:, :3], rows[:, 3:4] * (0, 1, 0) + base.rotation, rows[:, 4:] * base.scale))

        found = self._context.cache.derive(("scatter", placeless, base, patches), matrices)
        if len(found) < rule.count:
            cause = f"there is room for {len(found):,} of the {rule.count:,} instances of '{entry.name}'"
            self._context.report.warn(self._path, rule.line, f"{cause}; lower count or spacing, or widen the limits")
        return _Rows(found, np.full(len(found), base.floating), [rule.line] * len(found))

    def _ground(self, rule: Scatter) -> tuple[Patch, ...]:
        parts = list(self._parts([model for model in self._models if model.entry.name == rule.on]))
        names = {folded(part.material.name) for part, _, _ in parts}
        for name in rule.materials:
            if folded(name) not in names:
                hint = did_you_mean(name, names) or f"; it has {', '.join(sorted(names)[:12])}"
                self._context.report.warn(self._path, rule.line, f"'{rule.on}' has no material '{name}'{hint}")
        wanted = set(map(folded, rule.materials)) or names
        return tuple(self._patch(*found) for found in parts if folded(found[0].material.name) in wanted)

    def _afloat(self, rows: _Rows) -> Floats:
        if not rows.floating.any():
            return rows.matrices
        patches = tuple(self._patch(*found) for found in self._parts(self._models) if found[0].material.water_surface)
        which = np.flatnonzero(rows.floating)
        points = rows.matrices[which, 3, :3].astype(np.float64)
        heights = self._context.cache.derive(
            ("afloat", patches, points.tobytes()),
            lambda: nearest_heights(self._triangles(patches, rows.lines[which[0]]), points),
        )
        dry = np.isnan(heights)
        if count := int(dry.sum()):
            subject = "this floating instance" + (f" and {count - 1:,} more" if count > 1 else "")
            advice = "move it" if patches else 'give the water water_surface="true" in material.xml'
            message = f"there is no water above or below {subject}; {advice}"
            self._context.report.warn(self._path, rows.lines[which[dry][0]], message)
        matrices = rows.matrices.copy()
        matrices[which[~dry], 3, 1] = heights[~dry]
        return matrices

    @staticmethod
    def _parts(models: Sequence[Placed]) -> Iterator[tuple[Part, Placed, Prop]]:
        return ((part, model, prop) for model in models for prop in model.props for part in prop.lods[0])

    def _patch(self, part: Part, model: Placed, prop: Prop) -> Patch:
        """Only listed instances that do not float count as ground or water."""
        rows = self._listed[model]
        return Patch(part.mesh, model.in_world(prop, rows.matrices[~rows.floating]).tobytes())

    def _triangles(self, patches: Sequence[Patch], line: int | None) -> Floats:
        if (count := sum(patch.triangle_count for patch in patches)) > MAX_SURFACE_TRIANGLES:
            cause = f"the surface to place this on has {count:,} triangles, over the limit of {MAX_SURFACE_TRIANGLES:,}"
            raise InputError(self._path, line, cause)
        return world_triangles(patches)
