"""What makes a navmesh crash the game, or differ from one that the editor wrote."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, Vec3, run_starts
from engine.core.diagnostics import Severity
from engine.navmesh.intersections import find_piercings
from engine.navmesh.materials import KINDS, LADDER, UNKNOWN, guessed_kind
from engine.navmesh.mesh import DECIMALS, Navmesh
from engine.navmesh.topology import Islands, Topology, first_equal_rows, welded
from engine.navmesh.triangulation import has_area

SEVERITIES: dict[str, Severity] = {
    "islands": "error",
    "non_triangle": "error",
    "vertex_joint": "error",
    "loose_vertex": "error",
    "self_intersection": "error",
    "unknown_material": "error",
    "degenerate": "warning",
    "duplicate_face": "warning",
    "ladder_faces": "warning",
    "layout": "warning",
}


@dataclass(frozen=True, slots=True)
class Problem:
    rule: str
    severity: Severity
    line: int
    position: Vec3
    message: str  # the cause, and what to do


@dataclass(frozen=True, eq=False)
class Findings:
    problems: tuple[Problem, ...]  # errors first, rule by rule
    islands: Islands

    @property
    def error_count(self) -> int:
        return sum(problem.severity == "error" for problem in self.problems)


def check(mesh: Navmesh) -> Findings:
    topology = Topology(mesh.corners, mesh.face_sizes)
    islands = Islands.of(topology, mesh.face_areas)
    originals = welded(mesh.positions)
    problems = [*_islands(mesh, islands, originals), *_non_triangles(mesh), *_vertex_joints(mesh, topology)]
    del topology  # the search for piercings needs the memory
    solid = has_area(mesh.positions, mesh.triangles)
    problems += [
        *_loose_vertices(mesh),
        *_self_intersections(mesh, solid),
        *_unknown_materials(mesh),
        *_degenerates(mesh, solid),
        *_duplicates(mesh),
        *_ladder_faces(mesh),
        *_layout(mesh, originals),
    ]
    return Findings(tuple(problems), islands)


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def _problems(rule: str, lines: Ints, points: Floats, messages: Iterable[str]) -> Iterator[Problem]:
    for line, (x, y, z), message in zip(lines.tolist(), points.round(DECIMALS).tolist(), messages, strict=True):
        yield Problem(rule, SEVERITIES[rule], line, (x, y, z), message)


def _at_faces(rule: str, mesh: Navmesh, faces: Ints, messages: Iterable[str]) -> Iterator[Problem]:
    return _problems(rule, mesh.face_lines[faces], mesh.face_centres(faces), messages)


def _islands(mesh: Navmesh, islands: Islands, originals: Ints) -> Iterator[Problem]:
    if len(islands) == 1:
        return
    # The pieces that welding would join to a larger one have a remedy of their own.
    after_welding = Topology(originals[mesh.corners], mesh.face_sizes).pieces()[islands.first_faces]
    only_split = first_equal_rows(after_welding[:, None]) != np.arange(len(islands))
    remedies = (
        "join it on, or remove it with `navmesh fix --drop-islands`",
        "it is only cut off by split vertices, which `navmesh fix` welds",
    )
    messages = (
        f"island {n + 1} ({counted(count, 'face')}, area {area:,.2f}) shares no edge with the rest; {remedies[split]}"
        for n, (count, area, split) in enumerate(
            zip(islands.face_counts.tolist(), islands.areas.tolist(), only_split.tolist(), strict=True)
        )
        if n
    )
    yield from _at_faces("islands", mesh, islands.first_faces[1:], messages)


def _non_triangles(mesh: Navmesh) -> Iterator[Problem]:
    faces = np.flatnonzero(mesh.face_sizes > 3)
    messages = (f"the face has {size} corners; `navmesh fix` cuts it into triangles" for size in mesh.face_sizes[faces])
    return _at_faces("non_triangle", mesh, faces, messages)


def _vertex_joints(mesh: Navmesh, topology: Topology) -> Iterator[Problem]:
    fans = topology.fans()
    fans = fans[np.argsort(mesh.corners[fans], kind="stable")]
    starts = run_starts(mesh.corners[fans])
    starts = starts[np.diff(starts, append=len(fans)) > 1]
    vertices = mesh.corners[fans[starts]]
    one, other = (mesh.face_lines[topology.faces[fans[starts + n]]].tolist() for n in (0, 1))
    messages = (
        f"the faces on lines {a} and {b} meet at this vertex alone; fill the gap between them, or pull them apart"
        for a, b in zip(one, other, strict=True)
    )
    return _problems("vertex_joint", mesh.vertex_lines[vertices], mesh.positions[vertices], messages)


def _loose_vertices(mesh: Navmesh) -> Iterator[Problem]:
    loose = np.flatnonzero(np.bincount(mesh.corners, minlength=len(mesh.positions)) == 0)
    messages = (f"no face uses vertex {vertex + 1}; `navmesh fix` removes it" for vertex in loose.tolist())
    return _problems("loose_vertex", mesh.vertex_lines[loose], mesh.positions[loose], messages)


def _self_intersections(mesh: Navmesh, solid: Bools) -> Iterator[Problem]:
    found = find_piercings(mesh, solid)
    messages = (
        f"the face passes through the one on line {line}; move one clear of the other, or remove it"
        for line in mesh.face_lines[found.others].tolist()
    )
    return _problems("self_intersection", mesh.face_lines[found.faces], found.points, messages)


def _unknown_materials(mesh: Navmesh) -> Iterator[Problem]:
    faces = np.flatnonzero(mesh.kinds == UNKNOWN)
    messages = []
    for name in mesh.material_names:
        cause = f"the face's material '{name[:60]}' is not the game's" if name else "the face has no material"
        kind = guessed_kind(name)
        remedy = "assign ground, water or deepwater" if kind == UNKNOWN else f"`navmesh fix` renames it {KINDS[kind]}"
        messages.append(f"{cause}; {remedy}")
    return _at_faces("unknown_material", mesh, faces, (messages[n] for n in mesh.face_materials[faces].tolist()))


def _degenerates(mesh: Navmesh, solid: Bools) -> Iterator[Problem]:
    faces = np.flatnonzero(np.bincount(mesh.triangle_faces[solid], minlength=len(mesh.face_sizes)) == 0)
    return _at_faces("degenerate", mesh, faces, ["the face has no area; dissolve it into its neighbours"] * len(faces))


def _duplicates(mesh: Navmesh) -> Iterator[Problem]:
    originals = np.arange(len(mesh.face_sizes))
    for size in np.unique(mesh.face_sizes).tolist():
        faces = np.flatnonzero(mesh.face_sizes == size)
        vertices = mesh.corners[mesh.face_starts[faces, None] + np.arange(size)]
        originals[faces] = faces[first_equal_rows(np.sort(vertices, axis=1))]
    faces = np.flatnonzero(originals != np.arange(len(originals)))
    messages = (f"the face repeats the one on line {line}; remove one" for line in mesh.face_lines[originals[faces]])
    return _at_faces("duplicate_face", mesh, faces, messages)


def _ladder_faces(mesh: Navmesh) -> Iterator[Problem]:
    faces = np.flatnonzero(mesh.kinds == LADDER)
    message = "bots jump off faces under 'ladder'; remove the face, or make it ground"
    return _at_faces("ladder_faces", mesh, faces, [message] * len(faces))


def _layout(mesh: Navmesh, originals: Ints) -> Iterator[Problem]:
    found = [(departure.line, departure.found) for departure in mesh.departures]
    if (split := np.flatnonzero(originals != np.arange(len(originals)))).size:
        others = f", as {len(split) - 1:,} more repeat others" if len(split) > 1 else ""
        cause = f"the vertex repeats the one on line {mesh.vertex_lines[originals[split[0]]]}{others}"
        found.append((int(mesh.vertex_lines[split[0]]), cause))
    for line, cause in sorted(found):
        message = f"{cause}; `navmesh fix` mends this"
        yield from _problems("layout", np.array([line]), _position_near(mesh, line), [message])


def _position_near(mesh: Navmesh, line: int) -> Floats:
    """(1, 3): the vertex or face that is nearest to a line of the file."""
    to_vertices, to_faces = np.abs(mesh.vertex_lines - line), np.abs(mesh.face_lines - line)
    if to_vertices.min() <= to_faces.min():
        return mesh.positions[[to_vertices.argmin()]]
    return mesh.face_centres(np.array([to_faces.argmin()]))
