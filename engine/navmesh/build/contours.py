"""The borders of the regions, traced cell by cell."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints, run_starts
from engine.navmesh.build.grid import DIRECTIONS, Grid, connected
from engine.navmesh.build.simplify import Outline, room_to_move, simplified
from engine.navmesh.build.spans import Spans


@dataclass(frozen=True, eq=False)
class _Borders:
    """Each side of a span where its region ends, in order round each loop, with the region on the left."""

    spans: Ints
    directions: Ints
    loops: Ints
    following: Ints
    twins: Ints  # the same side as the region beyond it has it, or -1


@dataclass(frozen=True, eq=False)
class Rims:
    """Where the floor really ends between a span and the one beyond it, which was too near an obstacle."""

    whole: Spans  # with the spans that were too near
    rows: Ints  # of the kept spans in `whole`
    margins: Floats  # of `whole`: the clearance beyond the agent's radius

    def at(self, spans: Ints, directions: Ints) -> tuple[Floats, Floats]:
        """The share of the way to the next cell's centre, and the height there."""
        here = self.rows[spans]
        there = self.whole.links[directions, here]
        margin, floors = self.margins[here], self.whole.floors
        shares = (margin / np.maximum(margin - self.margins[there], 1e-3)).clip(0.15, 0.85)
        return shares, floors[here] + (floors[there] - floors[here]) * shares


def trace(spans: Spans, regions: Ints, rims: Rims, grid: Grid, height_error: float) -> Outline:
    borders = _borders(spans.links, regions)
    count, following, twins = len(borders.spans), borders.following, borders.twins
    here, there = borders.spans, spans.links[borders.directions, borders.spans]
    shares, heights = np.full(count, 0.5), (spans.floors[here] + spans.floors[there]) / 2
    shares[twins < 0], heights[twins < 0] = rims.at(here[twins < 0], borders.directions[twins < 0])
    centres = grid.centres(spans.columns[here])
    middles = np.insert(centres + DIRECTIONS[borders.directions] * shares[:, None], 1, heights, axis=1)

    # A chain is a run of sides with the same two regions. It ends at a junction, a cell corner that chains share.
    is_last = np.where(
        twins < 0, twins[following] >= 0, (twins[following] < 0) | (following[twins[following]] != twins)
    )
    paired = np.flatnonzero(twins >= 0)
    preceding = np.argsort(following)
    corners = connected(count, paired, preceding[twins[paired]])  # of each side's end
    lasts = np.flatnonzero(is_last)
    _, firsts, junction_of = np.unique(corners[lasts], return_index=True, return_inverse=True)
    junctions = np.zeros(count, np.int64)
    junctions[lasts] = count + junction_of
    ends = lasts[firsts]
    at_corner = (
        centres[ends] + (DIRECTIONS[borders.directions[ends]] + DIRECTIONS[(borders.directions[ends] + 1) % 4]) / 2
    )
    corner_heights = np.bincount(junction_of, heights[lasts]) / np.bincount(junction_of)
    points = np.concatenate([middles, np.insert(at_corner, 1, corner_heights, axis=1)])

    own = regions[here]
    beyond = np.where(twins >= 0, own[twins], -1)
    chains, chain_sides = [], []
    loop_starts = run_starts(borders.loops)
    for start, stop in zip(loop_starts.tolist(), [*loop_starts[1:].tolist(), count], strict=True):
        loop = np.arange(start, stop)
        if len(cuts := np.flatnonzero(is_last[start:stop])):
            runs = np.split(np.roll(loop, -cuts[0] - 1), cuts[1:] - cuts[0])
            found = [(run[0], [junctions[preceding[run[:1]]], run, junctions[run[-1:]]]) for run in runs]
        else:
            loop = np.roll(loop, -int(np.argmin(middles[start:stop, 0] + 0.9 * middles[start:stop, 2])))
            found = [(start, [loop, loop[:1]])]
        for side, parts in found:
            if beyond[side] < own[side]:  # of the two regions along a chain, one speaks for both
                chains.append(np.concatenate(parts))
                chain_sides.append((own[side], beyond[side]))

    room = room_to_move(middles, own, borders.loops)
    room[paired] = np.minimum(room[paired], room[twins[paired]])
    room = np.concatenate([room, np.full(len(ends), np.inf)])
    return simplified(points, room, chains, np.array(chain_sides), height_error)


def _borders(links: Ints, regions: Ints) -> _Borders:
    is_border = (links < 0) | (regions[links] != regions)
    spans, directions = np.nonzero(is_border.T)
    keys = spans * 4 + directions
    # At a side's end the border turns left round the span, runs straight on, or turns right round the cell beyond.
    ahead = (directions + 1) % 4
    next_span = links[ahead, spans].astype(np.int64)
    turns_left, runs_on = is_border[ahead, spans], is_border[directions, next_span]
    to_the_right = links[directions, next_span].astype(np.int64) * 4 + (directions + 3) % 4
    next_keys = np.where(turns_left, spans * 4 + ahead, np.where(runs_on, next_span * 4 + directions, to_the_right))
    following = np.searchsorted(keys, next_keys)
    beyond = links[directions, spans].astype(np.int64)
    twins = np.where(beyond >= 0, np.searchsorted(keys, beyond * 4 + (directions + 2) % 4), -1)

    order, loops, steps = [], [], following.tolist()
    for first in range(len(steps)):
        side = first
        while steps[side] >= 0:
            order.append(side)
            loops.append(first)
            steps[side], side = -1, steps[side]
    places = np.append(np.argsort(order), -1)
    return _Borders(spans[order], directions[order], np.array(loops), places[following[order]], places[twins[order]])
