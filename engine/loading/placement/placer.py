"""Works out where a level's models stand: listed, scattered, and afloat."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Bools, Floats, Ints, frozen
from engine.core.diagnostics import InputError, Report, did_you_mean
from engine.core.folders import folded
from engine.formats.level.models import Instance, ModelEntry, Scatter
from engine.formats.limits import MAX_COORDINATE
from engine.formats.models.model import Model
from engine.loading.context import Context
from engine.loading.origins import Origin
from engine.loading.placement.scatter import scatter
from engine.loading.placement.surfaces import Patch, nearest_heights, world_triangles
from engine.loading.props import ModelSource, Prop
from engine.scene.instances import Part
from engine.scene.transforms import Z_UP_TO_Y_UP, placements

MAX_SURFACE_TRIANGLES = 20_000_000
MAX_OBJECTS = 10_000_000


@dataclass(frozen=True, eq=False)
class PlacedModel:
    """A model with a row for each place where it stands. The listed instances come first."""

    source: ModelSource
    matrices: Floats  # (P, 4, 4) float64, from the model's space to the world's
    floating: Bools
    sources: Ints  # as in `Origin`

    @property
    def model(self) -> Model:
        return self.source.file.model

    def node_matrix(self, node: int, row: int = 0) -> Floats:
        """To world space, in the saved pose."""
        own = self.model.world[node]
        matrix: Floats = self.matrices[row] if own is None else own @ self.matrices[row]
        return matrix

    def origin(self, number: int, sources: Ints, name: str, rows_per_placement: int = 1) -> Origin:
        """Of what a node holds, at the places that `sources` stands for."""
        source, node = self.source, self.model.nodes[number]
        element = self.model.path, source.entry.line, source.index
        return Origin(
            name, *element, source.file.parents[number], node.extras, source.entry, sources, rows_per_placement, number
        )


def in_world(prop: Prop, matrices: Floats) -> Floats:
    """Each of the prop's objects at the first place, then each at the second, and so on."""
    return (prop.shape.transforms[None] @ matrices[:, None]).reshape(-1, 4, 4)


@dataclass(frozen=True, eq=False)
class _Rows:
    matrices: Floats
    floating: Bools
    lines: Sequence[int | None]


def _placements(positions: Floats, rotations: ArrayLike, scales: ArrayLike) -> Floats:
    """In float64, since a position may be in map coordinates."""
    matrices = placements(positions, rotations, scales).astype(np.float64)
    matrices[:, 3, :3] = positions
    return frozen(matrices)


def _listed_rows(instances: Sequence[Instance]) -> _Rows:
    parts = np.array([(i.position, i.rotation, i.scale) for i in instances], np.float64).reshape(-1, 3, 3)
    floating = np.array([instance.floating for instance in instances], bool)
    return _Rows(_placements(*parts.swapaxes(0, 1)), floating, [i.line for i in instances])


def _upright(model: ModelSource, matrices: Floats) -> Floats:
    return Z_UP_TO_Y_UP @ matrices if model.z_up else matrices


