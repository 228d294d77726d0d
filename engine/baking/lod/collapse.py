"""Simplifying by half-edge collapses, many at once.

A collapse moves a point onto a neighbour, so the vertices that are left are some of the source's own, with every
attribute intact. Each pass takes the cheaper collapses, no two of them neighbours, and is a few vector operations.
"""

from typing import NamedTuple

import numpy as np

from engine.baking.lod.cells import compacted
from engine.baking.lod.quadrics import add_walls, surface_quadrics, vertex_terms
from engine.baking.lod.surface import Surface, dots
from engine.core.arrays import Bools, Floats, Ints, normalized

_CHEAP_SHARE = 0.5  # of the points that could move, those that a pass considers
_PRICE_SPREAD, _STEEP_RISE = 4, 16
_LEAST_COSINE = 0.4  # between a triangle's normal before a collapse and after
_EVENNESS = 1e-5  # a price on length, so that flat ground gets even triangles
_CHOOSING_ROUNDS = 3
_MOST_PASSES = 40
_PRICES_AT_ONCE = 1024  # so that their rows stay in the cache


class _HalfEdges(NamedTuple):
    """Three for each triangle. Each runs from a corner to the next, and faces the third."""

    start: Ints  # points
    end: Ints
    third: Ints
    start_vertex: Ints
    end_vertex: Ints
    third_vertex: Ints
    twin: Ints  # the one that runs the other way; -1 on a border, and where more than two triangles meet
    sorted_keys: Ints


def collapse(surface: Surface, attributes: Floats, triangles: Ints, wanted: int, enough: int) -> tuple[Ints, Ints]:
    """At most about `wanted` triangles where the rules allow it, and the vertex that each vertex was merged into.

    It stops sooner where the error would leap, once no more than `enough` are left.
    `attributes` are in units of length. A point on a border never
    moves, and one on a seam moves only along the seam.
    """
    used, corners = compacted(triangles)
    state = _Collapser(surface, used, attributes[used], corners)
    for _ in range(_MOST_PASSES):
        excess = len(state.triangles) - wanted
        if excess <= wanted // 20 or not state.run_pass((excess + 1) // 2, may_stop=len(state.triangles) <= enough):
            break
    merged_into = np.arange(len(attributes))
    merged_into[used] = used[state.merged_into]
    return used[state.triangles], merged_into


