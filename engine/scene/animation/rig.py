"""A model's node hierarchy under the clips that play, and its pose at any time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.core.arrays import Floats, Ints, frozen
from engine.formats.models.model import Clip, Node, world_transforms
from engine.scene.animation import affine
from engine.scene.animation.curves import Curves, Track

_TRANSFORM_PATHS = "rotation", "translation", "scale"
_DEEPEST_BY_GENERATION = 32


class Rig:
    """Nodes, and the track that drives each of their properties. Where two clips drive one, the earlier wins.

    It holds no clock: a pose is a function of the time, and None stands for the pose that the file saved.
    """

    def __init__(self, nodes: Sequence[Node], clips: Iterable[Clip] = ()) -> None:
        self.nodes = nodes
        self.tracks: dict[tuple[int, str], Track] = {}
        for clip in clips:
            duration = clip.duration
            for channel in clip.channels:
                self.tracks.setdefault((channel.node, channel.path), Track(channel, duration))
        self.driven = {node for node, path in self.tracks if path != "weights"}
        self._moving: list[bool] = []
        self.depths: list[int] = []  # how many matrices above its own a pose multiplies each node's by
        for index, node in enumerate(nodes):
            self._moving.append(index in self.driven or (node.parent is not None and self._moving[node.parent]))
            self.depths.append(self.depths[node.parent] + 1 if node.parent is not None and self._moving[-1] else 0)
        self._samplers: dict[tuple[int, ...] | None, NodeSampler] = {}

    def moves(self, node: int) -> bool:
        """Whether a clip moves the node or one above it."""
        return self._moving[node]

    def morphs(self, node: int) -> bool:
        return (node, "weights") in self.tracks

    @cached_property
    def saved_matrices(self) -> Floats:
        identity = np.eye(4)
        matrices = [identity if matrix is None else matrix for matrix in world_transforms(self.nodes)]
        return frozen(np.array(matrices, np.float64).reshape(-1, 4, 4))

    def matrices(self, time: float | None, nodes: Sequence[int] | None = None) -> Floats:
        """(N, 4, 4) to model space, of the given nodes or of all. Each choice of nodes is prepared once."""
        if time is None:
            return self.saved_matrices if nodes is None else self.saved_matrices[list(nodes)]
        key = None if nodes is None else tuple(nodes)
        if key not in self._samplers:
            self._samplers[key] = NodeSampler(
                [(self, node) for node in (range(len(self.nodes)) if key is None else key)]
            )
        return affine.to_matrices(self._samplers[key].at(time))

    def weights(self, time: float | None, node: int) -> Floats:
        """Of a node's morph targets."""
        return np.array(self.nodes[node].weights) if time is None else WeightSampler([(self, node)]).at(time)


class NodeSampler:
    """The model-space matrices of chosen nodes of any number of rigs, all sampled at once.

    It works on those nodes and their moving ancestors alone. A node that never moves is a root with its saved matrix.
    """

    def __init__(self, wanted: Sequence[tuple[Rig, int]]) -> None:
        depths: dict[tuple[Rig, int], int] = {}
        for rig, first in wanted:
            node: int | None = first
            while node is not None and (rig, node) not in depths:
                depths[rig, node] = rig.depths[node]
                node = rig.nodes[node].parent if rig.moves(node) else None
        index_of = {key: index for index, key in enumerate(sorted(depths, key=depths.__getitem__))}
        self._wanted = np.array([index_of[key] for key in wanted], np.intp)
        local, parents = np.tile(np.eye(4), (len(index_of), 1, 1)), np.full(len(index_of), -1)
        for (rig, number), index in index_of.items():
            record = rig.nodes[number]
            if not rig.moves(number):
                local[index] = rig.saved_matrices[number]
                continue
            if record.transform is not None:
                local[index] = record.transform
            if record.parent is not None:
                parents[index] = index_of[rig, record.parent]
        self._local = affine.from_matrices(local)
        self._steps = _steps(parents, np.sort(np.fromiter(depths.values(), np.intp)))

        driven = [(rig, node) for rig, node in index_of if node in rig.driven]
        self._driven = np.array([index_of[key] for key in driven], np.intp)
        properties = [(rig, node, path) for path in _TRANSFORM_PATHS for rig, node in driven]
        saved = [(*getattr(rig.nodes[node], path), 0)[:4] for rig, node, path in properties]
        self._saved = np.array(saved, np.float64).reshape(-1, 4).T.copy()
        tracks = {n: track for n, (rig, node, path) in enumerate(properties) if (track := rig.tracks.get((node, path)))}
        self._keyed = np.array(list(tracks), np.intp)
        self._curves = Curves(list(tracks.values()), 4, rotations=sum(n < len(driven) for n in tracks))

    def at(self, time: float) -> Floats:
        """As `affine` holds them."""
        properties = _replaced(self._saved, self._keyed, self._curves.at(time))
        rotations, translations, scales = properties.reshape(4, 3, -1).swapaxes(0, 1)
        matrices = _replaced(self._local, self._driven, affine.composed(translations[:3], rotations, scales[:3]))
        for rows, above in self._steps:
            matrices[..., rows] = affine.product(matrices[..., rows], matrices.take(above, axis=2, mode="clip"))
        return matrices.take(self._wanted, axis=2, mode="clip")


class WeightSampler:
    """The morph weights of chosen nodes, end to end."""

    def __init__(self, wanted: Sequence[tuple[Rig, int]]) -> None:
        saved: list[float] = []
        tracks: dict[int, Track] = {}
        for rig, node in wanted:
            weights = rig.nodes[node].weights
            if track := rig.tracks.get((node, "weights")):
                for target in range(min(len(weights), track.channel.values.shape[-1])):
                    alone = replace(track.channel, values=track.channel.values[..., target : target + 1])
                    tracks[len(saved) + target] = Track(alone, track.duration)
            saved += weights
        self._saved = np.array(saved, np.float64)
        self._driven, self._curves = np.array(list(tracks), np.intp), Curves(list(tracks.values()), 1)

    def at(self, time: float) -> Floats:
        weights = self._saved.copy()
        if len(self._driven):
            weights[self._driven] = self._curves.at(time)[0]
        return weights


def _replaced(saved: Floats, columns: Ints, values: Floats) -> Floats:
    """A copy of `saved` with other values at some rising indices of its last axis."""
    if len(columns) == saved.shape[-1]:
        return values
    result = saved.copy()
    result[..., columns] = values
    return result


def _steps(parents: Ints, depths: Ints) -> list[tuple[slice | Ints, Ints]]:
    """Pairs of nodes, which are in order of depth, and ancestors. Multiplying them in turn gives model space.

    A step for each generation multiplies least. A long chain, such as a rope, doubles its reach at each step instead.
    """
    if depths.max(initial=0) <= _DEEPEST_BY_GENERATION:
        edges = depths.searchsorted(np.arange(1, depths.max(initial=0) + 2)).tolist()
        return [(slice(*span), parents[slice(*span)]) for span in pairwise(edges)]
    doubling: list[tuple[slice | Ints, Ints]] = []
    above = parents.copy()
    while len(rows := np.flatnonzero(above >= 0)):
        doubling.append((rows, above[rows]))
        above[rows] = above[above[rows]]
    return doubling
