"""Comparing a simplified surface with its source: fitting its normals and colours, and measuring its error."""

from typing import NamedTuple

import numpy as np

from engine.baking.lod.rays import Hits, RayTarget
from engine.baking.lod.surface import Surface, dots, lengths, sums_by
from engine.core.arrays import Bools, Floats, Ints, normalized
from engine.scene.geometry.distance import distances_to

# A change of shade is no distance. It counts as this share of the width of the triangle that it is spread over.
NORMAL_SHARE, PAINT_SHARE = 0.5, 1.0
_FACET_SHARE = 3.0  # steps between facets catch the eye more than a smooth change does
_QUANTILE = 0.98  # leaves out the rays that landed across a seam
_EXACT_POINTS, _EXACT_PAIRS, _EXACT_ROUNDS = 16, 1 << 15, 6
_MOST_MEASURED_PAIRS = 1 << 20
_FITTING_ROUNDS, _FITTING_STEP = 6, 0.6


class Fit(NamedTuple):
    """The arrays have a row for each of the surface's vertices."""

    normals: Floats
    colors: Floats
    error: float


class SampledFit(NamedTuple):
    positions: Floats  # these three have a row for each of the surface's vertices
    normals: Floats
    colors: Floats
    errors: Floats  # of each triangle
    homes: Ints  # the triangle that each sample lies over
    distances: Floats  # of each sample from the triangles, at most


def fit(surface: Surface, triangles: Ints, merged_into: Ints) -> Fit:
    """`merged_into` gives, for each vertex of the surface, the vertex of `triangles` that took its place."""
    sources = surface.used[merged_into[surface.used] != surface.used]  # the others are where they were
    points = surface.positions[sources]
    hits = _projected(surface, sources, triangles)
    moved = lengths(points - surface.positions[merged_into[sources]])
    distance = _largest_distance(points, surface.positions[triangles], np.minimum(hits.distances, moved))

    error = max(distance, _facet_error(surface))
    if not (matched := _matched(surface, triangles, sources, hits, distance)).any():
        return Fit(surface.normals, surface.colors, error)
    normals, colors, turns, slides = _fit_shades(surface, triangles, sources[matched], hits.where(matched))
    return Fit(normals, colors, max(error, float(np.quantile(np.maximum(turns, slides), _QUANTILE))))


