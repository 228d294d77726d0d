"""The meshes of one object as the simplifier must see them: a single welded surface."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, normalized
from engine.scene.mesh import Mesh

_HARD_EDGE_COSINE = math.cos(math.radians(30))  # a smaller split of normals is a facet of a curved surface
_MOST_SMOOTHED_SIDES = 4


class Surface:
    """Each array has a row for each vertex of the meshes, end to end.

    Vertices at one position are one of the `points`. A point has one vertex in `triangles` for each side of the seams,
    hard edges and borders between meshes that run through it. Lengths are in `unit`s from the centre, which keeps the
    digits of a model of any size and place.
    """

    def __init__(self, meshes: Sequence[Mesh]) -> None:
        counts = [len(mesh.positions) for mesh in meshes]
        self.starts = np.cumsum([0, *counts])
        self.owners = np.repeat(np.arange(len(meshes)), counts)
        positions = np.concatenate([mesh.positions for mesh in meshes])
        self.points = distinct_rows(positions)
        low, high = positions.min(axis=0).astype(np.float64), positions.max(axis=0).astype(np.float64)
        self.unit = float((high - low).max()) or 1.0
        self.positions = ((positions - (low + high) / 2) / self.unit).astype(np.float32)

        self._authored_normals = normalized(np.concatenate([mesh.normals for mesh in meshes]))
        self.normals = _without_facets(self._authored_normals, self.points)
        self.colors = joined([mesh.colors for mesh in meshes], counts, 1)
        self.skin = joined([_skin_as_colors(mesh) for mesh in meshes], counts, 0)
        self.morph = joined([_morphs_as_one(mesh) for mesh in meshes], counts, 0) / self.unit
        uv_sets = joined([m.uvs for m in meshes], counts, 0), joined([m.uvs2 for m in meshes], counts, 0)
        self.uv_sets = [uvs for uvs in uv_sets if uvs.size]

        mirrored = joined([None if mesh.tangents is None else mesh.tangents[:, 3:] for mesh in meshes], counts, 0)
        carried = [self.normals, self.colors, self.skin, self.morph, *self.uv_sets, mirrored]
        self.vertices = self._first_alike(np.column_stack([self.owners, *carried]))
        triangles = np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, self.starts, strict=False)])
        a, b, c = self.points[triangles].T
        self.has_area: Bools = (a != b) & (b != c) & (c != a)  # of each of the meshes' triangles
        self.triangles: Ints = self.vertices[triangles[self.has_area]]
        self.source_spacing = self.spacing(self.triangles)

    def part(self, vertices: Ints, points: Ints, triangles: Ints) -> "Surface":
        """Copies of some vertices, which may repeat, at new points and under triangles that index into them."""
        part = Surface.__new__(Surface)
        for name in ("owners", "positions", "normals", "colors", "skin", "morph", "facings", "on_seam"):
            setattr(part, name, getattr(self, name).take(vertices, axis=0))
        part.uv_sets = [uvs.take(vertices, axis=0) for uvs in self.uv_sets]
        part.points, part.vertices, part.triangles = points, np.arange(len(vertices)), triangles
        part.source_spacing, part.facet_turn = self.source_spacing, self.facet_turn
        return part

    def a_triangle_at(self, triangles: Ints) -> Ints:
        """For each vertex, one of the triangles that use it."""
        found = np.zeros(len(self.points), np.int64)
        found[triangles] = np.arange(len(triangles))[:, None]
        return found

    @cached_property
    def on_border(self) -> Bools:
        """The vertices where the surface ends, and so may meet another."""
        starts = self.points[self.triangles]
        ends, count = starts[:, [1, 2, 0]], len(self.points)
        edges, uses = np.unique(np.minimum(starts, ends) * count + np.maximum(starts, ends), return_counts=True)
        is_open = np.zeros(count, bool)
        is_open[np.concatenate(np.divmod(edges[uses == 1], count))] = True
        result: Bools = is_open[self.points]
        return result

    @cached_property
    def on_seam(self) -> Bools:
        """The vertices whose point has others."""
        result: Bools = np.bincount(self.points[self.used], minlength=len(self.points))[self.points] > 1
        return result

    @cached_property
    def facings(self) -> Floats:
        """The normals that the triangles themselves give. Authored ones may point anywhere."""
        a, b, c = (self.positions.take(corners, axis=0) for corners in self.triangles.T)
        sums = sums_by(self.triangles.ravel(), np.cross(b - a, c - a).repeat(3, axis=0), len(self.points))
        return normalized(sums).astype(np.float32)

    @cached_property
    def used(self) -> Ints:
        return np.flatnonzero(np.bincount(self.triangles.ravel()))

    @cached_property
    def facet_turn(self) -> float:
        """About the most that a normal was turned, to shade facets smoothly."""
        return float(np.quantile(lengths(self.normals - self._authored_normals), 0.98))

    @cached_property
    def fewest_triangles(self) -> int:
        """About how many the borders need."""
        held = self.on_border[self.triangles]
        is_fixed = held.all(axis=1)
        return int(is_fixed.sum()) + len(np.unique(self.points[self.triangles[~is_fixed][held[~is_fixed]]]))

    @cached_property
    def normal_groups(self) -> Ints:
        """Equal for the vertices of a point that shade alike, as those on either side of a UV seam do."""
        return self._first_alike(self.normals)

    def _first_alike(self, columns: Floats) -> Ints:
        """For each vertex, the first at its point with the same values."""
        first, shared = np.arange(len(self.points)), np.flatnonzero(np.bincount(self.points)[self.points] > 1)
        if len(shared):
            kinds = distinct_rows(np.column_stack([self.points[shared], columns[shared]]))
            first[shared] = shared[np.unique(kinds, return_index=True)[1][kinds]]
        return first

    def widths(self, triangles: Ints) -> Floats:
        """The side of a square of twice each triangle's area."""
        a, b, c = (self.positions.take(corners, axis=0) for corners in triangles.T)
        return np.sqrt(lengths(np.cross(b - a, c - a)))

    def spacing(self, triangles: Ints) -> float:
        """The usual distance between vertices, over the surface's area."""
        areas = self.widths(triangles).astype(np.float64) ** 2
        return math.sqrt((areas**2).sum() / max(areas.sum(), 1e-300))


