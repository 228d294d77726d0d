"""Fills each region with Delaunay triangles, and adds points until they are well shaped and follow the ground.

This is Ruppert's refinement, with many points added in each round. A segment that the triangulation lacks, or that a
new point would crowd, is split for the regions on both of its sides.
"""

import itertools
import math

import numpy as np
from scipy.spatial import Delaunay, KDTree

from engine.core.arrays import Bools, Floats, Ints, concatenated_ranges
from engine.navmesh.build.grid import Grid, connected
from engine.navmesh.build.simplify import Outline
from engine.navmesh.build.spans import Spans
from engine.navmesh.build.surfaces import BuildError

_LEAST_SINE = math.sin(math.radians(12))  # of a triangle's smallest angle
_LEAST_SPACING = 1.5  # in cells: no point is added nearer than this to another
_LEAST_LENGTH = 0.01  # in cells: only segments that cross are split down to this
_REFINING_ROUNDS = 30
_FRAME = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def fill(outline: Outline, spans: Spans, regions: Ints, grid: Grid, height_error: float) -> tuple[Floats, Ints, Ints]:
    """The points in grid space, the triangles wound to face up, and each triangle's region."""
    points, segments, sides = outline.points, outline.segments, outline.sides
    by_region = np.split(np.argsort(regions, kind="stable"), np.cumsum(np.bincount(regions))[:-1])
    fillings = [_Filling(spans.columns[rows], spans.floors[rows], grid, height_error) for rows in by_region]
    unfinished = list(range(len(fillings)))
    for round_number in itertools.count():
        order = np.argsort(sides.ravel(), kind="stable")
        starts = np.searchsorted(sides.ravel()[order], np.arange(len(fillings) + 1))
        to_split = np.zeros(len(segments), bool)
        added, count, grown = [points], len(points), []
        for region in unfinished:
            rows, is_right = np.divmod(order[starts[region] : starts[region + 1]], 2)
            border = np.where(is_right[:, None], segments[rows, ::-1], segments[rows])
            crowded, fresh = fillings[region].update(points, border, refine=round_number < _REFINING_ROUNDS)
            to_split[rows[crowded]] = True
            if len(fresh):
                fillings[region].add(np.arange(count, count + len(fresh)))
                added.append(fresh)
                count += len(fresh)
                grown.append(region)
        unfinished = sorted({*grown, *sides[to_split].ravel().tolist()} - {-1})
        if not unfinished:
            break
        ends = segments[to_split]
        if (lengths := np.linalg.norm(np.diff(points[ends], axis=1)[:, 0, ::2], axis=1)).min(initial=1) < _LEAST_LENGTH:
            x, y, z = grid.to_world(points[ends[lengths.argmin(), 0]])
            raise BuildError(f"the floor is too tangled to triangulate at {x:.2f},{y:.2f},{z:.2f}; try another --cell")
        middles = np.arange(count, count + len(ends))
        points = np.concatenate([*added, _split_points(points, ends, len(outline.points))])
        segments = np.concatenate([segments[~to_split], np.c_[ends[:, 0], middles], np.c_[middles, ends[:, 1]]])
        sides = np.concatenate([sides[~to_split], sides[to_split], sides[to_split]])
    triangles = [filling.triangles for filling in fillings]
    region_of = np.repeat(np.arange(len(fillings)), [len(some) for some in triangles])
    return points, np.concatenate(triangles)[:, ::-1], region_of


def _split_points(points: Floats, ends: Ints, corner_count: int) -> Floats:
    """Near the middles. Two segments from one sharp corner are cut at equal lengths, or they would crowd each other."""
    ends = np.sort(ends, axis=1)
    start, end = points[ends[:, 0]], points[ends[:, 1]]
    lengths = np.linalg.norm((end - start)[:, ::2], axis=1)
    from_corner = (ends[:, 0] < corner_count) & (ends[:, 1] >= corner_count)
    shares = np.where(from_corner, 2 ** np.rint(np.log2(lengths / 2)) / lengths, 0.5)
    middles: Floats = start + (end - start) * shares[:, None]
    return middles


