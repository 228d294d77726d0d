"""How a rig moves and deforms the objects of one group."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Floats
from engine.formats.models.model import Skin
from engine.scene.animation.deform import deformed
from engine.scene.animation.rig import Rig
from engine.scene.mesh import Mesh


class Motion:
    """K nodes of a model that is placed P times: row `p * K + k` is at `offsets[k] @ node k @ placements[p]`.

    With a `skin` the nodes give morph weights alone. The object then stands where the first joint puts it in the saved
    pose, and the joints' matrices are relative to that, so that they stay small and unmirrored wherever the model is.
    """

    def __init__(
        self,
        rig: Rig,
        nodes: Sequence[int],
        placements: ArrayLike,
        skin: Skin | None = None,
        offsets: Floats | None = None,
    ) -> None:
        self.rig, self.skin, self.offsets = rig, skin, offsets
        self.nodes = tuple(int(node) for node in nodes)
        # One for each row.
        self.placements: Floats = np.asarray(placements, np.float64).reshape(-1, 4, 4).repeat(len(self.nodes), axis=0)
        self.skin_space: Floats = np.eye(4)
        if skin and np.linalg.cond((space := skin.inverse_binds[0] @ rig.saved_matrices[skin.joints[0]])[:3, :3]) < 1e6:
            self.skin_space = space

        distinct = set(self.nodes)
        differ = len({rig.nodes[node].weights for node in distinct}) > 1
        self.moves = not skin and any(map(rig.moves, distinct))
        self.deforms = differ or any(map(rig.morphs, distinct)) or bool(skin and any(map(rig.moves, skin.joints)))

    def transforms(self, time: float | None) -> Floats:
        """(rows, 4, 4) to world space."""
        return self._in_model(time, len(self.placements)) @ self.placements

    def palette(self, time: float | None) -> Floats | None:
        """Each joint's matrix, from the mesh as it is stored to the object's space."""
        if self.skin is None:
            return None
        return self.skin.inverse_binds @ self.rig.matrices(time, self.skin.joints) @ np.linalg.inv(self.skin_space)

    def deformed(self, mesh: Mesh, time: float | None, row: int = 0) -> Mesh:
        if self.skin is None and mesh.morph_positions is None:
            return mesh
        return deformed(mesh, self.rig.weights(time, self.nodes[row % len(self.nodes)]), self.palette(time))

    def weight_range(self) -> tuple[Floats, Floats]:
        """The least and the most that each morph weight can be."""
        rig, nodes = self.rig, set(self.nodes)
        values = [np.array(rig.nodes[node].weights) for node in nodes]
        values += [side for node in nodes if rig.morphs(node) for side in rig.tracks[node, "weights"].extremes()]
        width = min(map(len, values))
        stacked = np.array([each[:width] for each in values])
        return stacked.min(axis=0), stacked.max(axis=0)

    def placed_at(self, transforms: Floats) -> "Motion":
        """The same motion for objects whose saved pose is at `transforms`."""
        if len(transforms) % len(self.nodes):
            raise ValueError(f"{len(self.nodes)} animated objects need a multiple of that many transforms")
        moved = copy(self)
        moved.placements = np.linalg.pinv(self._in_model(None, len(transforms))) @ transforms
        return moved

    def _in_model(self, time: float | None, rows: int) -> Floats:
        matrices = self.skin_space[None] if self.skin else self.rig.matrices(time, self.nodes)
        if self.offsets is not None:
            matrices = self.offsets @ matrices
        return np.tile(matrices, (rows // len(matrices), 1, 1))