def distinct_rows(rows: Floats) -> Ints:
    """A number for each row, the same for equal rows."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    numbers = np.empty(len(rows), np.int64)
    numbers[order] = np.append(0, np.cumsum((ordered[1:] != ordered[:-1]).any(axis=1)))
    return numbers


def sums_by(groups: Ints, values: Floats, count: int) -> Floats:
    """The sum of the rows in each of `count` groups."""
    return np.stack([np.bincount(groups, column, count) for column in values.T], axis=1)


def dots(a: Floats, b: Floats) -> Floats:
    result: Floats = np.einsum("...i,...i->...", a, b)
    return result


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(dots(vectors, vectors))


def _without_facets(normals: Floats, points: Ints) -> Floats:
    """The normals of a point that are close to one another all become their mean."""
    count = len(points)
    groups, waiting = np.arange(count), np.arange(count)
    for _ in range(_MOST_SMOOTHED_SIDES):
        leaders = np.full(count, count)
        np.minimum.at(leaders, points[waiting], waiting)
        leaders = leaders[points[waiting]]
        joins = (dots(normals[waiting], normals[leaders]) >= _HARD_EDGE_COSINE) | (leaders == waiting)
        groups[waiting[joins]], waiting = leaders[joins], waiting[~joins]
    return normalized(sums_by(groups, normals, count))[groups].astype(np.float32)


def joined(columns: Sequence[Floats | None], counts: Sequence[int], missing: float, width: int = 0) -> Floats:
    """An optional attribute of all the meshes. It has `width` columns, or as many as the widest has."""
    width = max([width, *(column.shape[1] for column in columns if column is not None)])
    rows, start = np.full((sum(counts), width), missing, np.float32), 0
    for column, count in zip(columns, counts, strict=True):
        if column is not None:
            rows[start : start + count, : column.shape[1]] = column
        start += count
    return rows


def _skin_as_colors(mesh: Mesh) -> Floats | None:
    """Each joint gets a colour of its own, and a vertex the blend of its joints'. Unlike joints, those interpolate."""
    joints, weights = mesh.joints, mesh.weights
    if joints is None or weights is None:
        return None
    palette = np.random.default_rng(0).random((int(joints.max()) + 1, 4), np.float32)
    result: Floats = np.einsum("vj,vjc->vc", weights, palette[joints.astype(np.intp)])
    return result


def _morphs_as_one(mesh: Mesh) -> Floats | None:
    """All the morph targets at once, each turned its own way so that two seldom cancel."""
    targets = mesh.morph_positions
    if targets is None:
        return None
    turns = np.linalg.qr(np.random.default_rng(0).normal(size=(len(targets), 3, 3))).Q
    result: Floats = np.einsum("mvi,mij->vj", targets, turns)
    return result
