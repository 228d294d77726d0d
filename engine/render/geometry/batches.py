"""Deciding how each part of a scene is drawn: instanced, merged with others, or facet by facet."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.baking.lod.hierarchy import Hierarchy
from engine.core.arrays import Ints, Vec3, concatenated_ranges
from engine.render.geometry.coplanar.layers import NO_LAYER, Layer
from engine.render.geometry.merge import MergeCache, Merged
from engine.render.geometry.render_groups import RenderGroup
from engine.render.materials.flags import MaterialFlags
from engine.scene.material import Material
from engine.scene.mesh import Mesh
from engine.scene.origin import anchors

_MOST_MERGED_COPIES = 4  # more copies of a mesh are cheaper as instances
_MOST_COPIED_TRIANGLES = 100_000  # in all the merged copies of a mesh
_MOST_FACETED_COPIES = 32  # of a blended mesh that cannot be merged: each costs a draw or more
_FEWEST_CHUNKED_TRIANGLES = 8192  # a smaller solid mesh that is added later is instanced, which copies nothing
_IN_PLACE = np.eye(4, dtype=np.float32)[None]


@dataclass(frozen=True, eq=False)
class Batch:
    """Instances of some `triangles` of a mesh or, where that is None, chunks of one copy of it.

    Such a copy is the object in `row`, or else many objects merged, with their vertices measured from `anchor`.
    """

    mesh: Mesh
    material: Material
    lod: int
    cast_shadows: bool | None  # overrides the material
    layer: Layer
    triangles: range | None = None
    row: int | None = None
    anchor: Vec3 | None = None
    deforms: bool = False


class Ranged(NamedTuple):
    batch: Batch
    chunks: Merged
    rows: Ints  # of each chunk
    hierarchy: Hierarchy | None = None  # whose mesh the batch has


class Division(NamedTuple):
    instanced: list[list[list[Batch]]]  # for each group and each of its LODs
    ranged: list[Ranged]
    merged_groups: set[RenderGroup]


class _Use(NamedTuple):
    """Uses that are equal share a batch."""

    mesh: Mesh
    material: Material
    lod: int
    cast_shadows: bool | None
    layer: Layer
    deforms: bool


class Batcher:
    """Sorts groups into batches. Groups that come later join the instanced batches of earlier ones."""

    def __init__(self, merges: MergeCache, lod_fade: bool) -> None:
        self._merges, self._lod_fade = merges, lod_fade
        self._is_edit = False
        self._instanced: dict[_Use, Batch] = {}

    def divide(
        self, groups: Sequence[RenderGroup], rows: Mapping[RenderGroup, slice], flags: Mapping[Material, MaterialFlags]
    ) -> Division:
        is_edit, self._is_edit = self._is_edit, True
        uses = [_uses_of(group) for group in groups]
        copies: dict[_Use, int] = {}
        for group, lods in zip(groups, uses, strict=True):
            count = len(group.source.transforms)
            for use in chain.from_iterable(lods):
                copies[use] = copies.get(use, 0) + count

        to_merge: dict[tuple[Material, int, bool | None, Layer], list[tuple[Mesh, RenderGroup]]] = defaultdict(list)
        ranged = [each for group in groups if group.hierarchy for each in self._clustered(group, rows[group], flags)]
        for group, lods in zip(groups, uses, strict=True):
            source, fades = group.source, group.fades(self._lod_fade)  # the fade is an instance attribute
            for lod in lods:
                for use in lod.copy():
                    kind, count, triangles = flags[use.material], copies[use], len(use.mesh.triangles)
                    if fades or use.deforms or use in self._instanced:
                        continue
                    mergeable = not (source.has_moved or source.motion or kind.needs_object_space)
                    worth_it = not is_edit or kind.blended or triangles >= _FEWEST_CHUNKED_TRIANGLES
                    if mergeable and worth_it and _few_enough_to_merge(count, triangles, kind.blended):
                        to_merge[use.material, use.lod, use.cast_shadows, use.layer].append((use.mesh, group))
                    elif kind.blended and count <= _MOST_FACETED_COPIES:
                        ranged += self._faceted(use, rows[group])
                    else:
                        continue
                    lod.remove(use)
        for (material, number, casts, layer), members in to_merge.items():
            for anchor, merged, owners in self._merged(members, rows, flags[material].blended):
                ranged.append(Ranged(Batch(merged.mesh, material, number, casts, layer, anchor=anchor), merged, owners))

        new = dict.fromkeys(use for lods in uses for lod in lods for use in lod if use not in self._instanced)
        homes = self._merges.pooled(use.mesh for use in new if not use.deforms)
        for use in new:  # morph targets are looked up by a vertex's number in its own mesh
            mesh, span = (use.mesh, range(len(use.mesh.triangles))) if use.deforms else homes[use.mesh]
            self._instanced[use] = Batch(
                mesh, use.material, use.lod, use.cast_shadows, use.layer, span, deforms=use.deforms
            )
        instanced = [[[self._instanced[use] for use in lod] for lod in lods] for lods in uses]
        return Division(instanced, ranged, {group for members in to_merge.values() for _, group in members})

    def _clustered(self, group: RenderGroup, rows: slice, flags: Mapping[Material, MaterialFlags]) -> list[Ranged]:
        """A batch for each copy. It draws every level, unless their colours are to differ."""
        hierarchy, (((mesh, material),),) = group.hierarchy, group.lods
        assert hierarchy
        chunks = self._merges.clustered(mesh, hierarchy.starts, blended=flags[material].blended)
        by_level = {0: chunks}
        if flags[material].shows_level:
            levels = hierarchy.levels.take(hierarchy.clusters_at(chunks.starts))
            by_level = {level: chunks.take(np.flatnonzero(levels == level)) for level in set(levels.tolist())}
        return [
            Ranged(
                Batch(mesh, material, level, group.cast_shadows, NO_LAYER, row=row),
                own,
                np.full(len(own.starts), row),
                hierarchy,
            )
            for row in range(rows.start, rows.stop)
            for level, own in by_level.items()
        ]

    def _faceted(self, use: _Use, rows: slice) -> list[Ranged]:
        (cut,) = self._merges.get([use.mesh], _IN_PLACE, blended=True, whole=True)
        return [
            Ranged(
                Batch(cut.mesh, use.material, use.lod, use.cast_shadows, use.layer, row=row),
                cut,
                np.full(len(cut.starts), row),
            )
            for row in range(rows.start, rows.stop)
        ]

    def _merged(
        self, members: Sequence[tuple[Mesh, RenderGroup]], rows: Mapping[RenderGroup, slice], blended: bool
    ) -> list[tuple[Vec3, Merged, Ints]]:
        """Apart for each anchor, so that float32 vertices stay precise however far out the objects are."""
        placed = [group.source.transforms for _, group in members]
        counts, matrices = np.array([len(each) for each in placed]), np.concatenate(placed)
        meshes = [members[index][0] for index in np.arange(len(members)).repeat(counts).tolist()]
        owners = concatenated_ranges(np.array([rows[group].start for _, group in members]), counts)
        near = anchors(matrices[:, 3, :3])
        matrices[:, 3, :3] -= near
        found = []
        for anchor in dict.fromkeys(map(tuple, (near if near.any() else near[:1]).tolist())):
            chosen = np.flatnonzero((near == anchor).all(axis=1))
            here = [meshes[n] for n in chosen.tolist()], matrices[chosen].astype(np.float32)
            parts = self._merges.get(*here, blended=blended, whole=blended)  # facets in one mesh sort in one draw
            found += [(anchor, merged, owners[chosen][merged.placements]) for merged in parts]
        return found


def _uses_of(group: RenderGroup) -> list[list[_Use]]:
    casts, deforms, layers = group.cast_shadows, group.source.deforms, group.layers or {}
    lods = group.lods if len(group.source.transforms) and not group.hierarchy else ()
    return [
        [_Use(*part, lod, casts, layers.get(part, NO_LAYER), deforms) for part in parts]
        for lod, parts in enumerate(lods)
    ]


def _few_enough_to_merge(copies: int, triangles: int, blended: bool) -> bool:
    """Blended copies are merged in any number, since only then can their facets be sorted among one another."""
    return copies == 1 or ((blended or copies <= _MOST_MERGED_COPIES) and copies * triangles <= _MOST_COPIED_TRIANGLES)
