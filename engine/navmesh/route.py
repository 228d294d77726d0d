"""Whether a bot can walk from one place to another, and by which way."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Floats, Ints, Vec3
from engine.core.diagnostics import InputError
from engine.navmesh.corridor import Corridors, Spot
from engine.navmesh.materials import KINDS, LADDER, UNKNOWN
from engine.navmesh.mesh import DECIMALS, Navmesh
from engine.navmesh.topology import Islands, Topology
from engine.navmesh.triangulation import has_area

_NUDGE = 1e-7  # of the way to a triangle's centre: takes a point off the edges, where a funnel has no left and right
_STRAIGHT = 2e-5  # a point that is this near to the line between its neighbours adds nothing


@dataclass(frozen=True, eq=False)
class Route:
    points: Floats  # (N, 3), N >= 2: the ends, each corner, and each crease of the surface
    length: float


@dataclass(frozen=True)
class Place:
    """The point of the navmesh that stands for one which was asked for."""

    position: Vec3
    distance: float  # from what was asked for
    island: int  # 1 is the largest
    material: str
    line: int
    triangle: int


class Router:
    """Routes on one mesh. Bots refuse ladders, so those are always avoided."""

    def __init__(self, mesh: Navmesh, avoid: Collection[str] = ()) -> None:
        self._mesh = mesh
        self._islands = Islands.of(Topology(mesh.corners, mesh.face_sizes), mesh.face_areas)
        self._avoided = sorted({LADDER, *map(KINDS.index, avoid)})
        a, b, c = mesh.triangles.T
        self._walkable = ~np.isin(mesh.guessed_kinds[mesh.triangle_faces], self._avoided)
        self._walkable &= (a != b) & (b != c) & (c != a)
        self._solid = np.flatnonzero(has_area(mesh.positions, mesh.triangles))
        if not len(self._solid):
            raise InputError(mesh.path, None, "no face has an area; export the navmesh at its true scale")
        # A triangle whose corners are all one vertex has no edges, so it joins nothing and keeps the numbering.
        topology = Topology(np.where(self._walkable[:, None], mesh.triangles, 0).ravel(), np.full(len(a), 3))
        self._pieces = topology.pieces()
        self._corridors = Corridors(mesh.positions, mesh.triangles, topology.ring())

    def locate(self, point: ArrayLike) -> Place:
        """The floor that is nearest above or below a point, unless some edge of the mesh is much nearer."""
        mesh, wanted = self._mesh, np.asarray(point, np.float64)
        triangles = _candidates(mesh, self._solid, wanted)
        corners = mesh.positions[mesh.triangles[triangles]]
        plumb, nearest = _plumb_points(corners, wanted), _nearest_points(corners, wanted)
        # On a border between two materials, the walkable side wins.
        handicap = np.where(self._walkable[triangles], 0, 1e-6)
        drops, gaps = (
            np.nan_to_num(np.linalg.norm(p - wanted, axis=1), nan=1e300) + handicap for p in (plumb, nearest)
        )
        found, best = (plumb, drops.argmin()) if drops.min() <= 2 * gaps.min() else (nearest, gaps.argmin())
        face = mesh.triangle_faces[triangles[best]]
        kind = mesh.guessed_kinds[face]
        x, y, z = found[best].tolist()
        return Place(
            (x, y, z),
            float(np.linalg.norm(found[best] - wanted)),
            int(self._islands.of_faces[face]) + 1,
            mesh.material_names[mesh.face_materials[face]] if kind == UNKNOWN else KINDS[kind],
            int(mesh.face_lines[face]),
            int(triangles[best]),
        )

    def route(self, start: Place, end: Place) -> Route | None:
        if not self._walkable[start.triangle] or self._pieces[start.triangle] != self._pieces[end.triangle]:
            return None
        crossings = self._corridors.route(self._inside(start), self._inside(end))
        if crossings is None:
            return None
        points = _simplified(np.array([start.position, *crossings, end.position])).round(DECIMALS) + 0.0
        return Route(points, round(float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum()), DECIMALS))

    def why_no_route(self, start: Place, end: Place) -> str:
        if start.island != end.island:
            one, other = (f"island {place.island} (the face on line {place.line})" for place in (start, end))
            return f"the start is on {one} and the end on {other}; join them by a shared edge"
        for name, place in (("start", start), ("end", end)):
            if not self._walkable[place.triangle]:
                return f"the {name} is on {place.material} (the face on line {place.line}), which is avoided"
        present = [KINDS[kind] for kind in self._avoided if (self._mesh.guessed_kinds == kind).any()]
        barrier = " or ".join(present) or "a face with no area"
        return f"both ends are on island {start.island}, but every way between them crosses {barrier}"

    def _inside(self, place: Place) -> Spot:
        centre = self._mesh.positions[self._mesh.triangles[place.triangle]].mean(axis=0)
        return Spot(place.triangle, (place.position + (centre - place.position) * _NUDGE).tolist())


def _candidates(mesh: Navmesh, triangles: Ints, point: Floats) -> Ints:
    """Those of `triangles` whose boxes, seen from above, come as near to a point as the nearest corner does."""
    offsets = mesh.positions - point
    a, b, c = mesh.triangles[triangles].T
    reach = np.linalg.norm(offsets, axis=1)[a].min() * (1 + 1e-9)
    near = np.ones(len(triangles), bool)
    for along in (offsets[:, 0], offsets[:, 2]):
        near &= np.minimum(np.minimum(along[a], along[b]), along[c]) <= reach
        near &= np.maximum(np.maximum(along[a], along[b]), along[c]) >= -reach
    return triangles[near]


def _projected(corners: Floats, point: Floats, direction: Floats) -> Floats:
    """Where the line through a point meets each triangle, or NaN."""
    arms = corners - point
    weights = np.einsum("ikj,ij->ik", np.cross(np.roll(arms, -1, axis=1), np.roll(arms, -2, axis=1)), direction)
    with np.errstate(divide="ignore", invalid="ignore"):
        weights /= weights.sum(axis=1, keepdims=True)
    weights[~(weights >= -1e-12).all(axis=1) | np.isinf(weights).any(axis=1)] = np.nan
    points: Floats = np.einsum("ik,ikj->ij", weights, corners)
    return points


def _plumb_points(corners: Floats, point: Floats) -> Floats:
    return _projected(corners, point, np.broadcast_to([0.0, 1.0, 0.0], (len(corners), 3)))


def _nearest_points(corners: Floats, point: Floats) -> Floats:
    sides = np.roll(corners, -1, axis=1) - corners
    inside = _projected(corners, point, np.cross(sides[:, 0], sides[:, 1]))
    shares = np.einsum("ikj,ikj->ik", point - corners, sides) / np.einsum("ikj,ikj->ik", sides, sides)
    on_sides = corners + sides * shares.clip(0, 1)[..., None]
    on_border = on_sides[np.arange(len(corners)), np.linalg.norm(on_sides - point, axis=2).argmin(axis=1)]
    return np.where(np.isnan(inside), on_border, inside)


def _simplified(points: Floats) -> Floats:
    """Douglas and Peucker's method."""
    keep = np.zeros(len(points), bool)
    keep[[0, -1]] = True
    spans = [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        chord, arms = points[last] - points[first], points[first + 1 : last] - points[first]
        shares = (arms @ chord / max(chord @ chord, 1e-30)).clip(0, 1)
        misses = np.linalg.norm(arms - shares[:, None] * chord, axis=1)
        if misses.max() > _STRAIGHT:
            # Of a straight run that is parallel to the chord, only the ends are corners.
            farthest = first + 1 + int((misses >= misses.max() - _STRAIGHT / 10).argmax())
            keep[farthest] = True
            spans += [(first, farthest), (farthest, last)]
    return points[keep]
