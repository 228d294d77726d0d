"""Splits the floor into a few regions that each have one material and never pass over themselves."""

import numpy as np

from engine.core.arrays import Ints
from engine.navmesh.build.agent import Agent
from engine.navmesh.build.grid import Grid, linked_parts, matches
from engine.navmesh.build.spans import Spans
from engine.navmesh.materials import KINDS


def find_regions(spans: Spans, kinds: Ints, grid: Grid, agent: Agent) -> Ints:
    """Each span's region, from 0.

    A patch that stays within half the agent's height cannot lie over itself. Patches are then merged, longest border
    first, unless one would lie over the other.
    """
    bands = np.floor(spans.floors / (agent.height / 2) + 0.3819).astype(np.int32)
    patches = linked_parts(spans.links, bands * len(KINDS) + kinds)
    count = int(patches.max()) + 1
    beside = np.where(spans.links >= 0, patches[spans.links], -1)
    rim = np.flatnonzero((beside != patches).any(axis=0))

    conflicts: list[set[int]] = [set() for _ in range(count)]
    for one, other in _stacked_patches(spans, patches, rim, grid, agent).tolist():
        conflicts[one].add(other)
        conflicts[other].add(one)

    direction, at = np.nonzero((beside[:, rim] > patches[rim]) & (kinds[spans.links[:, rim]] == kinds[rim]))
    borders, lengths = np.unique(_pair_keys(patches[rim[at]], beside[direction, rim[at]]), return_counts=True)
    owners = list(range(count))
    members = [[patch] for patch in range(count)]
    for one, other in _pairs(borders[np.argsort(-lengths, kind="stable")]).tolist():
        small, large = sorted((owners[one], owners[other]), key=lambda region: len(members[region]))
        if small != large and conflicts[large].isdisjoint(members[small]):
            for patch in members[small]:
                owners[patch] = large
            members[large] += members[small]
            conflicts[large] |= conflicts[small]
    return np.unique(owners, return_inverse=True)[1].astype(np.int32)[patches]


def _stacked_patches(spans: Spans, patches: Ints, rim: Ints, grid: Grid, agent: Agent) -> Ints:
    """(N, 2) patches on different storeys that overlap from above, or nearly do. Any overlap includes a rim."""
    keys = []
    for z in (-2, 0, 2):
        for x in (-2, 0, 2):
            at, there = matches(spans.columns, spans.columns[rim] + z * grid.width + x)
            apart = np.abs(spans.floors[rim[at]] - spans.floors[there]) > 0.75 * agent.height
            keys.append(_pair_keys(patches[rim[at[apart]]], patches[there[apart]]))
    return _pairs(np.unique(np.concatenate(keys)))


def _pair_keys(one: Ints, other: Ints) -> Ints:
    return one.astype(np.int64) << 32 | other


def _pairs(keys: Ints) -> Ints:
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)