def fit_to_samples(surface: Surface, triangles: Ints, cells: Ints, samples: Ints, nearby: Ints) -> SampledFit:
    """It also moves the smooth vertices, since chords between points on a hill all lie under it.

    `cells` has the cell of each triangle. `samples` are vertices of the source, and `nearby` has for each some vertices
    of `triangles` that lie round it.
    """
    points, hits = surface.positions.take(samples, axis=0), _projected(surface, samples, triangles)
    gaps = lengths(points[:, None] - surface.positions.take(nearby, axis=0))
    nearest = nearby[np.arange(len(nearby)), gaps.argmin(axis=1)]
    has_hit = (
        hits.distances <= lengths(points - surface.positions.take(nearest, axis=0)) + 1e-3 * surface.source_spacing
    )
    homes = np.where(has_hit, hits.triangles, surface.a_triangle_at(triangles)[nearest])
    positions, normals, colors = surface.positions, surface.normals, surface.colors
    errors = np.full(len(triangles), _facet_error(surface))
    if (matched := has_hit & _matched(surface, triangles, samples, hits, np.inf)).any():
        sources, found = samples[matched], hits.where(matched)
        positions = _fit_positions(surface, triangles, sources, found)
        normals, colors, turns, slides = _fit_shades(surface, triangles, sources, found)
        np.maximum.at(errors, found.triangles, slides.clip(0, np.quantile(slides, _QUANTILE)))
        # A cell switches alone, so the eye judges its shade as a whole.
        own, count = cells[found.triangles], int(cells.max()) + 1
        usual_turns = np.sqrt(np.bincount(own, turns**2, count) / np.bincount(own, minlength=count).clip(1))
        errors = np.maximum(errors, usual_turns[cells])

    distances = lengths(
        points - np.where(has_hit[:, None], hits.interpolated(positions, triangles), positions[nearest])
    )
    if len(missed := np.flatnonzero(~has_hit)):
        worst = missed[np.argsort(-distances[missed])[: _MOST_MEASURED_PAIRS // len(triangles) + 1]]
        distances[worst] = distances_to(positions[triangles], points[worst])
    np.maximum.at(errors, homes, distances.astype(np.float64))
    return SampledFit(positions, normals, colors, errors.astype(np.float32), homes, distances)


def _facet_error(surface: Surface) -> float:
    return min(_FACET_SHARE * surface.facet_turn, 1) * surface.source_spacing


def _matched(surface: Surface, triangles: Ints, sources: Ints, hits: Hits, distance: float) -> Bools:
    """Whose ray found the place that stands for it. No vertex is farther than `distance` from the triangles."""
    matched: Bools = hits.distances <= 2 * distance + 1e-3 * surface.widths(triangles).mean()
    matched &= dots(hits.interpolated(surface.normals, triangles), surface.normals[sources]) > 0
    matched &= surface.owners[triangles[hits.triangles, 0]] == surface.owners[sources]
    # A vertex of a seam lies between two triangles, and its ray may hit the one on the other side.
    matched &= ~surface.on_seam[sources]
    return matched


def _fit_positions(surface: Surface, triangles: Ints, sources: Ints, hits: Hits) -> Floats:
    """Each vertex moves along its normal, to midway between the highest and the lowest of the sources round it."""
    corners, count = triangles[hits.triangles], len(surface.points)
    heights = dots(
        surface.positions[sources] - hits.interpolated(surface.positions, triangles), surface.facings[sources]
    )
    shifts, is_free = np.zeros(count), ~(surface.on_border | surface.on_seam)
    for _ in range(_FITTING_ROUNDS):
        left = heights - dots(hits.weights, shifts[corners])
        pulls = hits.weights * (left**2)[:, None]  # the farthest count most
        sums, totals = (np.bincount(corners.ravel(), each.ravel(), count) for each in (pulls * left[:, None], pulls))
        shifts += _FITTING_STEP * is_free * sums / (totals + 0.1 * np.mean(left**2) + 1e-300)
    positions: Floats = (surface.positions + shifts[:, None] * surface.facings).astype(np.float32)
    return positions


def _fit_shades(surface: Surface, triangles: Ints, sources: Ints, hits: Hits) -> tuple[Floats, ...]:
    """The normals and the colours. Then for each source, the error of its normal, and of what is painted on it."""
    spread = surface.widths(triangles)[hits.triangles]

    def missed(values: Floats, kept: Floats | None = None) -> Floats:
        result: Floats = values[sources] - hits.interpolated(values if kept is None else kept, triangles)
        return result

    def filtered(values: Floats, groups: Ints, held: Bools) -> Floats:
        """Else the normal of one small bump would shade a whole large triangle."""
        corrections = _mean_round_corners(missed(values), hits, groups[triangles], len(groups))[groups]
        return (values + corrections * ~held[:, None]).astype(np.float32)

    normals, colors = normalized(filtered(surface.normals, surface.normal_groups, surface.on_border)), surface.colors
    turned = lengths(surface.normals[sources] - normalized(hits.interpolated(normals, triangles)))
    errors = []
    if colors.size:
        colors = filtered(colors, surface.vertices, surface.on_border | surface.on_seam).clip(0, 1)
        errors.append(PAINT_SHARE * lengths(missed(surface.colors, colors)) * spread)
    errors += [PAINT_SHARE * lengths(missed(surface.skin)) * spread, lengths(missed(surface.morph))]
    corners = triangles[hits.triangles]
    errors += [_slides(missed(uvs), uvs[corners], surface.positions[corners]) for uvs in surface.uv_sets]
    return normals, colors, NORMAL_SHARE * turned * spread, np.max(errors, axis=0)


def _projected(surface: Surface, sources: Ints, triangles: Ints) -> Hits:
    """Where vertices meet the simplified surface, along their normals in whichever direction is nearer."""
    target = RayTarget(surface.positions, triangles)
    points, normals = surface.positions[sources], surface.facings[sources]
    lead = np.float32(1e-5)  # so that a vertex that lies in the surface hits it
    outwards, inwards = (target.cast(points - lead * way, way) for way in (normals, -normals))
    out = outwards.distances < inwards.distances
    return Hits(
        np.where(out, outwards.triangles, inwards.triangles),
        np.abs(np.minimum(outwards.distances, inwards.distances) - lead),
        np.where(out[:, None], outwards.weights, inwards.weights),
    )


def _largest_distance(points: Floats, corners: Floats, upper_bounds: Floats) -> float:
    """From any of the points to the triangles. Only the points whose bounds are the highest are measured exactly."""
    order, batch = np.argsort(-upper_bounds), max(_EXACT_POINTS, _EXACT_PAIRS // len(corners))
    largest, done = 0.0, 0
    for _ in range(_EXACT_ROUNDS):
        largest = max(largest, float(distances_to(corners, points[order[done : done + batch]]).max()))
        done += batch
        if done >= len(order) or upper_bounds[order[done]] <= 1.1 * largest:
            break
        batch *= 2
    return max(largest, float(upper_bounds[order[done]])) if done < len(order) else largest


def _mean_round_corners(values: Floats, hits: Hits, corners: Ints, count: int) -> Floats:
    """Spread a value at each hit over the corners of its triangle."""
    owners = corners[hits.triangles].ravel()
    shares = (hits.weights[:, :, None] * values[:, None]).reshape(len(owners), -1)
    return sums_by(owners, shares, count) / np.maximum(np.bincount(owners, hits.weights.ravel(), count), 1)[:, None]


def _slides(uv_offsets: Floats, uv_corners: Floats, corners: Floats) -> Floats:
    """How far the texture has moved over each triangle."""
    (au, av), (bu, bv) = (uv_corners[:, 1] - uv_corners[:, 0]).T, (uv_corners[:, 2] - uv_corners[:, 0]).T
    (u, v), area = uv_offsets.T, au * bv - av * bu
    weights = (
        np.stack([u * bv - v * bu, v * au - u * av], axis=1) / np.where(np.abs(area) > 1e-20, area, np.inf)[:, None]
    )
    slides = lengths(np.einsum("nc,nci->ni", weights, corners[:, 1:] - corners[:, :1]))
    return np.where(np.abs(weights).sum(axis=1) < 1, slides, 0)  # a longer jump is across a seam
