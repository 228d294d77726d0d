"""The steps of a build, from triangles to spans on a grid and back to a few triangles."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Bools, Floats, normalized
from engine.navmesh.build.agent import Agent
from engine.navmesh.build.clearance import clearances
from engine.navmesh.build.contours import Rims, trace
from engine.navmesh.build.floor import HEIGHT_ERROR, WalkableFloor
from engine.navmesh.build.grid import Grid, linked_parts
from engine.navmesh.build.meshing import fill
from engine.navmesh.build.regions import find_regions
from engine.navmesh.build.spans import Spans, find_spans, ramped, sorted_fragments
from engine.navmesh.build.surfaces import BuildError, Surfaces
from engine.navmesh.build.water import span_kinds
from engine.navmesh.mesh import DECIMALS

MAX_CELLS = 20_000_000
_COMFORTABLE_CELLS = 3_000_000
_CLEARANCE_SLACK = 0.2  # in cells: about as many doorways of the agent's very width stay open as close
_LEAST_ISLAND_CELLS = 16


def build_floor(
    surfaces: Surfaces, agent: Agent, *, cell: float | None = None, visited: Sequence[ArrayLike] = ()
) -> WalkableFloor:
    """Raises BuildError when there is no floor, or too much of it. It touches no scene, so any thread may run it.

    `visited` are points where an agent is known to stand. The floor under them counts, whichever way it faces.
    """
    corners = surfaces.solid_corners()
    crosses = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    has_area = crosses.any(axis=1)
    if not has_area.any():
        raise BuildError("no walkable floor: nothing in the level collides; check `collide` in material.xml")
    corners, crosses = corners[has_area], crosses[has_area]
    cell = _checked_cell(corners, crosses, agent, cell)
    grid = Grid.around(corners.min(axis=(0, 1)), corners.max(axis=(0, 1)), cell)

    fragments = sorted_fragments(grid.from_world(corners), grid)
    whole = find_spans(fragments, normalized(crosses), grid, agent)
    margins = clearances(whole, fragments, grid, agent) - agent.radius / cell
    del fragments
    whole = dataclasses.replace(whole, floors=ramped(whole, agent, grid))
    kept = (margins >= -_CLEARANCE_SLACK) & _has_floor_all_round(whole)
    if kept.any():
        kept[kept] = _on_real_islands(
            whole.only(kept), grid.from_world(np.array(visited, np.float64).reshape(-1, 3)), grid, agent
        )
    if not kept.any():
        raise BuildError(f"no walkable floor for {agent}; check the level's scale, and its up axis (--up)")

    spans, height_error = whole.only(kept), HEIGHT_ERROR * agent.height
    kinds = span_kinds(spans, grid.from_world(surfaces.water_corners()), grid, agent)
    regions = find_regions(spans, kinds, grid, agent)
    outline = trace(spans, regions, Rims(whole, np.flatnonzero(kept), margins), grid, 0.8 * height_error)
    points, triangles, triangle_regions = fill(outline, spans, regions, grid, height_error)

    region_kinds = np.empty(int(regions.max()) + 1, np.int8)
    region_kinds[regions] = kinds
    order = np.argsort(region_kinds[triangle_regions], kind="stable")
    positions = grid.to_world(points).round(DECIMALS) + 0.0
    floor = WalkableFloor(positions, triangles[order], region_kinds[triangle_regions[order]], agent, cell)
    return floor.only(np.ones(len(triangles), bool))


def _checked_cell(corners: Floats, crosses: Floats, agent: Agent, cell: float | None) -> float:
    """With none given, a quarter of the radius; in a large level more, but never more than the agent is wide."""
    area = float(np.abs(crosses[:, 1]).sum()) / 2
    length = float(np.ptp(corners[:, :, ::2], axis=1).sum())  # a triangle's edges touch cells even where it has no area
    if cell is None:
        width = max(2 * agent.radius, agent.height / 4)
        comfortable = (length + math.sqrt(length**2 + 4 * area * _COMFORTABLE_CELLS)) / (2 * _COMFORTABLE_CELLS)
        cell = min(max(width / 8, comfortable), width)
    count = area / cell**2 + length / cell
    if count > MAX_CELLS or np.ptp(corners[:, :, ::2], axis=(0, 1)).max() / cell > MAX_CELLS:
        cause = (
            f"the colliding surfaces cover {count:,.0f} cells of {cell:.3g}"
            if count > MAX_CELLS
            else "the level is too wide"
        )
        remedy = 'give the agent in the level\'s units, raise --cell, or give far scenery collide="false"'
        raise BuildError(f"{cause}, over the limit of {MAX_CELLS:,} cells; {remedy}")
    return cell


def _has_floor_all_round(spans: Spans) -> Bools:
    """Whether the eight cells round a span are linked to it, and agree on which storey they mean."""
    links = spans.links
    surrounded: Bools = links.min(axis=0) >= 0
    for direction in range(4):
        turned = (direction + 1) % 4
        diagonal = links[turned][links[direction]]
        surrounded &= (diagonal >= 0) & (diagonal == links[direction][links[turned]])
    return surrounded


def _on_real_islands(spans: Spans, visited: Floats, grid: Grid, agent: Agent) -> Bools:
    """Leaves out specks, and the backs of ceilings. Where most floors face down, their winding means nothing."""
    islands = linked_parts(spans.links, np.ones(len(spans), bool))
    sizes, facing_up = np.bincount(islands), np.bincount(islands, spans.face_up)
    is_real = (facing_up > 0.05 * sizes) | (facing_up.sum() < 0.25 * len(spans))
    for point, column in zip(visited, grid.columns_at(visited[:, ::2]), strict=True):
        below = np.flatnonzero((spans.columns == column) & (spans.floors <= point[1] + agent.step))
        is_real[islands[below[-1:]]] = True
    real: Bools = (is_real & (sizes >= _LEAST_ISLAND_CELLS))[islands]
    return real
