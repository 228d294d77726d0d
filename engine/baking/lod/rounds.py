"""Making a hierarchy. Each round cuts the surface into cells, and simplifies each within its border.

The next round has fewer cells and so cuts elsewhere, and no border stays fine for long.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from engine.baking.cache import Arrays
from engine.baking.lod.cells import NO_CELL, cut
from engine.baking.lod.collapse import collapse
from engine.baking.lod.fitting import fit_to_samples
from engine.baking.lod.simplify import WORTHWHILE_SHARE, Advance, priced_attributes, slides_of
from engine.baking.lod.surface import Surface
from engine.core.arrays import Floats, Ints, run_starts
from engine.scene.mesh import Mesh

_CELL_TRIANGLES = 704  # smaller cells follow the distance more closely, and have more border
_CELLS_AT_ONCE = 22
_KEPT_SHARE = 0.33  # of the triangles that the borders do not need
_NORMAL_PRICE = 0.3  # of the usual one, since the normals are fitted afterwards to the source's
_SAMPLES_A_TRIANGLE = 3  # of the source's vertices, against which errors are measured


class _Front(NamedTuple):
    """The triangles that nothing has replaced yet. Each array has a row for each."""

    vertices: Ints  # of the surface
    stored: Ints  # the same corners, in the hierarchy's mesh
    levels: Ints
    errors: Floats
    made_by: Ints

    def take(self, chosen: Ints) -> "_Front":
        return _Front._make(column.take(chosen, axis=0) for column in self)


class _Samples(NamedTuple):
    vertices: Ints  # of the surface
    homes: Ints  # the triangle that each lies over


class Rounds:
    """`run` gives the clusters, and the vertices that they add to the mesh's. It gives none if nothing simplifies."""

    def __init__(self, mesh: Mesh) -> None:
        self._mesh, self._source = mesh, Surface([mesh])
        self._slides = slides_of(self._source)
        self._fitted = {name: getattr(self._source, name).copy() for name in ("positions", "normals", "colors")}
        self._stored: dict[str, list[Any]] = defaultdict(list)
        self._vertex_count, self._cell_count = len(mesh.positions), 0
        self._random = np.random.default_rng(0)

    def run(self, advance: Advance) -> Arrays:
        source, total = self._source, len(self._source.triangles)
        front = _unsimplified(source.triangles, self._mesh.triangles[source.has_area])
        samples, done = _Samples(source.used, source.a_triangle_at(source.triangles)[source.used]), 0
        for level in count(1):
            before, results = len(front.levels), []
            for block, cells, own in self._blocks(front, samples):
                advance(min(done * (1 - _KEPT_SHARE) / total, 1))
                results.append(self._simplified(block, cells, own, level) or (block, own))
                done += len(cells)
            if not self._cell_count:
                return {}
            front, samples = _joined(results)
            if len(front.levels) > WORTHWHILE_SHARE * before:
                break
        for block, cells, _ in self._blocks(front, samples):
            self._store_clusters(block, cells, is_replaced=False)
        if len(flat := self._mesh.triangles[~source.has_area]):  # a vertex shader may unfold them
            self._store_clusters(_unsimplified(flat, flat), np.zeros(len(flat), int), is_replaced=False)
        return {name: np.concatenate(parts) for name, parts in self._stored.items()}

    def _blocks(self, front: _Front, samples: _Samples) -> Iterator[tuple[_Front, Ints, _Samples]]:
        """A few neighbouring cells at a time: their triangles, the cell of each, and the samples over them."""
        if not len(front.levels):
            return
        a, b, c = (self._source.positions.take(corners, axis=0) for corners in front.vertices.T)
        order, edges = cut(a + b + c, _CELL_TRIANGLES)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        by_home = np.argsort(homes := places.take(samples.homes))
        homes, vertices = homes.take(by_home), samples.vertices.take(by_home)
        for first in range(0, len(edges) - 1, _CELLS_AT_ONCE):
            own = edges[first : first + _CELLS_AT_ONCE + 1]
            over = slice(*homes.searchsorted(own[[0, -1]]))
            cells = np.arange(len(own) - 1).repeat(np.diff(own))
            yield front.take(order[own[0] : own[-1]]), cells, _Samples(vertices[over], homes[over] - own[0])

    def _simplified(self, block: _Front, cells: Ints, samples: _Samples, level: int) -> tuple[_Front, _Samples] | None:
        source, size = self._source, len(self._source.points)
        # Each cell has vertices of its own, which makes its border an open one, and those never change.
        keys, triangles = np.unique(cells[:, None] * size + block.vertices, return_inverse=True)
        (cell_of, vertices), triangles = np.divmod(keys, size), triangles.reshape(-1, 3)
        members = np.append(vertices, samples.vertices)
        points = np.unique(cell_of * size + source.points[vertices], return_inverse=True)[1]
        surface = source.part(members, np.append(points, len(points) + np.arange(len(samples.vertices))), triangles)
        for name, values in self._fitted.items():
            getattr(surface, name)[: len(vertices)] = values.take(vertices, axis=0)

        floor = surface.fewest_triangles
        if (wanted := floor + int(_KEPT_SHARE * (len(triangles) - floor))) > WORTHWHILE_SHARE * len(triangles):
            return None
        normals, slides = _NORMAL_PRICE * surface.normals, self._slides.take(members, axis=0)
        attributes = priced_attributes(surface, triangles, normals, surface.colors, slides, _KEPT_SHARE)
        fewer, merged_into = collapse(surface, attributes, triangles, wanted, int(0.7 * len(triangles)))
        if len(fewer) > WORTHWHILE_SHARE * len(triangles):
            return None

        sampled = np.arange(len(vertices), len(members))
        made_by = cell_of[fewer[:, 0]]
        fit = fit_to_samples(surface, fewer, made_by, sampled, merged_into[triangles[samples.homes]])
        kept = np.flatnonzero(np.bincount(fewer.ravel()))
        for name, values in self._fitted.items():
            values[vertices[kept]] = getattr(fit, name)[kept]
        made_by += self._cell_count
        self._store_clusters(block, cells, is_replaced=True)
        stored = self._store_vertices(vertices[kept]) + kept.searchsorted(fewer)
        chosen = self._thinned(fit.distances, len(fewer))
        front = _Front(vertices[fewer], stored, np.full(len(fewer), level), fit.errors, made_by)
        return front, _Samples(samples.vertices[chosen], fit.homes[chosen])

    def _thinned(self, errors: Floats, triangle_count: int) -> Ints:
        """The samples for the next round. Those that stand out are the likeliest to do so again."""
        odds = self._random.random(len(errors)) * (errors + errors.mean())
        return np.argsort(-odds)[: _SAMPLES_A_TRIANGLE * triangle_count]

    def _store_vertices(self, vertices: Ints) -> int:
        """As they are now fitted. It returns the number of the first."""
        source, (positions, normals, colors) = self._source, (each[vertices] for each in self._fitted.values())
        # A vertex that has not moved must come back exactly, or it would leave a crack.
        shifts = (source.unit * (positions - source.positions[vertices])).astype(np.float32)
        self._store(sources=vertices.astype(np.uint32), shifts=shifts, normals=normals, colors=colors)
        self._vertex_count += len(vertices)
        return self._vertex_count - len(vertices)

    def _store_clusters(self, block: _Front, cells: Ints, *, is_replaced: bool) -> None:
        order = np.argsort(keys := cells * (self._cell_count + 1) + block.made_by, kind="stable")
        block, starts, unit = block.take(order), run_starts(keys[order]), self._source.unit
        areas = self._source.widths(block.vertices).astype(np.float64) ** 2
        self._store(
            triangles=block.stored.astype(np.uint32),
            counts=np.diff(starts, append=len(order)),
            levels=block.levels[starts],
            errors=unit * np.maximum.reduceat(block.errors, starts),
            spacings=unit * np.sqrt(np.add.reduceat(areas**2, starts) / np.add.reduceat(areas + 1e-300, starts)),
            made_by=block.made_by[starts],
            replaced_by=self._cell_count + cells[order[starts]] if is_replaced else np.full(len(starts), NO_CELL),
        )
        self._cell_count += is_replaced * (int(cells[-1]) + 1)

    def _store(self, **arrays: Floats | Ints) -> None:
        for name, array in arrays.items():
            self._stored[name].append(array)


def _unsimplified(vertices: Ints, stored: Ints) -> _Front:
    size = len(vertices)
    return _Front(vertices, stored, np.zeros(size, np.int8), np.zeros(size, np.float32), np.full(size, NO_CELL))


def _joined(blocks: list[tuple[_Front, _Samples]]) -> tuple[_Front, _Samples]:
    fronts, samples = zip(*blocks, strict=True)
    firsts = np.cumsum([0, *(len(front.levels) for front in fronts)])
    homes = [each.homes + first for each, first in zip(samples, firsts, strict=False)]
    front = _Front(*map(np.concatenate, zip(*fronts, strict=True)))
    return front, _Samples(np.concatenate([each.vertices for each in samples]), np.concatenate(homes))
