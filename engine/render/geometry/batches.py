"""Deciding how each part of a scene is drawn: instanced, merged with others, or facet by facet."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Ints
from engine.render.geometry.instance_table import InstanceTable
from engine.render.geometry.merge import MergeCache, Merged
from engine.render.materials.flags import MaterialFlags
from engine.scene.instances import InstanceGroup, Part
from engine.scene.material import Material
from engine.scene.mesh import Mesh

_MOST_MERGED_COPIES = 4  # more copies of a mesh are cheaper as instances
_MOST_COPIED_TRIANGLES = 100_000  # in all the merged copies of a mesh
_MOST_FACETED_COPIES = 32  # of a blended mesh that cannot be merged: each costs a draw or more
_IN_PLACE = np.eye(4, dtype=np.float32)[None]


@dataclass(frozen=True, eq=False)
class Batch:
    """Instances of some `triangles` of a mesh or, where that is None, chunks of one copy of it.

    Such a copy is in world space, or else it is the object in `row`.
    """

    mesh: Mesh
    material: Material
    lod: int
    triangles: range | None = None
    row: int | None = None

    level = property(lambda self: self.lod)  # its former name


class Ranged(NamedTuple):
    batch: Batch
    chunks: Merged
    rows: Ints  # of each chunk


class Division(NamedTuple):
    slots: list[list[Batch]]  # what to instance for each group at each LOD, and past the last
    ranged: list[Ranged]
    merged_groups: set[InstanceGroup]


def divide(
    instances: InstanceTable, flags: Mapping[Material, MaterialFlags], merges: MergeCache, lod_fade: bool
) -> Division:
    copies: Counter[tuple[Part, int]] = Counter()
    for group in instances.rows:
        for lod, parts in enumerate(group.lods):
            for part in parts:
                copies[part, lod] += len(group.transforms)

    slots: list[list[tuple[Part, int]]] = []
    to_merge: dict[tuple[Material, int], list[tuple[Mesh, InstanceGroup]]] = defaultdict(list)
    ranged: list[Ranged] = []
    for group, rows in instances.rows.items():
        own: list[list[tuple[Part, int]]] = [[] for _ in range(instances.slots_a_group)]
        slots += own
        fades = lod_fade and group.radii[0] < math.inf  # the fade is an instance attribute
        for lod, parts in enumerate(group.lods if len(group.transforms) else ()):
            for part in parts:
                kind, count = flags[part.material], copies[part, lod]
                few = _few_enough_to_merge(count, len(part.mesh.triangles), kind.blended)
                if few and not (group.has_moved or kind.needs_object_space or fades):
                    to_merge[part.material, lod].append((part.mesh, group))
                elif kind.blended and count <= _MOST_FACETED_COPIES and not fades:
                    cut = merges.get([part.mesh], _IN_PLACE, blended=True)
                    for row in _span(rows):
                        batch = Batch(cut.mesh, part.material, lod, row=row)
                        ranged.append(Ranged(batch, cut, np.full(len(cut.starts), row)))
                else:
                    own[lod].append((part, lod))

    for (material, lod), members in to_merge.items():
        meshes = [mesh for mesh, group in members for _ in range(len(group.transforms))]
        merged = merges.get(meshes, np.concatenate([group.transforms for _, group in members]), flags[material].blended)
        owners = np.array([row for _, group in members for row in _span(instances.rows[group])])
        ranged.append(Ranged(Batch(merged.mesh, material, lod), merged, owners[merged.placements]))

    instanced = dict.fromkeys(use for slot in slots for use in slot)
    homes = merges.pooled(part.mesh for part, _ in instanced)
    batches = {(p, lod): Batch(homes[p.mesh][0], p.material, lod, homes[p.mesh][1]) for p, lod in instanced}
    merged_groups = {group for members in to_merge.values() for _, group in members}
    return Division([[batches[use] for use in slot] for slot in slots], ranged, merged_groups)


def in_drawing_order(
    division: Division, instances: InstanceTable, flags: Mapping[Material, MaterialFlags]
) -> list[Batch]:
    """Opaque, then cut-out, whose discards slow the depth test, then blended. Each material stays together.

    Solid materials of small things come first, since props stand in front of walls and the ground.
    """
    first_rows = [rows.start for rows in instances.rows.values()]
    examples = {
        batch: first_rows[n // instances.slots_a_group] for n, slot in enumerate(division.slots) for batch in slot
    }
    widths = {batch: 2 * float(instances.boxes[3:6, row].max()) for batch, row in examples.items()}
    for batch, chunks, rows in division.ranged:
        stretch = np.abs(instances.records[rows[0], :12].reshape(3, 4)[:, :3]).max()
        widths[batch] = float(np.diff(chunks.local_bounds, axis=1).max(axis=2).mean() * stretch)
    sizes = dict.fromkeys(flags, 0.0)
    for batch, width in widths.items():
        if not flags[batch.material].blended:
            sizes[batch.material] = max(sizes[batch.material], width)
    ranks = {
        material: (kind.blended, kind.sort_order, kind.alpha != "opaque", math.frexp(sizes[material])[1], index)
        for index, (material, kind) in enumerate(flags.items())
    }
    return sorted(widths, key=lambda batch: (ranks[batch.material], batch.lod))


def _few_enough_to_merge(copies: int, triangles: int, blended: bool) -> bool:
    """Blended copies are merged in any number, since only then can their facets be sorted among one another."""
    return copies == 1 or ((blended or copies <= _MOST_MERGED_COPIES) and copies * triangles <= _MOST_COPIED_TRIANGLES)


def _span(rows: slice) -> range:
    return range(rows.start, rows.stop)
