"""A model's node hierarchy under the clips that play, and its pose at any time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints, frozen
from engine.formats.models.model import Clip, Node, world_transforms
from engine.scene.animation.curves import Curves, Track

_TRANSFORM_PATHS = {"translation": 3, "rotation": 4, "scale": 3}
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
        for index, node in enumerate(nodes):
            self._moving.append(index in self.driven or (node.parent is not None and self._moving[node.parent]))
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
        return self._samplers[key].at(time)

    def weights(self, time: float | None, node: int) -> Floats:
        """Of a node's morph targets."""
        return np.array(self.nodes[node].weights) if time is None else WeightSampler([(self, node)]).at(time)


class NodeSampler:
    """The model-space matrices of chosen nodes of any number of rigs, all sampled at once.

    It works on those nodes and their moving ancestors alone. A node that never moves is a root with its saved matrix.
    """

    def __init__(self, wanted: Sequence[tuple[Rig, int]]) -> None:
        index_of: dict[tuple[Rig, int], int] = {}
        for rig, first in wanted:
            node: int | None = first
            while node is not None and (rig, node) not in index_of:
                index_of[rig, node] = len(index_of)
                node = rig.nodes[node].parent if rig.moves(node) else None
        self._wanted = np.array([index_of[key] for key in wanted], np.intp)
        self._local = np.tile(np.eye(4), (len(index_of), 1, 1))
        parents = np.full(len(index_of), -1)
        for (rig, number), index in index_of.items():
            record = rig.nodes[number]
            if not rig.moves(number):
                self._local[index] = rig.saved_matrices[number]
                continue
            if record.transform is not None:
                self._local[index] = record.transform
            if record.parent is not None:
                parents[index] = index_of[rig, record.parent]
        self._steps = _steps(parents)

        driven = [(rig, node) for rig, node in index_of if node in rig.driven]
        self._driven = np.array([index_of[key] for key in driven], np.intp)
        self._properties: list[tuple[Floats, Ints, Curves]] = []
        for path, width in _TRANSFORM_PATHS.items():
            saved = np.array([getattr(rig.nodes[node], path) for rig, node in driven], np.float64).reshape(-1, width)
            tracks = {row: track for row, (rig, node) in enumerate(driven) if (track := rig.tracks.get((node, path)))}
            curves = Curves(list(tracks.values()), width, rotations=path == "rotation")
            self._properties.append((saved, np.array(list(tracks), np.intp), curves))

    def at(self, time: float) -> Floats:
        parts = []
        for saved, rows, curves in self._properties:
            values = saved.copy()
            if len(rows):
                values[rows] = curves.at(time)
            parts.append(values)
        matrices = self._local.copy()
        matrices[self._driven] = _composed(*parts)
        for rows, above in self._steps:
            matrices[rows] = matrices.take(rows, axis=0) @ matrices.take(above, axis=0)
        return matrices.take(self._wanted, axis=0)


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
            weights[self._driven] = self._curves.at(time)[:, 0]
        return weights


def _steps(parents: Ints) -> list[tuple[Ints, Ints]]:
    """Pairs of nodes and ancestors. Multiplying them in turn takes every local matrix to model space.

    A step for each generation multiplies least. A long chain, such as a rope, doubles its reach at each step instead.
    """
    doubling: list[tuple[Ints, Ints]] = []
    depths, above = (parents >= 0).astype(np.intp), parents.copy()
    while len(rows := np.flatnonzero(above >= 0)):
        doubling.append((rows, above[rows]))
        depths[rows] += depths[above[rows]]
        above[rows] = above[above[rows]]
    if depths.max(initial=0) > _DEEPEST_BY_GENERATION:
        return doubling
    generations = (np.flatnonzero(depths == depth) for depth in range(1, depths.max(initial=0) + 1))
    return [(rows, parents[rows]) for rows in generations]


def _composed(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    """(N, 4, 4) matrices that scale, turn by xyzw quaternions of length 1, and move."""
    x, y, z, w = np.ascontiguousarray(rotations.T)
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x, y * y, z * z, x * y, x * z, y * z, w * x, w * y, w * z
    matrices = np.zeros((4, 4, len(x)))
    matrices[0, :3] = 0.5 - yy - zz, xy + wz, xz - wy
    matrices[1, :3] = xy - wz, 0.5 - xx - zz, yz + wx
    matrices[2, :3] = xz + wy, yz - wx, 0.5 - xx - yy
    matrices[:3, :3] *= 2 * scales.T[:, None]
    matrices[3, :3], matrices[3, 3] = translations.T, 1
    return matrices.transpose(2, 0, 1)
