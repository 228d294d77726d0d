"""The strip of triangles that a route runs through, and the taut line in it.

Strips are unfolded about their shared edges rather than seen from above, so lengths are those along the surface, and
slopes, walls and floors above one another need no special care.
"""

import cmath
import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.navmesh.funnel import LEFT, RIGHT, Funnel, Waypoint, turn, unwound

Point = Sequence[float]
# Edge 3t + k runs from corner k of triangle t to the next. A crossing leaves by one edge and enters by its twin.
Crossing = tuple[int, int]
_MOST_ROUNDS = 500
_CLEARLY_SHORTER = 0.01  # of an edge's length
# A search that has grown this large overrates the distance left, and may settle for a way that is that much longer.
_EDGES_SEARCHED_WITH_CARE = 20_000
_HASTE = 1.05


class Spot(NamedTuple):
    """A point strictly inside a triangle."""

    triangle: int
    point: Point


class _Portal(NamedTuple):
    """An edge as the walker meets it: its vertices, where they lie in the unfolded plane, and the way to each."""

    left: int
    right: int
    left_at: complex
    right_at: complex
    funnel: Funnel
    step: int


class _Trail(NamedTuple):
    left_by: int
    entered: int
    before: "_Trail | None"


class Corridors:
    def __init__(self, positions: Floats, triangles: Ints, ring: Ints) -> None:
        # A memoryview gives Python numbers several times faster than an array does.
        self._coordinates = np.ascontiguousarray(positions, np.float64).ravel().data
        self._corners = triangles.ravel().data
        self._ring = ring.data

    def route(self, start: Spot, goal: Spot) -> list[Point] | None:
        """Where the route crosses each edge, or None if there is no route."""
        strip = [] if start.triangle == goal.triangle else self._search(start, goal)
        if strip is None:
            return None
        for rounds in itertools.count():
            strip = _without_loops(start.triangle, strip)
            if not strip:
                break
            portals = self._unfold(start, strip)
            waypoints = unwound(self._arrive(portals[-1], goal))
            if rounds == _MOST_ROUNDS or (shorter := self._cut_corners(strip, portals, waypoints)) is None:
                return list(self._crossing_points(portals, waypoints))
            strip = shorter
        return []

    def _search(self, start: Spot, goal: Spot) -> list[Crossing] | None:
        """A* over edges, costed by the taut way to them, so that a zigzag of midpoints does not mislead it.

        One end of a long edge may be nearer by one side of an obstacle and the other end by the other. So an edge is
        entered again by any way that is clearly shorter to its middle or to either end.
        """
        queue: list[tuple[float, int, float, _Portal, _Trail]] = []
        shortest: dict[int, tuple[float, float, float]] = {}
        tickets = itertools.count()
        best, best_trail, haste = math.inf, None, 1.0

        def improves(entered: int, portal: _Portal, to_middle: float) -> bool:
            if (known := shortest.get(entered)) is None:
                return True
            if haste > 1:
                return False
            gains = [old - new for old, new in zip(known, _distances(portal, to_middle), strict=True)]
            return max(gains) > _CLEARLY_SHORTER * abs(portal.right_at - portal.left_at) + 1e-9

        def cross(edge: int, portal: _Portal, trail: _Trail | None) -> None:
            middle = [(a + b) / 2 for a, b in zip(self._point(portal.left), self._point(portal.right), strict=True)]
            to_middle = portal.funnel.reach((portal.left_at + portal.right_at) / 2).distance
            twin = self._ring[edge]
            while twin != edge:
                if improves(twin, portal, to_middle):
                    cost = to_middle + haste * math.dist(middle, goal.point)
                    heapq.heappush(queue, (cost, next(tickets), to_middle, portal, _Trail(edge, twin, trail)))
                twin = self._ring[twin]

        for edge in range(3 * start.triangle, 3 * start.triangle + 3):
            cross(edge, self._first_portal(start, edge), None)
        while queue:
            if haste == 1 and len(shortest) > _EDGES_SEARCHED_WITH_CARE:
                haste = _HASTE
                queue[:] = sorted((way[2] + haste * (way[0] - way[2]), *way[1:]) for way in queue)
            cost, _, to_middle, portal, trail = heapq.heappop(queue)
            # No way through an edge beats the one through its middle by more than the edge's length.
            if cost - abs(portal.right_at - portal.left_at) >= best:
                continue
            if trail.entered // 3 == goal.triangle:
                if (length := self._arrive(portal, goal).distance) < best:
                    best, best_trail = length, trail
            elif improves(trail.entered, portal, to_middle):
                left, middle, right = distances = _distances(portal, to_middle)
                known = shortest.get(trail.entered, distances)
                shortest[trail.entered] = min(left, known[0]), min(middle, known[1]), min(right, known[2])
                for edge in (_next(trail.entered), _next(_next(trail.entered))):
                    if self._ring[edge] != edge:
                        cross(edge, self._next_portal(portal, edge), trail)
        strip = []
        while best_trail:
            strip.append((best_trail.left_by, best_trail.entered))
            best_trail = best_trail.before
        return strip[::-1] or None

    def _cut_corners(
        self, strip: list[Crossing], portals: list[_Portal], waypoints: list[Waypoint]
    ) -> list[Crossing] | None:
        """Leads the strip round the other side of each vertex that bends the line though it is no obstacle."""
        shorter: list[Crossing] = []
        done = 0
        for before, bend, after in zip(waypoints, waypoints[1:], waypoints[2:], strict=False):
            if bend.step < done:
                continue
            end = bend.step
            while end < len(portals) and bend.vertex in portals[end][:2]:
                end += 1
            passed = strip[bend.step : end]
            if (other_way := self._round_the_back(bend.vertex, passed[0][0], passed[-1][1] // 3)) is None:
                continue
            fan = {edge // 3 for crossing in passed + other_way for edge in crossing}
            full_angle = sum(self._angle(triangle, bend.vertex) for triangle in fan)
            bent_by = abs(cmath.phase((after.at - bend.at) * (bend.at - before.at).conjugate()))
            if full_angle - (math.pi + bent_by) < math.pi - 1e-7:
                shorter += strip[done : bend.step] + other_way
                done = end
        return shorter + strip[done:] if done else None

    def _round_the_back(self, vertex: int, edge: int, target: int) -> list[Crossing] | None:
        """From the triangle of `edge` round `vertex`, away from that edge, to `target`. None if a border is met."""
        crossings: list[Crossing] = []
        seen = set()
        while edge // 3 != target:
            leaving = _next(_next(edge)) if self._corners[edge] == vertex else _next(edge)
            edge = self._ring[leaving]
            if edge == leaving or edge // 3 in seen:
                return None
            seen.add(edge // 3)
            crossings.append((leaving, edge))
        return crossings

    def _crossing_points(self, portals: list[_Portal], waypoints: list[Waypoint]) -> Iterator[Point]:
        for a, b in itertools.pairwise(waypoints):
            for portal in portals[a.step : b.step]:
                if a.vertex in portal[:2]:
                    yield self._point(a.vertex)
                    continue
                left, right = turn(a.at, b.at, portal.left_at), turn(a.at, b.at, portal.right_at)
                share = min(max(left / (left - right), 0), 1) if left != right else 0.5
                ends = zip(self._point(portal.left), self._point(portal.right), strict=True)
                yield [p + (q - p) * share for p, q in ends]

    def _unfold(self, start: Spot, strip: list[Crossing]) -> list[_Portal]:
        portals = [self._first_portal(start, strip[0][0])]
        for edge, _ in strip[1:]:
            portals.append(self._next_portal(portals[-1], edge))
        return portals

    def _first_portal(self, start: Spot, edge: int) -> _Portal:
        left, right = self._corners[edge], self._corners[_next(edge)]
        width = complex(math.dist(self._point(left), self._point(right)))
        behind = _beside(self._point(left), self._point(right), start.point).conjugate()
        funnel = Funnel(Waypoint(behind, 0, None)).extended(LEFT, 0j, left).extended(RIGHT, width, right)
        return _Portal(left, right, 0j, width, funnel, 0)

    def _next_portal(self, portal: _Portal, edge: int) -> _Portal:
        """`edge` is another side of the triangle beyond `portal`."""
        left, right, left_at, right_at, funnel, step = portal
        kept, new = self._corners[edge], self._corners[_next(edge)]
        if new in (left, right):
            kept, new = new, kept
        at = self._beyond(portal, self._point(new))
        if kept == left:
            return _Portal(left, new, left_at, at, funnel.extended(RIGHT, at, new, step + 1), step + 1)
        return _Portal(new, right, at, right_at, funnel.extended(LEFT, at, new, step + 1), step + 1)

    def _arrive(self, portal: _Portal, goal: Spot) -> Waypoint:
        return portal.funnel.reach(self._beyond(portal, goal.point), portal.step + 1)

    def _beyond(self, portal: _Portal, point: Point) -> complex:
        along = portal.right_at - portal.left_at
        direction = along / abs(along) if along else 1
        return portal.left_at + direction * _beside(self._point(portal.left), self._point(portal.right), point)

    def _angle(self, triangle: int, vertex: int) -> float:
        a, b = (other for other in self._corners[3 * triangle : 3 * triangle + 3] if other != vertex)
        return cmath.phase(_beside(self._point(vertex), self._point(a), self._point(b)))

    def _point(self, vertex: int) -> Point:
        coordinates, first = self._coordinates, 3 * vertex
        return coordinates[first], coordinates[first + 1], coordinates[first + 2]


def _next(edge: int) -> int:
    return edge - 2 if edge % 3 == 2 else edge + 1


def _distances(portal: _Portal, to_middle: float) -> tuple[float, float, float]:
    """To an edge's lower-numbered vertex, to its middle, and to its other vertex."""
    apex, left, right = portal.funnel
    to_left, to_right = (left[-1] if left else apex).distance, (right[-1] if right else apex).distance
    return (to_left, to_middle, to_right) if portal.left < portal.right else (to_right, to_middle, to_left)


def _beside(start: Point, end: Point, point: Point) -> complex:
    """How far a point is along the line from `start` to `end`, and how far off it."""
    x, y, z = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    u, v, w = point[0] - start[0], point[1] - start[1], point[2] - start[2]
    if not (length := math.hypot(x, y, z)):
        return 1j * math.hypot(u, v, w)
    return complex(x * u + y * v + z * w, math.hypot(y * w - z * v, z * u - x * w, x * v - y * u)) / length


def _without_loops(first_triangle: int, strip: list[Crossing]) -> list[Crossing]:
    kept: list[Crossing] = []
    places = {first_triangle: 0}  # how many crossings lead to each triangle
    for leaving, entering in strip:
        if kept and kept[-1][1] == leaving:  # in and out by one edge
            del places[leaving // 3]
            leaving = kept.pop()[0]
        if (place := places.get(entering // 3)) is None:
            kept.append((leaving, entering))
            places[entering // 3] = len(kept)
        else:
            while len(kept) > place:
                del places[kept.pop()[1] // 3]
    return kept
