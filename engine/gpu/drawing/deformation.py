"""The two tables that deform.vert reads: a frame's joint matrices and morph weights, and a mesh's morph targets."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.diagnostics import InputError
from engine.gpu.context import Device
from engine.gpu.program import PASS_UNITS
from engine.gpu.textures.table import TableTexture
from engine.scene.animation.poser import Pose
from engine.scene.mesh import Mesh
from engine.shading.pieces import piece_constant

_WIDTH = 1 << int(piece_constant("deform.vert", "sw_table_bits")[0])


class PoseTexture:
    def __init__(self, device: Device) -> None:
        self._device, self._rows = device, 0
        self._texture: TableTexture | None = None
        self._held: Pose | None = None

    def show(self, pose: Pose | None, deformations: Ints) -> None:
        """Bind the table, holding this pose. With None it holds deformation 0 at least."""
        if self._texture and (pose is None or pose is self._held):
            self._texture.bind()
            return
        rows = _blank_rows(1) if pose is None else _pose_rows(pose, deformations)
        if self._texture is None or len(rows) > self._rows:
            self.release()
            self._texture, self._rows = _texture_for(self._device, len(rows), "sw_poses"), len(rows)
        self._texture.write(rows)
        self._held = pose

    def release(self) -> None:
        if self._texture:
            self._texture.release()
        self._texture = self._held = None


def morph_texture(device: Device, mesh: Mesh, base_vertex: int) -> TableTexture:
    kinds = [offsets for offsets in (mesh.morph_positions, mesh.morph_normals) if offsets is not None]
    targets, vertices = len(kinds[0]) if kinds else 0, len(mesh.positions)
    count = 1 + vertices * targets * len(kinds)
    if count > _WIDTH * (device.limits["GL_MAX_TEXTURE_SIZE"] - 2):
        cause = f"{targets} morph targets of {vertices:,} vertices are more than this graphics driver can hold"
        raise InputError(None, None, cause + "; split the mesh, or export fewer shape keys")
    rows = _blank_rows(count)
    texels = rows.reshape(-1, 4)[:count]
    texels[0, :3] = targets, len(kinds), base_vertex
    for index, offsets in enumerate(kinds):
        texels[1:].reshape(vertices, targets, len(kinds), 4)[:, :, index, :3] = offsets.swapaxes(0, 1)
    texture = _texture_for(device, len(rows), "sw_morphs")
    texture.write(rows)
    return texture


def _pose_rows(pose: Pose, deformations: Ints) -> Floats:
    joints_at = len(deformations)
    weights_at = joints_at + 3 * pose.palette.shape[2]
    rows = _blank_rows(count := weights_at + len(pose.weights))
    texels = rows.reshape(-1, 4)[:count]
    first_joint, first_weight, weight_count = deformations.T
    texels[:joints_at, :3].T[:] = (
        (joints_at + 3 * first_joint) * (first_joint >= 0),
        weights_at + first_weight,
        weight_count,
    )
    texels[joints_at:weights_at].reshape(-1, 3, 4)[:] = pose.palette.T
    texels[weights_at:, 0] = pose.weights
    return rows


def _blank_rows(texels: int) -> Floats:
    return np.zeros((-(-texels // _WIDTH), _WIDTH, 4), np.float32)


def _texture_for(device: Device, rows: int, sampler: str) -> TableTexture:
    # Never a power of two high, since some drivers compile a shader again when that differs from the warm-up.
    return TableTexture(device, _WIDTH, max(rows | 1, 3), PASS_UNITS[sampler])