class _Filling:
    """One region's triangles, and the points inside it."""

    def __init__(self, columns: Ints, floors: Floats, grid: Grid, height_error: float) -> None:
        self._columns, self._floors, self._grid, self._height_error = columns, floors, grid, height_error
        centres = grid.centres(columns)
        is_level = np.ptp(floors) <= height_error
        sampled = np.flatnonzero((centres.astype(np.int64) % 2 == 0).all(axis=1) & ~is_level)
        self._samples, self._sample_floors = centres[sampled], floors[sampled]
        self._inner: Ints = np.zeros(0, np.int64)
        self.triangles: Ints = np.zeros((0, 3), np.int64)

    def add(self, numbers: Ints) -> None:
        self._inner = np.concatenate([self._inner, numbers])

    def update(self, points: Floats, border: Ints, *, refine: bool) -> tuple[Bools, Floats]:
        """Triangulate anew. Gives the segments of `border` to split, and the points to add."""
        numbers, border = np.unique(np.concatenate([border.ravel(), self._inner]), return_inverse=True)
        border = border[: len(border) - len(self._inner)].reshape(-1, 2)
        flat = points[numbers, ::2]
        centre, size = flat.mean(axis=0), np.ptp(flat, axis=0).max() + 1
        # With a frame round them, no points in a row lie on the hull, where they would make triangles of no area.
        mesh = Delaunay(np.concatenate([flat - centre, _FRAME * 2 * size]))
        missing, inside = _enclosed(mesh, border)
        if missing.any():
            return missing, np.zeros((0, 3))
        self.triangles = numbers[mesh.simplices[inside]]
        if not refine:
            return missing, np.zeros((0, 3))

        corners = points[self.triangles]
        wanted = np.floor(np.concatenate([self._off_the_ground(corners), _circumcentres(corners)])) + 0.5
        spacings = KDTree(flat).query(wanted)[0]
        wanted = _spread(wanted[spacings >= _LEAST_SPACING], spacings[spacings >= _LEAST_SPACING])
        crowded, is_crowding = _crowding(flat[border], wanted)
        wanted = wanted[~is_crowding & (_triangles_at(corners, wanted) >= 0)]
        columns = self._grid.columns_at(wanted)
        rows = np.searchsorted(self._columns, columns).clip(max=len(self._columns) - 1)
        return crowded, np.insert(wanted, 1, self._floors[rows], axis=1)[self._columns[rows] == columns]

    def _off_the_ground(self, corners: Floats) -> Floats:
        """For each triangle that strays too far from the floor, where it strays most. The worst come first."""
        samples = self._samples
        triangles = _triangles_at(corners, samples)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals /= np.where(normals[:, 1:2] == 0, 1, normals[:, 1:2])
        x, z, offsets = normals[:, 0], normals[:, 2], np.vecdot(normals, corners[:, 0])
        planes = offsets[triangles] - x[triangles] * samples[:, 0] - z[triangles] * samples[:, 1]
        errors = np.abs(planes - self._sample_floors)
        off = np.flatnonzero((errors > self._height_error) & (triangles >= 0))
        off = off[np.argsort(-errors[off], kind="stable")]
        worst: Floats = samples[off[np.sort(np.unique(triangles[off], return_index=True)[1])]]
        return worst


def _triangles_at(corners: Floats, centres: Floats) -> Ints:
    """The triangle over each cell centre, or -1. Scanning rows is much quicker than scipy's `find_simplex`."""
    x, z = corners[..., 0], corners[..., 2] - 0.5
    first_rows = np.ceil(z.min(axis=1)).astype(np.int64)
    counts = np.ceil(z.max(axis=1)).astype(np.int64) - first_rows
    if not counts.any() or not len(centres):
        return np.full(len(centres), -1)
    triangles, rows = np.repeat(np.arange(len(corners)), counts), concatenated_ranges(first_rows, counts)
    x, z = x[triangles].T, z[triangles].T - rows
    next_x, next_z = np.roll(x, -1, axis=0), np.roll(z, -1, axis=0)
    crosses = (z > 0) != (next_z > 0)
    meetings = x + (next_x - x) * z / np.where(crosses, z - next_z, 1)
    width = corners[..., 0].max() + 1  # with it, a row and a place along it make one number
    starts = np.where(crosses, meetings, np.inf).min(axis=0) + rows * width
    ends = np.where(crosses, meetings, -np.inf).max(axis=0) + rows * width
    order = np.argsort(starts + ends)
    places = centres[:, 0].clip(0, width - 0.5) + (centres[:, 1] - 0.5) * width
    found = order[np.maximum(np.searchsorted(starts[order], places) - 1, 0)]
    return np.where((starts[found] <= places) & (places <= ends[found]), triangles[found], -1)


def _enclosed(mesh: Delaunay, border: Ints) -> tuple[Bools, Bools]:
    """The segments of `border` that are no edge of the mesh, and the triangles to their left."""
    simplices = mesh.simplices.astype(np.int64)
    # The edge opposite each corner, counter-clockwise, which is how `neighbors` is ordered too.
    edges = np.roll(simplices, -1, axis=1) << 32 | np.roll(simplices, -2, axis=1)
    forward, backward = border[:, 0] << 32 | border[:, 1], border[:, 1] << 32 | border[:, 0]
    is_forward = np.isin(edges, forward)
    is_open = ~is_forward & ~np.isin(edges, backward) & (mesh.neighbors >= 0)
    parts = connected(len(simplices), np.nonzero(is_open)[0], mesh.neighbors[is_open])
    return ~np.isin(forward, edges), np.isin(parts, parts[is_forward.any(axis=1)])


def _circumcentres(triangles: Floats) -> Floats:
    """Of the thin triangles, largest first."""
    corners = triangles[..., 0] + 1j * triangles[..., 2]
    b, c = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    arms = 1j * (c * np.abs(b) ** 2 - b * np.abs(c) ** 2) / np.minimum(2 * (b * c.conjugate()).imag, -1e-12)
    shortest = np.abs([b, c, c - b]).min(axis=0)
    thin = np.flatnonzero((shortest < 2 * _LEAST_SINE * np.abs(arms)) & (shortest >= _LEAST_SPACING))
    centres = (corners[:, 0] + arms)[thin[np.argsort(-np.abs(arms[thin]), kind="stable")]]
    return np.stack([centres.real, centres.imag], axis=1)


def _spread(points: Floats, spacings: Floats) -> Floats:
    """Leaves out each point that an earlier one is near to, compared with the spacing of the mesh there."""
    taken = np.zeros(len(points), bool)
    for row, near in enumerate(KDTree(points).query_ball_point(points, np.maximum(0.9 * spacings, _LEAST_SPACING))):
        taken[row] = not taken[near].any()
    return points[taken]


def _crowding(segments: Floats, points: Floats) -> tuple[Bools, Bools]:
    """The segments that have a point within the circle on them and are long enough to split, and all such points."""
    halves = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1) / 2
    found = KDTree(points).query_ball_point(segments.mean(axis=1), halves)
    is_crowding = np.zeros(len(points), bool)
    is_crowding[[row for rows in found for row in rows]] = True
    return np.array([bool(rows) for rows in found]) & (halves >= _LEAST_SPACING), is_crowding