class Placer:
    """Places all the models of a level together, since one may stand or float on another."""

    def __init__(self, models: Sequence[ModelSource], path: Path) -> None:
        self._models, self._path = models, path
        self._listed: dict[int, _Rows] = {}  # by the model's index

    def place(self, context: Context) -> Iterator[PlacedModel]:
        for model in self._models:
            key = "listed", model.entry
            self._listed[model.index] = context.cache.derive(key, partial(_listed_rows, model.entry.instances))
        total = 0
        for model in self._models:
            entry, own = model.entry, [prop.shape.transforms for prop in model.props]
            batches = [self._listed[model.index], *(self._scattered(entry, rule, context) for rule in entry.scatters)]
            matrices = np.concatenate([self._afloat(rows, context) for rows in batches])
            total += len(matrices) * sum(map(len, own))
            if total > MAX_OBJECTS:
                raise InputError(self._path, entry.file.line, f"the level has over {MAX_OBJECTS:,} objects")
            largest = np.abs(np.concatenate(own)).max(initial=1) if own else 1
            if largest * np.abs(matrices[:, :3]).max(initial=1) > MAX_COORDINATE:
                raise InputError(self._path, entry.file.line, "this model's scale is too large to draw; reduce it")
            scattered = (np.full(len(rows.matrices), -number) for number, rows in enumerate(batches[1:], 1))
            sources = np.concatenate([np.arange(len(entry.instances)), *scattered])
            floating = np.concatenate([rows.floating for rows in batches])
            yield PlacedModel(model, _upright(model, matrices), floating, sources)

    def moved(self, placed: PlacedModel, entry: ModelEntry) -> PlacedModel:
        """The model with the listed instances of `entry`. Its scatters stay, and so does what stands on it."""
        source, old = dataclasses.replace(placed.source, entry=entry), placed.source.entry.instances
        # An edit replaces a few instances among thousands, so the rows of the rest are taken as they are.
        rows_by_id = {id(instance): row for row, instance in enumerate(old)}
        rows = np.array([rows_by_id.get(id(instance), -1) for instance in entry.instances], int)
        fresh = _listed_rows([entry.instances[row] for row in np.flatnonzero(rows < 0)])
        matrices = fresh.matrices.copy()
        if fresh.floating.any():
            heights = nearest_heights(self._water_triangles, matrices[:, 3, :3])
            matrices[:, 3, 1] = np.where(fresh.floating & ~np.isnan(heights), heights, matrices[:, 3, 1])
        rows[rows < 0] = len(placed.matrices) + np.arange(len(matrices))
        rows = np.concatenate([rows, np.arange(len(old), len(placed.matrices))])
        return PlacedModel(
            source,
            np.concatenate([placed.matrices, _upright(source, matrices)])[rows],
            np.concatenate([placed.floating, fresh.floating])[rows],
            np.concatenate([np.arange(len(entry.instances)), placed.sources[len(old) :]]),
        )

    def carries_others(self, model: ModelSource) -> bool:
        """Whether something is scattered on it, or may float on it."""
        is_ground = any(rule.on == model.entry.name for each in self._models for rule in each.entry.scatters)
        return is_ground or any(part.material.water_surface for part, _, _ in self._parts([model]))

    @cached_property
    def _water(self) -> tuple[Patch, ...]:
        return tuple(self._patch(*found) for found in self._parts(self._models) if found[0].material.water_surface)

    @cached_property
    def _water_triangles(self) -> Floats:
        return self._triangles(self._water, None)

    def _scattered(self, entry: ModelEntry, rule: Scatter, context: Context) -> _Rows:
        patches = self._ground(rule, context.report)
        base, placeless = dataclasses.replace(entry.base, line=None), dataclasses.replace(rule, line=None)

        def matrices() -> Floats:
            rows = scatter(placeless, self._triangles(patches, rule.line))
            return _placements(rows[:, :3], rows[:, 3:4] * (0, 1, 0) + base.rotation, rows[:, 4:] * base.scale)

        found = context.cache.derive(("scatter", placeless, base, patches), matrices)
        if len(found) < rule.count:
            cause = f"there is room for {len(found):,} of the {rule.count:,} instances of '{entry.name}'"
            context.report.warn(self._path, rule.line, f"{cause}; lower count or spacing, or widen the limits")
        return _Rows(found, np.full(len(found), base.floating), [rule.line] * len(found))

    def _ground(self, rule: Scatter, report: Report) -> tuple[Patch, ...]:
        parts = list(self._parts([model for model in self._models if model.entry.name == rule.on]))
        names = {folded(part.material.name) for part, _, _ in parts}
        for name in rule.materials:
            if folded(name) not in names:
                hint = did_you_mean(name, names) or f"; it has {', '.join(sorted(names)[:12])}"
                report.warn(self._path, rule.line, f"'{rule.on}' has no material '{name}'{hint}")
        wanted = set(map(folded, rule.materials)) or names
        return tuple(self._patch(*found) for found in parts if folded(found[0].material.name) in wanted)

    def _afloat(self, rows: _Rows, context: Context) -> Floats:
        if not rows.floating.any():
            return rows.matrices
        patches, which = self._water, np.flatnonzero(rows.floating)
        points = rows.matrices[which, 3, :3]
        heights = context.cache.derive(
            ("afloat", patches, points.tobytes()),
            lambda: nearest_heights(self._triangles(patches, rows.lines[which[0]]), points),
        )
        dry = np.isnan(heights)
        if count := int(dry.sum()):
            subject = "this floating instance" + (f" and {count - 1:,} more" if count > 1 else "")
            advice = "move it" if patches else 'give the water water_surface="true" in material.xml'
            message = f"there is no water above or below {subject}; {advice}"
            context.report.warn(self._path, rows.lines[which[dry][0]], message)
        matrices = rows.matrices.copy()
        matrices[which[~dry], 3, 1] = heights[~dry]
        return matrices

    @staticmethod
    def _parts(models: Sequence[ModelSource]) -> Iterator[tuple[Part, ModelSource, Prop]]:
        """What the artist left visible. A rule that hides the ground does not move what stands on it."""
        for model in models:
            for prop in model.props:
                if prop.shape.role != "collider" and not model.file.model.nodes[prop.shape.nodes[0]].hidden:
                    yield from ((part, model, prop) for part in prop.lods[0] if len(part.mesh.triangles))

    def _patch(self, part: Part, model: ModelSource, prop: Prop) -> Patch:
        """Only listed instances that do not float count as ground or water."""
        rows = self._listed[model.index]
        return Patch(part.mesh, in_world(prop, _upright(model, rows.matrices[~rows.floating])).tobytes())

    def _triangles(self, patches: Sequence[Patch], line: int | None) -> Floats:
        if (count := sum(patch.triangle_count for patch in patches)) > MAX_SURFACE_TRIANGLES:
            cause = f"the surface to place this on has {count:,} triangles, over the limit of {MAX_SURFACE_TRIANGLES:,}"
            raise InputError(self._path, line, cause)
        return world_triangles(patches)
