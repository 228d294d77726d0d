"""Undoing what modelling programs do to a navmesh. Nothing is changed without a line that says so."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.core.diagnostics import InputError
from engine.navmesh.layout import editor_text
from engine.navmesh.materials import KINDS, UNKNOWN
from engine.navmesh.mesh import DECIMALS, Navmesh
from engine.navmesh.rules import counted
from engine.navmesh.topology import Islands, Topology, first_equal_rows, welded

_ISLANDS_NAMED = 20


@dataclass(frozen=True, eq=False)
class Repaired:
    positions: Floats
    groups: tuple[tuple[str, Ints], ...]
    changes: tuple[str, ...]

    def pieces(self) -> Iterator[bytes]:
        return editor_text(self.positions, self.groups)


def repair(mesh: Navmesh, *, drop_islands: bool = False) -> Repaired:
    """Vertices and faces keep their order. Faces of an unknown material are kept, under that material."""
    changes = [departure.change for departure in mesh.departures]
    names, materials = _materials(mesh, changes)
    if polygons := int(np.count_nonzero(mesh.face_sizes > 3)):
        made = int((mesh.face_sizes[mesh.face_sizes > 3] - 2).sum())
        changes.append(f"cut {counted(polygons, 'face')} of more than three corners into {made:,} triangles")

    originals = welded(mesh.positions)
    if split := int(np.count_nonzero(originals != np.arange(len(originals)))):
        changes.append(f"welded {counted(split, 'split vertex', 'split vertices')}")
    triangles, materials = originals[mesh.triangles], materials[mesh.triangle_faces]
    keep = _distinct(mesh, triangles, materials, changes)
    if not keep.any():
        raise InputError(mesh.path, None, "no face has three different corners; export the navmesh at its true scale")
    if drop_islands:
        keep[keep] = _largest_island(mesh, triangles, keep, changes)
    triangles, materials = triangles[keep], materials[keep]

    used = np.bincount(triangles.ravel(), minlength=len(originals)) > 0
    if loose := len(originals) - split - int(used.sum()):
        changes.append(f"removed {counted(loose, 'vertex', 'vertices')} that no face uses")
    renumbered = (np.cumsum(used) - 1)[triangles]
    order = np.argsort(materials, kind="stable")
    by_material = np.split(renumbered[order], np.cumsum(np.bincount(materials, minlength=len(names)))[:-1])
    groups = tuple(pair for pair in zip(names, by_material, strict=True) if pair[0] in KINDS or len(pair[1]))
    return Repaired(mesh.positions[used].round(DECIMALS), groups, tuple(changes))


def _materials(mesh: Navmesh, changes: list[str]) -> tuple[list[str], Ints]:
    """The output's materials in order, and each face's. No material comes first: nothing can switch back to it."""
    kinds = mesh.guessed_kinds
    renamed = (kinds != UNKNOWN) & (mesh.kinds == UNKNOWN)
    pairs, counts = np.unique(np.stack([mesh.face_materials[renamed], kinds[renamed]], 1), axis=0, return_counts=True)
    for (material, kind), count in zip(pairs.tolist(), counts.tolist(), strict=True):
        name = mesh.material_names[material]
        origin = f"from material '{name[:60]}'" if name else "with no material, going by their group,"
        changes.append(f"moved {counted(count, 'face')} {origin} to {KINDS[kind]}")
    names = ["", *KINDS, *sorted(set(mesh.material_names) - {"", *KINDS})]
    places = {name: place for place, name in enumerate(names)}
    kept = np.array([places[name] for name in mesh.material_names])[mesh.face_materials]
    return names, np.where(kinds == UNKNOWN, kept, kinds + 1)


def _distinct(mesh: Navmesh, triangles: Ints, materials: Ints, changes: list[str]) -> Bools:
    """Leaves out what adds neither area nor a connection. A sliver of three different corners may close a crack."""
    ordered = np.sort(triangles, axis=1)
    collapsed = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)
    repeated = ~collapsed & (first_equal_rows(np.column_stack([ordered, materials])) != np.arange(len(triangles)))
    for dropped, why in ((collapsed, "with no area and a corner used twice"), (repeated, "that the file had twice")):
        if count := int(dropped.sum()):
            line = mesh.face_lines[mesh.triangle_faces[dropped.argmax()]]
            changes.append(f"removed {counted(count, 'face')} {why}, the first on line {line}")
    keep: Bools = ~(collapsed | repeated)
    return keep


def _largest_island(mesh: Navmesh, triangles: Ints, keep: Bools, changes: list[str]) -> Bools:
    topology = Topology(triangles[keep].ravel(), np.full(int(keep.sum()), 3))
    islands = Islands.of(topology, mesh.triangle_areas[keep])
    lines = mesh.face_lines[mesh.triangle_faces[keep][islands.first_faces]]
    for n in range(1, min(len(islands), _ISLANDS_NAMED + 1)):
        size = f"{counted(int(islands.face_counts[n]), 'face')}, area {islands.areas[n]:,.2f}"
        changes.append(f"dropped the island that starts on line {lines[n]} ({size})")
    if len(rest := islands.areas[_ISLANDS_NAMED + 1 :]):
        changes.append(f"dropped {counted(len(rest), 'smaller island')} (area {rest.sum():,.2f} in all)")
    largest: Bools = islands.of_faces == 0
    return largest