class _Collapser:
    def __init__(self, surface: Surface, vertices: Ints, attributes: Floats, triangles: Ints) -> None:
        positions, points = surface.positions[vertices], surface.points[vertices]
        self._facings = surface.facings[vertices]
        self.triangles = triangles
        self.merged_into = np.arange(len(positions))
        _, first, self._points = np.unique(points, return_index=True, return_inverse=True)
        self._count = len(first)
        self._places = positions[first]
        self._paid = 0.0  # the highest price so far
        self._random = np.random.default_rng(0)
        self._refused = np.zeros(triangles.size, bool)  # half-edges, until something changes round them

        positions, attributes = positions.astype(np.float64), attributes - attributes.mean(axis=0, dtype=np.float64)
        self._terms = vertex_terms(positions, attributes)
        self._quadrics = surface_quadrics(positions, attributes, triangles)
        edges = self._half_edges()
        on_seam = (edges.twin >= 0) & (edges.start_vertex != edges.end_vertex[edges.twin])
        on_seam &= edges.end_vertex != edges.start_vertex[edges.twin]
        seams = np.stack([edges.start_vertex, edges.end_vertex, edges.third_vertex], axis=1)[on_seam]
        add_walls(self._quadrics, positions, seams)

    def run_pass(self, most: int, may_stop: bool) -> bool:
        """Make at most that many collapses. False when none is left, or with `may_stop` when the rest cost far more."""
        edges = self._half_edges()
        candidates = self._allowed(edges).nonzero()[0]
        if not len(candidates):
            return False
        prices = self._prices(edges, candidates)
        cheapest = np.full(self._count, np.inf)
        np.minimum.at(cheapest, edges.start[candidates], prices)
        is_best = prices == cheapest[edges.start[candidates]]
        moves = np.full(self._count, -1)  # for each point, the half-edge along which it would go
        moves[edges.start[candidates[is_best]]] = candidates[is_best]

        movers = (moves >= 0).nonzero()[0]
        considered = min(int(_CHEAP_SHARE * len(movers)), 3 * most - 1)
        usual, dearest = np.partition(cheapest[movers], [considered // 3, considered])[[considered // 3, considered]]
        if may_stop and usual > _STEEP_RISE * self._paid:
            return False
        moves[cheapest > min(dearest, max(_PRICE_SPREAD * usual, self._paid))] = -1
        faulty = self._faulty(edges, moves)
        self._refused[moves[faulty]] = True
        moves[faulty] = -1
        chosen = self._apart(edges, moves, cheapest)
        chosen = chosen[np.argsort(cheapest[chosen])[:most]]
        self._paid = cheapest[chosen].max(initial=self._paid)
        self._apply(edges, moves[chosen])
        return True

    def _half_edges(self) -> _HalfEdges:
        corners = self._points[self.triangles]
        start, end = corners.ravel(), corners[:, [1, 2, 0]].ravel()
        bits = len(start).bit_length()
        packed = self._keys(start, end) << bits | np.arange(len(start))
        packed.sort()  # much quicker than argsort
        keys, order = packed >> bits, packed & (1 << bits) - 1
        same = np.concatenate([[False], keys[1:] == keys[:-1], [False]])
        pairs = (same[1:-1] & ~same[:-2] & ~same[2:]).nonzero()[0]
        first, second = order[pairs], order[pairs + 1]
        opposed = start[first] != start[second]
        twin = np.full(len(keys), -1)
        twin[first[opposed]], twin[second[opposed]] = second[opposed], first[opposed]
        vertices = self.triangles.ravel(), self.triangles[:, [1, 2, 0]].ravel(), self.triangles[:, [2, 0, 1]].ravel()
        return _HalfEdges(start, end, corners[:, [2, 0, 1]].ravel(), *vertices, twin, keys)

    def _keys(self, a: Ints, b: Ints) -> Ints:
        result: Ints = np.minimum(a, b) * self._count + np.maximum(a, b)
        return result

    def _allowed(self, edges: _HalfEdges) -> Bools:
        is_open = edges.twin < 0
        locked = np.zeros(self._count, bool)
        locked[edges.start[is_open]] = locked[edges.end[is_open]] = True
        splits_at_start = edges.start_vertex != edges.end_vertex[edges.twin]
        splits_at_end = edges.end_vertex != edges.start_vertex[edges.twin]
        seams = np.bincount(edges.start[splits_at_start], minlength=self._count)[edges.start]
        # Every vertex of the point must have one on its own side to go to.
        fits = np.where(splits_at_start, (seams == 2) & splits_at_end, (seams == 0) & ~splits_at_end)
        result: Bools = fits & ~locked[edges.start] & ~self._refused
        return result

    def _prices(self, edges: _HalfEdges, chosen: Ints) -> Floats:
        """The mean squared error over the surface that the moving point stands for."""
        sources, twins = edges.start_vertex[chosen], edges.twin[chosen]
        errors, targets = np.empty(len(chosen)), edges.end_vertex[chosen]
        for first in range(0, len(chosen), _PRICES_AT_ONCE):
            part = slice(first, first + _PRICES_AT_ONCE)
            errors[part] = dots(self._quadrics.take(sources[part], axis=0), self._terms.take(targets[part], axis=0))
        areas = self._quadrics[sources, -1]
        on_seam = (sources != edges.end_vertex[twins]).nonzero()[0]
        other_sides = self._quadrics[edges.end_vertex[twins[on_seam]]]
        errors[on_seam] += dots(other_sides, self._terms[edges.start_vertex[twins[on_seam]]])
        areas[on_seam] += other_sides[:, -1]
        along = self._places.take(edges.end[chosen], axis=0) - self._places.take(edges.start[chosen], axis=0)
        result: Floats = np.abs(errors) / np.maximum(areas, 1e-150) + _EVENNESS * dots(along, along)
        return result

    def _faulty(self, edges: _HalfEdges, moves: Ints) -> Bools:
        """The points whose move would turn a triangle over, or pinch the surface."""
        fan = (moves >= 0)[edges.start].nonzero()[0]
        start, end, third = edges.start[fan], edges.end[fan], edges.third[fan]
        target = edges.end[moves[start]]
        is_shared = self._are_joined(edges, target, end)
        is_pinched = np.bincount(start, is_shared, self._count) != 2
        valences = np.bincount(edges.start, minlength=self._count)
        is_pinched |= (valences <= 3) & (valences[edges.end[moves]] <= 3)  # a tetrahedron would go flat

        here, there, a, b = (self._places.take(points, axis=0) for points in (start, target, end, third))
        before, after = normalized(np.cross(a - here, b - here)), normalized(np.cross(a - there, b - there))
        # Small turns add up, so a triangle must also keep facing as the source does at its corners.
        ends, thirds = edges.end_vertex[fan], edges.third_vertex[fan]
        facing = normalized(self._facings.take(ends, axis=0) + self._facings.take(thirds, axis=0))
        turns = (dots(before, after) <= _LEAST_COSINE) & before.any(axis=1)
        turns |= dots(after, facing) < np.minimum(dots(before, facing) - 0.01, _LEAST_COSINE)
        turns &= (end != target) & (third != target)
        result: Bools = (moves >= 0) & (is_pinched | (np.bincount(start, turns, self._count) > 0))
        return result

    def _are_joined(self, edges: _HalfEdges, a: Ints, b: Ints) -> Bools:
        keys = self._keys(a, b)
        result: Bools = edges.sorted_keys.take(edges.sorted_keys.searchsorted(keys), mode="clip") == keys
        return result

    def _apart(self, edges: _HalfEdges, moves: Ints, prices: Floats) -> Ints:
        """Points that can all move at once: no two are neighbours, and no two would make the same edge."""
        waiting, chosen = moves >= 0, np.zeros(self._count, bool)
        # Prices vary smoothly, so that few are lower than all round them. Noise lets more through.
        ranks = np.log2(np.where(waiting, prices, 1) + 1e-300) + self._random.random(self._count)
        start, end = edges.start, edges.end
        for _ in range(_CHOOSING_ROUNDS):
            contested = waiting[start] & waiting[end]
            start, end = start[contested], end[contested]
            wins = waiting.copy()
            wins[start[ranks[start] >= ranks[end]]] = False
            chosen |= wins
            waiting &= ~wins
            waiting[end[wins[start]]] = False

        fan = chosen[edges.start].nonzero()[0]
        start, end = edges.start[fan], edges.end[fan]
        target = edges.end[moves[start]]
        is_new = (target != end) & ~self._are_joined(edges, target, end)
        keys = self._keys(target, end)[is_new]
        order = keys.argsort(kind="stable")
        chosen[start[is_new][order[1:][np.diff(keys[order]) == 0]]] = False
        return chosen.nonzero()[0]

    def _apply(self, edges: _HalfEdges, moves: Ints) -> None:
        twins = edges.twin[moves]
        goes_to = np.arange(len(self.merged_into))
        goes_to[edges.start_vertex[moves]] = edges.end_vertex[moves]
        goes_to[edges.end_vertex[twins]] = edges.start_vertex[twins]
        gone = (goes_to != np.arange(len(goes_to))).nonzero()[0]
        np.add.at(self._quadrics, goes_to[gone], self._quadrics[gone])
        self.merged_into = goes_to[self.merged_into]

        changed = np.zeros(self._count, bool)
        changed[edges.start[moves]] = True
        changed[edges.end[changed[edges.start]]] = True
        kept = np.ones(len(self.triangles), bool)
        kept[moves // 3] = kept[twins // 3] = False
        self._refused = (self._refused & ~changed[edges.start]).reshape(-1, 3)[kept].ravel()
        self.triangles = goes_to[self.triangles[kept]]
