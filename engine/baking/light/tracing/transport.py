"""Casts every probe's rays once, and records where they end. Lighting the level then needs only shadow rays."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.baking.light.inputs import Geometry
from engine.baking.light.tracing.basis import RAY_SETS, ray_sets
from engine.baking.light.tracing.grid import CORNERS, ProbeGrid
from engine.baking.light.tracing.misleading import Blend, Mistakes, misleading_probes
from engine.baking.light.tracing.near_field import trace_near_field
from engine.baking.light.tracing.patches import PatchFinder, PatchPlaces, PatchSet
from engine.baking.light.tracing.rays import batches
from engine.baking.light.tracing.reflections import ReflectionProbes, trace_reflections
from engine.baking.light.tracing.surfaces import Spots, Surfaces
from engine.baking.light.tracing.walls import Dividers, Edges, divide_cells, inspect_probes, trace_edges
from engine.baking.threads import in_parallel
from engine.core.arrays import Bools, Floats, Ints, Pixels

_RAY_BUDGET = 10_000_000
_FEWEST_RAYS, _MOST_RAYS = 128, 768


class Gather(NamedTuple):
    """Where the living probes' rays end. The probes are sorted by the set of rays that they cast."""

    probes: Ints
    set_starts: Ints
    patches: Ints  # (rays, probes); -1 for the sky
    tints: Pixels | None  # (rays, probes, 4), where some glass has a colour


class ProbeFacts(NamedTuple):
    alive: Bools
    openness: Floats  # the share of upward rays that reach the sky
    is_behind: Bools  # it lights the backs of faces, and their fronts only where no other can


class Transport(NamedTuple):
    """All that the geometry decides."""

    grid: ProbeGrid
    facts: ProbeFacts
    edges: Edges
    dividers: Dividers
    mistakes: Mistakes
    gather: Gather
    spots: Spots  # of the patches
    places: PatchPlaces
    patch_light: Blend
    near_field: Ints  # as `trace_near_field` gives it
    seams: Blend  # probes on the border with a coarser brick, which take its light so that no step shows
    reflections: ReflectionProbes


def trace_transport(
    geometry: Geometry, surfaces: Surfaces, grid: ProbeGrid, progress: Callable[[float], None]
) -> Transport:
    progress(0.05)
    alive, clearance, outside_shell, worth = inspect_probes(surfaces, grid)
    progress(0.1)
    edges = trace_edges(surfaces, grid, alive)
    dividers = divide_cells(surfaces, grid, alive, edges)
    patches = PatchSet(surfaces, grid)
    gather, openness = _gather(grid, alive, patches, lambda done: progress(0.15 + 0.7 * done))
    reflections = trace_reflections(geometry, surfaces, grid, np.where(alive, clearance, 0), openness, patches)
    progress(0.95)
    probes, weights, is_lost = patches.probe_weights(alive)
    patch_light, spots, places = Blend(np.arange(patches.count), probes, weights), patches.spots, patches.places
    near_field = trace_near_field(surfaces, grid, spots, PatchFinder(surfaces, grid, places), is_lost)
    given_up, mistakes = misleading_probes(surfaces, grid, dividers, spots, patch_light, is_lost, worth)
    facts, seams = ProbeFacts(alive, openness, outside_shell | alive & given_up), _seams(surfaces, grid, alive)
    return Transport(
        grid, facts, edges, dividers, mistakes, gather, spots, places, patch_light, near_field, seams, reflections
    )


def _gather(
    grid: ProbeGrid, alive: Bools, patches: PatchSet, progress: Callable[[float], None]
) -> tuple[Gather, Floats]:
    sets = (grid.probe_cells >> grid.probe_level[:, None] & 1) @ (1, 2, 4)
    probes = np.flatnonzero(alive)[np.argsort(sets[alive], kind="stable")].astype(np.int32)
    starts = np.searchsorted(sets[probes], np.arange(RAY_SETS + 1))
    rays = int(np.clip(_RAY_BUDGET // max(len(probes), 1), _FEWEST_RAYS, _MOST_RAYS))
    directions, work = ray_sets(rays), columns_by_set(starts, rays)
    ends, openness = np.zeros((rays, len(probes)), np.int32), np.zeros(len(alive), np.float32)
    tints = None
    cast = in_parallel(lambda job: patches.cast(probes[job[1]], directions[job[0]]), work)
    for done, ((ray_set, columns), landings) in enumerate(zip(work, cast, strict=True)):
        found = np.full((columns.stop - columns.start, rays), -1, np.int32)
        found.ravel()[landings.rays] = patches.add(landings)
        ends[:, columns] = found.T
        if landings.tints is not None:
            tints = np.zeros((*ends.shape, 4), np.uint8) if tints is None else tints
            tints[:, columns, :3] = (landings.tints * 255 + 0.5).reshape(-1, rays, 3).swapaxes(0, 1)
        openness[probes[columns]] = (found[:, directions[ray_set, :, 1] > 0] < 0).mean(axis=1)
        progress(done / len(work))
    return Gather(probes, starts, ends, tints), openness


def columns_by_set(starts: Ints, rays: int) -> list[tuple[int, slice]]:
    """Batches of probes that cast the same set of rays."""
    return [
        (ray_set, slice(start + rows.start, start + rows.stop))
        for ray_set, (start, end) in enumerate(zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True))
        for rows in batches(end - start, rays)
    ]


def _seams(surfaces: Surfaces, grid: ProbeGrid, alive: Bools) -> Blend:
    positions, nudges = grid.positions, ((CORNERS - 0.5) * 0.05 * grid.spacing).astype(np.float32)
    around = np.stack([grid.brick_level[grid.locate(positions + nudge).brick] for nudge in nudges], axis=1)
    rows = np.flatnonzero(alive & (around.max(axis=1) > grid.probe_level))
    probes, weights = grid.corners(grid.locate(positions[rows] + nudges[around[rows].argmax(axis=1)]))
    weights *= alive[probes] & (probes >= 0) & (weights > 0.03 / (1 << around[rows].max(axis=1))[:, None])
    row, corner = np.nonzero(weights)
    weights[row, corner] *= surfaces.tracer.sees(positions[rows[row]], positions[probes[row, corner]])
    kept = weights.sum(axis=1) > 0.2
    return Blend(rows[kept], probes[kept].clip(0), weights[kept] / weights[kept].sum(axis=1, keepdims=True))
